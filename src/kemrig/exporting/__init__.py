"""Writes a variant as one flat directory that needs nothing of kemrig."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

import jinja2

from kemrig.building.build import build
from kemrig.building.compilers import ARMV7EM, m4_flags
from kemrig.core.errors import UsageError
from kemrig.core.values import Config, Variant
from kemrig.core.workspace import TREE, Workspace, write_atomically
from kemrig.exporting import answers, provenance
from kemrig.exporting.flatten import Flattener
from kemrig.exporting.symbols import defined_globals
from kemrig.plan import obstacle
from kemrig.platforms import BUILT_IN
from kemrig.platforms.base import Platform
from kemrig.platforms.emulated import Embedded
from kemrig.runner.calls import Outcome
from kemrig.runner.protocol import Runner
from kemrig.variants.catalog import Catalog, Entry

MANIFEST = "kemrig.sha256"
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__name__), keep_trailing_newline=True, trim_blocks=True
)


@dataclass(frozen=True)
class Options:
    prefix: str | None = None
    single_file: bool = False
    system_randombytes: bool = False


def export(catalog: Catalog, entry: Entry, directory: Path, options: Options) -> None:
    workspace, variant = catalog.workspace, catalog.describe(entry)
    if not variant.facts["RECIPE"]:
        raise UsageError(
            f"{variant} is a drop-in, with its own layout and licence",
            f"copy {variant.directory} instead",
        )
    prefix = options.prefix or re.sub(r"\W", "_", f"{variant.scheme}_{variant.name}", flags=re.A)
    if not re.fullmatch(r"[A-Za-z]\w*", prefix, re.ASCII):
        raise UsageError(f"the prefix '{prefix}' is not a C name", "give another with --prefix")
    prefix = prefix.removesuffix("_") + "_"

    platform = _platform_for(variant)
    if options.system_randombytes and platform.machine.system == "none":
        raise UsageError(
            f"{variant} runs without an operating system, so it has no system randomness",
            "export it without that option, and define randombytes yourself",
        )
    compiler = platform.compiler(platform.default_compiler)
    config = Config(compiler, "O3", arch_flags=platform.arch_flags)
    image = build(variant, config, platform)
    symbols = defined_globals([*image.kem_objects, *image.common_objects])
    sources = variant.words("KEM_SOURCES") + variant.words("COMMON_SOURCES")
    if options.system_randombytes:
        sources.append("common/randombytes.c")
        symbols.append("randombytes")

    runner = Runner(platform, image, answers.TIMEOUT)
    outcomes = answers.exercise(runner)
    known = answers.answers_for(catalog, variant, platform)
    if known:
        answers.require_agreement(variant, outcomes, known)

    defines = [
        word for key in variant.facts if key.startswith("DEFINES") for word in variant.words(key)
    ]
    facts = {
        "variant": variant,
        "prefix": prefix,
        "options": options,
        "sizes": runner.sizes,
        "defines": [word[2:].partition("=")[::2] for word in defines if word.startswith("-D")],
        "symbols": {name: prefix + name.removeprefix("kemrig_") for name in symbols},
        "declarations": _declarations(workspace, variant, prefix),
        "little_endian_only": (TREE / "common/little_endian_only.h").read_text(encoding="utf-8"),
        "kemrig_commit": provenance.kemrig_commit(),
        "workspace_commit": None
        if catalog.is_built_in(entry)
        else provenance.workspace_commit(workspace),
        "flags": _flags(variant),
        "globs": " ".join(sorted({f"*{Path(source).suffix}" for source in sources})),
        "answers": known,
        "seeds": (answers.KEYPAIR_SEED, answers.ENC_SEED),
        "stack": _deepest(outcomes),
        "platform": platform,
        "config": config,
    }
    names = ["api.h", "README.md"]
    if known:
        names.append("selftest.inc")
    files = {name: _TEMPLATES.get_template(f"{name}.j2").render(facts) for name in names}
    files["LICENSE"] = (TREE / "LICENSE").read_text(encoding="utf-8")
    config_h = _TEMPLATES.get_template("config.h.j2").render(facts)
    flattener = Flattener(workspace.build_tree, sources, variant.words("INCLUDES"))
    if options.single_file:
        files[f"{prefix[:-1]}.c"] = config_h + flattener.concatenated()
    else:
        files |= flattener.flat_files(first_include="config.h", reserved={"config.h", *files})
        files["config.h"] = config_h
    _write(directory, {name: text.encode(errors="surrogateescape") for name, text in files.items()})


def _platform_for(variant: Variant) -> Platform:
    """One that can build the variant and ask for its sizes; an emulator where possible."""
    reasons = []
    for kind in sorted(BUILT_IN.values(), key=lambda kind: not kind.deterministic):
        if issubclass(kind, Embedded) or kind.name == "native":
            platform = kind()
            platform.open()
            if not (reason := obstacle(variant, platform)):
                return platform
            reasons.append(reason)
    raise UsageError(f"cannot export {variant} here: {reasons[-1]}", "export it on such a machine")


def _flags(variant: Variant) -> str:
    flags = ["-O3", *variant.words("NEEDED_FLAGS")]
    if variant.facts["ARCH"] == ARMV7EM:
        flags.append(m4_flags())
    return " ".join(flags)


def _deepest(outcomes: list[Outcome]) -> dict[str, int]:
    depths: dict[str, int] = {}
    for outcome in outcomes:
        name = outcome.case.operation.name
        depths[name] = max(depths.get(name, 0), outcome.stack_depth)
    return depths


def _declarations(workspace: Workspace, variant: Variant, prefix: str) -> list[str]:
    family = workspace.build_tree / "families" / variant.facts["FAMILY"]
    values = {**variant.facts, "PREFIX": prefix}
    return [
        re.sub(r"@(\w+)@", lambda match: values[match[1]], (family / name).read_text("utf-8"))
        for name in variant.words("EXPORT_DECLARATIONS")
    ]


def _write(directory: Path, files: dict[str, bytes]) -> None:
    """Replaces an earlier export, but never a file that someone has written or changed."""

    def line(name: str, content: bytes) -> bytes:
        return f"{hashlib.sha256(content).hexdigest()}  {name}".encode()

    manifest = directory / MANIFEST
    try:
        listed = manifest.read_bytes().splitlines() if manifest.exists() else []
        present = [path for path in directory.glob("*") if path.is_file() and path != manifest]
        ours = [path for path in present if line(path.name, path.read_bytes()) in listed]
        for path in present:
            theirs = path.name in files or any(
                e.endswith(f"  {path.name}".encode()) for e in listed
            )
            if theirs and path not in ours:
                raise UsageError(
                    f"{path} is not as an export left it",
                    "move it away, or name an empty directory",
                )
        for path in ours:
            path.unlink()
        for name, content in files.items():
            write_atomically(directory / name, content)
        write_atomically(manifest, b"".join(line(*item) + b"\n" for item in sorted(files.items())))
    except OSError as error:
        raise UsageError(
            f"cannot write to {directory}: {error.strerror}", "name a directory that you can write"
        ) from None
