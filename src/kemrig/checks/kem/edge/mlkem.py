"""ML-KEM (FIPS 203) and round-3 Kyber at the edge.

Decryption rounds w = v - s.u to a bit. The ciphertext is an honest one, and the first polynomial
of s is solved for, so that every coefficient of w is just what we choose. Keys hold s in the NTT
domain, where a small secret's residues are as large as any other's.
"""

from collections.abc import Iterator, Mapping
from hashlib import sha3_256, sha3_512, shake_128, shake_256
from itertools import count

import numpy as np

from kemrig.checks.kem.edge.rings import Poly, binomial, pack, unpack
from kemrig.checks.kem.edge.trial import CONTROL, Trial, goes_beyond

N, Q = 256, 3329
_FIRST = np.array([-832, 833])  # by bit: the first and last values of w that round to it
_LAST = np.array([832, 2496])

# The NTT reduces modulo x^2 - gamma for each of these.
_EXPONENTS = np.array([2 * int(f"{i:07b}"[::-1], 2) + 1 for i in range(128)])
_POWERS = np.array([pow(17, i, Q) for i in range(256)])
_GAMMAS = _POWERS[_EXPONENTS]
_FORWARD = _POWERS[np.outer(_EXPONENTS, np.arange(128)) % 256]
_BACKWARD = _POWERS[-np.outer(np.arange(128), _EXPONENTS) % 256] * pow(128, -1, Q) % Q


def _transform(matrix: Poly, polys: Poly) -> Poly:
    return (matrix @ polys.reshape(-1, 128, 2) % Q).reshape(polys.shape)


def _times(a: Poly, b: Poly) -> Poly:
    """In the NTT domain."""
    a0, a1, b0, b1 = a[..., ::2], a[..., 1::2], b[..., ::2], b[..., 1::2]
    pairs: Poly = np.stack([a0 * b0 + a1 * b1 * _GAMMAS, a0 * b1 + a1 * b0], axis=-1) % Q
    return pairs.reshape(*pairs.shape[:-2], N)


def _inverse(a: Poly) -> Poly | None:
    """In the NTT domain: the conjugate over the norm."""
    conjugate = a * np.tile([1, -1], 128)
    norms = _times(a, conjugate)[::2]
    if not norms.all():
        return None
    inverse: Poly = conjugate * np.repeat([pow(int(norm), -1, Q) for norm in norms], 2) % Q
    return inverse


def _compress(values: Poly, bits: int) -> Poly:
    compressed: Poly = (((values % Q) << bits) + Q // 2) // Q % (1 << bits)
    return compressed


def _decompress(values: Poly, bits: int) -> Poly:
    return (values * Q + (1 << (bits - 1))) >> bits


def _uniform(seed: bytes) -> Poly:
    candidates = unpack(shake_128(seed).digest(6 * 168), 12)
    return candidates[candidates < Q][:N]


class _Model:
    def __init__(self, facts: Mapping[str, str], rng: np.random.Generator) -> None:
        self.k, self.eta, self.du, self.dv = (int(facts[n]) for n in ("K", "ETA1", "DU", "DV"))
        self.round3 = bool(facts.get("ROUND3"))
        self.rng = rng
        rho, rows = rng.bytes(32), range(self.k)
        self.transposed = np.array([[_uniform(rho + bytes([i, j])) for j in rows] for i in rows])
        self.t = rng.integers(0, Q, (self.k, N))
        self.pk = pack(self.t, 12) + rho
        self.key_hash = sha3_256(self.pk).digest()

    def encrypt(self, bits: Poly, coins: bytes) -> tuple[Poly, Poly]:
        """The compressed u and v."""
        k = self.k
        noise = np.array(
            [
                binomial(shake_256(coins + bytes([nonce])).digest(64 * eta), eta)
                for nonce, eta in enumerate([self.eta] * k + [2] * (k + 1))
            ]
        )
        rows = np.concatenate([self.transposed, self.t[np.newaxis]])
        products = _times(rows, _transform(_FORWARD, noise[:k])).sum(axis=1)
        noisy = _transform(_BACKWARD, products) + noise[k:]
        return _compress(noisy[:k], self.du), _compress(noisy[k] + _decompress(bits, 1), self.dv)

    def trials(self, label: str, bits: Poly, w: Poly) -> Iterator[Trial]:
        """The encryption of `bits`, with a key that decrypts it to w. Rarely, there is none."""
        derived = sha3_512(pack(bits, 1) + self.key_hash).digest()
        u, v = self.encrypt(bits, derived[32:])
        ct = pack(u, self.du) + pack(v, self.dv)
        u_hat = _transform(_FORWARD, _decompress(u, self.du))
        divisor = _inverse(u_hat[0])
        if divisor is None:
            return
        s_hat = self.rng.integers(0, Q, (self.k, N))
        wanted = _transform(_FORWARD, _decompress(v, self.dv) - w)
        s_hat[0] = _times(wanted - _times(s_hat[1:], u_hat[1:]).sum(axis=0), divisor)

        z = self.rng.bytes(32)
        sk = pack(s_hat, 12) + self.pk + self.key_hash + z
        valid = np.array_equal(_compress(w, 1), bits)
        if self.round3:
            ct_hash = sha3_256(ct).digest()
            accepted, rejected = (shake_256(key + ct_hash).digest(32) for key in (derived[:32], z))
        else:
            accepted, rejected = derived[:32], shake_256(z + ct).digest(32)
        yield Trial(label, sk, ct, valid, accepted, rejected)


def trials(facts: Mapping[str, str], rng: np.random.Generator) -> Iterator[Trial]:
    model = _Model(facts, rng)
    control = None
    while not control:
        bits = rng.integers(0, 2, N)
        control = next(model.trials(CONTROL, bits, _decompress(bits, 1)), None)
    yield control

    on_edge = "with every coefficient on the last value that decodes rightly"
    for number in count(step=4):
        # Four trials put each of the four last values at every position.
        some_bits, some_sides = rng.integers(0, 2, (2, N))
        for turn in range(4):
            bits, high = some_bits ^ (turn & 1), some_sides ^ (turn >> 1)
            w = np.where(high, _LAST[bits], _FIRST[bits])
            yield from model.trials(on_edge, bits, w)
            if goes_beyond(number + turn + 1):
                i = int(rng.integers(N))
                w[i] += 1 if high[i] else -1
                label = f"with coefficient {i} at {w[i] % Q}, one step past the threshold"
                yield from model.trials(label, bits, w)
