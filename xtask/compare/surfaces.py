"""Noise-free test surfaces with one true segment id per vertex."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_matrix, csr_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

Floats = NDArray[np.float64]
Ints = NDArray[np.int32]
IGNORED = -1  # a vertex on the border of two true segments, or with no label


@dataclass(frozen=True)
class Surface:
    vertices: Floats
    faces: Ints | None
    truth: Ints

    def without_faces(self) -> "Surface":
        return replace(self, faces=None)


def adjacency(faces: Ints, count: int) -> csr_matrix:
    start, end = faces.ravel(), np.roll(faces, 1, axis=1).ravel()
    half = coo_matrix((np.ones(len(start)), (start, end)), shape=(count, count))
    return ((half + half.T) > 0).astype(np.float64).tocsr()


def neighbour_links(vertices: Floats, count: int = 16) -> Ints:
    """Pairs of near points, which stand in for the faces of a cloud."""
    near = KDTree(vertices).query(vertices, k=count + 1)[1]
    return np.column_stack([near[:, 0].repeat(count), near[:, 1:].ravel()]).astype(np.int32)


def spacing(surface: Surface) -> float:
    """Median edge length; for a cloud, median distance to the third neighbour."""
    if surface.faces is None:
        probes = surface.vertices[:: max(1, len(surface.vertices) // 5000)]
        return float(np.median(KDTree(surface.vertices).query(probes, k=4)[0][:, 3]))
    corners = surface.vertices[surface.faces[:: max(1, len(surface.faces) // 50_000)]]
    return float(np.median(np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2)))


def from_face_truth(vertices: Floats, faces: Ints, face_truth: Ints) -> Surface:
    low = np.full(len(vertices), np.iinfo(np.int32).max)
    high = np.full(len(vertices), -1)
    np.minimum.at(low, faces.ravel(), face_truth.repeat(3))
    np.maximum.at(high, faces.ravel(), face_truth.repeat(3))
    return Surface(vertices, faces, np.where(low == high, low, IGNORED).astype(np.int32))


def resampled(vertices: Floats, faces: Ints, face_truth: Ints, rng: np.random.Generator) -> Surface:
    """A cloud of one random point per triangle: none lies on an edge, as in a real scan."""
    weights = rng.dirichlet([2, 2, 2], len(faces))
    return Surface(np.einsum("fc,fcx->fx", weights, vertices[faces]), None, face_truth)


def grid_faces(rows: int, columns: int) -> Ints:
    index = np.arange(rows * columns, dtype=np.int32).reshape(rows, columns)
    a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
    return np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)


def cube(count: int = 6000) -> Surface:
    """The CUBE of Schindler and Foerstner: edge length 1 m."""
    cells = round((count / 6) ** 0.5)
    u, v = (m.ravel() for m in np.mgrid[: cells + 1, : cells + 1])
    side_faces = grid_faces(cells + 1, cells + 1)
    points, faces = [], []
    for side in range(6):
        axis, far = divmod(side, 2)
        points.append(np.roll(np.stack([np.full_like(u, far * cells), u, v], 1), axis, axis=1))
        faces.append((side_faces if far else side_faces[:, ::-1]) + side * len(u))
    lattice, welded = np.unique(np.concatenate(points), axis=0, return_inverse=True)
    face_truth = np.arange(6, dtype=np.int32).repeat(len(side_faces))
    welded_faces = welded.ravel()[np.concatenate(faces)].astype(np.int32)
    return from_face_truth(lattice / cells, welded_faces, face_truth)


def stair(height: float, count: int = 5000) -> Surface:
    """The STAIR of Schindler and Foerstner: 1 m by 1 m, sampled evenly along its profile.

    A riser lower than the sample spacing may have no vertex of its own.
    """
    rows = round((count * (1 + height)) ** 0.5)
    columns = round(count / rows)
    along, across = (m.ravel() for m in np.mgrid[0 : 1 + height : rows * 1j, 0 : 1 : columns * 1j])
    rise = np.clip(along - 0.5, 0, height)
    truth = np.digitize(along, [0.5, 0.5 + height]).astype(np.int32)
    return Surface(np.stack([along - rise, across, rise], 1), grid_faces(rows, columns), truth)


def town(count: int, rng: np.random.Generator) -> Surface:
    """An aerial scan at 0.25 m: flat, shed, gabled and hipped roofs on tilted ground.

    The walls get no samples, as from the air; long triangles span them.
    """
    step, plot = 0.25, 24.0
    size = round(count**0.5)
    xy = (np.mgrid[:size, :size].reshape(2, -1).T + rng.uniform(-0.3, 0.3, (size**2, 2))) * step
    plots = int(size * step // plot) + 1
    cell = np.clip(xy // plot, 0, plots - 1).astype(int)
    house = cell[:, 0] * plots + cell[:, 1]

    def per_house(low: float, high: float) -> Floats:
        return np.asarray(rng.uniform(low, high, plots**2)[house])

    turn, length, width = per_house(0, np.pi), per_house(4, 8), per_house(2.5, 6)
    slope, eaves, style = per_house(0.15, 1.0), per_house(3, 12), per_house(0, 4).astype(int)
    dx, dy = (xy - (cell + 0.5) * plot).T
    u, v = dx * np.cos(turn) + dy * np.sin(turn), dy * np.cos(turn) - dx * np.sin(turn)
    inset = np.stack([width - v, width + v, length - u, length + u])
    roof_planes = np.array([1, 1, 2, 4])[style]
    usable = np.where(np.arange(4)[:, None] < roof_planes, inset, np.inf)
    inside = inset.min(axis=0) > 0
    roof = eaves + np.where(style == 0, 0, slope * usable.min(axis=0))
    cu, cv = per_house(-2.5, 2.5), per_house(-1.2, 1.2)
    chimney = (np.abs(u - cu) < per_house(0.6, 1.2)) & (np.abs(v - cv) < per_house(0.6, 1.2))
    roof = np.where(chimney, eaves + 2 * slope * width + 1, roof)
    z = 0.02 * xy[:, 0] + 0.01 * xy[:, 1] + np.where(inside, roof, 0)
    plane = np.where(inside, 1 + 5 * house + np.where(chimney, 4, usable.argmin(axis=0)), 0)
    faces = grid_faces(size, size)
    return Surface(np.column_stack([xy, z]), faces, connected_parts(faces, plane))


def connected_parts(faces: Ints, labels: NDArray[np.integer]) -> Ints:
    """Gives each connected piece of a label its own id."""
    edges = adjacency(faces, len(labels)).tocoo()
    same = labels[edges.row] == labels[edges.col]
    inner = coo_matrix((edges.data[same], (edges.row[same], edges.col[same])), shape=edges.shape)
    parts: Ints = connected_components(inner, directed=False)[1]
    return parts.astype(np.int32)
