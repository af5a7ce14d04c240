"""Supervised genetic learning: elements with wildcards and ranges, evolved for each class."""

from typing import Literal

from workbench import api
from workbench.api import genetic


class _Own(api.ProbabilityParams):
    fitness: Literal["predictive", "textbook"] = api.param(
        "predictive",
        "Predictive fitness is a cautious estimate of an element's accuracy. The textbook's is "
        "N/(M+1): single values matched in the element's own class, against those in the others.",
        labels={"predictive": "Predictive", "textbook": "Textbook N/(M+1)"},
    )
    max_elements: int = api.param(
        20,
        "The most elements for one class. Fewer are kept if no more are worth their length.",
        title="Most per class",
        low=1,
        high=200,
        advanced=True,
        when={"fitness": ["predictive"]},
        tune=[5, 10, 20, 40],
    )
    elements: int = api.param(
        2,
        "How many of each class's fittest elements classify.",
        title="Elements per class",
        low=1,
        high=200,
        when={"fitness": ["textbook"]},
    )


class ClassifierParams(genetic.GeneticParams, _Own):
    # There is a search for each element, and steps of two would take far longer.
    children_per_step: int = genetic.with_default("children_per_step", 20)


def _fit(data: api.Examples, params: ClassifierParams, context: api.Context) -> api.Model:
    from workbench_plugins.genetic.classifier.learner import fit

    return fit(data, params, context)


GA_CLASSIFIER = api.Technique(
    "ga-classifier",
    "Genetic classifier",
    _fit,
    summary="Evolves readable rules for each class",
    help=(
        "An element looks like a row: for each input it holds a value, a range of numbers, or "
        "“?” for anything. A population of elements is bred for one class at a time, by "
        "selection, crossover and mutation.\n\n"
        "With predictive fitness, the fittest element becomes a rule, its rows are set aside, "
        "and the search starts again. The first rule that matches a row decides. With the "
        "textbook's fitness, the most similar element decides."
    ),
    params=ClassifierParams,
    memory=lambda size, params: 72 * min(size.cells, 4e6) + 64 * size.rows,
    capabilities=api.Capabilities(nominal=True, missing=True, weights=True, threads=True),
    traits=api.Traits(
        explains="partly",
        accuracy="usual",
        quick_up_to=1_000_000,
        missing_values="Meet no condition but “is missing”",
    ),
    structure=api.lazy_structure(f"{__name__}.exporting", "structure"),
    renderers=[
        api.Renderer("Rules", api.lazy_render(f"{__name__}.views", "rules")),
        api.Renderer("Fitness", api.lazy_render(f"{__name__}.views", "fitness")),
        api.Renderer("Population", api.lazy_render(f"{__name__}.views", "population"), wide=True),
    ],
)
