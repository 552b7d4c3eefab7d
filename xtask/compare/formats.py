"""Reads files from real exporters with `surfseg info --json`, against independent readers' values.

Each file must also be segmented.
"""

import argparse
import csv
import json
import sys
from pathlib import Path

import numpy as np

import datasets
import product


def fault(folder: Path, row: dict[str, str]) -> str | None:
    path = folder / row["path"]
    done = product.call("info", path, "--json")
    if done.returncode != 0:
        return f"refused: {done.stderr.strip()[-160:]}"
    info = json.loads(done.stdout)
    for key in ("points", "triangles"):
        if info[key] != int(row[key]):
            return f"{info[key]} {key}, expected {row[key]}"
    box = np.array([[float(row[f"{end}_{axis}"]) for axis in "xyz"] for end in ("min", "max")])
    if not np.allclose([info["min"], info["max"]], box, rtol=1e-8, atol=1e-4 * np.ptp(box, axis=0).max()):
        return f"box {info['min']} {info['max']}, expected {box.tolist()}"
    labels = product.run_file("segment", path).values
    return f"{len(labels)} labels for {info['points']} points" if len(labels) < info["points"] else None


def caught(folder: Path, row: dict[str, str]) -> str | None:
    try:
        return fault(folder, row)
    except (product.Failed, ValueError, KeyError) as error:
        return repr(error)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="files whose path holds this text")
    datasets.add_option(parser)
    args = parser.parse_args()
    tables = datasets.find(args.data, "formats/expected.tsv")
    if not tables:
        return 0
    folder = tables[0].parent
    with tables[0].open() as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if args.only in row["path"]]
    faults = {row["path"]: why for row in rows if (why := caught(folder, row))}
    for path, why in faults.items():
        print(f"{path}: {why}")
    print(f"{len(rows) - len(faults)} of {len(rows)} files read correctly")
    return bool(faults) or not rows


if __name__ == "__main__":
    sys.exit(main())
