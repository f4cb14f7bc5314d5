"""Puts a process's end into words."""

import signal

from kemrig.core.process import Finished
from kemrig.emulator.results import STACK_OVERFLOW as STACK_OVERFLOW
from kemrig.platforms.base import Transcript

_MEANINGS = {
    signal.SIGSEGV: "an access outside its memory",
    signal.SIGILL: "an instruction that this processor lacks or forbids",
    signal.SIGTRAP: "a trap, as UBSan sets",
    signal.SIGFPE: "a division by zero",
}


def transcript_of(done: Finished) -> Transcript:
    if done.status == 0 or done.timed_out:
        return Transcript(done.stdout, timed_out=done.timed_out)
    if done.stdout.endswith(last_words := f"\n{STACK_OVERFLOW}\n".encode()):
        return Transcript(done.stdout.removesuffix(last_words), STACK_OVERFLOW)
    number = -done.status if done.status < 0 else done.status - 128  # a shell adds 128
    if 0 < number < 32:
        ending = signal.Signals(number)
        failure = f"died of {ending.name}"
        if ending in _MEANINGS:
            failure += f", {_MEANINGS[ending]}"
    else:
        failure = f"exited with status {done.status}"
    return Transcript(done.stdout, "\n".join([failure, *done.messages.splitlines()[:30]]))
