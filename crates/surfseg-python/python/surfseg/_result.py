"""What was found."""

import tempfile
import warnings
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _convert
from ._convert import File
from ._native import Pipeline
from ._scan import Holder

Line: TypeAlias = NDArray[np.float64]
View: TypeAlias = str | tuple[float, float] | tuple[float, float, str]


class Step(NamedTuple):
    """A piece of work. It was `reused` if it came from the cache."""

    name: str
    reused: bool
    seconds: float


class Result(Holder):
    """What `segment`, `curvature`, `geodesic` and `stage` return. It can be pickled.

    Arrays are in the input's order, frame and units. All but the main one are made on first use,
    and `result[name]` is short for `result.columns[name]`.

    Attributes:
        summary: Counts and figures of the whole run, as the command line prints them.
        steps: What was computed or taken from the cache, in order.
    """

    def __init__(
        self, pipeline: Pipeline, goal: str | int, inputs: Sequence[Path], command: str
    ) -> None:
        self._pipeline, self._goal, self._inputs, self._command = pipeline, goal, inputs, command
        if isinstance(goal, str) and goal != "load":
            self._stages = ("load", goal)
        report = pipeline.report(goal, [])
        self._main = dict(list(report["points"].items())[:1])
        self.summary: dict[str, Any] = report["summary"]
        self.steps: list[Step] = [Step(*step) for step in pipeline.history()]

    @property
    def labels(self) -> NDArray[np.int32]:
        """The segment, curvature class or cell of each point; -1 for none."""
        for values in self._main.values():
            if values.dtype == np.int32:
                return values
        raise AttributeError("this result has no labels; see its columns")

    @property
    def distances(self) -> NDArray[np.float64]:
        """Of a geodesic: the distance of each point, infinite where no path leads."""
        if "distance" not in self._main:
            raise AttributeError("only a geodesic has distances")
        return self._main["distance"]

    @cached_property
    def face_labels(self) -> NDArray[np.int32] | None:
        """As `labels`, for each triangle. None for a cloud, and for a result without labels."""
        faces = self._pipeline.report(self._goal, ["faces"])["faces"]
        return next((values for values in faces.values() if values.dtype == np.int32), None)

    @cached_property
    def _all_columns(self) -> tuple[dict[str, NDArray[Any]], dict[str, list[str]]]:
        report = self._pipeline.report(self._goal, ["columns"])
        return report["points"], report["categories"]

    @property
    def columns(self) -> dict[str, NDArray[Any]]:
        """Every quantity per point, such as "deviation" or "k1". Missing values are -1 or NaN."""
        return self._all_columns[0]

    @property
    def categories(self) -> dict[str, list[str]]:
        """For the columns "shape" and "class": the name of each value."""
        return self._all_columns[1]

    @cached_property
    def table(self) -> dict[str, NDArray[Any] | list[Any]]:
        """A row per segment or region, by column, as `pandas.DataFrame` takes it."""
        table = self._pipeline.report(self._goal, ["table"])["table"]
        return {heading: _convert.table_column(cells) for heading, cells in table.items()}

    @cached_property
    def outlines(self) -> dict[int, list[tuple[Line, list[Line]]]]:
        """For each planar segment, its polygons as (outer ring, holes). Rings have shape (k, 3)."""
        return self._pipeline.report(self._goal, ["outlines"])["outlines"]

    @cached_property
    def lines(self) -> list[Line]:
        """Of the curvature classes of a mesh: the parabolic lines, each of shape (k, 3)."""
        return self._pipeline.report(self._goal, ["lines"])["lines"]

    def save(
        self,
        path: File,
        *more: File,
        per: Literal["point", "face"] = "point",
        column: str | None = None,
        view: View | None = None,
        size: tuple[int, int] | None = None,
    ) -> None:
        """Write files, each in the format that its extension names, as `-o` does.

        Args:
            per: Whether values are written per point or per triangle.
            column: What .npy holds and .png shows, if not the main result.
            view: Of .png and .html: (azimuth, elevation) in degrees, and optionally the up axis.
            size: Of .png: (width, height) in pixels.

        Raises:
            OSError: If a file cannot be written. An earlier one then stays as it was.
            Error: If a format is unknown or unsuitable, or a path is the input's.
        """
        width, height = size or (None, None)
        options = {"per": per, "column": column, "view": view, "width": width, "height": height}
        words = _convert.words({**options, "command": self._command})
        told = len(self._pipeline.remarks())
        self._pipeline.save(self._goal, [path, *more], self._inputs, words)
        for remark in self._pipeline.remarks()[told:]:
            warnings.warn(remark, stacklevel=2)

    def png(
        self,
        column: str | None = None,
        *,
        view: View | None = None,
        size: tuple[int, int] | None = None,
    ) -> bytes:
        """The bytes of a picture. The arguments are those of `save`."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "picture.png")
            self.save(path, column=column, view=view, size=size)
            return path.read_bytes()

    def _repr_png_(self) -> bytes:
        return self.png(size=(800, 600))

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self.columns:
            raise KeyError(f"the result has no column {name!r}, only {list(self.columns)}")
        return self.columns[name]

    def __repr__(self) -> str:
        facts = ", ".join(f"{name}={value!r}" for name, value in self.summary.items())
        return f"<surfseg.Result {facts}>"
