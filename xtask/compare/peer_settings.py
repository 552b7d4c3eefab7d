"""The peers' parameters: their documented defaults, and the grid that an expert would try."""

import math
from typing import Any

import numpy as np

from surfaces import Floats

Params = dict[str, Any]


def default(name: str, V: Floats) -> Params:
    """The parameters that a newcomer gets from a segmenter's or curvature peer's documentation.

    CGAL region growing defaults to an absolute distance of 1, whatever the size of the model.
    CGAL's detectors expect normals; ``normal_k=18`` is from its normal estimation example.
    """
    diagonal = float(np.linalg.norm(np.ptp(V, axis=0)))
    table: dict[str, Params] = {
        "cgal-rg-mesh": dict(max_distance=1.0, max_angle=25.0, min_region_size=1),
        "cgal-rg-points": dict(max_distance=1.0, max_angle=25.0, min_region_size=3, k=12, normal_k=18),
        # The manual says that the probability defaults to 0.05; the code sets 0.01.
        "cgal-ransac": dict(
            epsilon=0.01 * diagonal,
            cluster_epsilon=0.01 * diagonal,
            normal_threshold=0.9,
            min_points=len(V) // 100,
            probability=0.01,
            normal_k=18,
            all_primitives=False,
            seed=0,
        ),
        # The manual's segmentation example asks for 200 proxies and 30 iterations.
        "cgal-vsa": dict(proxies=200, iterations=30, relaxations=5, incremental=False, teleports=0),
        # Zero lets Open3D choose: 1% of the extent, and 0.1% of the points.
        "open3d-patches": dict(
            normal_variance_threshold_deg=60.0,
            coplanarity_deg=75.0,
            outlier_ratio=0.75,
            min_plane_edge_length=0.0,
            min_num_points=0,
            k=30,
            normal_k=30,
        ),
        # The region growing tutorial.
        "pcl-rg": dict(smoothness_deg=3.0, curvature_threshold=1.0, min_cluster_size=50, k=30, normal_k=50),
        "libigl": dict(radius=5, use_k_ring=True),
    }
    return table[name]


def grid(name: str, sigma: float, spacing: float, n_true: int) -> list[Params]:
    """Settings for an expert who knows the noise level, sample spacing and number of patches.

    Parameters that a setting leaves out keep their ``default``.
    """
    noise = sigma / spacing
    # The floor keeps the tolerance above rounding error on clean data.
    unit = max(sigma, 0.01 * spacing)
    # A plane through k points tilts by about 3.5 * noise / k radians; aim for 2 degrees.
    k = int(np.clip(100 * noise, 10, 100))

    # CGAL stops a region as soon as a refitted plane rejects one of its members, so large
    # patches come out whole only with a distance far above the noise.
    if name == "cgal-rg-mesh":
        # The angle is tested on raw face normals, so noisy meshes need it wide open.
        return [
            dict(max_distance=d * unit, max_angle=angle, min_region_size=20)
            for d in (4, 15, 100)
            for angle in (10, 30, 55, 75)
        ]
    if name == "cgal-rg-points":
        return [
            dict(max_distance=d * unit, max_angle=angle, min_region_size=30, k=12, normal_k=nk)
            for d in (4, 15, 100)
            for angle, nk in ((10, 2 * k), (20, k), (30, 2 * k), (45, k))
        ]
    if name == "cgal-ransac":
        return [
            dict(
                epsilon=d * unit,
                cluster_epsilon=3 * spacing,
                normal_threshold=math.cos(math.radians(angle)),
                min_points=min_points,
                normal_k=k,
                all_primitives=all_primitives,
            )
            for all_primitives in (False, True)
            for d, angle, min_points in (
                (1.5, 25, 200),
                (3, 10, 50),
                (3, 25, 50),
                (3, 45, 200),
                (6, 25, 200),
                (12, 35, 200),
            )
        ]
    if name == "cgal-vsa":
        return [
            dict(proxies=n, iterations=20, incremental=incremental, teleports=teleports)
            for n in (n_true, n_true + max(1, n_true // 4), 2 * n_true + 1)
            for incremental, teleports in ((False, 0), (True, 0), (False, max(1, n // 2)))
        ]
    if name == "open3d-patches":
        return [
            dict(
                normal_variance_threshold_deg=variance,
                coplanarity_deg=coplanarity,
                outlier_ratio=outliers,
                min_plane_edge_length=3 * spacing,
                min_num_points=min_points,
                k=nk,
                normal_k=max(k, nk),
            )
            for variance, coplanarity, outliers in (
                (60, 75, 0.75),
                (45, 60, 0.75),
                (30, 75, 0.5),
                (15, 85, 0.25),
            )
            for min_points, nk in ((0, 30), (30, 12), (100, 20))
        ]
    # Surface variation is about 2 * pi * noise**2 / k on a plane, and 0.03 or more on a crease.
    return [
        dict(
            smoothness_deg=angle,
            curvature_threshold=min(1.0, slack * (0.001 + 2 * math.pi * noise**2 / nk)),
            min_cluster_size=30,
            k=min(nk, 30),
            normal_k=nk,
        )
        for nk in (k, 3 * k)
        for angle, slack in ((1.5, 1e3), (3, 1e3), (7, 1e3), (7, 3), (15, 2), (30, 1.5))
    ]
