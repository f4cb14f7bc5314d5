"""It must refuse a signature once that, the message or the key has changed in any way."""

import itertools
import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from kemrig.checks import bulk
from kemrig.checks.cost import cost
from kemrig.checks.inputs import altered, garbage
from kemrig.checks.sign.calls import Form, forms_of
from kemrig.checks.sign.edge import falcon
from kemrig.checks.sign.round_trip import require_accepted, require_signed
from kemrig.checks.subject import Finding, Subject
from kemrig.platforms.native import Native
from kemrig.runner.calls import Case

log = logging.getLogger(__name__)

# Nominal seconds, as checks/cost.py counts them: the most that every byte of one operand is worth,
# and the share of a sample where that would take more. On this machine, the limit takes in the
# longest signature of FIPS 205.
_EVERY_BYTE_SECONDS_HERE, _EVERY_BYTE_SECONDS_ELSEWHERE, _SAMPLE_SECONDS = 600.0, 120.0, 5.0
_EDGE = 4  # bytes at each end, where headers and padding lie. Each of their bits is tried.
_FEWEST = 24  # changes, however slow it is
_BATCH_BYTES, _BATCH_CHANGES = 64 << 20, 2000  # the most that is prepared at once
# In a multivariate scheme, a key's byte is multiplied by values of the signature, which may be
# zero. So the byte counts as ignored only if so many signatures all pass with it changed.
_WITNESSES = 16
_UNJUDGED = "rejection has not changed every byte"

_Change = tuple[int, int]  # a position, and the bits to flip there


@dataclass(frozen=True)
class _Signed:
    form: Form
    content: bytes
    message: bytes
    pk: bytes

    def case(self, label: str) -> Case:
        return self.form.verifying(label, self.content, self.message, self.pk)

    def in_content(self, at: int, mask: int) -> Case:
        label = f"of a signature with byte {at} of {len(self.content)} xor {mask:#04x}"
        return replace(self, content=altered(self.content, at, mask)).case(label)

    def in_message(self, at: int, mask: int) -> Case:
        label = f"with byte {at} of the message xor {mask:#04x}"
        return replace(self, message=altered(self.message, at, mask)).case(label)

    def in_key(self, at: int, mask: int) -> Case:
        label = f"with byte {at} of the key xor {mask:#04x}"
        return replace(self, pk=altered(self.pk, at, mask)).case(label)


def rejection(subject: Subject) -> None:
    signatures = [
        _signed(subject, form, seed=1) for form in forms_of(subject.runner) if form.is_own
    ]
    for signed in signatures:
        misfits = list(_misfits(subject, signed))
        for position in _accepted(subject, misfits):
            raise Finding(f"{misfits[position]} accepts it")

    counts = []
    for signed in signatures:
        spoilers = {f"{signed.form} signature": (signed.content, signed.in_content)}
        if signed.form.is_detached:
            spoilers["message"] = signed.message, signed.in_message
        for name, (operand, spoil) in spoilers.items():
            changes = _changes(subject, len(operand))
            for change in _unnoticed(subject, name, spoil, changes):
                raise Finding(f"{spoil(*change)} accepts it")
            counts.append(_counted(subject, name, changes, len(operand)))
    changes = _changes(subject, subject.runner.sizes["pk"])
    _require_the_key_matters(subject, signatures[-1], changes)
    counts.append(_counted(subject, "public key", changes, subject.runner.sizes["pk"]))
    subject.note(f"rejection: changed {', '.join(counts)}")


def _signed(subject: Subject, form: Form, seed: int) -> _Signed:
    session = subject.sessions[0]
    message = subject.rng(f"rejection {seed}").bytes(len(session["m"]))
    (signing,) = subject.call([form.signing("", message, session["sk"], seed)])
    signed = _Signed(form, require_signed(signing), message, session["pk"])
    require_accepted(form, subject.call([signed.case("before any change")])[0], message)
    return signed


def _misfits(subject: Subject, signed: _Signed) -> Iterator[Case]:
    """Other lengths, garbage and another key."""
    content, message, sizes = signed.content, signed.message, subject.runner.sizes
    lengths = sorted({0, 1, len(content) // 2, sizes["sig"] - 1, len(content) - 1})
    others = [(f"a signature cut to {n} bytes", content[:n]) for n in lengths if n < len(content)]
    others.append(("a signature without its first byte", content[1:]))
    for extra in (b"\0", b"\x5a", bytes(64), content):
        others.append((f"a signature with {len(extra)} more bytes", content + extra))
    for kind, junk in garbage(subject, "signature", len(content)):
        others.append((f"{kind} signature", junk))
    for label, other in others:
        if not falcon.is_padded_otherwise(content, other, sizes):
            yield replace(signed, content=other).case(f"of {label}")

    for kind, other in (("a longer", message + b"\0"), ("a shorter", message[:-1]), ("no", b"")):
        if signed.form.is_detached:
            yield replace(signed, message=other).case(f"of {kind} message")
        elif message in content:
            yield replace(signed, content=content.replace(message, other)).case(
                f"of {kind} message"
            )
    yield replace(signed, pk=subject.sessions[1]["pk"]).case("under another key")


def _changes(subject: Subject, length: int) -> list[_Change]:
    """To every byte, unless that is too slow. A sample is the start of the same list."""
    rng = subject.rng("rejection bytes")
    ends = [at for step in range(_EDGE) for at in (length - 1 - step, step) if 0 <= at < length]
    outer_bits = [(at, 1 << bit) for bit in (0, 7) for at in ends]
    inner_bits = [(at, 1 << bit) for bit in range(1, 7) for at in ends]
    anywhere = [(int(at), 1 << int(rng.integers(8))) for at in rng.permutation(length)]
    changes = list(dict.fromkeys([*outer_bits, *anywhere[:_FEWEST], *inner_bits, *anywhere]))

    each = cost(subject, subject.operations[2])
    is_here = isinstance(subject.runner.platform, Native)
    limit = _EVERY_BYTE_SECONDS_HERE if is_here else _EVERY_BYTE_SECONDS_ELSEWHERE
    is_feasible = len(changes) * each <= limit and not subject.cell.config.instrument
    if subject.deep or is_feasible:
        return changes
    return changes[: max(_FEWEST, int(_SAMPLE_SECONDS / each))]


def _counted(subject: Subject, name: str, changes: Sequence[_Change], length: int) -> str:
    """A sample leaves a doubt, unless the cell is sanitized: its plain twin has them all."""
    reached = len({at for at, _ in changes})
    if reached == length:
        return f"all {length:,} bytes of the {name}"
    if not subject.cell.config.instrument and _UNJUDGED not in subject.doubts:
        subject.doubts.append(_UNJUDGED)
        subject.note("verify is slow here, so rejection takes a sample; --deep changes every byte")
    return f"{reached:,} of the {length:,} bytes of the {name}"


def _accepted(subject: Subject, cases: Sequence[Case]) -> list[int]:
    """The positions of those that it accepts."""
    tallies = bulk.tally_once(subject, cases, as_dear_as=subject.operations[2])
    return [position for position, tally in enumerate(tallies) if not tally.status]


def _unnoticed(
    subject: Subject, name: str, spoil: Callable[[int, int], Case], changes: Sequence[_Change]
) -> Iterator[_Change]:
    """A few at a time, since each case holds a copy of an operand, which may be a megabyte."""
    step = max(1, min(_BATCH_CHANGES, _BATCH_BYTES // max(subject.runner.sizes.values())))
    for start in range(0, len(changes), step):
        if start:
            progress = f"{subject.cell}: change {start:,} of {len(changes):,} to the {name}"
            log.info("%s", progress, extra={"fleeting": True})
        batch = changes[start : start + step]
        for position in _accepted(subject, list(itertools.starmap(spoil, batch))):
            yield batch[position]


def _require_the_key_matters(subject: Subject, signed: _Signed, changes: list[_Change]) -> None:
    for witness in range(_WITNESSES):
        if witness:
            signed = _signed(subject, signed.form, seed=1 + witness)
        changes = list(_unnoticed(subject, "public key", signed.in_key, changes))
        if not changes:
            return
    raise Finding(f"{signed.in_key(*changes[0])} accepts each of {_WITNESSES} signatures")
