"""Curvature classes of surfseg with no options, beside libigl's recorded results.

analytic    the smooth surfaces of curvature_cases.py under white noise
correlated  the same shapes under noise that is correlated between neighbours
cad         real parts with creases; tori, free forms and triangles at a border are not scored
"""

import argparse
import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import curvature_cases as classes
import datasets
import noise
import product
import surfaces
from surfaces import Surface

GOALS = {"analytic": 0.99, "correlated": 0.99, "cad": 0.97}  # mean accuracy
MOST_FORBIDDEN = 0.001  # share of adjacent pairs beyond the truth's own, on the smooth surfaces
MOST_REGIONS = 1.5  # times the true number, on the smooth surfaces


@dataclass(frozen=True)
class Case:
    suite: str
    mesh: classes.Case
    accepted: classes.Ints
    """Per triangle, a bit set of the right classes; 0 where it is not scored."""

    def accuracy(self, labels: classes.Ints) -> float:
        right = (labels >= 0) & ((self.accepted >> labels.clip(0, 8)) & 1 == 1)
        return float(right[self.accepted > 0].mean())


def cases(data: Path | None, seed: int) -> Iterator[Case]:
    rng = np.random.default_rng(seed)
    for mesh in classes.cases(seed):
        yield Case("analytic", mesh, classes.accepted(mesh))
    for mesh in classes.cases(seed):
        if mesh.name.endswith(("low", "clean")):
            surface = Surface(mesh.V, mesh.F.astype(np.int32), np.zeros(len(mesh.V), np.int32))
            rippled = noise.correlated(surface, 0.05 * surfaces.spacing(surface), rng)
            yield Case("correlated", mesh._replace(V=rippled.vertices), classes.accepted(mesh))
    for path in datasets.find(data, "cad/*.npz"):
        if not path.stem.startswith("planar"):
            yield _part(path, rng)


def _part(path: Path, rng: np.random.Generator) -> Case:
    part = np.load(path)
    vertices, faces, segment = part["V"].astype(np.float64), part["F"], part["face_truth"]
    corners = vertices[faces]
    normal = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normal /= np.linalg.norm(normal, axis=1, keepdims=True)
    a, b = classes.adjacent_pairs(faces.astype(np.int64)).T
    spread = ((normal[a] - normal[b]) * (corners[a] - corners[b]).mean(axis=1)).sum(axis=1)
    inner = segment[a] == segment[b]
    convex = np.bincount(segment[a][inner], spread[inner], len(part["kind"])) > 0
    kind = part["kind"]
    truth = np.select(
        [kind == "plane", np.isin(kind, ["cylinder", "cone"]), kind == "sphere"],
        [
            classes.PLANE,
            np.where(convex, classes.RIDGE, classes.VALLEY),
            np.where(convex, classes.DOME, classes.CUP),
        ],
        -1,
    )[segment]
    clean = surfaces.from_face_truth(vertices, faces, segment)
    scored = (truth >= 0) & (clean.truth[faces] != surfaces.IGNORED).all(axis=1)
    sigma = 0.05 * surfaces.spacing(clean)
    noisy = noise.posed(noise.white(clean, sigma, rng), rng)
    mesh = classes.Case(path.stem, noisy.vertices, faces.astype(np.int64), sigma, truth.clip(0))
    return Case("cad", mesh, np.where(scored, 1 << truth.clip(0), 0))


def measure(case: Case, options: list[str]) -> tuple[float, float, float, float]:
    """Accuracy, forbidden share, regions and true regions."""
    try:
        result = product.run("curvature", case.mesh.V, case.mesh.F, "--per", "face", *options)
    except product.Failed as error:
        print(f"{case.suite}/{case.mesh.name}: {error}")
        return 0, 1, 1, 1
    labels = result.values.astype(np.int64)
    shape = classes.score(case.mesh, np.where(labels < 0, classes.PLANE, labels))
    a, b = labels[classes.adjacent_pairs(case.mesh.F)].T
    hidden = float(((a < 0) != (b < 0)).mean())  # an unknown strip would mask a forbidden pair
    forbidden = shape["forbidden"] + hidden - shape["true_forbidden"]
    return case.accuracy(labels), forbidden, shape["regions"], shape["true_regions"]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--only", default="", help="cases whose suite/name holds this text")
    parser.add_argument("--each", action="store_true", help="a line for each case")
    datasets.add_option(parser)
    parser.add_argument("--seed", type=int, default=0, help="libigl was recorded at 0")
    parser.add_argument("options", nargs="*", help="after --: passed on to surfseg curvature")
    args = parser.parse_args()
    libigl = json.loads((Path(__file__).parent / "peers/curvature.json").read_text())

    results = defaultdict(list)
    for case in cases(args.data, args.seed):
        key = f"{case.suite}/{case.mesh.name}"
        if args.only in key:
            row = measure(case, args.options)
            results[case.suite].append(row)
            if args.each:
                print(f"{key:36} {row[0]:.3f}  forbidden {row[1]:.4f}  {row[2]} of {row[3]} regions")
    if not results:
        parser.error("no case matches --only")

    short = []
    print("suite       libigl  tuned   goal  surfseg  forbidden  regions/true")
    for suite, rows in results.items():
        accuracy, forbidden, regions, true_regions = np.mean(rows, axis=0)
        excess = regions / true_regions
        figures = (libigl[suite]["default"], libigl[suite]["tuned"], GOALS[suite], accuracy)
        print(f"{suite:11}", *(f"{x:6.3f}" for x in figures), f"{forbidden:12.4f} {excess:12.2f}")
        untidy = suite != "cad" and (forbidden > MOST_FORBIDDEN or excess > MOST_REGIONS)
        if accuracy < GOALS[suite] or untidy:
            short.append(f"{suite} {accuracy:.3f}, forbidden {forbidden:.4f}, regions x{excess:.1f}")
    print("short: " + "; ".join(short) if short else "no suite is short of its goal")
    return bool(short)


if __name__ == "__main__":
    sys.exit(main())
