"""The learning curve: how the scores change with the number of training rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from workbench.api.charts import ChartView, Line
from workbench.api.context import Context
from workbench.api.technique import Request
from workbench.api.views import TextView, View
from workbench.data.arrays import Floats, Ints
from workbench.data.examples import Examples
from workbench.data.loading import Source
from workbench.engine.assessing.trials import Scorer, mean_and_spread, sampled, splits_of
from workbench.engine.library import start_test
from workbench.engine.running.runs import Run
from workbench.errors import WorkbenchError
from workbench.evaluation.metrics import LOWER_IS_BETTER, SHARES, TITLES, Metric
from workbench.learning.resampling import Cases, Split

_SHARES_OF_ROWS = np.array([0.05, 0.1, 0.25, 0.5, 0.75, 1.0])
_LEAST_ROWS = 5
_DRAWS_OF_ONE_SPLIT = 3
_MOST_SCORED_ROWS = 20_000
_GAIN_OF_NOTE = 0.01


def learning_curve(
    technique: str, data: Source, /, *, metric: str | None = None, **options: Any
) -> pd.DataFrame:
    """Scores on training and held-out rows, each with its spread, by number of training rows.

    ``options`` are those of ``evaluate``. ``attrs`` names the metric and the splits, and holds a
    verdict on whether more rows would help.
    """
    run = start_test(technique, data, **options)
    metric = Scorer(run).metric(metric)
    return LearningCurve.of(run).table(metric)


@dataclass(frozen=True)
class LearningCurve:
    """``scores[split, size, side, metric]``, where side 0 is the training rows."""

    scorer: Scorer
    shares: Floats
    sizes: Ints
    scores: Floats
    n_tested: int
    method: str

    @classmethod
    def of(cls, run: Run, positive: int | None = None) -> "LearningCurve":
        if run.spec.edits is not None:
            raise WorkbenchError("A tree that is edited by hand cannot be learnt from fewer rows.")
        scorer, (splits, method) = Scorer(run, positive), splits_of(run)
        answers = run.folds.targets
        n_tested = sum(split.test_rows(answers).n_cases for split in splits)
        splits = splits * _DRAWS_OF_ONE_SPLIT if len(splits) == 1 else splits
        counts = np.array([split.training_rows(answers).n_cases for split in splits])
        shares = _SHARES_OF_ROWS[_SHARES_OF_ROWS * counts.min() >= _LEAST_ROWS]
        if len(shares) < 3:
            raise WorkbenchError(
                f"A learning curve needs {2 * _LEAST_ROWS} or more training rows in each split."
            )
        sizes = np.round(counts[:, None] * shares).astype(np.int64)

        def trial(number: int, context: Context) -> Floats:
            which, step = divmod(number, len(shares))
            rng = np.random.default_rng([run.spec.seed, which])
            split = _with_fewer(splits[which], answers, shares[step], rng)
            try:
                return _both_sides(run, scorer, split, context)
            except WorkbenchError:
                if shares[step] == 1:
                    raise
                return np.full((2, len(scorer.names)), np.nan)  # too few rows for it

        scores = run.folds.map(trial, sizes.size, run.fits_at_once(), run.listener, "Fit")
        method += ", without the decision rule" * (run.spec.decision is not None)
        by_split = np.reshape(scores, (*sizes.shape, 2, -1))
        return cls(scorer, shares, sizes.sum(axis=0) // len(splits), by_split, n_tested, method)

    def table(self, metric: str) -> pd.DataFrame:
        means, spreads = mean_and_spread(self.scores[..., self.scorer.names.index(metric)])
        table = pd.DataFrame({"rows": self.sizes})
        for side, name in enumerate(("training", "held_out")):
            table[name], table[f"{name}_spread"] = means[:, side], spreads[:, side]
        table.attrs.update(metric=metric, method=self.method, verdict=self._verdict(metric))
        return table

    def view(self, request: Request) -> View:
        pick = self.scorer.pick(request)
        metric = self.scorer.names[pick.value]
        table = self.table(metric)
        if table["held_out"].isna().all():
            return TextView(f"{TITLES[metric]} is undefined on these rows.", controls=[pick])
        lines = [
            Line(label, self.sizes, table[name].to_numpy(), table[f"{name}_spread"].to_numpy())
            for name, label in (("held_out", "Held-out rows"), ("training", "Training rows"))
        ]
        return ChartView(
            [*lines],
            "Training rows",
            self.scorer.title(metric),
            percent_y=metric in SHARES,
            caption=f"{table.attrs['verdict']} Mean ± standard deviation on {self.method}.",
            controls=[pick],
        )

    def _verdict(self, metric: str) -> str:
        """By what the second half of the rows gained, against its standard error."""
        held_out = self.scores[:, :, 1, self.scorer.names.index(metric)]
        merits = mean_and_spread(-held_out if metric in LOWER_IS_BETTER else held_out)[0]
        is_erratic = np.any(merits[self.shares < 0.5] >= merits[-1])
        pairs = held_out[:, np.isin(self.shares, (0.5, 1))]
        half, whole = pairs[~np.isnan(pairs).any(axis=1)].T
        if len(half) < 2:
            return "There are too few scores to say whether more rows would help."
        gains = half - whole if metric in LOWER_IS_BETTER else whole - half
        is_amount = metric in ("rmse", "mae")
        unit = 2 * whole.mean() if is_amount else 1.0
        # Splits can agree by luck, but no score is surer than a row of those that were tested.
        error = max(gains.std(ddof=1) / np.sqrt(len(gains)), unit / self.n_tested)
        if gains.mean() > max(2 * error, unit * _GAIN_OF_NOTE / 2) and not is_erratic:
            verdict = "More rows would probably help"
        elif gains.mean() + error <= unit * _GAIN_OF_NOTE:
            verdict = "More rows would probably help little"
        else:
            verdict = "It is unclear whether more rows would help"
        shown = Metric("", 0, "", "", "", "share" if metric in SHARES else "score")
        shown = shown._replace(style="amount") if is_amount else shown
        before, after = (shown._replace(value=own.mean()).text for own in (half, whole))
        return f"{verdict}: {TITLES[metric]} is {before} with half of them, and {after} with all."


def _with_fewer(split: Split, answers: Examples, share: float, rng: np.random.Generator) -> Split:
    """The first cases of a random order, in which groups stay whole and every beginning keeps the
    classes' shares."""
    rows = split.training_rows(answers)
    cases = Cases.of(rows, rows.groups)
    order = rng.permutation(len(cases))
    if cases.groups is not None:
        turns = rng.permutation(int(cases.groups.max()) + 1)
        order = np.argsort(turns[cases.groups], kind="stable")
    elif answers.n_classes:
        classes = cases.y[order]
        ranks = pd.Series(classes).groupby(classes).cumcount().to_numpy()
        order = order[np.argsort(ranks / np.bincount(classes)[classes], kind="stable")]
    is_left_out = np.ones(len(cases), bool)
    is_left_out[order[: round(share * len(cases))]] = False
    fewer = cases.split(is_left_out).inside(split)
    return fewer._replace(test=split.test, test_factors=split.test_factors)


def _both_sides(run: Run, scorer: Scorer, split: Split, context: Context) -> Floats:
    answers, both = run.folds.answers, np.union1d(split.training, split.test)
    model, rows = run.learn(split._replace(test=both, test_factors=None), context)
    at = np.searchsorted(answers.rows, rows.rows)
    held_out = Split(split.test, split.training, split.test_factors)
    scores = np.full((2, len(scorer.names)), np.nan)
    for side, weights in enumerate(own.training_weights(answers)[at] for own in (split, held_out)):
        if weights.any():
            own = replace(rows, weights=weights).take(np.flatnonzero(weights))
            # The same held-out rows at every size, so that only the model differs.
            own = sampled(own, _MOST_SCORED_ROWS, np.random.default_rng(run.spec.seed))
            scores[side] = scorer.scores(own, *model.apply(own))
    return scores
