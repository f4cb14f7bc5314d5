"""Measures how often the paired gate raises a false alarm on `native`, and how often it catches a
slowdown of 5%. docs/comparing.md gives the method and the figures.

    python -m tools.gate_rates [--trials N] [--busy N] [--budget S]
"""

import argparse
import contextlib
import itertools
import os
import statistics
import subprocess
import sys
import time
from collections import Counter

from kemrig.core.workspace import Workspace, write_atomically
from kemrig.measuring.journal import Journal
from kemrig.measuring.pairs import Half, Pair, built_pairs, measure_pairs
from kemrig.measuring.request import Request
from kemrig.measuring.sampling import Policy
from kemrig.plan import Selection, planned
from kemrig.runs.compare import compare
from kemrig.runs.store import Run, Source

THRESHOLD = 0.03
HASHES = {"same": 200, "slower": 210}  # in each operation
PADDINGS = (200, 1100, 2300, 5000)  # bytes of code that never runs, which move what follows
API = """
#define CRYPTO_PUBLICKEYBYTES 32
#define CRYPTO_SECRETKEYBYTES 32
#define CRYPTO_CIPHERTEXTBYTES 32
#define CRYPTO_BYTES 32
int crypto_kem_keypair(unsigned char *pk, unsigned char *sk);
int crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk);
int crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk);
"""
KEM = """
#include <string.h>
#include "api.h"
#include "fips202.h"
#include "randombytes.h"

volatile int never;

static int work(unsigned char *out, const unsigned char *in)
{
    unsigned char last[32];
    if (never)
        __asm__ volatile(".skip PADDING");
    memcpy(out, in, 32);
    for (int i = 0; i < HASHES; i++)
        shake128(out, 32, memcpy(last, out, 32), 32);
    return 0;
}

int crypto_kem_keypair(unsigned char *pk, unsigned char *sk)
{
    randombytes(sk, 32);
    return work(pk, sk);
}

int crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk)
{
    randombytes(ct, 32);
    return work(ss, ct);
}

int crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk)
{
    return work(ss, ct);
}
"""


def planted() -> Workspace:
    """Its variants are named for their work and their padding, as in same-200."""
    home = Workspace()
    root = home.build / "gate-rates"
    for (kind, hashes), padding in itertools.product(HASHES.items(), PADDINGS):
        directory = root / "crypto_kem" / "planted" / f"{kind}-{padding}"
        source = KEM.replace("HASHES", str(hashes)).replace("PADDING", str(padding))
        write_atomically(directory / "api.h", API.encode())
        write_atomically(directory / "kem.c", source.encode())
    workspace = Workspace(root)
    workspace.build = home.build
    return workspace


def trial(old: Half, new: Half, budget: float) -> tuple[str, int]:
    """The gate's outcome on the timings alone, and the rounds that it took."""
    pair = Pair(Half(old.cell, built=old.built), Half(new.cell, built=new.built))
    measure_pairs([pair], Request(policy=Policy(budget=budget)), THRESHOLD)
    runs: list[Run] = []
    for half in pair.halves:
        if not half.measurement:
            raise half.shortfall.errors[0]
        timed = half.measurement.model_copy(update={"variant": "planted", "code": {}})
        runs.append(Journal(Source()).run(complete=True, measurements=[timed]))
    rounds = max(len(timing.rounds) for timing in runs[0].measurements[0].timings)
    return compare(runs[0], runs[1], THRESHOLD, is_paired=True).outcome, rounds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100, help="of each kind")
    parser.add_argument("--busy", type=int, default=4, help="processes to keep spinning")
    parser.add_argument("--budget", type=float, default=20, help="seconds for a trial, at most")
    options = parser.parse_args()
    workspace = planted()
    selection = Selection(["planted"], platforms=["native"])
    outcomes = {kind: Counter[str]() for kind in HASHES}
    rounds, loads = [], []
    with planned(workspace, selection, timing=True) as plan, contextlib.ExitStack() as stack:
        pairs = built_pairs(plan, workspace, timeout=120)
        halves = {half.cell.variant.name: half for pair in pairs for half in pair.halves}
        for _ in range(options.busy):
            spinner = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while 1: pass"]))
            stack.callback(spinner.kill)
        layouts = itertools.cycle(itertools.permutations(PADDINGS, 2))
        started = time.monotonic()
        for number, (before, after) in enumerate(itertools.islice(layouts, options.trials), 1):
            for kind, counts in outcomes.items():
                old, new = halves[f"same-{before}"], halves[f"{kind}-{after}"]
                outcome, taken = trial(old, new, options.budget)
                counts[outcome] += 1
                rounds.append(taken)
            loads.append(os.getloadavg()[0])
            print(
                f"{number} of each: { ({kind: dict(c) for kind, c in outcomes.items()}) }; "
                f"median {statistics.median(rounds):g} rounds, most {max(rounds)}; "
                f"{(time.monotonic() - started) / len(rounds):.1f} s a trial; "
                f"load {min(loads):.0f} to {max(loads):.0f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
