"""Writes variants as one flat directory that needs nothing of kemrig."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2

from kemrig.core.errors import UsageError
from kemrig.core.workspace import TREE
from kemrig.exporting import answers, choice, directory, provenance, targets
from kemrig.exporting.flatten import Flattener, Frame
from kemrig.exporting.parts import Part, prepare
from kemrig.variants.catalog import Catalog
from kemrig.variants.finding import Entry

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__name__), keep_trailing_newline=True, trim_blocks=True
)
_RANDOMBYTES = "common/randombytes.c"

Facts = dict[str, Any]  # what the templates are given


@dataclass(frozen=True)
class Options:
    prefix: str | None = None
    single_file: bool = False
    system_randombytes: bool = False
    extensions: Sequence[str] = ()


def export(catalog: Catalog, entries: Sequence[Entry], path: Path, options: Options) -> None:
    """One variant as it is, or several behind functions that choose among them at run time."""
    chooses = len(entries) > 1
    scheme = entries[0].scheme
    prefix = _prefix(options.prefix, scheme if chooses else f"{scheme}_{entries[0].name}")
    if chooses:
        chosen = choice.targets_in_order(catalog, entries, options.extensions)
    else:
        chosen = [targets.only(catalog, entries[0], options.extensions)]
    if options.system_randombytes and chosen[0].is_bare_metal:
        raise UsageError(
            f"{chosen[0].variant} runs without an operating system, so it has no system randomness",
            "export it without that option, and define randombytes yourself",
        )

    parts = [prepare(target) for target in chosen]
    known = answers.answers_for(catalog, parts[0].target.variant, parts[0].platform)
    for part in parts:
        if known:
            answers.require_agreement(part.target.variant, part.outcomes, known)

    facts: Facts = {
        "scheme": scheme,
        "prefix": prefix,
        "options": options,
        "chooses": chooses,
        "parts": parts,
        "sizes": parts[0].sizes,
        "declarations": [text.replace("@PREFIX@", prefix) for text in choice.common(parts)],
        "functions": choice.functions(parts),
        "kemrig_commit": provenance.kemrig_commit(),
        "workspace_commit": None
        if all(catalog.is_built_in(entry) for entry in entries)
        else provenance.workspace_commit(catalog.workspace),
        "answers": known,
        "seeds": (answers.KEYPAIR_SEED, answers.ENC_SEED),
    }
    names = ["api.h", *(["selftest.inc"] if known else [])]
    files = {name: _render(name, facts) for name in names}
    files["LICENSE"] = (TREE / "LICENSE").read_text(encoding="utf-8")
    files |= (_sources_of_several if chooses else _sources_of_one)(parts, facts, options)
    globs = sorted({f"*{Path(name).suffix}" for name in files} & {"*.c", "*.S"})
    files["README.md"] = _render("README.md", facts | {"globs": " ".join(globs)})
    encoded = {name: text.encode(errors="surrogateescape") for name, text in files.items()}
    directory.write(path, encoded)


def _prefix(given: str | None, default: str) -> str:
    prefix = given or targets.c_name(default)
    if not re.fullmatch(r"[A-Za-z]\w*", prefix, re.ASCII):
        raise UsageError(f"the prefix '{prefix}' is not a C name", "give another with --prefix")
    return prefix.removesuffix("_") + "_"


def _render(name: str, facts: Facts) -> str:
    return _TEMPLATES.get_template(f"{name}.j2").render(facts)


def _config(part: Part, prefix: str, facts: Facts, options: Options) -> str:
    """The header that every source of a part starts with. Its symbols get that prefix."""
    symbols = {name: prefix + name.removeprefix("kemrig_") for name in part.symbols}
    if options.system_randombytes:
        symbols["randombytes"] = f"{facts['prefix']}randombytes"
    guard = (TREE / "common/little_endian_only.h").read_text(encoding="utf-8")
    own = {"part": part, "own_prefix": prefix, "symbols": symbols, "little_endian_only": guard}
    return _render("config.h", facts | own)


def _flattener(part: Part, with_randombytes: bool) -> Flattener:
    sources = [*part.sources, *([_RANDOMBYTES] if with_randombytes else [])]
    return Flattener(part.target.variant, sources)


def _sources_of_one(parts: list[Part], facts: Facts, options: Options) -> dict[str, str]:
    (part,) = parts
    config = _config(part, facts["prefix"], facts, options)
    flattener = _flattener(part, options.system_randombytes)
    if options.single_file:
        return {f"{facts['prefix'][:-1]}.c": config + flattener.concatenated()}
    frame = Frame('#include "config.h"\n\n')
    return flattener.flat_files(frame, reserved={"api.h", "config.h"}) | {"config.h": config}


def _sources_of_several(parts: list[Part], facts: Facts, options: Options) -> dict[str, str]:
    """Each part has files and symbols of its own, which are empty on another architecture."""
    files = {name: _render(name, facts) for name in ("choice.h", "choice.c")}
    for part in parts:
        name = part.target.c_name
        config = _config(part, f"{facts['prefix']}{name}_", facts, options)
        flattener = _flattener(part, options.system_randombytes and part is parts[-1])
        opening, closing = (_render(end, {"target": part.target}) for end in ("open", "close"))
        if options.single_file:
            files[f"{facts['prefix']}{name}.c"] = (
                opening + config + flattener.concatenated() + closing
            )
        else:
            frame = Frame(f'{opening}#include "{name}.config.h"\n\n', closing)
            files |= flattener.flat_files(frame, reserved={"config.h"}, stem=f"{name}.")
            files[f"{name}.config.h"] = config
    return files
