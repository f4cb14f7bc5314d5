"""Calls on messages and signatures of any length. Each buffer is just as long as its contents, so
that a guard page lies right behind them."""

import functools
from dataclasses import dataclass, replace

from kemrig.primitives.operations import Operand, Operation
from kemrig.primitives.sign import length_of
from kemrig.runner.calls import Case, Outcome, call
from kemrig.runner.protocol import Runner

_CONTEXT, _CONTEXT_LENGTH = 6, 7  # buffers that no other call of a job may use


@dataclass(frozen=True)
class Form:
    """One of the two ways in which a build signs: the signature holds the message, or does not."""

    runner: Runner
    is_detached: bool
    takes_context: bool
    is_own: bool = True  # or else the runner makes it from the other form
    has_internal: bool = False  # FIPS 204's internal functions
    takes_mu: bool = False  # in those, for the message

    def __str__(self) -> str:
        return "detached" if self.is_detached else "attached"

    @property
    def signed(self) -> str:
        """The operand that holds the signature."""
        return "sig" if self.is_detached else "sm"

    def signing(self, label: str, message: bytes, sk: bytes, seed: int | None = 1) -> Case:
        _, sign, _ = self.runner.operations
        sm, smlen, m, mlen, key = sign.operands
        room = self.runner.sizes["sig"] + (0 if self.is_detached else len(message))
        operands = (*self._renamed(sm, smlen, room), replace(m, count=len(message)), mlen, key)
        inputs = {"m": message, "mlen": length_of(message), "sk": sk}
        return Case(self._operation(sign, operands), label, inputs, seed)

    def verifying(self, label: str, signed: bytes, message: bytes, pk: bytes) -> Case:
        """An attached signature has no need of `message`."""
        _, sign, verify = self.runner.operations
        opened, openedlen, sm, smlen, key = verify.operands
        signature, length = self._renamed(sm, smlen, len(signed))
        inputs = {signature.name: signed, length.name: length_of(signed), "pk": pk}
        operands = (replace(opened, count=len(signed)), openedlen, signature, length, key)
        if self.is_detached:
            _, _, m, mlen, _ = sign.operands
            operands = (signature, length, replace(m, count=len(message)), mlen, key)
            inputs |= {"m": message, "mlen": length_of(message)}
        return Case(self._operation(verify, operands), label, inputs)

    def _renamed(self, sm: Operand, smlen: Operand, size: int) -> tuple[Operand, Operand]:
        length = f"{self.signed}len"
        return replace(sm, name=self.signed, count=size, length=length), replace(smlen, name=length)

    def _operation(self, attached: Operation, operands: tuple[Operand, ...]) -> Operation:
        if not self.is_detached:
            return replace(attached, operands=operands)
        name, symbol = f"detached {attached.name}", f"{attached.symbol}_detached"
        return replace(attached, name=name, symbol=symbol, operands=operands)


@functools.lru_cache(maxsize=64)
def forms_of(runner: Runner) -> tuple[Form, ...]:
    """The attached one first. `run_forms` in common/runner/primitives/sign.h sets the bits."""
    asking = Operation("forms", "forms", "kernel", (), has_status=True)
    (answer,) = call(runner, [Case(asking, "")], watched=False)
    attached, attached_context, detached, detached_context, internal, mu = (
        bool(answer.status >> bit & 1) for bit in range(6)
    )
    first = Form(runner, False, attached_context, is_own=attached)
    second = Form(runner, True, detached_context, has_internal=internal, takes_mu=mu)
    return (first, second) if detached else (first,)


def in_context(context: bytes) -> Case:
    """It holds for the later calls of the same job."""
    operands = (
        Operand("ctx", _CONTEXT, "in", len(context)),
        Operand("ctxlen", _CONTEXT_LENGTH, "in", 1, "uint32"),
    )
    inputs = {"ctx": context, "ctxlen": length_of(context)}
    return Case(Operation("context", "context", "kernel", operands), "", inputs, seed=None)


def internally(rnd: bytes, is_mu: bool) -> Case:
    """The later detached calls of the same job go to the internal functions."""
    operands = (
        Operand("rnd", _CONTEXT, "in", len(rnd)),
        Operand("is_mu", _CONTEXT_LENGTH, "in", 1, "uint32"),
    )
    inputs = {"rnd": rnd, "is_mu": is_mu.to_bytes(4, "little")}
    return Case(Operation("internal", "internal", "kernel", operands), "", inputs, seed=None)


def in_place(case: Case) -> Case:
    """An attached call whose output overwrites its input, as pqm4 and SUPERCOP make it."""
    output, length, source, *others = case.operation.operands
    source = replace(source, buffer=output.buffer, count=output.count, direction="scratch")
    operation = replace(case.operation, operands=(output, length, source, *others))
    inputs = {**case.inputs, source.name: case.inputs[source.name].ljust(output.size, b"\0")}
    return replace(case, operation=operation, label=f"{case.label}, in place", inputs=inputs)


def claimed_length(outcome: Outcome) -> int:
    """Of its first operand."""
    return int.from_bytes(outcome[outcome.case.operation.operands[0].length], "little")


def output_of(outcome: Outcome) -> bytes:
    """What a call has signed or opened, cut to its length."""
    return outcome[outcome.case.operation.operands[0].name][: claimed_length(outcome)]


def signed_in(session: dict[str, bytes]) -> bytes:
    return session["sm"][: int.from_bytes(session["smlen"], "little")]
