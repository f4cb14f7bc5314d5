"""Puts a process's end into words."""

import signal

from kemrig.core.process import Finished
from kemrig.platforms.base import Transcript

STACK_OVERFLOW = "stack overflow: the limit is 8 MiB"  # as common/hal/port.h has it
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
        failure = f"died of {ending.name}" + (
            f", {_MEANINGS[ending]}" if ending in _MEANINGS else ""
        )
    else:
        failure = f"exited with status {done.status}"
    return Transcript(done.stdout, "\n".join([failure, *done.messages.splitlines()[:30]]))
