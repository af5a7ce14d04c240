"""Choosing a technique's parameters by cross-validation among its training rows."""

from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from workbench.api.context import Context
from workbench.api.params import Params
from workbench.api.technique import Technique
from workbench.data.options import validated
from workbench.engine.models.fitted import FittedModel
from workbench.engine.models.tuned import Tuned
from workbench.engine.plugins.parameters import parameters_of
from workbench.engine.running.folds import Folds
from workbench.engine.running.ranges import candidates, ranges_of
from workbench.engine.running.spec import RunSpec
from workbench.errors import WorkbenchError
from workbench.evaluation.classification import class_index
from workbench.evaluation.metrics import LOWER_IS_BETTER, metric_for
from workbench.evaluation.predictions import score_of
from workbench.learning.resampling import Split
from workbench.learning.threads import map_threads


@dataclass(frozen=True)
class Tuner:
    """The first of the ``candidates`` is the run's own settings, which therefore win a tie."""

    technique: Technique
    folds: Folds
    names: list[str]
    candidates: list[Params]
    metric: str
    positive: int
    n_folds: int

    @classmethod
    def of(cls, technique: Technique, spec: RunSpec, folds: Folds, positive: object) -> "Tuner":
        tuning, answers = spec.tuning, folds.answers
        assert tuning is not None and answers.target is not None
        if not all(isinstance(n, int) and n >= 2 for n in (tuning.folds, tuning.trials)):
            raise WorkbenchError("Tuning needs 2 or more folds, and 2 or more trials.")
        task = "classification" if answers.n_classes else "regression"
        parameters = parameters_of(technique.params.model_json_schema())
        ranges = ranges_of(parameters, spec.params, tuning, task)
        for name, values in ranges.items():
            for value in values:
                validated(technique.params, spec.params | {name: value}, "parameter")

        distinct: dict[str, Params] = {}
        most = tuning.trials if tuning.method == "random" else None
        for changes in [{}, *candidates(ranges, tuning, np.random.default_rng(spec.seed))]:
            params = validated(technique.params, spec.params | changes, "parameter")
            settings = params.model_dump(mode="json") | {"task": task}
            in_effect = [settings[own.name] for own in parameters if own.is_shown(settings)]
            distinct.setdefault(repr(in_effect), params)
        index = class_index(answers.target, positive) if answers.n_classes else 0
        metric = metric_for(tuning.metric, answers.y, answers.n_classes, index)
        chosen = list(islice(distinct.values(), most))
        return cls(technique, folds, list(ranges), chosen, metric, index, tuning.folds)

    def splits(self, outer: Split) -> list[Split]:
        return self.folds.inner(outer, self.n_folds)

    def scores(self, outer: Split, seed: int, context: Context) -> list[list[float]]:
        """Those of the candidates in each split of the ``outer`` one's training rows."""
        splits = self.splits(outer)
        return [
            self.score_split(own, (seed, n), context.part(n / len(splits), (n + 1) / len(splits)))
            for n, own in enumerate(splits)
        ]

    def choose(self, by_split: list[list[float]]) -> tuple[Params, Tuned]:
        """The best candidate, and how each scored."""
        scores = np.array(by_split).T
        counts = np.count_nonzero(~np.isnan(scores), axis=1)
        means = np.nansum(scores, axis=1) / np.where(counts, counts, np.nan)
        merits = np.nan_to_num(-means if self.metric in LOWER_IS_BETTER else means, nan=-np.inf)
        best = int(np.argmax(merits >= merits.max() - 1e-12))
        settings: list[dict[str, Any]] = [
            params.model_dump(mode="json", include=set(self.names)) for params in self.candidates
        ]
        return self.candidates[best], Tuned(settings, means, best, self.metric, len(by_split))

    def score_split(self, split: Split, seeds: tuple[int, int], context: Context) -> list[float]:
        rng = np.random.default_rng(seeds)
        training, tested = self.folds.examples(split, Context(rng, context.threads))
        if not len(tested):
            return [np.nan] * len(self.candidates)
        # The candidates share a random stream, so that chance does not tell them apart.
        seed, finished = rng.integers(2**63), list[Params]()
        threads = context.threads if self.technique.capabilities.threads else 1

        def score(params: Params) -> float:
            own = Context(np.random.default_rng(seed), max(context.threads // threads, 1))
            outcome = FittedModel.fit(self.technique, params, training, own).apply(tested)
            finished.append(params)
            context.progress(len(finished) / len(self.candidates), "Tuning")
            return score_of(self.metric, tested, *outcome, self.positive)

        return map_threads(score, self.candidates, threads)
