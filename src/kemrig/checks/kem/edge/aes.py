"""The AES-256 keystream (FIPS 197, counter mode) that NTRU LPRime expands seeds with."""

import numpy as np

from kemrig.checks.kem.edge.rings import Poly, pack


def _doubled(x: Poly) -> Poly:
    doubled: Poly = (x << 1) ^ (x >> 7) * 0x11B
    return doubled


def _substitution() -> Poly:
    powers = np.ones(255, np.int64)  # of 3, which generates the field
    for i in range(1, 255):
        powers[i] = powers[i - 1] ^ _doubled(powers[i - 1])
    inverses = np.zeros(256, np.int64)
    inverses[powers] = powers[-np.arange(255)]
    spread = inverses ^ inverses << 1 ^ inverses << 2 ^ inverses << 3 ^ inverses << 4
    return (spread ^ spread >> 8 ^ 0x63) & 0xFF


_SBOX = _substitution()
_SHIFT_ROWS = np.arange(16) * 5 % 16


def _round_keys(key: bytes) -> Poly:
    words = list(np.array(list(key)).reshape(8, 4))
    for i in range(8, 60):
        word = words[-1]
        if i % 8 == 0:
            word = _SBOX[np.roll(word, -1)] ^ np.array([1 << (i // 8 - 1), 0, 0, 0])
        elif i % 8 == 4:
            word = _SBOX[word]
        words.append(words[-8] ^ word)
    return np.array(words).reshape(15, 16)


def keystream(key: bytes, length: int) -> bytes:
    """Block j encrypts j as a big-endian integer."""
    first, *middle, last = _round_keys(key)
    counters = [list(j.to_bytes(16, "big")) for j in range((length + 15) // 16)]
    state = np.array(counters) ^ first
    for round_key in middle:
        columns = _SBOX[state[:, _SHIFT_ROWS]].reshape(-1, 4, 4)
        total = np.bitwise_xor.reduce(columns, axis=2, keepdims=True)
        mixed = columns ^ total ^ _doubled(columns ^ np.roll(columns, -1, axis=2))
        state = mixed.reshape(-1, 16) ^ round_key
    return pack(_SBOX[state[:, _SHIFT_ROWS]] ^ last, 8)[:length]
