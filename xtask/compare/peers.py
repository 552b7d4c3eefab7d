"""One interface to the established tools for segmentation, curvature and geodesics.

``cargo xtask compare install`` provides them.

Every ``seconds`` is the wall time from arrays in memory to the result: connectivity, search
trees and normals are included; imports, process start and file transfer are not. Each peer
may use all the threads that it knows how to use.
"""

import importlib.metadata
import os
import subprocess
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from time import perf_counter
from typing import Any, TypeVar

import numpy as np

from peer_settings import Params, default
from surfaces import Floats, Ints

T = TypeVar("T")

MESH_SEGMENTERS = ("cgal-rg-mesh", "cgal-vsa")
POINT_SEGMENTERS = ("cgal-rg-points", "cgal-ransac", "open3d-patches", "pcl-rg")
SEGMENTERS = MESH_SEGMENTERS + POINT_SEGMENTERS

#: Seconds after which a C++ driver is stopped and PeerError is raised.
timeout: float = float(os.environ.get("PEERS_TIMEOUT", "300"))

# Peer name -> (binary, method).
_DRIVERS = {
    "cgal-rg-mesh": ("cgal_mesh", "region-growing"),
    "cgal-vsa": ("cgal_mesh", "vsa"),
    "cgal-rg-points": ("cgal_points", "region-growing"),
    "cgal-ransac": ("cgal_points", "ransac"),
    "pcl-rg": ("pcl_points", "region-growing"),
}


class PeerError(RuntimeError):
    """A driver failed, or ran past ``timeout``."""


def segment(name: str, V: Floats, F: Ints | None = None, **params: Any) -> tuple[Ints, float]:
    """Per-vertex labels (-1 for unassigned) and seconds. Point peers ignore ``F``."""
    params = _complete(name, V, params)
    if name == "open3d-patches":
        return _open3d_patches(V, **params)
    if name in POINT_SEGMENTERS:
        return _run_driver(name, V, None, params)
    F = _require_faces(name, F)
    face_labels, seconds = _run_driver(name, V, F, params)
    return vertex_majority(face_labels, F, len(V)), seconds


def vertex_majority(face_labels: Ints, F: Ints, n_vertices: int) -> Ints:
    """The commonest label around each vertex. Unassigned faces abstain; ties go to the lowest."""
    labels = np.full(n_vertices, -1, dtype=np.int32)
    assigned = face_labels >= 0
    if not assigned.any():
        return labels
    n_labels = int(face_labels.max()) + 1
    ballots = F[assigned].astype(np.int64) * n_labels + face_labels[assigned, None]
    pairs, votes = np.unique(ballots, return_counts=True)
    vertex, label = np.divmod(pairs, n_labels)
    order = np.lexsort((-votes, vertex))
    winners = order[np.flatnonzero(np.diff(vertex[order], prepend=-1))]
    labels[vertex[winners]] = label[winners]
    return labels


def _open3d_patches(V: Floats, k: int, normal_k: int, **options: Any) -> tuple[Ints, float]:
    import open3d as o3d

    knn = o3d.geometry.KDTreeSearchParamKNN
    cloud = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(np.array(V, dtype=np.float64)))
    start = perf_counter()
    cloud.estimate_normals(knn(normal_k))
    boxes = cloud.detect_planar_patches(search_param=knn(k), **options)
    seconds = perf_counter() - start

    # Open3D returns boxes, not points. A point in several boxes goes to the nearest plane.
    labels = np.full(len(V), -1, dtype=np.int32)
    nearest = np.full(len(V), np.inf)
    for label, box in enumerate(boxes):
        # On clean data a box has no thickness, and rounding would empty it.
        box.extent = box.extent + 1e-9 * box.extent.max()
        inside = np.asarray(box.get_point_indices_within_bounding_box(cloud.points), dtype=np.intp)
        distance = np.abs((V[inside] - box.center) @ box.R[:, 2])
        closer = distance < nearest[inside]
        labels[inside[closer]] = label
        nearest[inside[closer]] = distance[closer]
    return labels, seconds


def libigl_curvature(V: Floats, F: Ints, **params: Any) -> tuple[Floats, Floats, float]:
    """Principal curvatures ``k1 >= k2`` and seconds; a sphere with outward faces is positive."""
    import igl

    params = _complete("libigl", V, params)
    mesh = np.ascontiguousarray(V, np.float64), np.ascontiguousarray(F, np.int64)
    options = params["radius"], params["use_k_ring"]
    (_, _, a, b, _), seconds = _timed(lambda: igl.principal_curvature(*mesh, *options))
    return np.maximum(a, b), np.minimum(a, b), seconds


def fast_marching(V: Floats, F: Ints, source: int) -> tuple[Floats, float]:
    """geometry-central's distances from vertex ``source``, and seconds, solver set-up included."""
    import potpourri3d as pp3d

    mesh = np.ascontiguousarray(V, np.float64), np.ascontiguousarray(F, np.int64)
    # Sources are curves of (element, barycentric coordinates); a vertex has no coordinates.
    curves: list[list[tuple[int, list[float]]]] = [[(source, [])]]
    return _timed(lambda: pp3d.MeshFastMarchingDistanceSolver(*mesh).compute_distance(curves))


def require() -> str:
    """Names the version of each peer library, or exits if one is not installed."""
    try:
        found = {name: importlib.metadata.version(name) for name in ("open3d-cpu", "libigl", "potpourri3d")}
        for library, program in (("cgal", "cgal_mesh"), ("pcl", "pcl_points")):
            found[library] = subprocess.check_output([_binary(program), "--version"], text=True).strip()
    except (importlib.metadata.PackageNotFoundError, OSError) as error:
        raise SystemExit(f"a peer is missing ({error}); run `cargo xtask compare install`") from None
    return ", ".join(f"{name} {version}" for name, version in found.items())


def _binary(name: str) -> Path:
    home = os.environ.get("PEERS_HOME") or Path.home() / ".cache" / "surfseg-peers"
    return Path(home) / "bin" / name


def _run_driver(name: str, V: Floats, F: Ints | None, params: Mapping[str, Any]) -> tuple[Ints, float]:
    program, method = _DRIVERS[name]
    binary = _binary(program)
    with tempfile.TemporaryDirectory(prefix="peers-") as scratch:
        folder = Path(scratch)
        np.ascontiguousarray(V, np.float64).tofile(folder / "vertices.bin")
        if F is not None:
            np.ascontiguousarray(F, np.int32).tofile(folder / "faces.bin")
        command = [str(binary), method, scratch, *(f"{k}={float(v)!r}" for k, v in params.items())]
        try:
            done = subprocess.run(command, capture_output=True, text=True, timeout=timeout)
        except subprocess.TimeoutExpired:
            raise PeerError(f"{name}: no result after {timeout:g} s") from None
        if done.returncode != 0:
            raise PeerError(f"{name}: exit status {done.returncode}: {done.stderr.strip()}")
        seconds = float(np.fromfile(folder / "seconds.bin", np.float64)[0])
        return np.fromfile(folder / "result.bin", np.int32), seconds


def _complete(name: str, V: Floats, params: Params) -> Params:
    defaults = default(name, V)
    if unknown := params.keys() - defaults.keys():
        raise TypeError(f"{name} has no parameter {sorted(unknown)}; it has {list(defaults)}")
    return defaults | params


def _require_faces(name: str, F: Ints | None) -> Ints:
    if F is None:
        raise ValueError(f"{name} needs faces")
    return F


def _timed(work: Callable[[], T]) -> tuple[T, float]:
    start = perf_counter()
    result = work()
    return result, perf_counter() - start
