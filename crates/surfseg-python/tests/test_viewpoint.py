"""The sensor's position, for files and for arrays."""

from pathlib import Path

import numpy as np
import pytest

import surfseg

POINTS = np.array([[x, y, 0.0] for x in range(20) for y in range(20)])


@pytest.fixture
def cloud_path(tmp_path: Path) -> Path:
    path = tmp_path / "floor.xyz"
    np.savetxt(path, POINTS)
    return path


@pytest.mark.parametrize("height", [-5.0, 5.0])
def test_normals_face_the_viewpoint(cloud_path: Path, height: float) -> None:
    viewpoint = (-1, -2.5, height)
    for result in [
        surfseg.segment(POINTS, viewpoint=viewpoint),
        surfseg.segment(cloud_path, viewpoint=viewpoint),
        surfseg.segment(surfseg.read(cloud_path, viewpoint=np.array(viewpoint))),
    ]:
        assert result.table["normal_z"][0] == pytest.approx(np.sign(height))


@pytest.mark.parametrize(
    ("viewpoint", "message"), [([0, 0], "three numbers"), ([0, 0, np.nan], "finite")]
)
def test_an_invalid_viewpoint_is_rejected(
    cloud_path: Path, viewpoint: list[float], message: str
) -> None:
    with pytest.raises(surfseg.Error, match=message):
        surfseg.read(cloud_path, viewpoint=viewpoint)


def test_a_scan_takes_no_later_viewpoint() -> None:
    with pytest.raises(TypeError, match="an array of points or a path"):
        surfseg.segment(surfseg.Scan(POINTS), viewpoint=(0, 0, 1))
