"""k nearest neighbours (Fix and Hodges, 1951; Cover and Hart, 1967)."""

from typing import Literal

import numpy as np

from workbench import api


class KnnParams(api.ProbabilityParams):
    k: int = api.param(
        5,
        "How many of the nearest rows vote. More give smoother predictions.",
        title="Neighbours (k)",
        low=1,
        high=1_000,
        tune=[1, 3, 5, 9, 15, 25, 45],
    )
    votes: Literal["equal", "distance"] = api.param(
        "equal",
        "Whether the neighbours count alike, or each by one over its distance.",
        labels={"equal": "Equal", "distance": "By distance"},
        tune=["equal", "distance"],
    )
    scaling: Literal["standard", "range", "none"] = api.param(
        "standard",
        "The unit in which numbers are compared: each input's standard deviation, its range, or "
        "its own unit. Without scaling, the input with the largest numbers decides.",
        labels={"standard": "Standardise", "range": "Range", "none": "None"},
    )


def _fit(data: api.Examples, params: KnnParams, context: api.Context) -> api.Model:
    from workbench_plugins.neighbours.model import NeighboursModel
    from workbench_plugins.neighbours.space import Space

    space = Space.fit(data, params.scaling, context.threads)
    rows = space.points(data.by_column), data.y, data.weights
    by_distance = params.votes == "distance"
    gaps = np.flatnonzero(np.isnan(data.by_column) if data.has_missing else [])
    listing = data.rows, gaps, data.counts
    return NeighboursModel(
        params.k, by_distance, space, *rows, data.n_classes, context.threads, *listing
    )


KNN = api.Technique(
    "knn",
    "k nearest neighbours",
    _fit,
    summary="Predicts from the most similar rows",
    help=(
        "The model is the training rows themselves. A new row gets the vote of the k rows that "
        "are nearest to it, or for a numeric target their mean. Rows that tie for the last places "
        "share them, so the order of the rows never matters.\n\n"
        "Numbers are compared after scaling, and categories are either the same or different. "
        "A missing number counts as the difference to expect; a missing category is a value of "
        "its own. Every input counts alike, so leave out those that have nothing to do with the "
        "target.\n\n"
        "The Why tab lists a row's neighbours."
    ),
    params=KnnParams,
    memory=lambda size, params: 40 * size.cells + 16 * (size.classes + 12) * size.rows,
    tasks=["classification", "regression"],
    capabilities=api.Capabilities(nominal=True, missing=True, weights=True, threads=True),
    traits=api.Traits(
        explains="partly",
        accuracy="usual",
        quick_up_to=100_000,
        missing_values="Expected difference",
    ),
)


@api.hook
def workbench_techniques() -> list[api.Technique]:
    return [KNN]
