"""Benchmarks our own variants, and rewrites results/published/ and the README's headline table.

python -m tools.publish              every part, then the summary
python -m tools.publish m4 a76       those parts, then the summary
python -m tools.publish tables       the summary alone, from the runs that are there
"""

import argparse
import logging
import re
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import kemrig
from kemrig.core.errors import KemrigError, UsageError, unknown_name
from kemrig.core.workspace import TREE, Workspace, write_atomically
from kemrig.plan import Selection, planned
from kemrig.runs import store
from kemrig.variants.catalog import Catalog
from kemrig.variants.finding import Entry
from tools import peers, pqclean, summary

HEADLINE_PART = "a72-761"
OPENING, CLOSING = "<!-- headline -->", "<!-- /headline -->"
_ABSOLUTE_PATH = re.compile(r"""(?:^|[\s"'=:,(]|-[A-Za-z])(/[\w.-]+/[^\s"]*)""")

Peers = Mapping[tuple[str, Path], str]  # the project of each scheme and path


@dataclass(frozen=True)
class Part:
    """One run, of our variants and their peers. Both names are regular expressions."""

    schemes: str
    variants: str
    platform: str
    compiler: str = "gcc-12"
    peer_arch: str = ""  # the architecture whose peers it measures, if any
    own: bool = True  # whether it measures our variants
    samples: int | None = 1  # of each operation; an estimate hardly varies with its inputs
    memory: bool = True  # whether it counts stack and code
    in_depth: bool = False  # whether it stores call trees and the shares of hashing
    primitives: str | None = None  # as --primitives, where the peers' own would slow them
    guests: Sequence[str] = ()  # schemes that we lack, of which it measures PQClean's `variants`


_NEON = r"(?!neon-good-(rader|schonhage))neon.*"  # those two are for the paper's tables alone
_OTHER_SIZES = Part(r"(sntrup|ntrulpr)(?!761)\d+", _NEON, "emu-a72")
_A53 = Part(".*", _NEON, "emu-a53", peer_arch="aarch64", memory=False)
_X86 = Part(".*", "avx.*", "native", peer_arch="x86_64", samples=120)
_SIGNATURES = ("ml-dsa-44", "ml-dsa-65", "falcon-512", "sphincs-sha2-128f-simple")
# Measured rows are compared only within a run. Estimates repeat, so peers may have one apart.
PARTS = {
    "native": replace(_X86, schemes=r"(?!sntrup|ntrulpr).*"),
    "native-ntruprime": replace(_X86, schemes=r"(sntrup|ntrulpr).*"),
    HEADLINE_PART: Part(
        "|".join(summary.HEADLINE_SCHEMES),
        "ref|neon.*",
        "emu-a72",
        peer_arch="aarch64",
        samples=None,
        in_depth=True,
        primitives="kemrig",
    ),
    "a72-ntruprime": _OTHER_SIZES,
    "a72-ntruprime-peers": replace(_OTHER_SIZES, peer_arch="aarch64", own=False, memory=False),
    "a72-others": Part(r"(?!sntrup|ntrulpr).*", _NEON, "emu-a72", peer_arch="aarch64"),
    "a53": _A53,
    "a76": replace(_A53, platform="emu-a76"),
    "m4": Part(".*", "m4.*", "emu-m4", "gcc"),
    "signatures": Part("", "clean|avx2", "native", own=False, samples=128, guests=_SIGNATURES),
}


def entries_of(part: Part, only: Sequence[str]) -> list[Entry]:
    catalog = Catalog(Workspace())
    return [
        entry
        for entry in catalog.entries
        if catalog.is_built_in(entry)
        and re.fullmatch(part.variants, entry.name)
        and re.fullmatch(part.schemes, entry.scheme)
        and (not only or entry.scheme in only)
    ]


def runnable(part: Part, entries: Sequence[Entry]) -> list[Entry]:
    """Without those, such as avx512, that need more than this machine has."""
    if part.platform != "native":
        return list(entries)
    schemes, names = sorted({e.scheme for e in entries}), sorted({e.name for e in entries})
    selection = Selection(schemes, variants=names, platforms=[part.platform])
    with planned(Workspace(), selection, timing=True) as plan:
        for skip in plan.skips:
            print(f"skipped {skip}", file=sys.stderr)
        skipped = {str(skip.variant) for skip in plan.skips}
    return [entry for entry in entries if str(entry) not in skipped]


def peers_of(part: Part, schemes: Sequence[str], fetch: bool, given: Peers) -> dict[Entry, str]:
    """Each as a run names it, with its project."""
    found = {key: project for key, project in given.items() if key[0] in schemes}
    for scheme in schemes if fetch and part.peer_arch else ():
        found |= {(scheme, path): name for path, name in peers.of(scheme, part.peer_arch).items()}
    for scheme in (scheme for scheme in schemes if fetch and scheme in part.guests):
        names = (n for n in pqclean.implementations(scheme) if re.fullmatch(part.variants, n))
        found |= {(scheme, pqclean.directory(scheme, name)): "PQClean" for name in names}
    impls = [f"{scheme}={path}" for scheme, path in found]
    return dict(zip(Catalog(Workspace(), impls).given, found.values(), strict=True))


def with_projects(run: store.Run, found: Mapping[Entry, str]) -> store.Run:
    """Names each peer after its project, as in PQClean-clean."""
    names = {}
    for entry, project in found.items():
        directory = "" if entry.file else re.sub(rf"_{entry.scheme}_.*", "", entry.path.name)
        names[entry.scheme, entry.name] = "-".join(filter(None, [project, directory]))
    measurements = [
        m.model_copy(update={"variant": names.get((m.scheme, m.variant), m.variant)})
        for m in run.measurements
    ]
    return run.model_copy(update={"measurements": measurements})


def without_paths(run: store.Run) -> bytes:
    """Skips may name directories, and say nothing of the figures. A path elsewhere is refused."""
    content = store.serialised(run.model_copy(update={"skips": []}))
    if found := _ABSOLUTE_PATH.search(content.decode()):
        raise KemrigError(f"the run names the path {found[1]}", "name compilers without a path")
    return content


def benchmark(part: Part, own: Sequence[Entry], found: Mapping[Entry, str], path: Path) -> None:
    """A part that fails leaves its published run as it was."""
    with tempfile.TemporaryDirectory() as scratch:
        output, entries = Path(scratch) / "run.json", [*own, *found]
        kemrig.bench(
            list(dict.fromkeys(entry.scheme for entry in entries)),
            impls=[f"{entry.scheme}={entry.path}" for entry in found],
            variants=sorted({entry.name for entry in entries}),
            platforms=part.platform,
            compilers=part.compiler,
            primitives=part.primitives,
            iterations=part.samples,
            stack=part.memory,
            size=part.memory,
            hashing=part.in_depth,
            calls=part.in_depth,
            output=output,
        )
        write_atomically(path, without_paths(with_projects(store.load(output), found)))


def around_headline(readme: Path) -> tuple[str, str]:
    """The text up to and from the markers, which it includes."""
    before, opening, rest = readme.read_bytes().decode().partition(OPENING)
    _, closing, after = rest.partition(CLOSING)
    if not closing:
        raise UsageError(f"{readme} has no place for the table", f"add {OPENING} and {CLOSING}")
    return before + opening, closing + after


def publish(
    names: Sequence[str],
    published: Path,
    readme: Path,
    only: Sequence[str],
    fetch: bool,
    given: Peers,
) -> list[KemrigError]:
    for name in set(names) - {*PARTS, "tables"}:
        raise unknown_name("part", name, [*PARTS, "tables"])
    known = [*Catalog(Workspace()).schemes, *_SIGNATURES]
    for scheme in {*only, *(key[0] for key in given)} - set(known):
        raise unknown_name("scheme", scheme, known)
    around_headline(readme)
    errors = []
    for name, part in ((name, PARTS[name]) for name in PARTS if name in (names or PARTS)):
        try:
            entries = entries_of(part, only)
            entries = runnable(part, entries) if entries else []
            schemes = list(dict.fromkeys(entry.scheme for entry in entries))
            schemes += [scheme for scheme in part.guests if not only or scheme in only]
            found = peers_of(part, schemes, fetch, given)
            if (own := entries if part.own else []) or found:
                benchmark(part, own, found, published / "runs" / f"{name}.json")
            else:
                print(f"skipped {name}: no variant to measure", file=sys.stderr)
        except KemrigError as error:
            errors.append(KemrigError(f"{name}: {error.cause}", error.hint))
    if errors and not store.stored_runs(published / "runs"):
        return errors
    summary.write(published)
    if (run := published / "runs" / f"{HEADLINE_PART}.json").exists():
        before, after = around_headline(readme)
        table = summary.headline(store.load(run))
        write_atomically(readme, f"{before}\n\n{table}\n\n{after}".encode())
    return errors


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join([*PARTS, "tables"]))
    parser.add_argument("--results", type=Path, default=TREE / "results", metavar="DIR")
    parser.add_argument("--readme", type=Path, default=TREE / "README.md", metavar="FILE")
    parser.add_argument("--scheme", action="append", default=[], help="only this one, for a trial")
    parser.add_argument("--no-peers", action="store_true", help="fetch no other code")
    parser.add_argument(
        "--peer",
        nargs=3,
        action="append",
        default=[],
        metavar=("PROJECT", "SCHEME", "PATH"),
        help="one more, which no registry serves",
    )
    given = parser.parse_args()
    more = {(scheme, Path(path).resolve()): project for project, scheme, path in given.peer}
    logging.basicConfig(format="%(message)s")
    logging.getLogger("kemrig").setLevel(logging.INFO)
    published = given.results / "published"
    try:
        errors = publish(
            given.parts, published, given.readme, given.scheme, not given.no_peers, more
        )
    except KemrigError as error:
        errors = [error]
    except OSError as error:
        errors = [KemrigError(str(error))]
    for each in errors:
        print(f"publish: {each}", file=sys.stderr)
    return max((each.exit_status for each in errors), default=0)


if __name__ == "__main__":
    sys.exit(main())
