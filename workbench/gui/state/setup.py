"""The user's choices for the next run."""

from dataclasses import dataclass, field
from typing import Any

from workbench.data.records import pack
from workbench.engine.catalogue import TechniqueInfo
from workbench.engine.shared_data import SharedData
from workbench.engine.tasks import RunResult, RunSpec
from workbench.evaluation.validation import Validation


@dataclass
class Setup:
    """``params`` holds, for each technique, the values that differ from its defaults."""

    technique: str | None = None
    params: dict[str, dict[str, Any]] = field(default_factory=dict)
    validation: Validation = field(default_factory=Validation)
    positive: str | None = None
    seed: Any = 0

    def spec(self, technique: str) -> RunSpec:
        params = dict(self.params.get(technique, {}))
        return RunSpec(technique, params, self.validation, self.positive, self.seed)

    def differs_from(self, run: RunResult) -> bool:
        """Whether running the run's technique now would use other settings."""
        now, then = self.spec(run.spec.technique), run.spec
        same_validation = pack(now.validation).text == pack(then.validation).text
        return not same_validation or (now.params, now.seed) != (then.params, then.seed)


def task_of(data: SharedData | None) -> str | None:
    if data is None or data.target is None:
        return None
    return "classification" if data.target.is_nominal else "regression"


def misfit(technique: TechniqueInfo, data: SharedData | None) -> str:
    """Why a technique cannot learn the data's target; empty if it can."""
    task = task_of(data)
    if data is None or data.target is None or task in technique.tasks:
        return ""
    if task == "regression":
        return f"{technique.title} predicts classes, but “{data.target.name}” is numeric."
    return f"{technique.title} predicts numbers, but “{data.target.name}” has classes."
