"""The runs that a leaderboard compares."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import field

from workbench.data.records import Record
from workbench.errors import listed
from workbench.evaluation.classification import ClassEvaluation
from workbench.evaluation.metrics import metric_for
from workbench.evaluation.results import Evaluation


class Entry(Record):
    """A run, or its ``failure``. ``settings`` are a few words each. ``data`` tells tables apart."""

    title: str
    evaluation: Evaluation | None = None
    technique: str = ""
    settings: list[str] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)
    seconds: float | None = None
    size: str = ""
    failure: str = ""
    data: str = ""

    def why_not_beside(self, other: "Entry") -> str:
        """Why the two runs' scores cannot be compared; empty if they can."""
        own, theirs = self.evaluation, other.evaluation
        assert own is not None and theirs is not None
        if self.data != other.data:
            return "It was run on other data."
        if own.sampling.fingerprint == theirs.sampling.fingerprint:
            return ""
        if own.target.name != theirs.target.name:
            return f"It predicts “{own.target.name}”."
        if type(own) is not type(theirs):
            kind = "classes" if own.target.is_nominal else "numbers"
            return f"It takes “{own.target.name}” as {kind}."
        if own.method != theirs.method:
            return f"It was tested another way: {own.method}."
        return "It was tested on other rows, or on other folds of them."


def metric_of(evaluation: Evaluation) -> str:
    """The metric that sums up a single run: one that its rarer class cannot fool."""
    if not isinstance(evaluation, ClassEvaluation):
        return metric_for(None, evaluation.actual, 0, 0)
    sizes = evaluation.matrix.sum(axis=1)
    return metric_for(None, evaluation.actual, len(sizes), int(sizes.argmin()))


def differences(entries: Sequence[Entry]) -> list[str]:
    """For each entry, the settings and inputs that not all of them have."""
    shared = set.intersection(*(set(own.settings) for own in entries)) if entries else set()
    inputs = dict.fromkeys(name for own in entries for name in own.inputs)
    found = []
    for own in entries:
        used, texts = set(own.inputs), [text for text in own.settings if text not in shared]
        if used and (lacking := [name for name in inputs if name not in used]):
            texts.append(f"without {listed(lacking, 3)}")
        found.append(", ".join(texts))
    return found


def distinct(names: Sequence[str]) -> list[str]:
    """The names, with a number after those that have come before."""
    seen, found = Counter[str](), []
    for name in names:
        seen[name] += 1
        found.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return found
