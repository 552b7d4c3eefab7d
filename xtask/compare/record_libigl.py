"""Prints libigl's accuracy on the curvature suites, as JSON.

default  its default radius, with the zero threshold that is best for the whole suite
tuned    radius and threshold picked for each case against the truth
"""

import argparse
import itertools
import json
from collections import defaultdict

import numpy as np

import curvature
import curvature_cases as classes
import datasets
import peers

RADII = (5, 2, 3, 7, 10, 14)  # rings; the default first
ZEROS = (0, 0.03, 0.1, 0.3, 1, 2, 3, 5, 10, 30)  # curvature times the mesh's diameter
BY_SIGNS = np.array(  # rows by Gaussian curvature, columns by mean curvature: -, 0, +
    [
        [classes.SADDLE_RIDGE, classes.SADDLE_POINT, classes.SADDLE_VALLEY],
        [classes.RIDGE, classes.PLANE, classes.VALLEY],
        [classes.DOME, classes.PLANE, classes.CUP],
    ]
)


def sign(values: classes.Floats, zero: float) -> classes.Ints:
    return np.where(np.abs(values) > zero, np.sign(values), 0).astype(np.int64)


def accuracies(case: curvature.Case, radius: int) -> list[float]:
    V, F = case.mesh.V, case.mesh.F
    high, low, _ = peers.libigl_curvature(V, F.astype(np.int32), radius=radius)
    diameter = 2 * np.linalg.norm(V - V.mean(axis=0), axis=1).max()
    k1, k2 = np.nan_to_num(-low * diameter), np.nan_to_num(-high * diameter)
    mean, gauss = ((k1 + k2) / 2)[F].mean(axis=1), (k1 * k2)[F].mean(axis=1)
    labellings = [classes.classify(k1, k2, F, zero) for zero in ZEROS]
    for mean_zero, gauss_zero in itertools.product(ZEROS, (*ZEROS, 1000)):
        labellings.append(BY_SIGNS[sign(gauss, gauss_zero) + 1, sign(mean, mean_zero) + 1])
    return [case.accuracy(labels) for labels in labellings]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    datasets.add_option(parser)
    data = parser.parse_args().data
    peers.require()
    tables = defaultdict(list)
    for case in curvature.cases(data, 0):
        tables[case.suite].append([accuracies(case, radius) for radius in RADII])
    summary = {
        suite: {
            "default": round(float(np.array(table)[:, 0].mean(axis=0).max()), 4),
            "tuned": round(float(np.array(table).max(axis=(1, 2)).mean()), 4),
        }
        for suite, table in tables.items()
    }
    print(json.dumps(summary, indent=1))


if __name__ == "__main__":
    main()
