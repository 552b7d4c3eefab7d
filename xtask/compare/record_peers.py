"""Records each peer's quality on each case, at its defaults and over its grid of settings.

Slow (tens of minutes). Cases already in the file are skipped.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

import datasets
import peer_settings
import peers
import suites
from score import score
from surfaces import Surface, spacing


def quality(name: str, surface: Surface, params: peer_settings.Params) -> float:
    """The better of the peer's raw labels and of those with their gaps filled from nearby."""
    try:
        labels = peers.segment(name, surface.vertices, surface.faces, **params)[0]
    except (peers.PeerError, RuntimeError):
        return 0.0
    raw = score(surface.truth, labels).quality
    gaps = labels < 0
    if gaps.all() or not gaps.any() or gaps.mean() > 0.6:
        return round(raw, 4)
    filled = labels.copy()
    filled[gaps] = labels[~gaps][KDTree(surface.vertices[~gaps]).query(surface.vertices[gaps])[1]]
    return round(max(raw, score(surface.truth, filled).quality), 4)


def record(case: suites.Case) -> dict[str, list[float]]:
    """Per peer: the quality at its defaults, then at each setting of its grid."""
    surface = case.surface
    count, step = len(np.unique(surface.truth[surface.truth >= 0])), spacing(surface)
    names = peers.POINT_SEGMENTERS if surface.faces is None else peers.SEGMENTERS
    settings = {name: [{}, *peer_settings.grid(name, case.sigma, step, count)] for name in names}
    # VSA is ten times slower than the rest: small meshes only, and only with the true count.
    vsa = settings.pop("cgal-vsa", None)
    if vsa and len(surface.vertices) < 50_000:
        settings["cgal-vsa"] = vsa[:4]
    return {name: [quality(name, surface, p) for p in grid] for name, grid in settings.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    datasets.add_option(parser)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    peers.require()
    results = json.loads(args.output.read_text()) if args.output.exists() else {}
    for case in suites.cases(args.data, args.seed):
        key = f"{case.suite}/{case.name}"
        if key not in results:
            results[key] = record(case)
            args.output.write_text(json.dumps(results).replace("]}, ", "]},\n") + "\n")
            print(key, {name: max(row) for name, row in results[key].items()}, flush=True)


if __name__ == "__main__":
    main()
