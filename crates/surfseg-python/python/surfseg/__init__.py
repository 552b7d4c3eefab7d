"""Planes, curved surfaces and curvature classes of 3D scans, with nothing to tune.

>>> import numpy as np, surfseg
>>> x, y = np.mgrid[:40, :40].reshape(2, -1)
>>> result = surfseg.segment(np.column_stack([x, y, -0.6 * abs(x - 19.5)]))
>>> result.table["shape"]
['plane', 'plane']
"""

from ._cache import Cache, CacheEntry
from ._jobs import curvature, geodesic, segment, stage
from ._native import VERSION, Error
from ._result import Result, Step
from ._scan import Scan, read

__version__ = VERSION
__all__ = [
    "Cache",
    "CacheEntry",
    "Error",
    "Result",
    "Scan",
    "Step",
    "curvature",
    "geodesic",
    "read",
    "segment",
    "stage",
]
