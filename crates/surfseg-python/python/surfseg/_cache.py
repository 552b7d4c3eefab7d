"""Stage results kept on disk."""

import os
from pathlib import Path
from typing import NamedTuple

from . import _native
from ._convert import File


class CacheEntry(NamedTuple):
    """One result in a cache. A stale one was made by other code, and is never used."""

    path: Path
    part: str
    bytes: int
    stale: bool


class Cache:
    """A folder of stage results, keyed by content, options and code.

    Pass it, or just the folder, as `cache=`. Any number of processes may share one.
    """

    def __init__(self, folder: File) -> None:
        self.folder = Path(folder)

    def entries(self) -> list[CacheEntry]:
        """What the cache holds."""
        return [CacheEntry(*entry) for entry in _native.cache_entries(self.folder, False)]

    def clear(self) -> list[CacheEntry]:
        """Remove the entries, and nothing else in the folder. Returns those removed."""
        return [CacheEntry(*entry) for entry in _native.cache_entries(self.folder, True)]

    def __fspath__(self) -> str:
        return os.fspath(self.folder)

    def __repr__(self) -> str:
        return f"Cache({os.fspath(self)!r})"
