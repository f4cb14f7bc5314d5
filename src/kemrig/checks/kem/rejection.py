"""Is every bad ciphertext rejected, with the right secret?"""

from collections.abc import Sequence
from dataclasses import replace

from kemrig.checks import bulk
from kemrig.checks.cost import affordable
from kemrig.checks.inputs import altered, garbage
from kemrig.checks.kem import loudness
from kemrig.checks.kem.forgeries import Change, Forger
from kemrig.checks.subject import Finding, Reference, Subject
from kemrig.runner.bulk import Tally, digest
from kemrig.runner.calls import Case

# Nominal seconds, as checks/cost.py counts them: the most that every byte is worth, what a sample
# of the bytes gets where they would take more, and the share of the other changes.
_EVERY_BYTE_SECONDS, _SAMPLE_SECONDS, _OTHERS_SECONDS = 6.0, 2.5, 0.6
_FEWEST_BYTES, _FEWEST_OTHERS = 12, 4
_PIECE = 8  # no rejection seed is under 16 bytes, so it holds a whole piece of the secret key


def rejection(subject: Subject) -> None:
    session = subject.sessions[0]
    changes = _changes(subject, session["ct"])
    cases = [_forged(subject, change) for change in changes]
    for name, ct in garbage(subject, "ct", len(session["ct"])):
        cases.append(_dec(subject, f"of {name} ciphertext", ct, session["sk"]))

    tallies = bulk.tally(subject, cases)
    for one in tallies:
        if not one.status and one.digests["ss"] == digest(session["ss"]):
            raise Finding(f"{one.case} gives the valid secret: it is not rejected")
    if isinstance(subject.reference, Reference):
        try:
            bulk.compare(subject, cases, tallies)
        except Finding as finding:
            raise Finding(f"wrong rejection secret in {finding}") from None
    pairs = {case.label for case, change in zip(cases, changes, strict=False) if len(change) > 1}
    _require_a_rejection_seed(subject, [one for one in tallies if not one.status], pairs)


def _changes(subject: Subject, ct: bytes) -> list[Change]:
    """A comparison that skips a byte shows only when nothing else is altered with it, so there is
    no testing many bytes in one call. A sample at even steps still finds any gap as long as one."""
    dec = subject.operations[2]
    stride = 1
    if not subject.deep and affordable(subject, _EVERY_BYTE_SECONDS, dec) < len(ct):
        stride = -(-len(ct) // max(_FEWEST_BYTES, affordable(subject, _SAMPLE_SECONDS, dec)))
    forger = Forger(subject, ct)
    singles = forger.each_byte(stride)
    others = forger.others()[: max(_FEWEST_OTHERS, affordable(subject, _OTHERS_SECONDS, dec))]
    pairs = sum(len(change) > 1 for change in others)
    if stride == 1:
        subject.note(f"rejection: altered each of the {len(ct):,} bytes, and {pairs} pairs")
    else:
        subject.note(
            f"rejection: altered {len(singles):,} of the {len(ct):,} bytes, and {pairs} pairs; "
            f"dec is slow here, and a comparison that skips fewer than {stride} bytes in a row "
            "may pass (--deep alters them all)"
        )
    return list(dict.fromkeys([*singles, *others]))


def _forged(subject: Subject, change: Change) -> Case:
    session = subject.sessions[0]
    ct = session["ct"]
    for index, mask in change:
        ct = altered(ct, index, mask)
    words = " and ".join(f"byte {index} xor {mask:#04x}" for index, mask in change)
    return _dec(subject, f"of a ciphertext with {words}", ct, session["sk"])


def _dec(subject: Subject, label: str, ct: bytes, sk: bytes) -> Case:
    return Case(subject.operations[2], label, {"ct": ct, "sk": sk}, seed=None)


def _ask(subject: Subject, cases: Sequence[Case]) -> list[Tally]:
    """What the variant has just equalled can stand in for it, and is often much faster."""
    if isinstance(subject.reference, Reference):
        return bulk.tally_reference(subject, cases)
    return bulk.tally(subject, cases)


def _require_a_rejection_seed(subject: Subject, succeeded: list[Tally], pairs: set[str]) -> None:
    """Where dec returns 0 for a bad ciphertext, the secret must come from a part of the key that
    valid ones do not use. This needs no right answer, so it finds a fault of the reference too."""
    variant = subject.cell.variant
    if "valid-neighbours" in variant.words("SCHEME_TRAITS") or "hrss" in variant.scheme:
        succeeded = [one for one in succeeded if one.case.label == "of a random ciphertext"]
    if not succeeded:
        return
    reseeded = _with_another_rejection_seed(subject, succeeded[-1])
    if not reseeded:
        raise Finding(
            f"{succeeded[-1].case} is not rejected: it returns 0, with a secret that no rejection "
            "seed in the secret key affects"
        )
    again = _ask(subject, [_under(one.case, reseeded) for one in succeeded])
    accepted = [a.case for a, b in zip(succeeded, again, strict=True) if a.agrees_with(b)]
    # In NTRU-HPS and Classic McEliece, a pair of changes now and then moves one error to another
    # place, and so makes a valid ciphertext. A comparison in which pairs cancel accepts far more.
    few_pairs = 3 * sum(case.label in pairs for case in accepted) <= max(len(pairs), 6)
    if few_pairs and not loudness.is_known(subject.runner.sizes):
        accepted = [case for case in accepted if case.label not in pairs]
    if accepted:
        raise Finding(
            f"{accepted[0]} is not rejected: its secret does not depend on the key's rejection seed"
        )


def _under(case: Case, sk: bytes) -> Case:
    return replace(case, inputs={**case.inputs, "sk": sk})


def _with_another_rejection_seed(subject: Subject, bad: Tally) -> bytes | None:
    """The secret key with a piece inverted that matters to a bad ciphertext and not a valid one.

    The seed is nearly always close to an end. Failing that, the key is halved again and again,
    and parts that do not matter to the bad ciphertext are dropped.
    """
    session = subject.sessions[0]
    sk = session["sk"]
    valid = _dec(subject, "of a valid ciphertext", session["ct"], sk)
    ends = (len(sk) - _PIECE, 0, len(sk) - 32 - _PIECE, 40)
    waiting = [range(len(sk))]
    waiting += [range(at, at + _PIECE) for at in reversed(ends) if 0 <= at <= len(sk) - _PIECE]
    batch = 1
    while waiting:
        parts, waiting = waiting[-batch:], waiting[:-batch]
        batch = min(2 * batch, 64)
        keys = [_inverted(sk, part) for part in parts]
        tallies = _ask(subject, [_under(case, key) for key in keys for case in (valid, bad.case)])
        for part, key, good, other in zip(parts, keys, tallies[::2], tallies[1::2], strict=True):
            if other.agrees_with(bad):
                continue
            unharmed = not good.status and good.digests["ss"] == digest(session["ss"])
            if unharmed and not other.status:
                return key
            if len(part) > _PIECE:
                waiting += [part[: len(part) // 2], part[len(part) // 2 :]]
    return None


def _inverted(content: bytes, part: range) -> bytes:
    middle = content[part.start : part.stop].translate(bytes(range(255, -1, -1)))
    return content[: part.start] + middle + content[part.stop :]
