"""What Streamlined NTRU Prime and NTRU LPRime share: the ring, the encodings and the hash."""

from collections.abc import Mapping
from hashlib import sha512

import numpy as np

from kemrig.checks.kem.edge.rings import Poly, centred, inverse, pack, product


def hashed(prefix: int, content: bytes) -> bytes:
    return sha512(bytes([prefix]) + content).digest()[:32]


def pack_small(a: Poly) -> bytes:
    return pack(a + 1, 2)


def rounded(a: Poly) -> Poly:
    return a - centred(a, 3)


def _encode(values: Poly, radix: int) -> bytes:
    """Each pass joins pairs of digits, and emits their low bytes."""
    digits = [(value, radix) for value in values.tolist()]
    out = bytearray()

    def emit(value: int, size: int, limit: int) -> tuple[int, int]:
        while size >= limit:
            out.append(value % 256)
            value, size = value // 256, (size + 255) // 256
        return value, size

    while len(digits) > 1:
        pairs = zip(digits[::2], digits[1::2], strict=False)
        joined = [emit(r0 + m0 * r1, m0 * m1, 16384) for (r0, m0), (r1, m1) in pairs]
        digits = joined + digits[2 * len(joined) :]
    emit(*digits[0], 2)
    return bytes(out)


class Ring:
    """Modulo x^p - x - 1, and q or 3. Residues are centred."""

    def __init__(self, facts: Mapping[str, str]) -> None:
        self.p, self.q, self.w = (int(facts[name]) for name in ("P", "Q", "W"))
        self.half = self.q // 2

    def times(self, a: Poly, b: Poly, modulus: int) -> Poly:
        whole = np.append(product(a, b), 0)
        low, high = whole[: self.p], whole[self.p :]
        return centred(low + high + np.roll(high, 1), modulus)

    def inverse(self, a: Poly, modulus: int) -> Poly | None:
        return inverse(a, np.array([-1, -1] + [0] * (self.p - 2) + [1]), modulus)

    def reciprocal(self, a: Poly) -> Poly:
        """Modulo q, where the ring is a field."""
        result = self.inverse(a, self.q)
        assert result is not None
        return result

    def short(self, rng: np.random.Generator, weight: int) -> Poly:
        return rng.permutation(np.pad(rng.choice([-1, 1], weight), (0, self.p - weight)))

    def pack(self, a: Poly) -> bytes:
        return _encode(a + self.half, self.q)

    def pack_rounded(self, a: Poly) -> bytes:
        return _encode((a + self.half) // 3, (self.q + 2) // 3)
