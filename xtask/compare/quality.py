"""Segmentation quality of surfseg with no options, beside the peers' recorded results.

default  the best peer at its documented defaults
expert   the best single setting of any peer for the suite, scaled by the true noise level
oracle   the best peer and setting for each case, picked against the truth
goal     half the expert's error, and no worse than the oracle
"""

import argparse
import json
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

import datasets
import product
import suites
from score import Score, score

Recorded = dict[str, list[float]]  # peer -> quality at its defaults, then over its grid


def baselines(rows: list[Recorded]) -> tuple[float, float, float]:
    tables = [np.array([row[peer] for row in rows]) for peer in rows[0] if all(peer in row for row in rows)]
    everything = np.hstack(tables)
    default = max(table[:, 0].mean() for table in tables)
    return default, everything.mean(axis=0).max(), everything.max(axis=1).mean()


def measure(case: suites.Case, options: list[str]) -> Score:
    surface = case.surface
    try:
        labels = product.run("segment", surface.vertices, surface.faces, *options).values
    except product.Failed as error:
        print(f"{case.suite}/{case.name}: {error}")
        labels = np.full_like(surface.truth, -1)
    return score(surface.truth, labels)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--only", default="", help="cases whose suite/name holds this text")
    parser.add_argument("--each", action="store_true", help="a line for each case")
    parser.add_argument("--floor", action="store_true", help="ask only to beat the expert")
    parser.add_argument("--save", type=Path, help="also write each input as a PLY file here")
    datasets.add_option(parser)
    parser.add_argument("--seed", type=int, default=0, help="the peers were recorded at 0")
    parser.add_argument("--peers", type=Path, default=Path(__file__).parent / "peers/quality.json")
    parser.add_argument("options", nargs="*", help="after --: passed on to surfseg segment")
    args = parser.parse_args()
    recorded: dict[str, Recorded] = json.loads(args.peers.read_text())

    ours: dict[str, list[float]] = defaultdict(list)
    for case in suites.cases(args.data, args.seed):
        key = f"{case.suite}/{case.name}"
        if args.only not in key:
            continue
        if args.save:
            args.save.mkdir(parents=True, exist_ok=True)
            name = f"{case.suite}-{case.name}.ply"
            product.write_ply(args.save / name, case.surface.vertices, case.surface.faces)
        result = measure(case, args.options)
        ours[case.suite].append(result.quality)
        if args.each:
            counts = f"{result.found} of {result.expected} segments"
            print(f"{key:56} {result.quality:.3f}  purity {result.purity:.3f}  {counts}")
    if not ours:
        parser.error("no case matches --only")

    short = []
    print(f"{'suite':14}cases  default   expert   oracle     goal  surfseg")
    for suite, values in ours.items():
        theirs = [row for key, row in recorded.items() if key.startswith(suite) and args.only in key]
        if not theirs:
            parser.error(f"no peer was recorded on these cases of {suite}")
        default, expert, oracle = baselines(theirs)
        goal, mean = max((1 + expert) / 2, oracle), np.mean(values)
        print(f"{suite:14}{len(values):5}", *(f"{x:8.3f}" for x in (default, expert, oracle, goal, mean)))
        wanted = expert if args.floor else goal
        if mean < wanted:
            short.append(f"{suite} {mean:.3f} < {wanted:.3f}")
    print("short: " + "; ".join(short) if short else "no suite is short of its goal")
    return bool(short)


if __name__ == "__main__":
    sys.exit(main())
