"""Modular arithmetic that the generators share."""


def centred(x: int, q: int) -> int:
    return (x + q // 2) % q - q // 2


def barrett_scaled(w: int, q: int, bits: int = 16) -> int:
    """round(w * 2^(bits - 1) / q), the companion of the centred constant w."""
    return ((centred(w, q) << bits) + q) // (2 * q)


def has_order(root: int, order: int, q: int) -> bool:
    proper_divisors = (d for d in range(1, order) if order % d == 0)
    return pow(root, order, q) == 1 and all(pow(root, d, q) != 1 for d in proper_divisors)
