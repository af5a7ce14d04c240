"""The genetic engine: bring genes and a fitness function. Nothing here compiles code."""

import dataclasses
import time
from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from workbench.api.charts import ChartView, Line
from workbench.api.context import Context
from workbench.api.params import Params, param
from workbench.api.technique import Request
from workbench.api.views import Slider
from workbench.data.arrays import Array
from workbench.errors import WorkbenchError, listed
from workbench.learning.genetic.crossover import CROSSOVERS, check_fit
from workbench.learning.genetic.engine import Evolution, Problem, Search, Settings
from workbench.learning.genetic.genes import Genes
from workbench.learning.genetic.history import History, Recorder

__all__ = [
    "Evolution",
    "Genes",
    "GeneticParams",
    "History",
    "Problem",
    "RealParams",
    "evolve",
    "fitness_chart",
    "generation_slider",
    "with_default",
]

_RealCrossover = Literal["one-point", "two-point", "uniform", "arithmetical", "heuristic"]
_SECONDS_BETWEEN_CHARTS = 0.03
_SELECTIONS = {
    "roulette": "Roulette wheel",
    "tournament": "Tournament",
    "steady-state": "Steady state",
    "ranking": "Ranking",
    "scaling": "Scaling",
    "sharing": "Fitness sharing",
}


def _setting(default: Any, help: str, *selections: str, **options: Any) -> Any:
    """An advanced parameter; with ``selections``, one that only they use."""
    when = {"selection": selections} if selections else None
    return param(default, help, advanced=True, when=when, **options)


def _crossover(help: str) -> Any:
    labels = {name: name.capitalize() for name in CROSSOVERS}
    return param("uniform", f"How two parents make two children. {help}", labels=labels)


class GeneticParams(Params):
    """The engine's parameters, for any genes. Subclass this to add your own."""

    selection: Literal[
        "roulette", "tournament", "steady-state", "ranking", "scaling", "sharing"
    ] = param("tournament", "How parents are chosen.", labels=_SELECTIONS)
    crossover: Literal["one-point", "two-point", "uniform"] = _crossover("They swap genes.")
    population: int = _setting(100, "The members of each generation.", low=4, high=2_000)
    generations: int = _setting(200, "The most generations of a search.", low=1, high=100_000)
    stall: int | None = _setting(
        20, "Stop after this many generations without a gain.", low=1, none="Never"
    )
    target_fitness: float | None = _setting(None, "Stop once a member is this fit.")
    tournament_size: int = _setting(
        3, "A parent is the best of this many.", "tournament", "steady-state", low=1, high=100
    )
    children_per_step: int = _setting(
        2, "How many of the worst members each step replaces.", "steady-state", low=1
    )
    scaling: Literal["linear", "sigma"] = _setting(
        "linear",
        "Linear scaling stretches fitness about its mean. Sigma truncation counts it from two "
        "standard deviations below the mean.",
        "scaling",
        labels={"linear": "Linear", "sigma": "Sigma truncation"},
    )
    pressure: float = param(
        2.0,
        "The best member's chance of being a parent, as a multiple of the average.",
        low=1,
        high=2,
        advanced=True,
        when={"selection": ["ranking", "scaling"], "scaling": ["linear"]},
    )
    sharing_radius: float = _setting(
        0.2, "Members share fitness if they differ by less than this.", "sharing", above=0, high=1
    )
    crossover_rate: float = _setting(0.8, "The share of pairs that are crossed.", low=0, high=1)
    mutation: Literal["gaussian", "redraw"] = _setting(
        "gaussian",
        "How a number mutates. A bit always flips, and a category becomes another.",
        labels={"gaussian": "Gaussian step", "redraw": "Draw afresh"},
    )
    mutation_rate: float | None = _setting(
        None, "The chance that a gene mutates.", low=0, high=1, none="1 / genes"
    )
    elites: int = _setting(
        2,
        "How many of the fittest pass to the next generation unchanged.",
        *(name for name in _SELECTIONS if name != "steady-state"),
        low=0,
    )

    @model_validator(mode="before")
    @classmethod
    def _crossover_fits(cls, values: Any) -> Any:
        check_fit(values.get("crossover"), issubclass(cls, RealParams))
        return values

    @model_validator(mode="after")
    def _settings_fit(self) -> Self:
        if self.elites >= self.population:
            raise WorkbenchError("There must be fewer elites than members of the population.")
        for name, field in type(self).model_fields.items():
            shown: Any = field.json_schema_extra or {}
            for other, allowed in shown.get("when", {}).items():
                chosen = getattr(self, other, allowed[0])  # the task is not a parameter
                if getattr(self, name) != field.default and chosen not in allowed:
                    raise WorkbenchError(
                        f"The parameter {name} does not apply when {other} is {chosen}. "
                        f"It goes with {listed(map(str, allowed))}."
                    )
        return self


class RealParams(GeneticParams):
    """For chromosomes of real genes only, which can also be blended."""

    crossover: _RealCrossover = _crossover(  # type: ignore[assignment]
        "Arithmetical ones lie between the parents, heuristic ones beyond the better."
    )


def with_default(name: str, default: Any) -> Any:
    """One of the engine's parameters with another default, for a subclass to declare again."""
    field = GeneticParams.model_fields[name]
    again: Any = Field(
        default, description=field.description, json_schema_extra=field.json_schema_extra
    )
    again.metadata = list(field.metadata)  # the bounds
    return again


def evolve(
    problem: Problem,
    params: GeneticParams,
    context: Context,
    text: str = "",
    earlier: Sequence[History] = (),
) -> Evolution:
    """Search, reporting progress with a live chart, which continues any ``earlier`` searches."""
    next_report = 0.0

    def watch(recorder: Recorder) -> None:
        nonlocal next_report
        if context.listener and time.monotonic() >= next_report:
            generation = len(recorder.best) - 1
            chart = fitness_chart([*earlier, recorder], problem.minimise)
            words = f"{text}, generation" if text else "Generation"
            context.progress(generation / params.generations, f"{words} {generation:,}", chart)
            next_report = time.monotonic() + _SECONDS_BETWEEN_CHARTS

    settings = Settings(*(getattr(params, field.name) for field in dataclasses.fields(Settings)))
    return Search(problem, settings, context.rng).run(watch)


def fitness_chart(searches: Sequence[History | Recorder], minimise: bool = False) -> ChartView:
    """Best and mean fitness by generation, with the searches one after another."""
    ends = np.cumsum([len(search.best) for search in searches])

    def line(label: str, parts: list[Any]) -> Line:
        y: Array = np.insert(np.concatenate(parts), ends[:-1], np.nan)  # a gap between searches
        return Line(label, np.insert(np.arange(ends[-1]), ends[:-1], ends[:-1]), y)

    return ChartView(
        [line("Best", [s.best for s in searches]), line("Mean", [s.mean for s in searches])],
        "Generation" if len(searches) == 1 else "Generations, one search after another",
        f"Fitness ({'lower' if minimise else 'higher'} is better)",
    )


def generation_slider(history: History, request: Request) -> tuple[Slider, int, str]:
    """A slider through the generations, the position in ``history`` that it names, and a title."""
    last = int(history.kept[-1])
    wanted = min(max(request.option("generation", last), 0), last)
    position = history.position(wanted)
    title = f"Generation {history.kept[position]:,}"
    if history.kept[position] != wanted:
        title += f", the last one kept before {wanted:,}"
    return Slider("generation", "Generation", 0, last, wanted), position, title
