"""Is every bad ciphertext rejected, with the right secret?"""

from collections.abc import Iterator
from dataclasses import replace

from kemrig.checks.inputs import altered, garbage
from kemrig.checks.subject import Finding, Reference, Subject
from kemrig.runner.calls import Case, Outcome, call
from kemrig.runner.protocol import Runner

_SAMPLES = 24
_TAG_BYTES = 64  # a part this short is a hash: only the comparison notices a change to it
_BATCH = 100  # so that a deep run keeps within the timeout
_SEED_BYTES = 32  # no rejection seed is shorter
_PROBES = 4  # bytes of the secret key tried in one execution


def rejection(subject: Subject) -> None:
    session = subject.sessions[0]
    cases = [
        Case(subject.operations[2], label, {"ct": ct, "sk": session["sk"]})
        for label, ct in _bad_ciphertexts(subject, session["ct"])
    ]
    # What the variant equals can stand in for it, and is often much faster.
    known = isinstance(subject.reference, Reference)
    runner = subject.require_same_sizes().runner if known else subject.runner
    reseeded = _with_another_rejection_seed(subject, runner, cases[-1])
    always_invalid = "valid-neighbours" not in subject.cell.variant.words("SCHEME_TRAITS")
    for start in range(0, len(cases), _BATCH):
        outcomes = subject.call(cases[start : start + _BATCH])
        for outcome in outcomes:
            if outcome["ss"] == session["ss"] and not outcome.status:
                raise Finding(f"{outcome.case} gives the valid secret: it is not rejected")
        if known:
            _equal_the_reference(subject, outcomes)
        if reseeded and always_invalid:
            _depend_on_the_seed(runner, outcomes, reseeded)
    if not reseeded:
        subject.require_same_sizes()


def _bad_ciphertexts(subject: Subject, ct: bytes) -> Iterator[tuple[str, bytes]]:
    rng = subject.rng("rejection")
    edges = [0, *map(int, subject.cell.variant.words("CT_BOUNDARIES")), len(ct)]
    changes = []
    for edge in edges:
        # Spare bits are the high ones at the end of a part.
        changes += [(edge - 1, mask) for mask in (0x01, 0x80, 0xFF) if edge > 0]
        changes += [(edge, mask) for mask in (0x01, 0xFF) if edge < len(ct)]
    if len(ct) - edges[-2] <= _TAG_BYTES:
        changes += [(index, 1 << index % 8) for index in range(edges[-2], len(ct))]
    step = 1 if subject.deep else max(1, len(ct) // _SAMPLES)
    for start in range(0, len(ct), step):
        changes.append((int(rng.integers(start, min(start + step, len(ct)))), 0x01))
    for index, mask in dict.fromkeys(changes):
        yield f"of a ciphertext with byte {index} xor {mask:#04x}", altered(ct, index, mask)
    for name, content in garbage(subject, "ct", len(ct)):
        yield f"of {name} ciphertext", content


def _equal_the_reference(subject: Subject, outcomes: list[Outcome]) -> None:
    try:
        subject.compare([outcome.case for outcome in outcomes], outcomes)
    except Finding as finding:
        raise Finding(f"wrong rejection secret in {finding}") from None


def _with_another_rejection_seed(subject: Subject, runner: Runner, bad: Case) -> bytes | None:
    """A secret key with one byte changed, which matters to a random ciphertext and not a valid one.

    There is none if the scheme rejects explicitly, or if the code rejects nothing at all.
    """
    session = subject.sessions[0]
    sk = session["sk"]
    (usual,) = call(runner, [bad], watched=False)
    keys = [altered(sk, index, 0xFF) for index in range(len(sk) - 1, -1, -_SEED_BYTES)]
    for start in range(0, len(keys), _PROBES):
        cases = [
            replace(bad, inputs={"ct": ct, "sk": key})
            for key in keys[start : start + _PROBES]
            for ct in (session["ct"], bad.inputs["ct"])
        ]
        outcomes = call(runner, cases, watched=False)
        for valid, rejected in zip(outcomes[::2], outcomes[1::2], strict=True):
            if valid["ss"] == session["ss"] and rejected["ss"] != usual["ss"]:
                return valid.case.inputs["sk"]
    return None


def _depend_on_the_seed(runner: Runner, outcomes: list[Outcome], reseeded: bytes) -> None:
    """This needs no right answer, so it finds a fault that the reference shares."""
    cases = [replace(o.case, inputs={**o.case.inputs, "sk": reseeded}) for o in outcomes]
    for outcome, other in zip(outcomes, call(runner, cases, watched=False), strict=True):
        if outcome["ss"] == other["ss"] and not outcome.status:
            raise Finding(
                f"{outcome.case} is not rejected: its secret does not depend on the key's "
                "rejection seed"
            )
