"""The recipe for a library: our glue, compiled for the scheme, and linked with it."""

import hashlib
import re
from pathlib import Path

from kemrig.core.errors import UsageError
from kemrig.primitives.primitive import Primitive
from kemrig.variants.dropin.recipe import Recipe
from kemrig.variants.dropin.request import Request
from kemrig.variants.libraries.contents import Library, calls_openssl, is_library
from kemrig.variants.libraries.interfaces import GLUE, Interface
from kemrig.variants.libraries.static_runner import c_string, provision_for

_AS_BUILT = "compiled beforehand, so --cc and -o reach only the glue; initialisation is not timed"
_PRIMITIVE = re.compile(r"(shake|sha3_|sha|aes)\d{3}\w*")


def recognise(request: Request) -> Recipe | None:
    if not is_library(request.path):
        return None
    library = Library(request.path)
    interface = _interface_for(library, request.scheme, request.primitive)
    _require_one_length(library, interface)
    sizes = _sizes(library, interface, request)
    linked = library.linked_for([] if library.is_shared else interface.functions.values())
    _require_primitives(library, linked.needs)

    libraries: list[Path | str] = [] if library.is_shared else [library.path]
    if calls_openssl(linked.needs):
        libraries.append("-lcrypto")
    lengths = dict(zip(request.primitive.size_macros, sizes, strict=True))
    static = provision_for(library, interface, linked)
    supplied: dict[str, str | Path] = {"settings.h": _settings(library, interface, lengths)}
    supplied |= _copies(library)
    notes = [interface.includes, _AS_BUILT]
    if static.assembly:
        supplied["embedded.inc"] = static.assembly
    if static.libcrypto:
        supplied["libcrypto.a"] = static.libcrypto.path
        notes.append(f"in the static runner it calls a libcrypto.a of {_version(static.libcrypto)}")
    return Recipe(
        supplied=supplied,
        libraries=libraries,
        sizes=lengths,
        functions={key: f"kemrig_library_{key}" for key in interface.forms},
        arch=[library.arch],
        primitives="own",
        notes=notes,
        facts={
            "LIBRARY_KIND": "shared" if library.is_shared else "static",
            "LIBRARY_GLUE": interface.glue,
            "ONLY_NATIVE": static.obstacle,
            "LIBRARY_EMBEDDED": "1" if static.assembly else "",
            "LIBRARY_ON_LIBCRYPTO": "1" if static.libcrypto else "",
        },
        makefiles=["library.mk"],
    )


def primitives_offered(path: Path, scheme: str) -> list[Primitive]:
    """Those under which the file has the scheme, if it is a library."""
    if not is_library(path):
        return []
    library = Library(path)
    return [
        primitive
        for primitive, glue in GLUE.items()
        if any(interface.is_for(scheme) for interface in glue.interfaces_of(library))
    ]


def _interface_for(library: Library, scheme: str, primitive: Primitive) -> Interface:
    interfaces = GLUE[primitive].interfaces_of(library)
    fitting = [interface for interface in interfaces if interface.is_for(scheme)]
    fitting = fitting or [interface for interface in interfaces if interface.is_anonymous]
    # The others are then its inner layers.
    fitting = [each for each in fitting if each.name.endswith("crypto_kem")] or fitting
    if len(fitting) > 1:
        raise UsageError(
            f"{library.path} has {scheme} more than once: {_listed(fitting)}",
            "give a library with one of them, or an adapter that names the functions",
        )
    if fitting:
        return fitting[0]
    if others := [each for glue in GLUE.values() for each in glue.interfaces_of(library)]:
        raise UsageError(
            f"{library.path} has no {scheme}; it has {_listed(others)}",
            "name one of those schemes, or build the library with this one",
        )
    raise UsageError(
        f"{library.path} has no {scheme}, nor any {primitive.noun} that kemrig can call",
        GLUE[primitive].advice,
    )


def _listed(interfaces: list[Interface]) -> str:
    return ", ".join(interface.name for interface in interfaces)


def _require_one_length(library: Library, interface: Interface) -> None:
    if varying := re.fullmatch(r"falcon_(\d+)", interface.name):
        raise UsageError(
            f"{library.path} cannot attach a signature of {interface.name} to its message, since "
            "it has only detached ones, which vary in length",
            f"name falcon-padded-{varying[1]}, or give the source directory",
        )


def _sizes(library: Library, interface: Interface, request: Request) -> list[str]:
    sizes = request.family.get("KAT_SIZES", "").split() or list(map(str, interface.sizes.values()))
    if not sizes:
        headers = "keep liboqs's include/oqs/ beside the library's folder, as it installs it; or "
        raise UsageError(
            f"{library.path} does not say how long the keys of {request.scheme} are, and kemrig "
            "has no reference for that scheme",
            f"{headers if interface.glue == 'liboqs' else ''}give its source directory",
        )
    return sizes


def _require_primitives(library: Library, needs: set[str]) -> None:
    """Ours would link, but compiled code has fixed the layout of their contexts."""
    if missing := sorted(filter(_PRIMITIVE.fullmatch, needs)):
        raise UsageError(
            f"{library.path} calls {', '.join(missing)}, which it does not hold",
            "add their objects to it with ar, or give the source directory",
        )


def _version(libcrypto: Library) -> str:
    found = re.search(rb"OpenSSL \d+\.\d+\.\d+", libcrypto.content)
    return found[0].decode() if found else "an unknown version"


def _loaded(library: Library) -> list[Path]:
    """What a shared library depends on and has beside it, and then the library."""
    if not library.is_shared:
        return []
    beside = [library.path.with_name(Path(name).name) for name in library.dependencies]
    return [*filter(Path.exists, beside), library.path]


def _copies(library: Library) -> dict[str, Path]:
    """Links in the mirror, which a board that builds receives as files."""
    return {f"copies/{path.name}": path for path in _loaded(library)}


def _settings(library: Library, interface: Interface, lengths: dict[str, str]) -> str:
    """The digest makes a changed library a changed source."""
    macros = {**interface.functions, **lengths, "ALGORITHM": c_string(interface.name)}
    macros["DIGEST"] = c_string(hashlib.sha256(library.content).hexdigest()[:16])
    if library.is_shared:
        places = [(c_string(path.parent), c_string(f"/{path.name}")) for path in _loaded(library)]
        macros["FILES"] = ", ".join(f"FOLDER({folder}) {name}" for folder, name in places)
    return "".join(f"#define LIBRARY_{name} {value}\n" for name, value in macros.items())
