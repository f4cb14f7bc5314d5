"""Saber (round 3) at the edge.

Decryption takes the top bit of w = b'.s + h2 - step * cm. The secret s must stay small, so it can
set only the low two or three bits of w; the public key is then solved for, so that cm sets the
high bits. Every coefficient lies within one step of cm from a threshold, and many right on it.

That needs the coins before the public key, so the key's stored hash is a random one.
Decapsulation, as specified, uses the stored hash and never checks it.
"""

from collections.abc import Iterator, Mapping
from hashlib import sha3_256, sha3_512, shake_128
from itertools import count

import numpy as np

from kemrig.checks.kem.edge.rings import Poly, PowerOfTwoRing, binomial, centred, pack, unpack
from kemrig.checks.kem.edge.trial import CONTROL, Trial, goes_beyond

_N, _EQ, _EP = 256, 13, 10
_P, _H1 = 1 << _EP, 1 << (_EQ - _EP - 1)
_RING = PowerOfTwoRing(_N, 1 << _EQ, wrap=-1)
_CANDIDATES = 24  # secrets tried for each ciphertext


def _dot(a: Poly, b: Poly) -> Poly:
    total: Poly = np.sum([_RING.times(x, y) for x, y in zip(a, b, strict=True)], axis=0)
    return total


class _Model:
    def __init__(self, facts: Mapping[str, str], rng: np.random.Generator) -> None:
        self.rank, self.mu, self.et = (int(facts[name]) for name in ("L", "MU", "ET"))
        self.rng = rng
        self.step = 1 << (_EP - self.et)
        self.h2 = _P // 4 - self.step // 2 + _H1
        self.seed = rng.bytes(32)
        stream = shake_128(self.seed).digest(self.rank**2 * _N * _EQ // 8)
        self.matrix = unpack(stream, _EQ).reshape(self.rank, self.rank, _N)
        # By bit, side and position: whether a trial has been right on that edge.
        self.covered = np.zeros((2, 2, _N), bool)

    def _start_encryption(self, bits: Poly) -> tuple[bytes, bytes, Poly, Poly]:
        """A key hash, with the pre-key, s' and b' that follow; both vectors start with a unit."""
        while True:
            key_hash = self.rng.bytes(32)
            derived = sha3_512(pack(bits, 1) + key_hash).digest()
            stream = shake_128(derived[32:]).digest(self.rank * _N * self.mu // 8)
            s_prime = binomial(stream, self.mu // 2).reshape(self.rank, _N)
            if s_prime[0].sum() % 2 == 0:
                continue
            b_prime = (np.array([_dot(row, s_prime) for row in self.matrix]) + _H1) >> (_EQ - _EP)
            if b_prime[0].sum() % 2:
                return key_hash, derived[:32], s_prime, b_prime % _P

    def _secret(self, bits: Poly, b_prime: Poly) -> tuple[Poly, Poly]:
        """An s that reaches many new edges, and b'.s + h2."""
        span = 8 if self.mu >= 8 else 4  # its residues lie within mu / 2 of zero
        s = self.rng.integers(-(self.mu // 2), self.mu // 2 + 1, (self.rank, _N))
        rest = _dot(b_prime[1:], s[1:]) + self.h2
        divisor = _RING.inverse(b_prime[0])
        low_is_new, high_is_new = ~self.covered[bits, :, np.arange(_N)].T

        def candidate() -> tuple[int, Poly, Poly]:
            high = np.where(low_is_new == high_is_new, self.rng.integers(0, 2, _N), high_is_new)
            high[self.rng.integers(0, _N, 4)] ^= 1  # any change gives other middle bits
            first = centred(_RING.times(-high - rest, divisor), span)
            total = _RING.times(b_prime[0], first) + rest
            low_bits = total % self.step
            new = (low_bits == 0) & low_is_new | (low_bits == self.step - 1) & high_is_new
            return int(new.sum()), first, total

        _, s[0], total = max((candidate() for _ in range(_CANDIDATES)), key=lambda c: c[0])
        return s, total

    def trial(self, control: bool = False, beyond: bool = False) -> Trial:
        rng, step = self.rng, self.step
        bits = self.covered.sum(axis=1).argmin(axis=0) ^ (rng.integers(0, 4, _N) == 0)
        key_hash, pre_key, s_prime, b_prime = self._start_encryption(bits)
        s, total = self._secret(bits, b_prime)
        low_bits = total % step
        high = (low_bits >= step // 2).astype(np.int64)
        w = bits * (_P // 2) + high * (_P // 2 - step) + low_bits
        edge = np.flatnonzero((low_bits == 0) | (low_bits == step - 1))
        if control:
            label, w = CONTROL, bits * (_P // 2) + _P // 4 - high * step + low_bits
        elif beyond:
            i = rng.choice(edge)
            w[i] ^= _P // 2  # the last value of the other bit
            label = f"with coefficient {i} at {w[i]}, one step past the threshold"
        else:
            label = f"with {len(edge)} coefficients on the last value that decodes rightly"
            self.covered[bits[edge], high[edge], edge] = True
        cm = (total - w) // step

        # Encryption's rounding to cm is on an edge too.
        v_prime = cm * step + rng.choice([0, step - 1], _N) - _H1 + bits * (_P // 2)
        b = rng.integers(0, _P, (self.rank, _N))
        b[0] = _RING.times(v_prime - _dot(b[1:], s_prime[1:]), _RING.inverse(s_prime[0]))

        z = rng.bytes(32)
        sk = pack(s, _EQ) + pack(b, _EP) + self.seed + key_hash + z
        ct = pack(b_prime, _EP) + pack(cm, self.et)
        accepted, rejected = (sha3_256(k + sha3_256(ct).digest()).digest() for k in (pre_key, z))
        return Trial(label, sk, ct, not beyond, accepted, rejected)


def trials(facts: Mapping[str, str], rng: np.random.Generator) -> Iterator[Trial]:
    model = _Model(facts, rng)
    yield model.trial(control=True)
    for number in count():
        yield model.trial(beyond=goes_beyond(number))
