"""The calls that compute something."""

import operator
import os
import warnings
from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypeAlias, TypedDict, Unpack

from numpy.typing import ArrayLike

from . import _convert
from ._convert import File
from ._native import Error
from ._result import Result
from ._scan import Holder, Scan, read

Source: TypeAlias = ArrayLike | File | Scan | Result

# More threads than any machine has cores would only take long to start.
_MOST_THREADS = 1024


class _Arrays(TypedDict, total=False):
    colors: ArrayLike | None
    normals: ArrayLike | None
    uncertainty: ArrayLike | None
    viewpoint: ArrayLike | None


class _Common(_Arrays, total=False):
    cache: File | None
    threads: int | None


class _Method(_Common, total=False):
    method: Literal["auto", "paper"] | None


class _Segment(_Method, total=False):
    shapes: str | Iterable[str] | None
    tolerance: float | None
    sigma: float | None
    color: bool | None
    metric: str | Mapping[str, float] | None
    normal_order: int | None
    segments: int | None


class _Curvature(_Method, total=False):
    scale: float | None
    iterations: int | None


class _Stage(_Segment, _Curvature):
    pass


def segment(points: Source, faces: ArrayLike | None = None, **options: Unpack[_Segment]) -> Result:
    """Find the planes, cylinders, spheres, cones, tori and free-form patches.

    No option is required. Lengths are in the units of the points.

    Args:
        points: An array as `Scan` takes it, a file, a `Scan`, or an earlier `Result`, whose
            options and stages are then taken over.
        faces: Shape (m, 3), for a mesh.
        shapes: Those to choose from, such as "plane" or ["plane", "cylinder"].
        tolerance: Roughness below this length does not split a surface.
        sigma: The standard deviation of the noise, in place of the estimate.
        color: Whether a change of colour splits a surface.
        method: "paper" for that of Schindler and Förstner, which takes the next three.
        metric: "euclidean", "normals", "robust-normals", "color", or a dict of their weights.
        normal_order: 1 for plain normals, 2 or 3 for their median over as many rings.
        segments: Make this many, instead of searching for their number.
        cache: A folder in which stage results are kept and found.
        threads: How many to use; one per core by default. The result does not depend on it.
        colors, normals, uncertainty: As for `Scan`.
        viewpoint: The sensor's position (x, y, z), for an array or a file. It replaces the file's.

    Raises:
        Error: If the arrays or options are wrong.
    """
    return _run("segment", "mdl", points, faces, options, _Segment.__annotations__)


def curvature(
    points: Source, faces: ArrayLike | None = None, **options: Unpack[_Curvature]
) -> Result:
    """Label each point with its curvature class.

    The classes are 0 dome, 1 ridge, 2 saddle ridge, 3 plane, 4 saddle point, 5 cup, 6 valley,
    7 saddle valley and -1 unknown. Arguments that are not listed are as for `segment`.

    Args:
        scale: The radius over which curvature is measured; chosen per place by default.
        method: "paper" for that of Wilson and Hancock.
        iterations: Rounds of relaxation; 0 gives the initial classes.
    """
    return _run("curvature", "relax", points, faces, options, _Curvature.__annotations__)


def geodesic(
    points: Source, faces: ArrayLike | None = None, *, start: int, **options: Unpack[_Common]
) -> Result:
    """Measure the distance along the surface from the point in row `start` to every other.

    The result's `distances` holds them. The other arguments are as for `segment`.
    """
    row = operator.index(start)
    if not 0 <= row < 2**32:
        raise Error(f"there is no vertex {row}: rows are counted from 0")
    return _run("geodesic", row, points, faces, options, _Common.__annotations__)


def stage(
    name: Literal["load", "features", "march", "mdl", "relax"],
    points: Source,
    faces: ArrayLike | None = None,
    **options: Unpack[_Stage],
) -> Result:
    """Run one stage, and whatever it needs that `points` does not hold yet.

    The stages run load > features > march > mdl to segment, and load > features > relax for
    curvature. Pass one result on to the next call, or save it as a .surfseg artifact for `read`.
    The other arguments are as for `segment` and `curvature`.
    """
    return _run("stage", name, points, faces, options, _Stage.__annotations__)


def _run(
    function: str,
    goal: str | int,
    source: Source,
    faces: ArrayLike | None,
    options: Mapping[str, Any],
    known: Mapping[str, object],
) -> Result:
    for name in options.keys() - known.keys():
        raise TypeError(f"{function}() has no option {name!r}, only {', '.join(sorted(known))}")
    given = {name: value for name, value in options.items() if value is not None}
    arrays = {name: given.pop(name) for name in _Arrays.__annotations__ if name in given}
    cache, threads = given.pop("cache", None), given.pop("threads", None)
    if threads is not None and not 1 <= threads <= _MOST_THREADS:
        raise Error(f"threads must be from 1 to {_MOST_THREADS}, not {threads}")

    is_path = isinstance(source, str | os.PathLike)
    viewpoint = arrays.pop("viewpoint", None) if is_path else None
    if not isinstance(source, Holder | str | os.PathLike):
        holder: Holder = Scan(source, faces, **arrays)
    elif faces is not None or arrays:
        name = next(iter(arrays), "faces")
        sources = "an array of points or a path" if name == "viewpoint" else "an array of points"
        raise TypeError(f"{name} can only be given with {sources}")
    else:
        holder = source if isinstance(source, Holder) else read(source, viewpoint=viewpoint)

    earlier = holder._pipeline
    words = earlier.options() | _convert.words(given)
    pipeline = earlier.vary(words, cache, threads or 0)
    call = [repr(earlier.title()), *(f"{name}={word!r}" for name, word in words.items())]
    if function == "stage":
        call.insert(0, repr(goal))
    elif function == "geodesic":
        call.append(f"start={goal}")
    result = Result(pipeline, goal, holder._inputs, f"surfseg.{function}({', '.join(call)})")
    for remark in pipeline.remarks():
        warnings.warn(remark, stacklevel=3)
    return result
