"""Calling a technique's renderers."""

from dataclasses import dataclass, field, replace

from workbench.api.technique import Renderer, Request, Technique
from workbench.api.views import TextView, View
from workbench.data.examples import Examples
from workbench.data.records import pack
from workbench.engine.fitted import FittedModel, blaming
from workbench.errors import WorkbenchError


@dataclass
class ShownModel:
    """A model with its prepared training rows, and the last view of each tab."""

    technique: Technique
    fitted: FittedModel
    data: Examples
    views: dict[int, tuple[str, View]] = field(default_factory=dict)

    @classmethod
    def of(cls, technique: Technique, fitted: FittedModel, training: Examples) -> "ShownModel":
        return cls(technique, fitted, fitted.prepared(training))

    @property
    def renderers(self) -> list[Renderer]:
        with blaming(self.technique.title):
            own = [r for r in self.technique.renderers if r.applies(self.fitted.model)]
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
            self.views[tab] = key, view
        return self.views[tab][1]

    def _summary(self, model: object, data: Examples, request: Request) -> View:
        lines = [f"{name}: {value}" for name, value in self.fitted.summary.items()]
        return TextView("\n".join(lines) or f"{self.technique.title} has no view of its model.")
