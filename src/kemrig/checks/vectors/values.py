"""What a file of test vectors holds, whatever its format."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from kemrig.core import user_files
from kemrig.core.errors import UsageError

MOST_BYTES = 64 << 20
FIELDS = ("pk", "sk", "ct", "ss")
Test = dict[str, Any]  # of ACVP, with the fields of its group

# An exchange and a signing are records of NIST's procedure. The others are ACVP's, under its names.
Kind = Literal[
    "exchange",
    "signing",
    "keyGen",
    "sigGen",
    "sigVer",
    "encapsulation",
    "decapsulation",
    "encapsulationKeyCheck",
    "decapsulationKeyCheck",
]
# Which of FIPS 204's functions an ML-DSA vector is for. With `mu`, `msg` is already hashed.
Interface = Literal["pure", "pre-hash", "internal", "mu"]


@dataclass(frozen=True)
class Vector:
    kind: Kind
    label: str  # "count 3" or "tcId 76"
    values: Mapping[str, bytes]  # keys and the like, and the `seed` that the randomness comes from
    valid: bool = True  # False for a key or a signature that must be refused
    interface: Interface = "pure"


@dataclass(frozen=True, eq=False)
class VectorSet:
    """The vectors that a file, or a prompt with its results, has for one scheme."""

    paths: tuple[Path, ...]
    header: str  # what the file calls the scheme, if anything
    sizes: Mapping[str, int]
    vectors: tuple[Vector, ...]
    lines: Mapping[str, int] | None = None  # of the first record's fields, in a .rsp file
    digest: str = ""  # of the first record, as count 0
    primitive: str = "kem"

    def __str__(self) -> str:
        return " with ".join(map(str, self.paths))


def record_text(count: int, values: Mapping[str, bytes]) -> str:
    """As NIST's program prints it."""
    lines = (f"{name} = {values[name].hex().upper()}\n" for name in ("seed", *FIELDS))
    return f"count = {count}\n" + "".join(lines)


def sha256(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()


def read_text(path: Path) -> str:
    content = user_files.read_bytes(path, MOST_BYTES, "a .rsp file or ACVP's JSON")
    if b"\0" in content:
        raise UsageError(f"{path} is not UTF-8 text", "unpack it, or save it as UTF-8")
    return content.decode("utf-8-sig", errors="replace")
