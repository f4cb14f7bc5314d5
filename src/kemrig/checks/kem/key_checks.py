"""Are FIPS 203's checks on keys whole? Code that makes one must make all of it.

No other scheme that we know specifies any: there, every string of the right length is a key.
"""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha3_256

import numpy as np

from kemrig.checks import bulk
from kemrig.checks.inputs import altered
from kemrig.checks.kem.edge.mlkem import Q
from kemrig.checks.kem.edge.rings import pack, unpack
from kemrig.checks.subject import Finding, NotApplicable, Subject
from kemrig.runner.calls import Case

_LARGEST = 4095  # that twelve bits hold
_SEED_BYTES = 32  # of rho, and of the key's hash
_FIRST_BATCH = 16  # an acceptance costs a whole operation, so batches start small and double


def key_checks(subject: Subject) -> None:
    if "checks-keys" not in subject.cell.variant.words("SCHEME_TRAITS"):
        raise NotApplicable("the scheme specifies no checks on keys")
    keys, sent = subject.call(subject.session(subject.seeds("key-checks", 1)[0])[:2])
    _modulus_check(subject, keys["pk"])
    _hash_check(subject, keys["pk"], keys["sk"], sent["ct"])


class _PublicKeys:
    """Calls of enc with some coefficients of a valid key replaced."""

    def __init__(self, subject: Subject, pk: bytes) -> None:
        self.enc, self.pk = subject.operations[1], pk
        self.t = unpack(pk[:-_SEED_BYTES], 12)
        self.positions = range(len(self.t))

    def having(self, value: int, positions: range) -> Case:
        start, stop = positions.start // 2 * 2, (positions.stop + 1) // 2 * 2  # whole bytes
        part = self.t[start:stop].copy()
        part[positions.start - start : positions.stop - start] = value
        pk = self.pk[: start * 3 // 2] + pack(part, 12) + self.pk[stop * 3 // 2 :]
        if len(positions) == 1:
            polynomial, index = divmod(positions.start, 256)
            where = f"coefficient {index} of polynomial {polynomial}"
        else:
            where = f"coefficients {positions.start} to {positions.stop - 1}"
        return Case(self.enc, f"with {where} of the public key at {value}", {"pk": pk})

    def one(self, value: int, position: int) -> Case:
        return self.having(value, range(position, position + 1))


def _modulus_check(subject: Subject, pk: bytes) -> None:
    """Section 7.2: every coefficient is below q."""
    keys = _PublicKeys(subject, pk)
    everywhere = keys.positions
    _require_accepted(subject, [keys.having(value, everywhere) for value in (Q - 1, 0)])

    # If a key with every coefficient out of range is accepted, then none is checked. Unless two
    # faults cancel: hence a few keys with only one.
    values = (Q, _LARGEST)
    probes = [keys.having(value, everywhere) for value in values]
    probes += [keys.one(value, i) for value in values for i in (0, everywhere[-1])]
    refused, accepted = _sorted_by_verdict(subject, probes)
    if not refused:
        _absent(subject, "enc makes no modulus check on public keys (FIPS 203, section 7.2)")
        return

    rng = subject.rng("modulus check")
    others = np.resize(rng.permutation(np.arange(Q + 1, _LARGEST)), len(everywhere))
    singles = [keys.one(value, i) for value in values for i in everywhere]
    singles += [keys.one(int(others[i]), i) for i in everywhere]
    passed = _first_accepted(subject, singles) or next(iter(accepted), None)
    if not passed:
        return
    example = refused[-1]
    if example in probes[: len(values)]:
        example = _narrowed(subject, keys, values[probes.index(example)])
    raise Finding(f"the modulus check is partial: {passed} is accepted, but {example} is refused")


def _narrowed(subject: Subject, keys: _PublicKeys, value: int) -> Case:
    """From a refused key with the value everywhere, one with it in as few places as possible."""
    positions = keys.positions
    while len(positions) > 1:
        halves = positions[: len(positions) // 2], positions[len(positions) // 2 :]
        tallies = bulk.tally(subject, [keys.having(value, half) for half in halves])
        refused = [half for half, got in zip(halves, tallies, strict=True) if got.status]
        if not refused:
            break
        positions = refused[0]
    return keys.having(value, positions)


def _hash_check(subject: Subject, pk: bytes, sk: bytes, ct: bytes) -> None:
    """Section 7.3: the stored hash is that of the stored public key."""
    key_start = sk.find(pk + sha3_256(pk).digest())
    if key_start < 0:
        _absent(subject, "dec cannot check a hash that the secret key does not hold")
        return
    hash_start = key_start + len(pk)
    rng = subject.rng("hash check")
    valid = Case(subject.operations[2], "with a valid key", {"ct": ct, "sk": sk})

    def changed(part: str, start: int, masks: dict[int, int]) -> Case:
        key = sk
        for index, mask in masks.items():
            key = altered(key, start + index, mask)
        changes = " and ".join(f"byte {i} xor {mask:#04x}" for i, mask in masks.items())
        return replace(valid, label=f"with {changes} in {part}", inputs={"ct": ct, "sk": key})

    def in_hash(masks: dict[int, int]) -> Case:
        return changed("the secret key's hash", hash_start, masks)

    def in_key(index: int) -> Case:
        return changed("the secret key's public key", key_start, {index: 0x01})

    _require_accepted(subject, [valid, changed("z", hash_start + _SEED_BYTES, {0: 0xFF})])
    whole = sk[:hash_start] + rng.bytes(_SEED_BYTES) + sk[hash_start + _SEED_BYTES :]
    probes = [
        replace(valid, label="with a random hash in the key", inputs={"ct": ct, "sk": whole}),
        *(in_hash({i: 0xFF}) for i in (0, _SEED_BYTES - 1)),
        in_key(0),
    ]
    refused, accepted = _sorted_by_verdict(subject, probes)
    if not refused:
        _absent(subject, "dec makes no hash check on secret keys (FIPS 203, section 7.3)")
        return

    # A hash that left out any of the key would refuse the valid one, so samples of the key will do.
    cases = [in_hash({i: 1 << bit}) for i in range(_SEED_BYTES) for bit in range(8)]
    cases += [in_hash({0: 0x80, i: 0x80}) for i in (1, 2, 4, 8, 16)]  # cancel, under xor or sum
    cases += [in_key(i) for i in (*range(1, len(pk), 64), len(pk) - 1)]
    if passed := next(iter(accepted), None) or _first_accepted(subject, cases):
        raise Finding(
            f"the hash check is partial: {passed} is accepted, but {refused[-1]} is refused"
        )


def _sorted_by_verdict(subject: Subject, cases: Sequence[Case]) -> tuple[list[Case], list[Case]]:
    """Those refused, and those accepted."""
    tallies = bulk.tally(subject, cases)
    return [t.case for t in tallies if t.status], [t.case for t in tallies if not t.status]


def _first_accepted(subject: Subject, cases: Sequence[Case]) -> Case | None:
    start, size = 0, _FIRST_BATCH
    while start < len(cases):
        _, accepted = _sorted_by_verdict(subject, cases[start : start + size])
        if accepted:
            return accepted[0]
        start, size = start + size, 2 * size
    return None


def _require_accepted(subject: Subject, cases: Sequence[Case]) -> None:
    refused, _ = _sorted_by_verdict(subject, cases)
    if refused:
        raise Finding(f"{refused[0]} is refused, and that key is valid")


def _absent(subject: Subject, what: str) -> None:
    """FIPS 203 lets a caller make the checks instead, so others' code may leave them out."""
    if not subject.cell.variant.words("DROP_IN"):
        raise Finding(what)
    subject.note(f"{what}; its callers must")
