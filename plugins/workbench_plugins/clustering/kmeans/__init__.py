"""k-means (Lloyd, 1982), with k-means++ starts (Arthur and Vassilvitskii, 2007)."""

from typing import Literal

import numpy as np

from workbench import api
from workbench_plugins.clustering.kmeans.model import MOST_PASSES, KMeansModel

MOST_CLUSTERS = 1_000
_MOST_WORKED_ROWS, _MOST_WORKED_CLUSTERS = 200, 20


class KMeansParams(api.Params):
    k: int | None = api.param(
        None,
        "The number of clusters. Left empty, it is the one that separates the rows most clearly.",
        title="Clusters (k)",
        none="Suggested",
        low=1,
        high=MOST_CLUSTERS,
    )
    scale: bool = api.param(
        True,
        "Give every number a standard deviation of 1, so that its unit does not matter, and "
        "clip wild values.",
        title="Scale the numbers",
    )
    start: Literal["k-means++", "random"] = api.param(
        "k-means++",
        "How the starting rows are drawn. k-means++ spreads them out.",
        labels={"random": "Random rows"},
        advanced=True,
        when={"initial_rows": [None]},
    )
    restarts: int | None = api.param(
        None,
        "How many starts are tried; the least SSE wins. By default 10, or 3 above 100,000 rows "
        "without missing values.",
        none="Automatic",
        low=1,
        high=1_000,
        advanced=True,
        when={"initial_rows": [None]},
    )
    initial_rows: list[int] | None = api.param(
        None,
        "A row to start each cluster from, such as 0, 2. The table's first row is 0.",
        title="Starting rows",
        none="Drawn",
        advanced=True,
    )
    max_iterations: int = api.param(
        300,
        "The most passes over the rows.",
        title="Pass limit",
        low=1,
        high=MOST_PASSES,
        advanced=True,
    )


def _fit(data: api.Examples, params: KMeansParams, context: api.Context) -> api.Model:
    from workbench_plugins.clustering.kmeans.learner import fit

    return fit(data, params, context)


def _iterations(model: KMeansModel, data: api.Examples, request: api.Request) -> api.View:
    from workbench_plugins.clustering.kmeans.views import iterations

    return iterations(model, data, request)


def _working(model: KMeansModel, data: api.Examples, request: api.Request) -> api.View:
    from workbench_plugins.clustering.kmeans.views import working

    return working(model, data, request)


def _choice_of_k(model: KMeansModel, data: api.Examples, request: api.Request) -> api.View:
    from workbench_plugins.clustering.kmeans.views import choice_of_k

    return choice_of_k(model, data, request)


def _is_small(model: KMeansModel) -> bool:
    return model.n_rows <= _MOST_WORKED_ROWS and len(model.centres) <= _MOST_WORKED_CLUSTERS


def _row(model: KMeansModel, data: api.Examples, item: int) -> api.Selection:
    return api.Selection(np.array([item]))


KMEANS = api.Technique(
    "kmeans",
    "k-means",
    _fit,
    summary="Groups of similar rows; a good first try",
    help=(
        "k-means gives each row to the nearest of k centres, moves each centre to the mean of its "
        "rows, and repeats until nothing moves. That lowers the SSE, the sum of squared distances "
        "from rows to their centres. Where it ends depends on where it starts, so several starts "
        "are tried and the best is kept.\n\n"
        "It finds compact, roundish groups, and divides the rows even where there are none: the "
        "silhouette tells the two apart."
    ),
    params=KMeansParams,
    memory=lambda size, params: 12 * size.cells + 80 * size.rows,
    tasks=["clustering"],
    capabilities=api.Capabilities(missing=True, weights=True, threads=True),
    traits=api.Traits(
        explains="fully", quick_up_to=2_000_000, missing_values="Left out of distances"
    ),
    renderers=[
        api.Renderer("Choice of k", _choice_of_k),
        api.Renderer("Iterations", _iterations, wide=True),
        api.Renderer("Working", _working, wide=True, select=_row, applies=_is_small),
    ],
)
