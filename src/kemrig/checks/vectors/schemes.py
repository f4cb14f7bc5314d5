"""Tells which scheme an answer belongs to."""

import re
from collections.abc import Iterable

from kemrig.checks.vectors.values import VectorSet
from kemrig.core.workspace import Workspace
from kemrig.primitives.kem import KEM


def plain(name: str) -> str:
    """ML-KEM-768, ml_kem_768 and mlkem768 are one name."""
    return re.sub(r"[^a-z0-9]", "", name.lower())


def by_digest(workspace: Workspace) -> dict[str, str]:
    """The scheme of each digest of count 0. Asking Make for them all would take seconds."""
    return {
        digest: path.parent.name
        for root in (workspace.root, workspace.tree)
        for path in sorted((root / KEM.directory).glob("*/scheme.mk"))
        if path.is_file()
        for digest in re.findall(
            r"(?m)^(?:WORDWISE_)?KAT *:?= *(\w+)", path.read_text(errors="replace")
        )
    }


def by_header(vectors: VectorSet, schemes: Iterable[str]) -> str | None:
    """kem/sntrup761 is sntrup761, but Kyber768-90s is not kyber768, nor LightSaber saber."""
    named = [scheme for scheme in schemes if plain(vectors.header).endswith(plain(scheme))]
    return max(named, key=len, default=None)


def by_file_name(vectors: VectorSet, schemes: Iterable[str]) -> str | None:
    """A name of a few letters may be there by chance."""
    name = plain(vectors.paths[0].stem)
    named = [scheme for scheme in schemes if len(plain(scheme)) > 3 and plain(scheme) in name]
    return max(named, key=len, default=None)
