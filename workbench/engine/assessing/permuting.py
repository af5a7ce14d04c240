"""Permutation importance: how much worse a model scores when one input is shuffled."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from workbench.api.charts import Bars, ChartView
from workbench.api.context import Context
from workbench.api.technique import Request
from workbench.api.views import TextView, View
from workbench.data.arrays import Floats
from workbench.data.examples import Examples
from workbench.data.loading import Source
from workbench.engine.assessing.trials import Scorer, mean_and_spread, sampled, splits_of
from workbench.engine.library import start_test
from workbench.engine.models.fitted import FittedModel
from workbench.engine.running.runs import Run
from workbench.engine.running.testing import own_test_rows
from workbench.errors import WorkbenchError
from workbench.evaluation.metrics import LOWER_IS_BETTER, SHARES, TITLES

MOST_INPUTS = 5_000
_MOST_PREDICTIONS, _MOST_CELLS = 1_000_000, 500_000_000
_LEAST_ROWS, _MOST_ROWS = 500, 10_000
_SHUFFLES = 5
_CELLS_AT_ONCE = 4_000_000
_MOST_BARS = 20


def importance(
    technique: str, data: Source, /, *, metric: str | None = None, **options: Any
) -> pd.DataFrame:
    """How much a metric worsens on held-out rows when each input is shuffled, largest first.

    ``options`` are those of ``evaluate``. ``attrs`` names the metric and the rows that were used.
    """
    run = start_test(technique, data, **options)
    metric = Scorer(run).metric(metric)
    return Importance.of(run).table(metric)


@dataclass(frozen=True)
class Importance:
    """``changes[trial, input, metric]``. A trial is a split, or else a shuffle for one model."""

    scorer: Scorer
    names: list[str]
    changes: Floats
    method: str

    @classmethod
    def of(cls, run: Run, positive: int | None = None) -> "Importance":
        scorer, inputs = Scorer(run, positive), run.problem.examples.inputs
        most_rows, shuffles = _effort(len(inputs), len(run.folds.answers))
        is_one_model = run.spec.edits is not None or run.spec.validation.method == "test-file"
        splits, method = ([], _own_rows(run)) if is_one_model else splits_of(run)
        count, decided = len(splits) or 1, run.model if run.spec.decision else None

        def trial(number: int, context: Context) -> dict[str, Floats]:
            if is_one_model:
                model, tested = run.undecided_model, own_test_rows(run).rows
            else:
                model, tested = run.learn(splits[number], context.part(0, 0.5))
            tested = sampled(tested, most_rows // count, context.rng)
            if decided is not None:
                model = replace(model, rule=decided.rule, calibration=decided.calibration)
            rest = context.part(0.5, 1)
            return _changes(model, tested, scorer, shuffles, rest) if len(tested) else {}

        found = run.folds.map(trial, count, run.fits_at_once(), run.listener, "Shuffling in split")
        if not (found := list(filter(None, found))):
            raise WorkbenchError("The steps leave no row to test.")
        names = list(dict.fromkeys(name for own in found for name in own))
        unused = np.zeros((shuffles, len(scorer.names)))  # a split's steps can drop an input
        changes = np.array([[own.get(name, unused) for name in names] for own in found])
        by_shuffle = changes.transpose(2, 0, 1, 3)
        trials = by_shuffle[:, 0] if len(found) == 1 else mean_and_spread(by_shuffle)[0]
        return cls(scorer, names, trials, method if is_one_model else f"held-out rows of {method}")

    def table(self, metric: str) -> pd.DataFrame:
        change, spread = mean_and_spread(self.changes[..., self.scorer.names.index(metric)])
        loss = (change if metric in LOWER_IS_BETTER else -change) + 0.0
        table = pd.DataFrame(
            {"importance": loss, "spread": spread}, pd.Index(self.names, name="input")
        ).sort_values("importance", ascending=False, kind="stable")
        table.attrs.update(metric=metric, method=self.method)
        return table

    def view(self, request: Request) -> View:
        pick = self.scorer.pick(request)
        metric = self.scorer.names[pick.value]
        table = self.table(metric).dropna(subset="importance")
        if table.empty:
            return TextView(f"{TITLES[metric]} is undefined on these rows.", controls=[pick])
        top = table.head(_MOST_BARS)
        losses, spreads = top.fillna(0).to_numpy().T
        direction = "Rise" if metric in LOWER_IS_BETTER else "Fall"
        cut = f" These are the top {len(top)} of {len(table):,}." * (len(top) < len(table))
        caption = (
            f"Permutation importance, ± standard deviation, on {self.method}.{cut} "
            "Correlated inputs stand in for each other, so each can look less important than it is."
        )
        return ChartView(
            [Bars(list(top.index), losses, spread=spreads)],
            f"{direction} in {self.scorer.title(metric)} when the input is shuffled",
            percent_x=metric in SHARES,
            caption=caption,
            controls=[pick],
        )


def _effort(n_inputs: int, n_rows: int) -> tuple[int, int]:
    """The most rows to test in all, and how often to shuffle each input."""
    if n_inputs > MOST_INPUTS:
        raise WorkbenchError(
            f"There are {n_inputs:,} inputs; permutation importance takes up to {MOST_INPUTS:,}. "
            "Add a step that selects inputs."
        )
    for_each = min(_MOST_PREDICTIONS, _MOST_CELLS // n_inputs) // n_inputs
    rows = min(max(for_each // 3, _LEAST_ROWS), _MOST_ROWS)
    return rows, min(max(for_each // min(rows, n_rows), 1), _SHUFFLES)


def _own_rows(run: Run) -> str:
    if run.spec.validation.method == "test-file":
        return f"the rows of {run.test_table.name}"
    return "the held-out rows" if run.held_out else "the training rows (optimistic)"


def _changes(
    model: FittedModel, tested: Examples, scorer: Scorer, shuffles: int, context: Context
) -> dict[str, Floats]:
    """Each input's ``change[shuffle, metric]``. Many shuffled copies are predicted in one call,
    because on a wide table each call costs more than its few rows do."""
    count, before = len(tested), scorer.scores(tested, *model.apply(tested))
    orders = [context.rng.permutation(count) for _ in range(shuffles)]
    wanted = list(product(range(len(tested.inputs)), orders))
    at_once, after = max(_CELLS_AT_ONCE // tested.by_column.size, 1), []
    for start in range(0, len(wanted), at_once):
        batch = wanted[start : start + at_once]
        parts = [slice(copy * count, (copy + 1) * count) for copy in range(len(batch))]
        cells = np.tile(tested.by_column, len(batch))
        for part, (position, order) in zip(parts, batch, strict=True):
            cells[position, part] = tested.by_column[position, order]
        predicted, shares = model.apply(Examples.unlabelled(cells, tested.inputs))
        after += [
            scorer.scores(tested, predicted[part], None if shares is None else shares[part])
            for part in parts
        ]
        context.progress(len(after) / len(wanted))
    changes = np.reshape(after, (len(tested.inputs), shuffles, -1)) - before
    return {column.name: own for column, own in zip(tested.inputs, changes, strict=True)}
