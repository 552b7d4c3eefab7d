"""Small awkward inputs of kinds that trouble other tools, each with its right answer.

All use default settings.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

import curvature_cases as classes
import noise
import product
import surfaces
from score import score
from surfaces import Floats, Ints, Surface

Check = Callable[[], None]
CHECKS: list[Check] = []
BOX_CORNERS = np.array([[x, y, z] for x in (0, 1) for y in (0, 1) for z in (0, 1)], float)
BOX_QUADS = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
BOX_FACES = BOX_QUADS[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3).astype(np.int32)


def check(function: Check) -> Check:
    CHECKS.append(function)
    return function


def rng() -> np.random.Generator:
    return np.random.default_rng(7)


def segment(vertices: Floats, faces: Ints | None, *options: str) -> Ints:
    return product.run("segment", vertices, faces, *options).values


def agree(truth: Ints, labels: Ints, least: float = 0.97) -> None:
    result = score(truth, labels)
    assert result.quality >= least, f"{result}, wanted quality {least}"


def same_parts(truth: Ints, labels: Ints) -> None:
    pairs, found, wanted = len(set(zip(truth, labels))), len(set(labels)), len(set(truth))
    assert pairs == found == wanted and labels.min() >= 0, f"{found} segments, wanted {wanted}"


def noisy_cube() -> Surface:
    return noise.white(surfaces.cube(), 0.003, rng())


def gable(count: int = 3000) -> Surface:
    x, y = rng().uniform(-5, 5, (2, count))
    roof = Surface(np.column_stack([x, y, -0.6 * np.abs(x)]), None, (x > 0).astype(np.int32))
    return noise.white(roof, 0.02, rng())


def refused(path: Path, *causes: str) -> None:
    output = path.with_name("kept.npy")
    output.write_text("earlier result")
    done = product.call("segment", path, "-o", output, timeout=10)
    assert done.returncode == 1, f"exit {done.returncode}"
    assert path.name in done.stderr, f"no file name in: {done.stderr}"
    assert any(cause in done.stderr.lower() for cause in causes), f"no cause in: {done.stderr}"
    assert output.read_text() == "earlier result", "a failed run replaced the output"


@check
def exact_cube_has_six_sides() -> None:
    for cube in (surfaces.cube(2400), noise.posed(surfaces.cube(2400), rng())):
        agree(cube.truth, segment(cube.vertices, cube.faces))
        agree(cube.truth, segment(cube.vertices, None))


@check
def twelve_triangles_give_six_sides() -> None:
    same_parts(np.arange(6, dtype=np.int32).repeat(2), segment(BOX_CORNERS, BOX_FACES, "--per", "face"))


@check
def triangle_soup_equals_the_welded_mesh() -> None:
    cube = noisy_cube()
    assert cube.faces is not None
    soup = np.arange(cube.faces.size, dtype=np.int32).reshape(-1, 3)
    agree(cube.truth[cube.faces.ravel()], segment(cube.vertices[cube.faces.ravel()], soup))


@check
def map_coordinates_and_units_change_nothing() -> None:
    roof = gable()
    first = segment(roof.vertices, None)
    agree(roof.truth, first, 0.95)
    for moved in (roof.vertices + [5e5, 5.4e6, 300], roof.vertices * 1000, roof.vertices * 1e-4):
        agree(first, segment(moved, None), 0.995)


@check
def threads_change_nothing() -> None:
    town = noise.white(surfaces.town(60_000, rng()), 0.03, rng())
    for faces in (town.faces, None):
        one, many = (segment(town.vertices, faces, "--threads", n) for n in ("1", "7"))
        assert (one == many).all() and one.max() > 5, "labels differ"


@check
def repeated_and_missing_points_keep_their_rows() -> None:
    roof = gable()
    rows = np.vstack([np.full((20, 3), np.nan), roof.vertices, roof.vertices[[0] * 50]])
    labels = segment(rows, None)
    assert (labels[:20] == -1).all() and (labels[-50:] == labels[20]).all()
    agree(roof.truth, labels[20:-50], 0.95)


@check
def bad_faces_and_loose_vertices_do_no_harm() -> None:
    cube = noisy_cube()
    assert cube.faces is not None
    a, b, _ = cube.faces[500]
    fin = len(cube.vertices)
    vertices = np.vstack([cube.vertices, cube.vertices[a] + 0.03, [9, 9, 9]])
    faces = np.vstack([cube.faces, [[a, b, fin], [a, a, b]], cube.faces[:40]]).astype(np.int32)
    labels = segment(vertices, faces)
    assert labels[-1] == -1, "the loose vertex has a segment"
    agree(cube.truth, labels[:fin])


@check
def mixed_winding_does_no_harm() -> None:
    cube = noisy_cube()
    assert cube.faces is not None
    flip = rng().random((len(cube.faces), 1)) < 0.4
    agree(cube.truth, segment(cube.vertices, np.where(flip, cube.faces[:, ::-1], cube.faces)))


@check
def a_bush_stays_unassigned() -> None:
    roof = gable()
    bush = rng().normal(0, 0.7, (800, 3)) + [8, 0, -2]
    labels = segment(np.vstack([roof.vertices, bush]), None)
    agree(roof.truth, labels[:-800], 0.95)
    assert (labels[-800:] < 0).mean() > 0.8, "the bush was given surfaces"


@check
def a_small_step_survives_beside_a_large_floor() -> None:
    x, y = np.mgrid[:700, :700].reshape(2, -1).astype(float)
    step = (np.abs(x - 300) < 5) & (np.abs(y - 200) < 5)
    floor = Surface(np.column_stack([x, y, 0.6 * step]), None, step.astype(np.int32))
    agree(floor.truth, segment(noise.white(floor, 0.1, rng()).vertices, None), 0.9)


@check
def both_sides_of_a_thin_wall() -> None:
    x, y = rng().uniform(0, 2, (2, 8000))
    back = np.arange(8000, dtype=np.int32) % 2
    wall = noise.white(Surface(np.column_stack([x, y, 0.05 * back]), None, back), 0.002, rng())
    agree(back, segment(wall.vertices, None))


@check
def a_short_arc_is_one_cylinder() -> None:
    turn, along = rng().uniform(0, 1, (2, 4000))
    points = np.column_stack([np.cos(turn), np.sin(turn), 2 * along]) + 40
    arc = noise.posed(noise.white(Surface(points, None, np.zeros(4000, np.int32)), 0.002, rng()), rng())
    agree(arc.truth, segment(arc.vertices, None))


@check
def no_surface_is_a_result() -> None:
    line = np.outer(np.arange(100.0), [1, 2, 3])
    for points in (line[:1], line[:3], line, np.ones((40, 3))):
        assert (segment(points, None) == -1).all(), "a surface where there is none"


@check
def a_bump_is_a_dome_and_a_pit_a_cup() -> None:
    x, y = np.mgrid[-3:3:90j, -3:3:90j].reshape(2, -1)
    faces = surfaces.grid_faces(90, 90)
    top = np.hypot(x, y)[faces].max(axis=1) < 0.5
    for sign, wanted in ((1, classes.DOME), (-1, classes.CUP)):
        points = np.column_stack([x, y, sign * np.exp(-(x**2 + y**2) / 2)])
        labels = product.run("curvature", points, faces, "--per", "face").values
        assert (labels[top] == wanted).all(), f"classes {set(labels[top])}, wanted {wanted}"


@check
def broken_files_are_refused_with_the_cause() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "scan.ply"
        product.write_ply(path, BOX_CORNERS, BOX_FACES)
        whole = path.read_bytes()
        path.write_bytes(whole[:-40])
        refused(path, "truncat", "ends", "end of")
        path.write_bytes(whole.replace(b"vertex 8", b"vertex 3000000000"))
        refused(path, "truncat", "ends", "end of", "limit")
        product.write_ply(path, BOX_CORNERS, BOX_FACES + 1)
        refused(path, "index", "vertex")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="checks whose name holds this text")
    only = parser.parse_args().only
    chosen = [function for function in CHECKS if only in function.__name__]
    failed = 0
    for function in chosen:
        try:
            function()
        except (AssertionError, ValueError, product.Failed) as error:
            failed += 1
            print(f"{function.__name__}: {error}")
    print(f"{len(chosen) - failed} of {len(chosen)} awkward inputs handled")
    return bool(failed) or not chosen


if __name__ == "__main__":
    sys.exit(main())
