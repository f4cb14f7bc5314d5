"""Polynomials as arrays of integers, lowest degree first, and their packing into bytes."""

import numpy as np
from numpy.typing import NDArray

Poly = NDArray[np.int64]


def pack(values: Poly, width: int) -> bytes:
    """The low `width` bits of each value, little-endian."""
    bits = (values.reshape(-1, 1) >> np.arange(width)) & 1
    return np.packbits(bits.astype(np.uint8), bitorder="little").tobytes()


def unpack(content: bytes, width: int) -> Poly:
    bits = np.unpackbits(np.frombuffer(content, np.uint8), bitorder="little")
    return bits.reshape(-1, width).astype(np.int64) @ (1 << np.arange(width))


def binomial(content: bytes, eta: int) -> Poly:
    """Centred binomial samples, of 2 eta bits each."""
    weights: Poly = unpack(content, 1).reshape(-1, 2, eta).sum(axis=2)
    return np.subtract(weights[:, 0], weights[:, 1])


def centred(values: Poly, modulus: int) -> Poly:
    return (values + modulus // 2) % modulus - modulus // 2


def product(a: Poly, b: Poly) -> Poly:
    """Over the integers. Doubles are quicker, and exact here: no sum nears 2^53."""
    return np.convolve(a.astype(np.float64), b.astype(np.float64)).astype(np.int64)


def ternary(rng: np.random.Generator, length: int, plus: int, minus: int) -> Poly:
    """With so many ones and minus ones, in random places."""
    return rng.permutation(np.repeat([1, -1, 0], [plus, minus, length - plus - minus]))


def inverse(a: Poly, modulus: Poly, prime: int) -> Poly | None:
    """Modulo a prime below 2^14 and a polynomial of higher degree than a's, by Euclid's algorithm.

    Each row is a remainder, and the multiple of a that equals it.
    """
    degree = len(modulus) - 1
    high, low = np.zeros((2, 2, degree + 1), np.int32)
    high[0], low[0, : len(a)], low[1, 0] = modulus % prime, a % prime, 1
    high_degree, low_degree = degree, degree - 1
    while True:
        while low_degree >= 0 and not low[0, low_degree]:
            low_degree -= 1
        if low_degree < 0:
            return None
        scale = pow(int(low[0, low_degree]), -1, prime)
        if low_degree == 0:
            return centred(low[1, :degree].astype(np.int64) * scale, prime)
        for shift in range(high_degree - low_degree, -1, -1):
            if factor := int(high[0, low_degree + shift]) * scale % prime:
                high[:, shift:] -= factor * low[:, : degree + 1 - shift]
                high -= high // prime * prime  # several times as quick as %
        high, low, high_degree, low_degree = low, high, low_degree, low_degree - 1


class PowerOfTwoRing:
    """Modulo q, a power of two up to 2^16, and x^n - wrap, where wrap is 1 or -1."""

    def __init__(self, n: int, q: int, wrap: int) -> None:
        self.n, self.q, self.wrap = n, q, wrap

    def times(self, a: Poly, b: Poly) -> Poly:
        whole = np.append(product(a, b), 0)
        wrapped: Poly = (whole[: self.n] + self.wrap * whole[self.n :]) % self.q
        return wrapped

    def inverse(self, a: Poly) -> Poly:
        """Of a unit, which has an odd sum."""
        # Euclid's algorithm modulo 2, with a bit of an integer for each coefficient.
        u, v = int.from_bytes(pack(a, 1), "little"), 1 << self.n | 1
        for_u, for_v = 1, 0
        while u > 1:
            if u.bit_length() < v.bit_length():
                u, v, for_u, for_v = v, u, for_v, for_u
            shift = u.bit_length() - v.bit_length()
            u, for_u = u ^ v << shift, for_u ^ for_v << shift
        result = unpack(for_u.to_bytes(self.n, "little"), 1)[: self.n]
        for _ in range(4):  # each of Newton's steps doubles the bits that are right
            result = (2 * result - self.times(result, self.times(result, a))) % self.q
        return result
