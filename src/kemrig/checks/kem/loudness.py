"""How far each change to a byte of a ciphertext moves decryption.

A loud change gives another message, whose re-encryption differs everywhere, so even a broken
comparison rejects it. Only a quiet one tests the comparison. Loudness is a rough bound, scaled so
that the message survives a change below 1. Schemes are known by their sizes, whatever their names.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kemrig.primitives.primitive import Sizes

Table = NDArray[np.float64]  # by the byte's position, then by the mask that is xored into it
_Values = NDArray[np.int64]


@dataclass(frozen=True)
class _Field:
    """Coefficients of a fixed width, packed end to end."""

    count: int
    bits: int
    gain: float  # the loudness of a change by the whole modulus
    high_bit_first: bool = False


_ADDED = 5.5  # decryption adds these, and stands a little under a quarter of the modulus
_MULTIPLIED = 24  # it multiplies these by the secret's coefficients first


def _module(rank: int, u_bits: int, v_bits: int) -> list[_Field]:
    return [_Field(256 * rank, u_bits, _MULTIPLIED), _Field(256, v_bits, _ADDED)]


_FRODO_640 = [_Field(648 * 8, 15, 100, high_bit_first=True)]
_PACKED = {  # by the bytes of the public key and of the ciphertext
    (800, 768): _module(2, 10, 4),  # ML-KEM and Kyber
    (1184, 1088): _module(3, 10, 4),
    (1568, 1568): _module(4, 11, 5),
    (672, 736): _module(2, 10, 3),  # Saber
    (992, 1088): _module(3, 10, 4),
    (1312, 1472): _module(4, 10, 6),
    (9616, 9720): _FRODO_640,
    (9616, 9752): _FRODO_640,  # with a salt
}
_NTRU_PRIME = {  # p and q, by the same sizes: Streamlined, then LPRime
    sizes: ring
    for ring, both in {
        (653, 4621): [(994, 897), (897, 1025)],
        (761, 4591): [(1158, 1039), (1039, 1167)],
        (857, 5167): [(1322, 1184), (1184, 1312)],
        (953, 6343): [(1505, 1349), (1349, 1477)],
        (1013, 7177): [(1623, 1455), (1455, 1583)],
        (1277, 7879): [(2067, 1847), (1847, 1975)],
    }.items()
    for sizes in both
}
_ROUNDED_GAIN = 13  # 3f triples a change, x^p = x + 1 can double it, and under q/2 is safe
_MASKS = np.arange(256)


def is_known(sizes: Sizes) -> bool:
    """All of these schemes encrypt again and compare, so no altered ciphertext is valid."""
    return (sizes["pk"], sizes["ct"]) in _PACKED.keys() | _NTRU_PRIME.keys()


def table(sizes: Sizes, ct: bytes) -> Table:
    """Where the layout is unknown, or holds a hash, low bits are taken to be the quiet ones."""
    loudness = np.tile(_MASKS / 1024, (len(ct), 1))
    key = sizes["pk"], sizes["ct"]
    if key in _PACKED:
        weights = np.concatenate([_bit_weights(field) for field in _PACKED[key]])
        loudness[: len(weights)] = weights @ (_MASKS >> np.arange(8)[:, None] & 1)
    elif key in _NTRU_PRIME:
        _fill_rounded(loudness, ct, *_NTRU_PRIME[key])
    loudness[:, 0] = np.inf  # which changes nothing
    return loudness


def _bit_weights(field: _Field) -> Table:
    weights = field.gain * 2.0 ** (np.arange(field.bits) - field.bits)
    if field.high_bit_first:
        return np.tile(weights[::-1], field.count).reshape(-1, 8)[:, ::-1]
    return np.tile(weights, field.count).reshape(-1, 8)


@dataclass(frozen=True)
class _Level:
    """One round of NTRU Prime's encoding: it joins values in pairs, and emits their low bytes."""

    moduli: _Values  # of the values
    offsets: _Values  # of each pair's bytes
    lengths: _Values


def _fill_rounded(loudness: Table, ct: bytes, p: int, q: int) -> None:
    """Tries every mask. A level's pairs share no coefficient, so they are all tried at once."""
    modulus = (q + 2) // 3
    levels, top = _levels(p, modulus)
    encoded = np.frombuffer(ct, np.uint8).astype(np.int64)
    usual = _decode(encoded[None], levels, top)
    loudness[: top.stop] = 2  # unless a level shows better
    for depth, level in enumerate(levels):
        for byte in range(level.lengths.max()):
            (pairs,) = np.nonzero(level.lengths > byte)
            positions = level.offsets[pairs] + byte
            tried = np.tile(encoded, (256, 1))
            tried[:, positions] ^= _MASKS[:, None]
            moved = np.abs(_decode(tried, levels, top) - usual) / modulus
            by_pair = np.add.reduceat(np.minimum(moved, 1 - moved), range(0, p, 2 << depth), axis=1)
            loudness[positions] = _ROUNDED_GAIN * by_pair[:, pairs].T


def _levels(p: int, modulus: int) -> tuple[list[_Level], range]:
    """And where the one value that is left at the end lies."""
    levels, moduli, offset = [], [modulus] * p, 0
    while len(moduli) > 1:
        joined, offsets, lengths = [], [], []
        for low, high in zip(moduli[::2], moduli[1::2], strict=False):
            product, start = low * high, offset
            while product >= 16384:
                product, offset = (product + 255) >> 8, offset + 1
            joined.append(product)
            offsets.append(start)
            lengths.append(offset - start)
        levels.append(_Level(np.array(moduli), np.array(offsets), np.array(lengths)))
        moduli = joined + moduli[2 * len(joined) :]
    return levels, range(offset, offset + (1 if moduli[0] <= 256 else 2))


def _decode(rows: _Values, levels: list[_Level], top: range) -> _Values:
    values: _Values = rows[:, top] @ (256 ** np.arange(len(top)))[:, None]
    for level in reversed(levels):
        pairs = len(level.offsets)
        joined = values[:, :pairs] << 8 * level.lengths
        for byte in range(level.lengths.max()):
            joined += np.where(level.lengths > byte, rows[:, level.offsets + byte] << 8 * byte, 0)
        high, low = np.divmod(joined, level.moduli[: 2 * pairs : 2])
        split = np.stack([low, high % level.moduli[1::2]], axis=-1).reshape(len(rows), -1)
        values = np.hstack([split, values[:, pairs:]])
    return values
