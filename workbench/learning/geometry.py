"""Silhouettes and principal components of points that have a row each."""

import numpy as np

from workbench.data.arrays import Floats, Ints

MOST_SILHOUETTE_ROWS = 5_000
_MOST_PCA_ROWS = 20_000


def silhouettes(points: Floats, labels: Ints, most_rows: int = MOST_SILHOUETTE_ROWS) -> Floats:
    """Each row's silhouette: from -1, nearer another cluster, to 1, well inside its own.

    It takes quadratic time, so beyond ``most_rows`` it comes from a fixed random sample, and the
    other rows get NaN. So do rows without a cluster, and all rows if there is only one.
    """
    from workbench.learning.pairwise import summed_distances  # loads Numba

    result = np.full(len(points), np.nan)
    rows = _sample(np.flatnonzero(labels >= 0), most_rows)
    present, own = np.unique(labels[rows], return_inverse=True)
    if len(present) < 2:
        return result
    sums = summed_distances(np.ascontiguousarray(points[rows], np.float64), own)
    sizes, at_home = np.bincount(own), (np.arange(len(rows)), own)
    inside = sums[at_home] / np.maximum(sizes[own] - 1, 1)
    sums[at_home] = np.inf
    outside = (sums / sizes).min(axis=1)
    scores = (outside - inside) / np.maximum(np.maximum(inside, outside), 1e-300)
    result[rows] = np.where(sizes[own] > 1, scores, 0)
    return result


def principal_axes(points: Floats) -> tuple[Floats, Floats, Floats]:
    """The mean, the two directions of most variance as columns, and their shares of it."""
    sample = points[_sample(np.arange(len(points)), _MOST_PCA_ROWS)]
    mean = sample.mean(axis=0)
    centred = sample - mean
    if centred.shape[1] > len(centred):
        _, singular, rows = np.linalg.svd(centred, full_matrices=False)
        variances, directions = singular**2, rows.T
    else:
        variances, directions = np.linalg.eigh(centred.T @ centred)
        variances, directions = variances[::-1], directions[:, ::-1]
    axes, shares = np.zeros((len(mean), 2)), np.zeros(2)
    for axis, direction in enumerate(directions.T[:2]):
        axes[:, axis] = direction * np.sign(direction[np.abs(direction).argmax()])
        shares[axis] = max(variances[axis], 0) / (variances.sum() or 1)
    return mean, axes, shares


def _sample(rows: Ints, most: int) -> Ints:
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
