"""Speed of surfseg beside the fastest peer, in one run, on a million points.

surfseg is timed as a whole process, reading and writing included. A peer is timed on its
computation alone. Both may use every core. Each time is the least of the repeats.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import datasets
import noise
import peer_settings
import peers
import product
import surfaces
from curvature_cases import CUP, DOME
from score import score
from surfaces import Surface

COUNT = 1_000_000
MOST_BYTES = 250  # peak memory per point, segmenting
SETTING = {"cgal-rg-mesh": 7, "cgal-ransac": 2, "pcl-rg": 2}  # index in the peer's grid
ALL_SHAPES = 11  # cgal-ransac's fastest and best setting with all five primitives


@dataclass(frozen=True)
class Job:
    build: Callable[..., Surface]
    """Takes a generator, and the file that it `needs`."""
    command: tuple[str, ...]
    rivals: dict[str, int]
    goal: float
    """Times faster than the fastest rival."""
    needs: str | None = None


def town(rng: np.random.Generator) -> Surface:
    return surfaces.town(COUNT, rng)


def cloud(rng: np.random.Generator) -> Surface:
    return town(rng).without_faces()


def flange(rng: np.random.Generator, path: Path) -> Surface:
    part = np.load(path)
    picks = np.sort(rng.integers(len(part["F"]), size=COUNT))
    solid = part["V"].astype(np.float64), part["F"][picks], part["face_truth"][picks]
    return surfaces.resampled(*solid, rng)


def hills(rng: np.random.Generator) -> Surface:
    flat = town(rng)
    x, y = flat.vertices[:, :2].T
    return replace(flat, vertices=np.column_stack([x, y, 4 * np.sin(x / 5) * np.cos(y / 7)]))


POINT_RIVALS = {name: SETTING[name] for name in ("cgal-ransac", "pcl-rg")}
JOBS = {
    "segment-mesh": Job(town, ("segment",), SETTING, 5),
    "segment-cloud": Job(cloud, ("segment",), POINT_RIVALS, 3),
    "segment-curved": Job(flange, ("segment",), {"cgal-ransac": ALL_SHAPES}, 3, "cad/pipe_flange.npz"),
    "curvature": Job(hills, ("curvature", "--per", "face"), {"libigl": 0}, 10),
    "geodesic": Job(hills, ("geodesic", "--from", "0"), {"pp3d-fmm": 0}, 10),
}


def rival(name: str, setting: int, scan: Surface, sigma: float) -> tuple[float, str, NDArray[Any]]:
    V, F = scan.vertices, scan.faces
    if name in peers.SEGMENTERS:
        params = peer_settings.grid(name, sigma, surfaces.spacing(scan), 0)[setting]
        if params.get("all_primitives"):
            params["min_points"] = COUNT // 500  # twice as fast as 200, and as good
        labels, seconds = peers.segment(name, V, F, **params)
        return seconds, name, labels
    assert F is not None
    if name == "libigl":
        k1, _, seconds = peers.libigl_curvature(V, F)
        return seconds, name, k1
    distances, seconds = peers.fast_marching(V, F, 0)
    return seconds, name, distances


def soundness(command: str, scan: Surface, ours: NDArray[Any], theirs: NDArray[Any]) -> tuple[bool, str]:
    """A fast answer counts only if it is also right."""
    if command == "segment":
        quality, rivals = (score(scan.truth, labels).quality for labels in (ours, theirs))
        return quality >= rivals, f"quality {quality:.2f} against {rivals:.2f}"
    if command == "geodesic":
        gap = np.abs(ours - theirs).mean() / theirs.mean()
        return bool(gap < 0.02), f"distances differ by {gap:.2%}"
    height = scan.vertices[scan.faces, 2].mean(axis=1)
    peaks = np.abs(height) > 3
    right = (ours == np.where(height > 0, DOME, CUP))[peaks].mean()
    return bool(right > 0.95), f"{right:.1%} of tops and bottoms right"


def peak_bytes(path: Path) -> int:
    """Measured from a small new parent, whose own size would otherwise count."""
    probe = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], capture_output=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [product.BINARY, "segment", str(path), "-o", str(path.with_suffix(".npy"))]
    return 1024 * int(subprocess.check_output([sys.executable, "-c", probe, *command]))


def holds(name: str, repeats: int, seed: int, data: Path | None) -> bool:
    job, rng = JOBS[name], np.random.default_rng(seed)
    files = datasets.find(data, job.needs) if job.needs else []
    if job.needs and not files:
        return True
    clean = job.build(rng, *files)
    sigma = 0.1 * surfaces.spacing(clean)
    scan = noise.white(clean, sigma, rng)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "input.ply"
        product.write_ply(path, scan.vertices, scan.faces)
        runs = [product.run_file(job.command[0], path, *job.command[1:]) for _ in range(repeats)]
        memory = peak_bytes(path) / len(scan.vertices) if job.command[0] == "segment" else 0
    ours = min(run.seconds for run in runs)
    rivals = [rival(*entry, scan, sigma) for entry in list(job.rivals.items()) * repeats]
    theirs, who, answer = min(rivals, key=lambda result: result[0])
    sound, notes = soundness(job.command[0], scan, runs[0].values, answer)
    notes += f"; {memory:.0f} B/point" if memory else ""
    times = f"{ours:.2f} s against {theirs:.2f} s of {who}"
    print(f"{name}: x{theirs / ours:.1f}, goal x{job.goal:g}; {times}; {notes}")
    return sound and theirs / ours >= job.goal and memory <= MOST_BYTES


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help=f"jobs whose name holds this: {', '.join(JOBS)}")
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    datasets.add_option(parser)
    args = parser.parse_args()
    chosen = [name for name in JOBS if args.only in name]
    if not chosen:
        parser.error("no job matches --only")
    print(peers.require())
    try:
        results = [holds(name, args.repeats, args.seed, args.data) for name in chosen]
    except (product.Failed, peers.PeerError) as error:
        print(error)
        return 1
    return not all(results)


if __name__ == "__main__":
    sys.exit(main())
