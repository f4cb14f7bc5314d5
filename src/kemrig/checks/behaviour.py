"""Does it compute the KEM?"""

from collections.abc import Iterator
from dataclasses import replace

from kemrig.checks.subject import (
    Finding,
    NotApplicable,
    Subject,
    differing_element,
    first_difference,
)
from kemrig.runner.calls import Case


def round_trip(subject: Subject) -> None:
    seeds = subject.seeds("round-trip", 20 if subject.deep else 2)
    outcomes = subject.call([case for seed in seeds for case in subject.session(seed)])
    for outcome in outcomes:
        if outcome.status:
            raise Finding(f"{outcome.case} returns {outcome.status}")
    for sent, received in zip(outcomes[1::3], outcomes[2::3], strict=True):
        if sent["ss"] != received["ss"]:
            operand = received.case.operation.operands[0]
            where, got, wanted = differing_element(operand, received["ss"], sent["ss"])
            raise Finding(f"{received.case}: {where} is {got}, and enc gave {wanted}")
    for field, first, second in (("sk", 0, 3), ("ss", 1, 4)):
        if outcomes[first][field] == outcomes[second][field]:
            raise Finding(f"{field} is the same for different random bytes")


def same_as_reference(subject: Subject) -> None:
    seeds = subject.seeds("reference", 20 if subject.deep else 2)
    subject.compare([case for seed in seeds for case in subject.session(seed)])


def altered(content: bytes, index: int, mask: int) -> bytes:
    return content[:index] + bytes([content[index] ^ mask]) + content[index + 1 :]


def garbage(subject: Subject, field: str, length: int) -> Iterator[tuple[str, bytes]]:
    yield "an all-zero", bytes(length)
    yield "an all-0xff", b"\xff" * length
    rng = subject.rng(f"garbage {field}")
    for _ in range(10 if subject.deep else 2):
        yield "a random", rng.bytes(length)


def malformed_keys(subject: Subject) -> None:
    _, enc, dec = subject.kem
    session = subject.sessions[0]
    cases = [
        Case(enc, f"with {name} public key", {"pk": pk})
        for name, pk in garbage(subject, "pk", len(session["pk"]))
    ]
    cases += [
        Case(dec, f"with {name} secret key", {"ct": session["ct"], "sk": sk})
        for name, sk in garbage(subject, "sk", len(session["sk"]))
    ]
    try:
        subject.compare(cases, subject.call(cases))
    except Finding as difference:
        if not subject.cell.variant.words("DROP_IN"):
            raise
        raise NotApplicable(
            f"it survives them, and a drop-in may differ from the reference here: {difference}"
        ) from None


def determinism(subject: Subject) -> None:
    """The same random bytes give the same result, whatever ran before, in any process."""
    first, second = map(subject.session, subject.seeds("determinism", 2))
    alone = subject.call(first)
    again = subject.call([*second, *first])[len(second) :]
    for earlier, later in zip(alone, again, strict=True):
        if difference := first_difference(later, earlier, "the first call"):
            raise Finding(f"{later.case} is not deterministic: {difference}")


def random_failure(subject: Subject) -> None:
    """Each request to randombytes fails in turn."""
    subject.promises("reports-random-failure")
    keypair, enc, _ = subject.session(subject.seeds("random-failure", 1)[0])
    enc = replace(enc, inputs={"pk": subject.sessions[0]["pk"]})
    cases = [
        replace(
            outcome.case,
            label=f"with request {n} to randombytes failing",
            before=(f"random fail {n}",),
        )
        for outcome in subject.call([keypair, enc])
        for n in range(1, min(8, sum(times for _, times in outcome.draws)) + 1)
    ]
    for outcome in subject.call(cases):
        if not outcome.status:
            raise Finding(f"{outcome.case} returns 0")
