"""From what users have to what the native module takes, and back."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._native import Error

File: TypeAlias = str | os.PathLike[str]


def words(options: Mapping[str, object]) -> dict[str, str]:
    """The options that are set, each spelled as on the command line."""
    return {name: _word(value) for name, value in options.items() if value is not None}


def _word(value: object) -> str:
    if isinstance(value, Mapping):
        return ",".join(f"{name}={item}" for name, item in value.items())
    if isinstance(value, np.ndarray):
        return _word(value.tolist())
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(map(str, value))
    return str(value)


def numbers(name: str, values: ArrayLike) -> NDArray[Any]:
    """An array of real numbers, in which masked values are NaN."""
    try:
        array = np.asanyarray(values)
        if {"x", "y", "z"} <= set(array.dtype.names or ()):
            array = np.stack([array[axis] for axis in "xyz"], axis=-1)
        if array.dtype.kind == "O":
            array = array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise Error(f"{name} must be an array of numbers: {error}") from None
    if array.dtype.kind not in "fiu":
        raise Error(f"{name} must hold real numbers, not {array.dtype}")
    if np.ma.is_masked(array):
        array = np.ma.filled(array.astype(np.float64), np.nan)
    return np.asarray(array)


def triples(name: str, array: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
    """Rows of three in C order, from shape (n, 3) or (height, width, 3)."""
    if array.shape != (0,) and (array.ndim not in (2, 3) or array.shape[-1] != 3):
        remedy = "; transpose it" if array.ndim == 2 and len(array) == 3 else ""
        raise Error(f"{name} must have shape (n, 3), not {array.shape}{remedy}")
    return np.require(array, dtype, ["C", "A"]).reshape(-1, 3)


def faces(values: ArrayLike) -> NDArray[np.uint32]:
    """Corner indices, which must survive the cast unchanged."""
    array = numbers("faces", values)
    if array.size and not (0 <= float(array.min()) and float(array.max()) < 2**32):
        raise Error(f"faces must be rows of points, but run from {array.min()} to {array.max()}")
    if array.dtype.kind == "f" and (array % 1).any():
        raise Error("faces must be whole numbers")
    return triples("faces", array, np.uint32)


def colors(values: ArrayLike) -> NDArray[np.uint8]:
    """8-bit RGB, from RGB or RGBA in floats up to 1, or numbers up to 255 or 65535."""
    array = numbers("colors", values)
    if array.shape[-1:] == (4,):
        array = array[..., :3]
    if array.size and array.dtype != np.uint8:
        array = np.nan_to_num(array)
        low, high = float(array.min()), float(array.max())
        if low < 0 or high > 65535:
            raise Error(f"colors must lie between 0 and 1, 255 or 65535, not {low} and {high}")
        # Interpolated colours overshoot one a little.
        full = 1 if array.dtype.kind == "f" and high < 2 else 255 if high <= 255 else 65535
        array = np.minimum(np.rint(array * (255 / full)), 255)
    return triples("colors", array, np.uint8)


def convert_viewpoint(viewpoint: ArrayLike | None) -> list[float] | None:
    """Return `viewpoint` as three finite floats, or None if it is None."""
    if viewpoint is None:
        return None
    coordinates = [float(value) for value in numbers("viewpoint", viewpoint).ravel()]
    if len(coordinates) != 3:
        raise Error(f"viewpoint must be three numbers, not {len(coordinates)}")
    if not np.isfinite(coordinates).all():
        raise Error(f"viewpoint must be finite, not {coordinates}")
    return coordinates


def table_column(cells: list[Any]) -> NDArray[Any] | list[Any]:
    """Numbers as an array, with NaN for an empty cell. Text and lists stay a list."""
    kinds = set(map(type, cells))
    if not kinds <= {int, float, type(None)}:
        return cells
    return np.array(cells, np.int64 if kinds == {int} else np.float64)
