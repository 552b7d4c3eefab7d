import subprocess
import sysconfig
from pathlib import Path

import numpy as np
import pytest


def grid_mesh(side, height):
    """A noisy height field over 10 by 10, in map coordinates."""
    x, y = np.mgrid[0 : 10 : side * 1j, 0 : 10 : side * 1j].reshape(2, -1)
    z = height(x, y) + np.random.default_rng(1).normal(0, 0.005, side * side)
    corner = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    faces = np.vstack([corner + [0, side, side + 1], corner + [0, side + 1, 1]])
    return np.column_stack([x + 5e5, y + 5.4e6, z]), faces


@pytest.fixture
def height_field():
    return grid_mesh


@pytest.fixture
def roof():
    return grid_mesh(40, lambda x, y: -0.5 * abs(x - 4))


@pytest.fixture
def roof_file(roof, tmp_path):
    points, faces = roof
    path = tmp_path / "roof.obj"
    with path.open("w") as file:
        np.savetxt(file, points, "v %.17g %.17g %.17g")
        np.savetxt(file, faces + 1, "f %d %d %d")
    return path


@pytest.fixture
def command():
    """Runs the command that the wheel installed."""
    program = Path(sysconfig.get_path("scripts"), "surfseg")
    return lambda *words: subprocess.run(
        [program, *words], capture_output=True, text=True, check=False
    )
