"""Evolving centres on a sample of the rows, and settling them on all."""

from functools import partial

import numpy as np

from workbench import api
from workbench.api import genetic
from workbench.api.clusters import Space, nearest, nearest_by_known, spread_out_rows
from workbench_plugins.genetic.clustering import ClusteringParams
from workbench_plugins.genetic.clustering.centres import Centres
from workbench_plugins.genetic.clustering.model import EvolvedCentres

MOST_ROWS = 4_000
_STALL_TOLERANCE = 1e-4
_LARGEST = 1e30  # the history keeps single precision
_SETTLED = 1e-5
_MOST_FINAL_STEPS = 100


def fit(data: api.Examples, params: ClusteringParams, context: api.Context) -> EvolvedCentres:
    space = Space.fit(data, params.scale, context.threads)
    points, k = space.completed(context.rng), params.k
    if max(points.max(), -points.min()) > _LARGEST:
        raise api.WorkbenchError("Some numbers are too large to measure distances. Scale them.")
    rows, weights = _sample(points, data.weights, k, context.rng)
    sample = Centres(points[rows], weights, context.threads)

    def start(count: int, rng: np.random.Generator) -> api.Floats:
        draw = partial(spread_out_rows, sample.points, weights, k, rng, blocks=sample.blocks)
        chosen = [draw() for _ in range(count)]
        return sample.points.take(chosen, axis=0).reshape(count, -1)

    low, high = (np.tile(end(sample.points, axis=0), k) for end in (np.min, np.max))
    problem = genetic.Problem(
        genetic.Genes.real(low, high, block=sample.width),
        sample.fitness,
        minimise=True,
        start=start,
        align=sample.align,
        leap=sample.leap,
        refine=sample.refine if params.refine else None,
        tolerance=_STALL_TOLERANCE,
    )
    evolution = genetic.evolve(problem, params, context.part(0, 0.8))
    best = evolution.best
    if params.refine:
        best = _settled(best, Centres(points, data.weights), context.part(0.8, 1))
    centres = best.reshape(k, -1)
    # The largest cluster comes first, so that numbers do not depend on a chromosome's order.
    find = partial(nearest_by_known, space.points, threads=context.threads)
    order = np.argsort(-np.bincount(find(centres)[0], data.weights, k), kind="stable")
    labels, squares = find(centres[order])
    sizes = np.bincount(labels, data.counts, k).astype(np.int64)
    fitness = float(np.sqrt(squares) @ data.weights)
    return EvolvedCentres(
        space.scale,
        centres[order][sizes > 0],
        fitness,
        sizes[sizes > 0],
        len(rows),
        evolution,
        limits=space.limits,
    )


def _settled(member: api.Floats, everything: Centres, context: api.Context) -> api.Floats:
    members, before = member[None], np.inf
    for step in range(_MOST_FINAL_STEPS):
        context.progress(1 - 0.8**step, "Refining the best centres on all rows")
        (fitness,), members = everything.step(members)
        if before - fitness <= _SETTLED * fitness:
            break
        before = fitness
    return np.asarray(members[0])


def _sample(
    points: api.Floats, weights: api.Floats, k: int, rng: np.random.Generator
) -> tuple[api.Ints, api.Floats]:
    """Rows, with weights that make their summed distance an estimate of the whole table's.

    Far rows are drawn more often, so that a small distant cluster is not missed.
    """
    distinct = spread_out_rows(points, weights, k, rng)
    if len(distinct) < k:
        raise api.WorkbenchError(
            f"The table has only {api.counted(len(distinct), 'different row')}, too few for {k} "
            "clusters. Lower k."
        )
    if len(points) <= MOST_ROWS:
        return np.arange(len(points)), weights
    costs = weights * np.sqrt(nearest(points, points[distinct])[1])
    far = weights * np.sqrt(nearest(points, (weights @ points / weights.sum())[None])[1])
    odds = sum(part / (part.sum() or 1) for part in (weights, costs, far))
    chances = np.minimum(odds / np.sum(odds) * MOST_ROWS, 1)
    chances[distinct] = 1
    rows = np.flatnonzero(rng.random(len(points)) < chances)
    return rows, weights[rows] / chances[rows]
