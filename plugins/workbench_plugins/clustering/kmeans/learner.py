"""From the parameters to a fitted k-means model."""

import numpy as np

from workbench import api
from workbench.api.clusters import Space, known_means, nearest_by_known
from workbench.api.preparation import Scale
from workbench_plugins.clustering.kmeans import MOST_CLUSTERS, KMeansParams
from workbench_plugins.clustering.kmeans.lloyd import descend
from workbench_plugins.clustering.kmeans.model import Descent, KMeansModel
from workbench_plugins.clustering.kmeans.starts import best_descent, count_distinct
from workbench_plugins.clustering.kmeans.survey import survey

_ROWS_FOR_MANY_RESTARTS = 100_000
_LARGEST_VALUE = 1e140
_SETTLED = 1e-6


def fit(data: api.Examples, params: KMeansParams, context: api.Context) -> KMeansModel:
    space = Space.fit(data, params.scale, context.threads)
    scale, points, weights = space.scale, space.completed(context.rng), data.weights
    k, found, limit = params.k, None, params.max_iterations
    if params.initial_rows:
        start = points[_positions(data, params.initial_rows, k)]
        _check_count(points, len(start))
        with np.errstate(over="ignore", invalid="ignore"):
            restarts, descent = 1, descend(points, weights, start, limit, context)
        if not np.isfinite(descent.sse):
            _check_sizes(data, space)
    else:
        _check_sizes(data, space)
        if k is None:
            found = survey(points, data, context.part(0, 0.4))
            k, context = found.suggested, context.part(0.4, 1)
        _check_count(points, k)
        # A badly filled row can draw a start away from its cluster, so missing values need more.
        needs_many = len(data) <= _ROWS_FOR_MANY_RESTARTS or space.has_missing
        restarts = params.restarts or (10 if needs_many else 3)
        spread_out = params.start == "k-means++"
        descent = best_descent(
            points, weights, k, context, restarts=restarts, limit=limit, spread_out=spread_out
        )
    if space.has_missing:
        descent = _on_known_cells(space.points, weights, descent.centres[-1], limit, context)
    centres = descent.centres[-1]
    return KMeansModel(scale, centres, descent, restarts, found, len(data), limits=space.limits)


def _on_known_cells(
    points: api.Floats, weights: api.Floats, start: api.Floats, limit: int, context: api.Context
) -> Descent:
    """Lloyd's passes in which a missing cell counts in no distance and no mean."""
    centres, errors, settled = [start], list[float](), False
    labels, squares = nearest_by_known(points, start, threads=context.threads)
    while len(errors) < limit and not settled:
        context.progress(None, "Settling the centres on the known values")
        centres.append(known_means(points, weights, labels, centres[-1]))
        errors.append(float(np.nansum((points - centres[-1][labels]) ** 2, axis=1) @ weights))
        settled = len(errors) > 1 and errors[-1] >= (1 - _SETTLED) * errors[-2]
        labels, squares = nearest_by_known(points, centres[-1], threads=context.threads)
    sizes = np.bincount(labels, weights, len(start)).astype(np.float64)
    return Descent(np.array(centres), np.array(errors), float(squares @ weights), sizes, settled)


def _positions(data: api.Examples, rows: list[int], k: int | None) -> api.Ints:
    """Where rows of the user's table are among the examples."""
    if k not in (None, len(rows)):
        raise api.WorkbenchError(
            f"k is {k}, but the starting rows make {api.counted(len(rows), 'cluster')}. "
            "Give a row for each cluster, or leave k empty."
        )
    if len(rows) > MOST_CLUSTERS:
        raise api.WorkbenchError(f"There can be at most {MOST_CLUSTERS:,} starting rows.")
    last = int(data.rows[-1])
    for row in rows:
        if not 0 <= row <= last:
            raise api.WorkbenchError(
                f"There is no starting row {row}: the rows in use count from 0 to {last:,}."
            )
    positions = np.searchsorted(data.rows, rows)
    if len(unused := np.flatnonzero(data.rows[positions] != rows)):
        raise api.WorkbenchError(f"Starting row {rows[unused[0]]} has no weight, so is not used.")
    return positions


def _check_count(points: api.Floats, k: int) -> None:
    if (distinct := count_distinct(points, k)) < k:
        raise api.WorkbenchError(
            f"{k:,} clusters cannot be made from {api.counted(distinct, 'distinct row')}."
        )


def _check_sizes(data: api.Examples, space: Space) -> None:
    found, scale = Scale.moments(data), space.scale
    lows, highs = np.clip([found.lows, found.highs], *space.limits)
    sizes = np.maximum(highs - scale.offsets, scale.offsets - lows) / scale.divisors
    if not sizes.max() < _LARGEST_VALUE:
        name = data.inputs[int(sizes.argmax())].name
        raise api.WorkbenchError(
            f"The numbers in “{name}” are too large to measure distances with. Turn scaling on."
        )
