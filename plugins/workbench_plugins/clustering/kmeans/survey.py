"""Trying several numbers of clusters, to suggest one."""

import numpy as np

from workbench import api
from workbench.api import cases
from workbench.api.clusters import Silhouettes, blocks_of, nearest_in_blocks
from workbench_plugins.clustering.kmeans.model import Survey
from workbench_plugins.clustering.kmeans.starts import best_descent, count_distinct

_MOST_ROWS = 5_000
_MOST_SILHOUETTE_ROWS = 2_000
_USUAL_LARGEST, _LARGEST = 10, 30
_AS_GOOD = 0.015  # a smaller k wins if its silhouette is within this share of the best
_LEAST_STRUCTURE = 0.25


def survey(points: api.Floats, data: api.Examples, context: api.Context, also: int = 1) -> Survey:
    """Try k from 1 to 10, further while real clusters keep getting clearer, and ``also``."""
    weights, whole = data.weights, data.weights.sum()
    if data.counts is not None:  # silhouettes compare single cases
        drawn = cases.systematic_draws(weights, min(data.n_cases, _MOST_ROWS), context.rng)
        points, weights = points.repeat(drawn, axis=0), np.ones(drawn.sum())
    elif len(points) > _MOST_ROWS:
        rows = np.sort(context.rng.choice(len(points), _MOST_ROWS, replace=False))
        points, weights = points[rows], weights[rows]
    possible = count_distinct(points, max(_LARGEST, also))
    blocks = blocks_of(points)
    silhouettes = Silhouettes.sampled(points, _MOST_SILHOUETTE_ROWS, context.threads)
    tried: dict[int, tuple[float, float]] = {}

    def attempt(k: int) -> None:
        context.progress(min(k / (_USUAL_LARGEST + 1), 1), f"Trying {api.counted(k, 'cluster')}")
        quiet = api.Context(context.rng, context.threads)
        descent = best_descent(points, weights, k, quiet, restarts=4 if k > 1 else 1, limit=100)
        scores = silhouettes.of(nearest_in_blocks(blocks, len(points), descent.centres[-1])[0])
        scored = ~np.isnan(scores)
        mean = np.average(scores[scored], weights=weights[scored]) if scored.any() else np.nan
        tried[k] = descent.sse * whole / weights.sum(), float(mean)

    suggested = 1
    for k in range(1, min(possible, _LARGEST) + 1):
        is_promising = k <= suggested + 3 and tried.get(suggested, (0, 0))[1] > _LEAST_STRUCTURE
        if k > _USUAL_LARGEST and not is_promising:
            break
        attempt(k)
        suggested = _clearest({own: score for own, (_, score) in tried.items()})
    if also not in tried and also <= possible:
        attempt(also)
    errors, scores = np.array(list(tried.values())).T.copy()
    return Survey(np.array(list(tried)), errors, scores, suggested, len(points))


def _clearest(scores: dict[int, float]) -> int:
    best = max((score for score in scores.values() if not np.isnan(score)), default=np.nan)
    return next((k for k, score in scores.items() if score >= best - _AS_GOOD * abs(best)), 1)
