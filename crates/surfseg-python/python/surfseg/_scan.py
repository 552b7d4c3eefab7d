"""What was measured."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _convert
from ._convert import File
from ._native import Pipeline


class Holder:
    """Holds a native pipeline, which is pickled as artifacts and rebuilt when next needed."""

    # The files that it was read from, which `save` refuses to overwrite.
    _inputs: Sequence[Path] = ()
    _stages: Sequence[str] = ("load",)
    _pickled: tuple[list[bytes], dict[str, str]] | None = None

    @cached_property
    def _pipeline(self) -> Pipeline:
        assert self._pickled is not None
        artifacts, options = self._pickled
        pipeline = Pipeline.from_artifacts(artifacts).vary(options, None, 0)
        self._pickled = None
        return pipeline

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if name != "_pipeline"}
        state["_pickled"] = self._pickled or (
            [self._pipeline.artifact(stage) for stage in self._stages],
            self._pipeline.options(),
        )
        return state


class Scan(Holder):
    """A mesh or a point cloud. It keeps its own copy of the arrays.

    Args:
        points: Shape (n, 3), or (height, width, 3) for an organised scan, or records with the
            fields x, y and z. A row with a NaN or a masked value is missing.
        faces: Shape (m, 3): the corners of triangles, as rows of `points`.
        colors: RGB or RGBA per point: floats up to 1, or numbers up to 255 or 65535.
        normals: One per point. They only say which side is outside.
        uncertainty: The standard deviation of each point, in the units of `points`.
        viewpoint: The sensor's position (x, y, z), in the frame of `points`.
    """

    def __init__(
        self,
        points: ArrayLike,
        faces: ArrayLike | None = None,
        *,
        colors: ArrayLike | None = None,
        normals: ArrayLike | None = None,
        uncertainty: ArrayLike | None = None,
        viewpoint: ArrayLike | None = None,
    ) -> None:
        points = _convert.numbers("points", points)
        if normals is not None:
            normals = _convert.triples("normals", _convert.numbers("normals", normals), np.float32)
        if uncertainty is not None:
            uncertainty = _convert.numbers("uncertainty", uncertainty).astype(np.float32).ravel()
        self._pipeline = Pipeline.from_arrays(
            {
                "points": _convert.triples("points", points, np.float64),
                "faces": None if faces is None else _convert.faces(faces),
                "colors": None if colors is None else _convert.colors(colors),
                "normals": normals,
                "uncertainty": uncertainty,
                "viewpoint": _convert.convert_viewpoint(viewpoint),
                "grid": points.shape[:2] if points.ndim == 3 else None,
            }
        )

    @cached_property
    def points(self) -> NDArray[np.float64]:
        """Shape (n, 3), in the input's order. Missing rows are NaN."""
        return cast(NDArray[np.float64], self._array("points"))

    @cached_property
    def faces(self) -> NDArray[np.uint32] | None:
        """Shape (m, 3), or None for a cloud."""
        return self._array("faces")

    @cached_property
    def colors(self) -> NDArray[np.uint8] | None:
        """Shape (n, 3), if the scan has colours."""
        return self._array("colors")

    @cached_property
    def normals(self) -> NDArray[np.float32] | None:
        """Shape (n, 3), if the scan came with normals."""
        return self._array("normals")

    def _array(self, name: str) -> NDArray[Any] | None:
        array: NDArray[Any] | None = self._pipeline.array(name)
        if array is not None:
            # It is a copy, so a change would be lost without notice.
            array.flags.writeable = False
        return array

    def __repr__(self) -> str:
        points, triangles = self._pipeline.counts()
        return f"<surfseg.Scan {self._pipeline.title()!r}: {points} points, {triangles} triangles>"


def read(
    path: File,
    *artifacts: File,
    classes: str | int | Iterable[str | int] | None = None,
    columns: str | Sequence[str] | Mapping[str, str | int] | None = None,
    intrinsics: ArrayLike | None = None,
    depth_scale: float | None = None,
    pixel_size: float | None = None,
    viewpoint: ArrayLike | None = None,
) -> Scan:
    """Read a mesh, point cloud or range image, in any format that the command line takes.

    Args:
        path: The scan, or its `load` artifact.
        artifacts: Saved stages of that scan, which later calls use instead of computing them.
        classes: LAS and LAZ: use only these, such as "building" or [2, 6].
        columns: Text and .npy: what the columns hold, such as "_,x,y,z" or {"x": "East", ...}.
        intrinsics: Images: the pixels are depths, seen by the camera (fx, fy, cx, cy).
        depth_scale: Images: the length of one step of a pixel's value.
        pixel_size: Images: the pixels are heights, on a grid of this spacing.
        viewpoint: The sensor's position (x, y, z) in the scan's frame. It replaces the file's.

    Raises:
        OSError: If a file cannot be read.
        Error: If it is broken or ambiguous.
    """
    options = {
        "classes": classes,
        "columns": columns,
        "intrinsics": intrinsics,
        "depth_scale": depth_scale,
        "pixel_size": pixel_size,
        "viewpoint": _convert.convert_viewpoint(viewpoint),
    }
    scan = Scan.__new__(Scan)
    scan._pipeline = Pipeline.open([path, *artifacts], _convert.words(options))
    scan._inputs = [Path(file).absolute() for file in (path, *artifacts)]
    return scan
