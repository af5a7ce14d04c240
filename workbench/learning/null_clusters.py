"""The silhouette that data without clusters reaches when it is divided all the same."""

import numpy as np
from threadpoolctl import threadpool_limits

from workbench.data.arrays import Bools, Floats
from workbench.learning.centres import blocks_of, nearest, nearest_in_blocks, spread_out_rows
from workbench.learning.cluster_space import filled_from_centres
from workbench.learning.geometry import silhouettes

_ROWS, _ROWS_PER_CLUSTER, _MOST_ROWS = 500, 10, 2_000
_DRAWS, _STARTS, _PASSES = 5, 2, 20
_LEAST_MARGIN = 0.03


def null_silhouette(
    points: Floats, weights: Floats, n_cases: int, k: int, is_missing: Bools | None = None
) -> tuple[float, float]:
    """The mean silhouette of k-means on uniform data with the points' covariance, and the
    silhouette that real clusters must exceed.

    Uniform data is the usual reference (Tibshirani, Walther and Hastie, 2001): it divides more
    cleanly than a Gaussian blob. It gets the same missing cells, as filling them adds separation.
    """
    rng, scores = np.random.default_rng(0), []
    size = min(n_cases, max(_ROWS, min(_ROWS_PER_CLUSTER * k, _MOST_ROWS)))
    rows = np.arange(len(points))
    if size != len(points) or np.ptp(weights):
        rows = rng.choice(len(points), size, p=weights / weights.sum())
    centred = points[rows] - points[rows].mean(axis=0)
    centred /= np.abs(centred).max() or 1
    with threadpool_limits(1):
        _, spreads, axes = np.linalg.svd(centred, full_matrices=False)
        for _ in range(_DRAWS):
            noise = rng.uniform(-1, 1, (size, len(spreads))) * spreads
            centres = _kmeans(noise, min(k, size), rng)
            if is_missing is not None:
                centres = centres @ axes
                noise = filled_from_centres(
                    np.where(is_missing[rows], np.nan, noise @ axes), centres
                )
            scores.append(np.nan_to_num(silhouettes(noise, nearest(noise, centres)[0])).mean())
    mean = float(np.mean(scores))
    return mean, mean + _LEAST_MARGIN + 2 * float(np.std(scores, ddof=1))


def _kmeans(points: Floats, k: int, rng: np.random.Generator) -> Floats:
    blocks, ones, runs = blocks_of(points), np.ones(len(points)), []
    for _ in range(_STARTS):
        centres = points[spread_out_rows(points, ones, k, rng, 3, blocks)]
        before = np.inf
        for _ in range(_PASSES):
            labels, squares = nearest_in_blocks(blocks, len(points), centres)
            if squares.sum() > 0.999 * before:
                break
            members, before = labels == np.arange(len(centres))[:, None], squares.sum()
            centres = members @ points / np.maximum(members.sum(axis=1), 1)[:, None]
        runs.append((before, centres))
    return min(runs, key=lambda run: run[0])[1]
