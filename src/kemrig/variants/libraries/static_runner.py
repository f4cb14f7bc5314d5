"""What a library needs in the static runner of boards and emulators, or why it cannot run there."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kemrig.variants.dropin.recipe import Recipe
from kemrig.variants.libraries.contents import DAMAGE, Library, Linked, calls_openssl
from kemrig.variants.libraries.embedding import Embedding, NeedsLoader, stand_ins
from kemrig.variants.libraries.interfaces import Interface

_WHERE_HOSTED = "which the runner has only on native, or with --build-on-board"
_DEBIANS_FOLDER = Path("/usr/lib/aarch64-linux-gnu")  # where libssl-dev:arm64 puts libcrypto.a


@dataclass(frozen=True)
class Provision:
    assembly: str = ""  # for embedded.S
    libcrypto: Library | None = None  # an archive to link with it
    obstacle: str = ""


def c_string(text: str | Path) -> str:
    return '"' + "".join(f"\\{byte:03o}" for byte in os.fsencode(text)) + '"'


def provision_for(library: Library, interface: Interface, linked: Linked) -> Provision:
    """`linked` is what the scheme's functions lead to."""
    if linked.for_loader:
        cause = f"it has {linked.for_loader}, and so needs a whole C library, {_WHERE_HOSTED}"
        remedy = "; or give it as a shared library" if library.arch == "aarch64" else ""
        return Provision(obstacle=cause + remedy)
    on_openssl = "openssl" in interface.glue or calls_openssl(linked.needs)
    if not library.is_shared and not on_openssl:
        return Provision()
    if library.arch != "aarch64":
        lacked = "a loader" if library.is_shared else "a whole C library"
        return Provision(obstacle=f"on {library.arch} it needs {lacked}, {_WHERE_HOSTED}")
    if not library.is_shared:
        return _with_imports(library, "", library.linked_for(library.defined).needs)
    try:
        embedding = Embedding(library.content)
        embedding.require_direct(interface.functions.values())
        assembly = embedding.assembly(c_string(f"copies/{library.path.name}"))
    except NeedsLoader as feature:
        return Provision(obstacle=f"it has {feature}, and so needs a loader, {_WHERE_HOSTED}")
    except DAMAGE:
        raise library.unreadable() from None
    return _with_imports(library, assembly, embedding.imported_functions)


def beside_sources(libraries: Sequence[Path | str]) -> Recipe:
    """For the archives of an adapter's LDLIBS: start-up code, and more if one is libcrypto."""
    archives = [path for path in libraries if isinstance(path, Path) and path.suffix == ".a"]
    if not archives:
        return Recipe()
    for found in (Library(path) for path in archives if path.name == "libcrypto.a"):
        if found.arch == "aarch64":
            return Recipe(
                supplied={"embedded.inc": stand_ins(found.linked_for(found.defined).needs)},
                facts={"LIBRARY_ON_LIBCRYPTO": "1"},
                makefiles=["archives.mk"],
            )
    return Recipe(makefiles=["archives.mk"])


def _with_imports(library: Library, assembly: str, imports: set[str]) -> Provision:
    """OpenSSL's functions come from a libcrypto.a, and each of the others gets a stand-in."""
    if not calls_openssl(imports):
        return Provision(assembly + stand_ins(imports))
    libcrypto = _libcrypto_for(library, imports)
    if not libcrypto:
        return Provision(
            obstacle=f"it calls OpenSSL: put the AArch64 libcrypto.a of the version that it was "
            f"built for in {library.path.parent} (Debian's is in libssl-dev:arm64)"
        )
    linked = libcrypto.linked_for([*imports, "OPENSSL_init_crypto"])
    if linked.for_loader:
        cause = f"{libcrypto.path} has {linked.for_loader}, and so needs a whole C library"
        return Provision(obstacle=f"{cause}, {_WHERE_HOSTED}")
    return Provision(assembly + stand_ins(linked.needs), libcrypto)


def _libcrypto_for(library: Library, imports: set[str]) -> Library | None:
    """The first that is for its processor, and has all of OpenSSL that it calls."""
    paths = (folder / "libcrypto.a" for folder in (library.path.parent, _DEBIANS_FOLDER))
    for found in map(Library, filter(Path.is_file, paths)):
        is_enough = not calls_openssl(imports - found.defined)
        if found.arch == library.arch and not found.is_shared and is_enough:
            return found
    return None
