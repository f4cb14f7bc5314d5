"""A checkout of pqm4 or pqax. Both are built on mupq, which in turn holds PQClean."""

import re
from dataclasses import dataclass
from pathlib import Path

from kemrig.building import make
from kemrig.building.compilers import ARMV7EM
from kemrig.core.errors import BuildError
from kemrig.core.workspace import TREE

MUPQ, PQCLEAN = Path("mupq"), Path("mupq/pqclean")
FETCH_SUBMODULES = "run `git submodule update --init --recursive` there"


@dataclass(frozen=True)
class Checkout:
    root: Path
    project: str  # pqm4 or pqax
    arch: str

    @property
    def homes(self) -> dict[str, Path]:
        """By project, the directories that hold a crypto_kem/."""
        return {self.project: self.root, "mupq": self.root / MUPQ, "pqclean": self.root / PQCLEAN}

    @property
    def missing_submodule(self) -> Path | None:
        return next((s for s in (MUPQ, PQCLEAN) if not (self.root / s / "common").is_dir()), None)

    @property
    def measured_on(self) -> str | None:
        """The board of pqm4's benchmarks.md. Only its README tells: the scripts' default has
        remained the first board."""
        if self.project != "pqm4":
            return None
        readme = self.root / "README.md"
        has_moved = readme.is_file() and b"`nucleo-l4r5zi` (default)" in readme.read_bytes()
        return "nucleo-l4r5zi" if has_moved else "stm32f4discovery"

    def ask_make(self, directory: Path) -> dict[str, str]:
        """What its own Makefiles say about one implementation: see mk/mupq-query.mk."""
        path = directory.relative_to(self.root)
        if not re.fullmatch(r"[\w./+-]+", str(path)):
            raise BuildError(
                f"{self.project}'s Make cannot name {directory}",
                "rename it, using only letters, digits and . + - _",
            )
        query = str(TREE / "mk" / "mupq-query.mk")
        done = make.run(self.root, ["make", "-nrs", "-f", query, f"IMPLEMENTATION_PATH={path}"], 60)
        if done.status:
            raise BuildError(
                f"Make cannot read {self.project}'s settings for {path}:\n{done.messages}",
                f"mend that file, in {self.root}",
            )
        return make.facts(done.text)

    def boards_excluding(self, directory: Path) -> list[str]:
        """The platforms whose EXCLUDED_SCHEMES name it. Their Makefiles need a toolchain and
        libopencm3, so they are read, not run."""
        path, boards = str(directory.relative_to(self.root)), []
        for makefile in sorted((self.root / "mk").glob("*.mk")):
            text = makefile.read_text(errors="replace").replace("\\\n", " ")
            words = " ".join(re.findall(r"(?m)^EXCLUDED_SCHEMES *[:+]?=([^#\n]*)", text)).split()
            if any(re.fullmatch(re.escape(word).replace("%", ".*"), path) for word in words):
                boards.append(makefile.stem)
        return boards


def checkout_at(root: Path) -> Checkout | None:
    """It is recognised without its submodules, so that their absence can be reported."""
    makefile = root / "Makefile"
    if not (root / "mk" / "crypto.mk").is_file() or not makefile.is_file():
        return None
    if b"mupq/mk/" not in makefile.read_bytes():
        return None
    if (root / "mk" / "cortexa.mk").is_file():
        return Checkout(root, "pqax", "aarch64")
    return Checkout(root, "pqm4", ARMV7EM)


def checkout_holding(directory: Path) -> Checkout | None:
    """The one in which this is HOME/crypto_kem/SCHEME/IMPLEMENTATION."""
    above = directory.parents
    if len(above) < 3 or not above[1].name.startswith("crypto_") or not directory.is_dir():
        return None
    for checkout in filter(None, map(checkout_at, above[2:5])):
        if above[2] in checkout.homes.values():
            return checkout
    return None
