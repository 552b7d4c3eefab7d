"""The segmentation cases, grouped in suites. The seed varies noise, pose and the towns."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import datasets
import noise
import surfaces
from surfaces import Surface

# Kind of error, and its standard deviation in sample spacings.
SENSORS = {
    "fine": (noise.white, 0.05),
    "coarse": (noise.white, 0.25),
    "correlated": (noise.correlated, 0.12),
    "uneven": (noise.uneven, 0.12),
}


@dataclass(frozen=True)
class Case:
    suite: str
    name: str
    surface: Surface
    sigma: float
    """Known to the peers' settings, never to the product."""


def cases(data: Path | None, seed: int) -> Iterator[Case]:
    yield from _paper(seed)
    yield from _towns(seed)
    yield from _cad(datasets.find(data, "cad/*.npz"), seed)
    for suite in ("roofs", "range"):
        for path in datasets.find(data, f"{suite}/*.npz"):
            yield _recorded(suite, path)


def _rng(seed: int, name: str) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(name.encode())])


def _paper(seed: int) -> Iterator[Case]:
    shapes = [("cube", surfaces.cube(), mm) for mm in (5, 10)]
    shapes += [(f"stair{cm}cm", surfaces.stair(cm / 100), mm) for cm in (10, 5) for mm in (1, 2, 5)]
    for shape, surface, mm in shapes:
        name = f"{shape}-{mm}mm"
        rng = _rng(seed, name)
        yield Case("paper", name, noise.posed(noise.white(surface, mm / 1e3, rng), rng), mm / 1e3)


def _scanned(suite: str, name: str, clean: Surface, sensor: str, rng: np.random.Generator) -> Case:
    disturb, level = SENSORS[sensor]
    sigma = level * surfaces.spacing(clean)
    return Case(suite, name, noise.posed(disturb(clean, sigma, rng), rng), sigma)


def _towns(seed: int) -> Iterator[Case]:
    for sensor in SENSORS:
        rng = _rng(seed, sensor)
        town = surfaces.town(120_000, rng)
        yield _scanned("town-mesh", sensor, town, sensor, rng)
        yield _scanned("town-cloud", sensor, town.without_faces(), sensor, rng)


def _cad(paths: list[Path], seed: int) -> Iterator[Case]:
    """Each part meets two sensors as a mesh and the other two as a cloud."""
    for index, path in enumerate(paths):
        part = np.load(path)
        solid = part["V"].astype(np.float64), part["F"], part["face_truth"]
        family = "planar" if set(part["kind"]) == {"plane"} else "curved"
        for turn, sensor in enumerate(SENSORS, start=index + seed):
            name = f"{path.stem}-{sensor}"
            rng = _rng(seed, name)
            if turn % 2:
                yield _scanned(f"{family}-mesh", name, surfaces.from_face_truth(*solid), sensor, rng)
            else:
                yield _scanned(f"{family}-cloud", name, surfaces.resampled(*solid, rng), sensor, rng)


def _recorded(suite: str, path: Path) -> Case:
    scan = np.load(path)
    faces, truth = scan.get("F"), scan["truth"]
    # A segment is connected, whatever else lies in its plane.
    links = surfaces.neighbour_links(scan["V"]) if faces is None else faces
    truth = np.where(truth < 0, truth, surfaces.connected_parts(links, truth))
    surface = Surface(scan["V"].astype(np.float64), faces, truth)
    planes = [surface.vertices[surface.truth == label] for label in np.unique(truth[truth >= 0])]
    rms = [np.sqrt(abs(np.linalg.eigvalsh(np.cov(p.T))[0])) for p in planes if len(p) > 3]
    return Case(suite, path.stem, surface, float(np.median(rms)))
