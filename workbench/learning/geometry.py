"""Silhouettes and principal components of points that have a row each."""

import numpy as np

from workbench.data.arrays import Floats, Ints

MOST_SILHOUETTE_ROWS = 5_000
_BLOCK = 256
_MOST_PCA_ROWS = 20_000


def silhouettes(points: Floats, labels: Ints, most_rows: int = MOST_SILHOUETTE_ROWS) -> Floats:
    """Each row's silhouette: from -1, nearer another cluster, to 1, well inside its own.

    It takes quadratic time, so beyond ``most_rows`` it comes from a fixed random sample, and the
    other rows get NaN. So do rows without a cluster, and all rows if there is only one.
    """
    result = np.full(len(points), np.nan)
    rows = _sample(np.flatnonzero(labels >= 0), most_rows)
    present, own = np.unique(labels[rows], return_inverse=True)
    if len(present) < 2:
        return result
    order = np.argsort(own, kind="stable")
    rows, own, sizes = rows[order], own[order], np.bincount(own)
    sample = points[rows] - points[rows].mean(axis=0)
    norms = np.einsum("ij,ij->i", sample, sample)
    for start in range(0, len(rows), _BLOCK):
        block = np.arange(start, min(start + _BLOCK, len(rows)))
        squares = sample[block] @ (-2 * sample.T)
        squares += norms
        squares += norms[block, None]
        squares[block - start, block] = 0
        distances = np.sqrt(np.maximum(squares, 0, out=squares), out=squares)
        sums = np.add.reduceat(distances, np.cumsum(sizes) - sizes, axis=1)
        at_home = block - start, own[block]
        inside = sums[at_home] / np.maximum(sizes[own[block]] - 1, 1)
        sums[at_home] = np.inf
        outside = (sums / sizes).min(axis=1)
        scores = (outside - inside) / np.maximum(np.maximum(inside, outside), 1e-300)
        result[rows[block]] = np.where(sizes[own[block]] > 1, scores, 0)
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
