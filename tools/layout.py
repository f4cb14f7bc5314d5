"""Where the C sources lie, as Make sees them."""

import functools
import subprocess
from collections.abc import Iterable
from pathlib import Path

from kemrig.building import make

ROOT = Path(__file__).resolve().parents[1]


@functools.cache
def described(variant: Path) -> dict[str, str]:
    """What `make describe` prints in a variant's directory. Its paths are relative to that."""
    command = ["make", "-s", "-C", str(variant), "describe"]
    return make.facts(subprocess.check_output(command, text=True, timeout=60))


def common_path() -> list[Path]:
    """The folders of common/ that are on the include path."""
    variant = ROOT / "crypto_kem" / "sntrup761" / "ref"
    return [(variant / folder).resolve() for folder in described(variant)["COMMON_PATH"].split()]


def find(folders: Iterable[Path], name: str) -> Path:
    """The file in the first folder that has it."""
    for folder in folders:
        if (folder / name).is_file():
            return (folder / name).resolve()
    raise FileNotFoundError(name)
