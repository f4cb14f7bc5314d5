"""Groups of calls that differ only in their secrets. Nothing observable may tell them apart."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from kemrig.checks.behaviour import altered
from kemrig.checks.subject import Finding, Subject
from kemrig.runner.calls import Case, Outcome

_KEY_HASH_BYTES = 32


def leak(what: str, where: object, evidence: str) -> Finding:
    return Finding(
        f"{what} depends on a secret, in {where}\n"
        f"({evidence}; if the value is public, pass it to declassify() from ct.h)"
    )


def public_part(subject: Subject, session: dict[str, bytes]) -> range:
    """Where a secret key holds a copy of its public key, if it does."""
    start = session["sk"].find(session["pk"])
    if start < 0:
        return range(0)
    compares_hash = "checks-keys" in subject.cell.variant.words("SCHEME_TRAITS")
    return range(start, start + len(session["pk"]) + _KEY_HASH_BYTES * compares_hash)


def keypair_allowance(subject: Subject) -> Literal["nothing", "one redraw", "everything"]:
    """Some schemes branch on public values in keypair, and others' code cannot declassify them."""
    traits = subject.cell.variant.words("SCHEME_TRAITS")
    if not {"redraws-keys", "samples-by-rejection"} & set(traits):
        return "nothing"
    if subject.binary.mentions("kemrig_declassify"):
        return "nothing"
    if "redraws-keys" in traits:
        return "one redraw"
    subject.note("keypair is not held to constant time: it does not declassify its public seed")
    return "everything"


def comparable(subject: Subject, outcomes: Sequence[Outcome]) -> list[int]:
    """The positions, within one group, of the calls that must look alike."""
    positions = list(range(len(outcomes)))
    if outcomes[0].case.operation != subject.kem[0] or keypair_allowance(subject) == "nothing":
        return positions
    if keypair_allowance(subject) == "everything":
        return [0]
    draws = [outcome.draws for outcome in outcomes]
    usual = max(draws, key=draws.count)
    return [position for position in positions if draws[position] == usual]


def indistinguishable(subject: Subject) -> list[list[Case]]:
    keypair, enc, _ = subject.kem
    groups = [
        _across_random_bytes(subject, Case(keypair, "")),
        _across_random_bytes(subject, Case(enc, "", {"pk": subject.sessions[0]["pk"]})),
        _decapsulations(subject),
    ]
    return [
        [
            replace(case, before=(*case.before, f"declassify {'replay' if later else 'record'}"))
            for later, case in enumerate(group)
        ]
        for group in groups
    ]


def _across_random_bytes(subject: Subject, case: Case) -> list[Case]:
    """Inverting a stream shows a leak of any one bit, which other streams may happen to share."""
    seeds = subject.seeds("secrets", 8 if subject.deep else 2)
    first, *others = [replace(case, label=f"with seed {seed}", seed=seed) for seed in seeds]
    inverted = replace(first, label="with those bytes inverted", before=("random inverted",))
    return [first, inverted, *others]


def _decapsulations(subject: Subject) -> list[Case]:
    ours, theirs = subject.sessions
    ct, sk = ours["ct"], ours["sk"]
    public = public_part(subject, ours)

    def around_our_public_key(secrets: bytes) -> bytes:
        return secrets[: public.start] + sk[public.start : public.stop] + secrets[public.stop :]

    inverted = bytes(byte ^ 0xFF for byte in sk)
    inputs = {
        "of a valid ciphertext": (ct, sk),
        "of one altered at its start": (altered(ct, 0, 0x01), sk),
        "of one altered at its end": (altered(ct, len(ct) - 1, 0x01), sk),
        "of another key's ciphertext": (theirs["ct"], sk),
        "with the secret key's bits inverted": (ct, around_our_public_key(inverted)),
        "with another secret key": (ct, around_our_public_key(theirs["sk"])),
    }
    return [Case(subject.kem[2], label, {"ct": c, "sk": s}) for label, (c, s) in inputs.items()]
