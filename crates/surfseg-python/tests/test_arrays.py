"""Arrays as people have them."""

import numpy as np
import pandas as pd
import pytest

import surfseg

POINTS = np.arange(12).reshape(4, 3)
LAYOUTS = {
    "list": lambda a: a.tolist(),
    "fortran": np.asfortranarray,
    "strided": lambda a: np.repeat(a, 2, axis=1)[:, ::2],
    "reversed": lambda a: a[::-1].copy()[::-1],
    "big-endian": lambda a: a.astype(">f8"),
    "unaligned": lambda a: np.frombuffer(b"." + a.astype(float).tobytes(), offset=1).reshape(-1, 3),
    "float16": lambda a: a.astype(np.float16),
    "uint8": lambda a: a.astype(np.uint8),
    "records": lambda a: np.rec.fromarrays(a.T, names="x,y,z"),
    "frame": pd.DataFrame,
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_any_type_and_layout_gives_the_same_scan(layout):
    faces = np.array([[0, 1, 2], [2, 1, 3]])
    scan = surfseg.Scan(layout(POINTS), layout(faces))
    assert np.array_equal(scan.points, POINTS)
    assert np.array_equal(scan.faces, faces)


@pytest.mark.parametrize("scale", [np.float32(1 / 255), 1, 1.0, np.uint16(257)])
def test_colours_in_any_range(scale):
    rgba = np.array([[0, 51, 255, 255]] * 4)
    assert np.array_equal(surfseg.Scan(POINTS, colors=rgba * scale).colors, rgba[:, :3])


def test_masked_and_nan_rows_are_unassigned(roof):
    points = np.ma.array(roof[0])
    points[3], points[7, 2] = np.nan, np.ma.masked
    labels = surfseg.segment(points).labels
    assert labels[3] == labels[7] == -1
    assert set(labels) == {-1, 0, 1}


def test_an_organised_scan_gives_a_label_image(roof, tmp_path):
    result = surfseg.segment(roof[0].reshape(40, 40, 3))
    image = result.labels.reshape(40, 40)
    assert (image[0, 0], image[-1, 0]) == (1, 0)
    result.save(tmp_path / "labels.tif")


def test_points_that_form_no_surface_are_a_result():
    result = surfseg.segment(POINTS)
    assert result.labels.tolist() == [-1] * 4
    assert pd.DataFrame(result.table).empty


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"points": POINTS.T}, r"shape \(n, 3\), not \(3, 4\); transpose"),
        ({"points": [[1, 2, 3], [4]]}, "array of numbers"),
        ({"points": POINTS * 1j}, "real numbers"),
        ({"faces": [[0, 1, 4]]}, "triangle 0 uses point 4"),
        ({"faces": [[0, 1, -1]]}, "run from -1"),
        ({"faces": [[0, 1, 2**32]]}, "to 4294967296"),
        ({"faces": [[0, 1, 2.5]]}, "whole numbers"),
        ({"faces": [[0, 1, 2, 3]]}, r"not \(1, 4\)"),
        ({"colors": POINTS[:3]}, "4 points but 3 colours"),
        ({"uncertainty": [1, 2]}, "4 points but 2 uncertainties"),
        ({"viewpoint": [0, 0]}, "three numbers"),
    ],
)
def test_bad_arrays_are_named(arrays, message):
    with pytest.raises(surfseg.Error, match=message):
        surfseg.segment(**{"points": POINTS, **arrays})
