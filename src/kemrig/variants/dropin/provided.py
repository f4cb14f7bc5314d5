"""The headers that other harnesses give an implementation, and what stands in for each."""

import re
from typing import NamedTuple

from kemrig.core.workspace import TREE


class Provided(NamedTuple):
    header: str  # in common/
    sources: str = ""  # in one of its folders
    slots: str = ""  # of mk/primitives.mk

    def renamings(self) -> dict[str, str]:
        """The private names that the header gives its functions."""
        text = (TREE / "common" / self.header).read_text(encoding="utf-8")
        return dict(re.findall(r"(?m)^#define (\w+) (kemrig_\1)$", text))


_SORT = Provided("compat/supercop/crypto_sort.h", slots="SORT")
_SHA2 = Provided("compat/supercop/crypto_hash.h", "sha256.c", "SHA512")
_LIBKECCAK = Provided("compat/supercop/libkeccak.h", slots="KECCAK")
_KECCAK_2X = Provided("keccak/fips202x2.h", slots="KECCAK")

CRYSTALS_FIPS202 = Provided("compat/crystals/fips202.h", slots="KECCAK")
KECCAK_4X = Provided("compat/pqclean/keccak4x.h", "compat/pqclean/keccak4x.c")
KECCAK_4X_SYMBOL = "KeccakP1600times4_PermuteAll_24rounds"

HEADERS = {
    "randombytes.h": Provided("randombytes.h"),
    "rng.h": Provided("randombytes.h"),
    "hal.h": Provided("hal.h"),
    "fips202.h": Provided("keccak/fips202.h", slots="KECCAK"),
    "fips202x2.h": _KECCAK_2X,
    "keccak2x/fips202x2.h": _KECCAK_2X,
    "KeccakP-1600-times4-SnP.h": KECCAK_4X,
    "keccak4x/KeccakP-1600-times4-SnP.h": KECCAK_4X,
    "sha2.h": Provided("sha2/sha2.h", "sha256.c", "SHA512"),
    "aes.h": Provided("aes/aes.h", slots="AES_MODES AES"),
    "compat.h": Provided("compat/pqclean/compat.h"),
    "crypto_declassify.h": Provided("compat/supercop/crypto_declassify.h"),
    "crypto_kem.h": Provided("compat/supercop/crypto_kem.h"),
    "crypto_sign.h": Provided("compat/supercop/crypto_sign.h"),
    "crypto_hash_sha256.h": _SHA2,
    "crypto_hash_sha512.h": _SHA2,
    "libkeccak.a.headers/SimpleFIPS202.h": _LIBKECCAK,
    "libkeccak.a.headers/KeccakSponge.h": _LIBKECCAK,
    "crypto_sort.h": _SORT,
    "crypto_sort_int32.h": _SORT,
    "crypto_sort_uint32.h": _SORT,
    "crypto_stream_aes256ctr.h": Provided("compat/supercop/crypto_stream.h", slots="AES_MODES AES"),
} | {
    f"crypto_{sign}int{bits}.h": Provided("compat/supercop/crypto_int.h")
    for sign in ("", "u")
    for bits in (8, 16, 32, 64)
}

# shake128_absorb pads in the first two, and not in the last. Code that compiles against an earlier
# one calls no shake128_finalize, and so means that one.
FIPS202_DIALECTS = (
    HEADERS["fips202.h"],
    Provided("compat/crystals/fips202_early.h", slots="KECCAK"),
    CRYSTALS_FIPS202,
)

# The runner has to control these, so they replace even the code's own.
IMPOSED = ("randombytes.h", "crypto_declassify.h")
RUNNER_FUNCTIONS = frozenset({"main", "randombytes", "crypto_declassify", "hal_get_time"})
