"""Calling a technique's renderers, and adding the host's own."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd

from workbench.api.cluster_views import cluster_scatter
from workbench.api.model import Model
from workbench.api.technique import Renderer, Request, Selection, Technique
from workbench.api.views import Region, TextView, View
from workbench.data.baskets import Baskets
from workbench.data.examples import Examples
from workbench.data.records import pack
from workbench.engine.assessing import OfTestedRows, curve_renderers
from workbench.engine.explaining.tabs import explaining_renderers
from workbench.engine.models.fitted import FittedModel
from workbench.engine.models.problem import Problem
from workbench.engine.models.real_counts import with_real_counts
from workbench.engine.plugins.blame import blaming
from workbench.engine.running.runs import Run
from workbench.errors import WorkbenchError


@dataclass
class ShownModel:
    """A run's model, with the last view of each tab."""

    run: Run
    views: dict[int, tuple[str, View]] = field(default_factory=dict)

    @property
    def technique(self) -> Technique:
        return self.run.technique

    @property
    def fitted(self) -> FittedModel:
        return self.run.undecided_model

    @property
    def problem(self) -> Problem:
        return self.run.problem

    @cached_property
    def data(self) -> Examples | Baskets:
        """The training rows as the technique saw them."""
        given = self.problem.given
        return given if isinstance(given, Baskets) else self.fitted.prepared_for_training(given)

    @cached_property
    def renderers(self) -> list[Renderer]:
        """Those of the model, then the host's own for any prediction."""
        if not self.run.predicts:
            return self.model_renderers
        tuned = self.fitted.tuned
        tuning = [Renderer("Tuning", lambda *given: tuned.view(given[2]))] if tuned else []
        assessing, why = [*tuning, *curve_renderers(self.run)], explaining_renderers(self.run)
        if not self.technique.renderers and type(self.fitted.model).explain is not Model.explain:
            return [*why, *assessing]  # its explanations are all that there is to see of it
        return [*self.model_renderers, *assessing, *why]

    @cached_property
    def model_renderers(self) -> list[Renderer]:
        with blaming(self.technique.title):
            own = [r for r in self.technique.renderers if r.applies(self.fitted.model)]
        if self.problem.task == "clustering":
            profiles = Renderer("Profiles", self._profiles, wide=True)
            return [Renderer("Scatter", cluster_scatter), profiles, *own]
        return own or [Renderer("Model", self._summary)]

    def render(self, tab: int, request: Request) -> View:
        renderer = self.renderers[tab]
        request = request if renderer.follows_node else replace(request, node=0)
        key = pack(request).text
        if tab not in self.views or self.views[tab][0] != key:
            with blaming(f"The {renderer.title} view"):
                view = renderer.render(self.fitted.model, self.data, request)
            if not type(view).__module__.startswith("workbench.api."):
                raise WorkbenchError(f"The {renderer.title} view is not one of the API's views.")
            self.views[tab] = key, with_real_counts(view, self.fitted.real_counts)
        return self.views[tab][1]

    def select(self, tab: int, request: Request, item: int | Region) -> Selection:
        """What lies behind an item of a view, with its rows as positions in the user's table."""
        renderer = self.renderers[tab]
        with blaming(f"The {renderer.title} view"):
            if renderer.select is not None and not isinstance(item, Region):
                found = renderer.select(self.fitted.model, self.data, item)
            else:
                found = Selection(self.render(tab, request).rows(self.data, item))
        if isinstance(renderer, OfTestedRows):
            return found
        if not isinstance(self.data, Baskets):
            return replace(found, rows=pd.unique(self.data.rows[found.rows]))
        is_table = bool(self.data.attributes)
        return replace(found, rows=self.problem.table.rows[found.rows]) if is_table else found

    def _profiles(self, model: object, data: object, request: Request) -> View:
        return self.problem.describe_clusters(self.fitted).profile_table()

    def _summary(self, model: object, data: object, request: Request) -> View:
        lines = [f"{name}: {value}" for name, value in self.fitted.summary.items()]
        return TextView("\n".join(lines) or f"{self.technique.title} has no view of its model.")
