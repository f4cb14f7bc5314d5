"""Proves that the multipliers never overflow, and that their outputs are centred."""

import argparse
import sys
import tempfile
from itertools import groupby
from pathlib import Path

from tools.layout import ROOT
from tools.ranges.prover import (
    Multiplier,
    Prover,
    ToolError,
    m4_variants,
    multiplier_of,
    vector_variants,
)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m tools.ranges", description=__doc__)
    parser.add_argument("scheme", nargs="?", help="default: every scheme")
    parser.add_argument("variant", nargs="?", help="default: every one that has a proof")
    parser.add_argument("--sources", nargs="+", type=Path, help="prove these files instead")
    parser.add_argument(
        "-D",
        dest="defines",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a macro for --sources; the NTRUP_ ones default to those of sntrup761",
    )
    parser.add_argument(
        "--needless",
        action="store_true",
        help="delete each call of a reduction in turn, and fail if the proof survives; a reduction "
        "is a function from one vector to another with 'reduce' or 'centre' in its name, "
        "or an mls instruction",
    )
    parser.add_argument(
        "--concrete", action="store_true", help="also compare one product with the schoolbook's"
    )
    return parser.parse_args()


def selection(arguments: argparse.Namespace) -> dict[str, Multiplier]:
    if arguments.sources:
        return {
            arguments.sources[0].name: Multiplier.of_files(arguments.sources, arguments.defines)
        }
    chosen = {
        f"{path.parent.name} {path.name}": multiplier_of(path)
        for path in vector_variants() + m4_variants()
        if arguments.scheme in (None, path.parent.name) and arguments.variant in (None, path.name)
    }
    if not chosen:
        raise ToolError(f"no such variant sets PROVED under {ROOT / 'crypto_kem'}")
    return chosen


def check(name: str, prover: Prover, arguments: argparse.Namespace) -> bool:
    proof = prover.prove()
    failure = proof.failure
    if arguments.concrete and not failure:
        failure = prover.compare_with_schoolbook().failure
    for function, peaks in groupby(proof.peaks, lambda peak: peak.function):
        print(f"{name}: {function} is proved")
        for peak in peaks:
            share = peak.bound / 2 ** (peak.bits - 1)
            print(f"  {peak.stage:<36} {peak.bound:>26,} {share:>5.0%} of int{peak.bits}")
    if failure:
        print(f"{name}: {failure}")
        return False
    if not arguments.needless:
        return True
    needless = prover.needless_reductions(proof)
    print(f"{name}: {len(needless)} of {len(proof.reductions)} reductions can each be deleted")
    for site in needless:
        print(f"  {site}")
    return not needless


def main() -> int:
    arguments = parse_arguments()
    passed = True
    try:
        for name, multiplier in selection(arguments).items():
            with tempfile.TemporaryDirectory() as directory:
                passed &= check(name, Prover(multiplier, Path(directory)), arguments)
    except ToolError as error:
        print(error, file=sys.stderr)
        return 2
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
