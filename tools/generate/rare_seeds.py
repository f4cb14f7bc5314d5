"""Searches for random bytes that take a KEM down a rare path.

The search takes a minute or two, so it is not among the outputs of `python -m tools.generate`:
run `python -m tools.generate.rare_seeds`. The tests confirm each stored seed's property instead.
"""

import hashlib
import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

STORE = Path(__file__).parents[2] / "src/kemrig/checks/kem/rare_seeds.json"
RANKS = {
    f"{name}{256 * rank}": rank for name in ("ml-kem-", "kyber") for rank in (2, 3, 4)
}  # fmt: skip
PRIMES = (653, 761, 857, 953, 1013, 1277)
THREE_BLOCKS = 336  # candidates of 12 bits in three blocks of SHAKE128
_TRIES, _BATCH = 100_000, 2000

Array = NDArray[np.int64]


def stream(seed: int, length: int) -> bytes:
    """SplitMix64, as in common/runner/generators.c."""
    z = np.arange(1, length // 8 + 2, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    z += np.uint64(seed)
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return bytes((z ^ z >> np.uint64(31)).astype("<u8"))[:length]


def candidates_read(scheme: str, seeds: range | list[int]) -> Array:
    """By seed, row and column: how many candidates SampleNTT (FIPS 203, Algorithm 7) reads."""
    rank = RANKS[scheme]
    suffix = bytes([rank]) if scheme.startswith("ml-kem") else b""
    indices = [bytes([column, row]) for row in range(rank) for column in range(rank)]
    rhos = (hashlib.sha3_512(stream(seed, 32) + suffix).digest()[:32] for seed in seeds)
    squeezed = b"".join(hashlib.shake_128(rho + at).digest(672) for rho in rhos for at in indices)
    triples = np.frombuffer(squeezed, np.uint8).reshape(-1, 224, 3).astype(np.uint16)
    first = triples[..., 0] | (triples[..., 1] & 15) << 8
    second = triples[..., 1] >> 4 | triples[..., 2] << 4
    accepted = np.stack([first < 3329, second < 3329], axis=-1).reshape(-1, 448)
    read: Array = (accepted.cumsum(axis=1, dtype=np.int16) < 256).sum(axis=1) + 1
    return read.reshape(-1, rank, rank)


def matrix_labels(read: Array) -> list[str]:
    """What is rare about one matrix. The longest run comes first."""
    labels = [f"an entry of the matrix reads {read.max()} candidates"]
    late = np.argwhere(read > THREE_BLOCKS)
    if len(late) > 1:
        labels.append("several entries of the matrix need a fourth block")
    if read.max() == THREE_BLOCKS:
        labels.append("an entry of the matrix ends with its third block")
    if read.max() == THREE_BLOCKS + 1:
        labels.append("an entry of the matrix needs one candidate of a fourth block")
    if len(late) == 1:  # code that samples in lanes can forget any one of them
        labels.append(f"entry {late[0][0]}, {late[0][1]} of the matrix needs a fourth block")
    return labels


def _matrix_seeds(scheme: str) -> dict[str, int]:
    batches = (range(start, start + _BATCH) for start in range(0, _TRIES, _BATCH))
    read = np.concatenate([candidates_read(scheme, batch) for batch in batches])
    longest = int(read.max(axis=(1, 2)).argmax())
    found = {matrix_labels(read[longest])[0]: longest}
    for seed in np.flatnonzero(read.max(axis=(1, 2)) >= THREE_BLOCKS):
        for label in matrix_labels(read[seed])[1:]:
            found.setdefault(label, int(seed))
    return found


def _remainder(a: Array, b: Array) -> Array:
    """Modulo 3, highest coefficient first. Each non-zero value is its own inverse."""
    a = a.copy()
    for i in range(len(a) - len(b) + 1):
        a[i : i + len(b)] = (a[i : i + len(b)] - a[i] * b[0] * b) % 3
    return np.trim_zeros(a, "f")


def _modulus(p: int) -> Array:
    return np.array([1, *[0] * (p - 2), 2, 2])


def common_factor(p: int, polynomial: Array) -> Array:
    """With x^p - x - 1, modulo 3."""
    a, b = _modulus(p), np.trim_zeros(polynomial % 3, "f")
    while len(b):
        a, b = b, _remainder(a, b)
    return a


def smallest_factor(p: int) -> str:
    """Of x^p - x - 1 modulo 3, in digits; nothing if it is irreducible. Any multiple of it is a g
    that Streamlined NTRU Prime must draw again. For p = 761, one g in 3^19 is.

    x^(3^d) - x is the product of the irreducible polynomials whose degrees divide d.
    """
    power = np.array([1, 0])
    for _ in range(p // 2):
        cube = np.zeros(3 * len(power) - 2, np.int64)
        cube[::3] = power
        power = _remainder(cube, _modulus(p))
        factor = common_factor(p, np.polysub(power, [1, 0]))
        if len(factor) > 1:
            return "".join(map(str, factor))
    return ""


def search() -> dict[str, object]:
    factors = {f"sntrup{p}": {"factor": smallest_factor(p)} for p in PRIMES}
    return {**factors, **{scheme: _matrix_seeds(scheme) for scheme in RANKS}}


if __name__ == "__main__":
    STORE.write_text(json.dumps(search(), indent=2) + "\n", encoding="utf-8")
