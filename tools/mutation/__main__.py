"""python -m tools.mutation: exits 1 for a survivor that is not listed, or a score under 99%."""

import argparse
import itertools
import logging
import sys
from collections.abc import Iterator
from pathlib import Path

from kemrig.core.errors import KemrigError
from tools.layout import ROOT
from tools.mutation.generation import shuffled
from tools.mutation.journal import Journal
from tools.mutation.running import Judge
from tools.mutation.scoring import Result, Score, read_labels
from tools.mutation.targets import TARGETS


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m tools.mutation", description=__doc__)
    add = parser.add_argument
    add("--target", action="append", choices=TARGETS, help="only this one; may be repeated")
    add("--each", type=int, default=60, metavar="N", help="mutants that compile, for each target")
    add("--seed", type=int, default=1, metavar="N", help="of the sample")
    add("--directory", type=Path, default=ROOT / "build" / "mutation", help="for work and outcomes")
    add("--keep-kills", action="store_true", help="after adding a check, rerun only the survivors")
    return parser


def _results(name: str, seed: int, directory: Path, journal: Journal) -> Iterator[Result]:
    """Of the target's mutants that compile, for as long as they are asked for."""
    judge = Judge(TARGETS[name], directory)
    for mutant in shuffled(name, judge.copy, seed):
        if (name, mutant.key) not in journal.outcomes:
            journal.add(name, mutant.key, judge.outcome(mutant))
        result = Result(name, mutant, journal.outcomes[name, mutant.key])
        if result.outcome.fate != "invalid":
            print(f"{result}: {result.outcome.fate} {result.outcome.check}", file=sys.stderr)
            yield result


def main(arguments: list[str]) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    if options.each < 1:
        parser.error("--each must be at least 1")
    logging.getLogger("kemrig").setLevel(logging.ERROR)  # compilers warn about many mutants
    directory = options.directory.resolve()
    directory.mkdir(parents=True, exist_ok=True)
    journal = Journal(directory / "outcomes.jsonl", options.keep_kills)
    results: list[Result] = []
    try:
        for name in dict.fromkeys(options.target or TARGETS):
            sample = _results(name, options.seed, directory, journal)
            results += itertools.islice(sample, options.each)
            if sum(result.target == name for result in results) < options.each:
                raise KemrigError(f"{name} has fewer than {options.each} mutants that compile")
    except KemrigError as error:
        print(error, file=sys.stderr)
        return 2
    score = Score(results, read_labels())
    print(score)
    if old := sum((r.target, r.mutant.key) in journal.carried_over for r in results):
        print(f"{old} outcomes come from other sources of kemrig (--keep-kills)")
    for problem in score.problems:
        print(problem)
    return 1 if score.problems else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
