"""The evolved centres."""

from typing import Any

from workbench import api
from workbench.api import genetic


class EvolvedCentres(api.CentresModel):
    """``fitness`` is over all rows; the ``evolution`` saw ``searched_rows`` of them."""

    fitness: float
    sizes: api.Ints
    searched_rows: int
    evolution: genetic.Evolution

    def summary(self) -> dict[str, Any]:
        return {
            "fitness": self.fitness,
            "generations": len(self.evolution.history.best) - 1,
            "sizes": self.sizes.tolist(),
        }

    def advice(self) -> list[api.Advice]:
        if not (empty := len(self.evolution.best) // self.centres.shape[1] - len(self.centres)):
            return []
        text = f"{api.counted(empty, 'centre')} attracted no row, so there are fewer clusters."
        return [api.Advice(text, "Refine locally", {"refine": True})]
