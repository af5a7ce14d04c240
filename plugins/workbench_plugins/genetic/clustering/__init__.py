"""Unsupervised genetic learning: a chromosome is a set of cluster centres."""

from workbench import api
from workbench.api import genetic
from workbench_plugins.genetic.clustering import views


class _Own(api.Params):
    k: int = api.param(3, "The number of clusters.", title="Clusters (k)", low=1, high=100)
    scale: bool = api.param(
        True, "Give numbers equal weight, whatever their units.", title="Scale the numbers"
    )
    refine: bool = api.param(
        True,
        "Move each child's centres a step towards the middle of their rows before scoring it.",
        title="Refine locally",
    )


class ClusteringParams(genetic.RealParams, _Own):
    population: int = genetic.with_default("population", 40)


def _fit(data: api.Examples, params: ClusteringParams, context: api.Context) -> api.Model:
    from workbench_plugins.genetic.clustering.learner import fit

    return fit(data, params, context)


GA_CLUSTERING = api.Technique(
    "ga-clustering",
    "Genetic clustering",
    _fit,
    summary="Evolves a set of cluster centres",
    help=(
        "Each member of the population is a set of k centres. Its fitness is the summed distance "
        "from every row to its nearest centre, and lower is better. Members are bred by "
        "selection, crossover and mutation.\n\n"
        "Distances are not squared, so outliers pull a centre less than in k-means."
    ),
    params=ClusteringParams,
    memory=lambda size, params: 16 * size.cells + 80 * size.rows,
    tasks=["clustering"],
    capabilities=api.Capabilities(missing=True, weights=True, threads=True),
    traits=api.Traits(
        explains="partly", quick_up_to=1_000_000, missing_values="Left out of distances"
    ),
    renderers=[
        api.Renderer("Centres", views.centres, wide=True, select=views.rows_of_cluster),
        api.Renderer("Fitness", views.fitness),
        api.Renderer("Population", views.population, wide=True),
    ],
)
