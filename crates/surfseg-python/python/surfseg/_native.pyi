from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, TypedDict, final, type_check_only

import numpy as np
from numpy.typing import NDArray

__all__ = ["VERSION", "Error", "Pipeline", "cache_entries", "main"]

_File: TypeAlias = str | PathLike[str]
_Line: TypeAlias = NDArray[np.float64]

VERSION: str

class Error(ValueError): ...

@type_check_only
class Report(TypedDict):
    summary: dict[str, Any]
    points: dict[str, NDArray[Any]]
    faces: dict[str, NDArray[Any]]
    categories: dict[str, list[str]]
    table: dict[str, list[Any]]
    outlines: dict[int, list[tuple[_Line, list[_Line]]]]
    lines: list[_Line]

@final
class Pipeline:
    @staticmethod
    def from_arrays(arrays: dict[str, Any]) -> Pipeline: ...
    @staticmethod
    def open(paths: Sequence[_File], options: dict[str, str]) -> Pipeline: ...
    @staticmethod
    def from_artifacts(artifacts: Sequence[bytes]) -> Pipeline: ...
    def vary(self, options: dict[str, str], cache: _File | None, threads: int) -> Pipeline: ...
    def title(self) -> str: ...
    def options(self) -> dict[str, str]: ...
    def counts(self) -> tuple[int, int]: ...
    def array(self, name: str) -> Any: ...
    def history(self) -> list[tuple[str, bool, float]]: ...
    def remarks(self) -> list[str]: ...
    def report(self, goal: str | int, parts: Sequence[str]) -> Report: ...
    def artifact(self, stage: str) -> bytes: ...
    def save(
        self,
        goal: str | int,
        paths: Sequence[_File],
        inputs: Sequence[_File],
        options: dict[str, str],
    ) -> None: ...

def main(words: Sequence[str]) -> int: ...
def cache_entries(folder: _File, clear: bool) -> list[tuple[Path, str, int, bool]]: ...
