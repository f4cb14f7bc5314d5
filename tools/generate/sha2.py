"""The constants of FIPS 180-4: fractional bits of the square and cube roots of primes."""

from bisect import bisect_right

from tools.generate import emit

PRIMES = [n for n in range(2, 410) if all(n % d for d in range(2, n))]


def root_fraction(n: int, degree: int) -> int:
    """The first 64 fractional bits of a root of n, found 32 bits at a time."""
    root = 0
    for bits in (0, 32, 64):
        candidates = range(root << 32, root + 1 << 32)
        count = bisect_right(candidates, n << bits * degree, key=lambda x: x**degree)
        root = candidates[count - 1]
    return root % 2**64


def words(comment: str, name: str, bits: int, values: list[int]) -> str:
    per_line = 256 // bits
    literals = [f"0x{value:0{bits // 4}x}," for value in values]
    lines = (" ".join(literals[i : i + per_line]) for i in range(0, len(values), per_line))
    body = "".join(f"    {line}\n" for line in lines)
    declaration = f"static const uint{bits}_t {name}[{len(values)}] ALIGNED"
    return f"/* {comment} */\n{declaration} = {{\n{body}}};"


def outputs() -> dict[str, str]:
    assert len(PRIMES) == 80
    cube = [root_fraction(prime, 3) for prime in PRIMES]
    first, second = ([root_fraction(prime, 2) for prime in PRIMES[i : i + 8]] for i in (0, 8))
    sha256 = emit.header(
        "common/generated/sha256_tables.h",
        __name__,
        words("Section 4.2.2.", "sha256_round_constants", 32, [k >> 32 for k in cube[:64]]),
        words("Section 5.3.2.", "sha224_initial", 32, [h % 2**32 for h in second]),
        words("Section 5.3.3.", "sha256_initial", 32, [h >> 32 for h in first]),
    )
    sha512 = emit.header(
        "common/generated/sha512_tables.h",
        __name__,
        words("Section 4.2.3.", "sha512_round_constants", 64, cube),
        words("Section 5.3.4.", "sha384_initial", 64, second),
        words("Section 5.3.5.", "sha512_initial", 64, first),
    )
    return sha256 | sha512
