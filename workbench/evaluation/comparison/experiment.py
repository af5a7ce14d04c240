"""The scores of several techniques on several data sets."""

from collections import Counter
from dataclasses import field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from workbench.api.charts import ChartView
from workbench.api.views import TableColumn, TableView
from workbench.data.arrays import Bools, Floats
from workbench.data.columns import counted, format_number
from workbench.data.records import Record
from workbench.errors import listed
from workbench.evaluation.classification import ClassEvaluation
from workbench.evaluation.comparison.criteria import (
    COST_METRICS,
    LOWER_IS_BETTER,
    NO_COSTS,
    TITLES,
    costs_of,
    ranking_metric,
)
from workbench.evaluation.comparison.entries import distinct
from workbench.evaluation.comparison.ranks import Friedman, Ranks, complete_part
from workbench.evaluation.comparison.verdicts import LEVEL, p_text
from workbench.evaluation.results import Evaluation


class Cell(Record):
    """One technique on one data set, whose default is ``metric``. Empty until it has been run."""

    metrics: dict[str, float | None] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)
    metric: str = ""
    fingerprint: str = ""
    failure: str = ""
    confusion: Floats | None = None
    costs: Floats | None = None

    @classmethod
    def of(cls, evaluation: Evaluation) -> "Cell":
        return cls(
            evaluation.metrics,
            {name: metric.text for name, metric in evaluation.details.items()},
            ranking_metric(evaluation),
            evaluation.sampling.fingerprint,
            confusion=evaluation.matrix if isinstance(evaluation, ClassEvaluation) else None,
            costs=costs_of(evaluation),
        )

    def with_costs_of(self, other: "Cell") -> "Cell":
        """Scored and ranked by the other's costs, if it was tested on the same rows."""
        if other.costs is None or self.confusion is None or self.fingerprint != other.fingerprint:
            return self
        total = float((self.confusion * other.costs).sum())
        costs = {"total_cost": total, "mean_cost": total / float(self.confusion.sum())}
        texts = self.texts | {name: format_number(cost, 4) for name, cost in costs.items()}
        return replace(self, metrics=self.metrics | costs, texts=texts, metric=other.metric)

    def text(self, metric: str) -> str:
        """The score, with the accuracy beside an AUC."""
        if metric == "auc" and metric in self.texts:
            return f"{self.texts[metric]} ({self.texts['accuracy']})"
        return self.texts.get(metric, "")


class Experiment(Record):
    """``cells[data set][technique]``. Without a ``metric``, each data set has one that suits it."""

    data_sets: list[str]
    techniques: list[str]
    cells: list[list[Cell]]
    metric: str | None = None

    @cached_property
    def metrics(self) -> list[str]:
        """Each data set's metric; empty where it has no score."""
        return [self.metric or own.metric for own in self._usual]

    @cached_property
    def failures(self) -> dict[tuple[str, str], str]:
        """Why a data set and a technique have no score."""
        return {
            (name, technique): why
            for row, name in enumerate(self.data_sets)
            for column, technique in enumerate(self.techniques)
            if (why := self._why_no_score(row, column))
        }

    @property
    def scores(self) -> pd.DataFrame:
        return pd.DataFrame(self._scores, pd.Index(self.data_sets, name="data"), self.techniques)

    @property
    def mean_ranks(self) -> "pd.Series[float]":
        """Best first, of the techniques that could be ranked."""
        means = self._ranks.means if self._ranks else np.full(len(self._ranked), np.nan)
        return pd.Series(means, self._ranked, float, "mean rank").sort_values(kind="stable")

    @property
    def friedman(self) -> Friedman | None:
        """None unless two techniques are ranked on two data sets."""
        return self._tested.friedman if self._tested else None

    @property
    def critical_difference(self) -> float | None:
        return self._tested.critical_difference if self._tested else None

    @property
    def left_out(self) -> list[str]:
        """The data sets and techniques that the ranks leave out, because they lack scores."""
        is_kept = np.concatenate(self._kept)
        return [name for at, name in enumerate(self.data_sets + self.techniques) if not is_kept[at]]

    @property
    def headline(self) -> str:
        if (ranks := self._tested) is None:
            return "Ranks need two techniques with scores on the same two data sets."
        means, p = self.mean_ranks, ranks.friedman.p
        best = list(means.index[np.isclose(means, means.iloc[0])])
        who = f"{best[0]} has" if len(best) == 1 else f"{listed(best, 3)} share"
        text = f"{who} the best mean rank, {means.iloc[0]:.2f} over "
        text += counted(len(ranks.table), "data set")
        behind = list(means.index[means - means.iloc[0] > ranks.critical_difference])
        if p >= LEVEL:
            return f"{text}, but the differences could be chance (Friedman {p_text(p)})."
        verb = "is" if len(best) == 1 else "are"
        if not behind:
            return f"{text}. The ranks differ (Friedman {p_text(p)}), but no one pair clearly does."
        return f"{text}, and {verb} clearly better than {listed(behind, 3)} (Friedman {p_text(p)})."

    @property
    def notes(self) -> list[str]:
        """What the ranks leave out, and each failure."""
        left_out = f"Left out of the ranks, for lack of scores: {listed(self.left_out, 12)}."
        places: dict[tuple[str, str], list[str]] = {}
        for (name, technique), why in self.failures.items():
            places.setdefault((name, why), []).append(technique)
        return [left_out] * bool(self.left_out and self._ranks) + [
            f"{name}, {listed(techniques, 3)}: {why}" for (name, why), techniques in places.items()
        ]

    @property
    def frame(self) -> pd.DataFrame:
        """The table to save: scores, then mean ranks, with the reason for each gap."""
        reasons = [
            " ".join(f"{own}: {why}" for (at, own), why in self.failures.items() if at == name)
            for name in self.data_sets
        ]
        means = self.mean_ranks.reindex(self.techniques).to_numpy()
        columns = [
            [*self.data_sets, "Mean rank"],
            [*self.metrics, ""],
            *np.vstack([self._scores, means]).T,
            [*reasons, self.notes[0] if self.left_out and self._ranks else ""],
        ]
        names = distinct(["data", "metric", *self.techniques, "notes"])
        return pd.DataFrame(dict(zip(names, columns, strict=True)))

    def view(self) -> TableView:
        """The best score of each data set is tinted."""
        merits, means = np.nan_to_num(self._merits, nan=-np.inf), self.mean_ranks
        is_best = (merits == merits.max(axis=1, keepdims=True)) & np.isfinite(merits)
        titles = TITLES | {"auc": "AUC (accuracy)"}
        columns = [
            TableColumn("Data set", [*self.data_sets, "Mean rank"]),
            TableColumn("Metric", [*(titles.get(own, "") for own in self.metrics), ""]),
        ]
        for at, technique in enumerate(self.techniques):
            texts = [
                "no score" if (name, technique) in self.failures else row[at].text(metric)
                for name, row, metric in zip(self.data_sets, self._cells, self.metrics, strict=True)
            ]
            texts.append(f"{means[technique]:.2f}" if technique in means else "")
            shades = np.append(is_best[:, at], 0) * -0.5
            columns.append(TableColumn(technique, texts, "figure", shades=shades))
        return TableView(columns, len(self.data_sets))

    def chart(self) -> ChartView | None:
        """The critical-difference chart, if there are ranks to test."""
        return self._tested.chart(self._ranked) if self._tested else None

    def __repr__(self) -> str:
        table = pd.DataFrame([own.values for own in self.view().columns]).T
        text = table.to_string(index=False, header=["Data set", "Metric", *self.techniques])
        return "\n".join([self.headline, text, *self.notes])

    @cached_property
    def _cells(self) -> list[list[Cell]]:
        """Each data set's cells, under the costs of the last one that has any."""
        lasts = [next((c for c in row[::-1] if c.costs is not None), Cell()) for row in self.cells]
        return [
            [cell.with_costs_of(last) for cell in row]
            for row, last in zip(self.cells, lasts, strict=True)
        ]

    @cached_property
    def _usual(self) -> list[Cell]:
        """For each data set, a cell on the folds that most of its cells have."""
        counts = [Counter(own.fingerprint for own in row if own.metrics) for row in self._cells]
        return [
            max(row, key=lambda own: count[own.fingerprint])
            for row, count in zip(self._cells, counts, strict=True)
        ]

    def _why_no_score(self, row: int, column: int) -> str:
        cell, metric = self._cells[row][column], self.metrics[row]
        if not cell.metrics:
            return cell.failure
        if cell.fingerprint != self._usual[row].fingerprint:
            return "It was not tested on the same target, rows and folds as the others."
        if metric not in cell.metrics:
            return NO_COSTS if metric in COST_METRICS else f"This target has no {TITLES[metric]}."
        return f"{TITLES[metric]} is undefined." if cell.metrics[metric] is None else ""

    @cached_property
    def _scores(self) -> Floats:
        rows = [
            [
                None if self._why_no_score(row, column) else cell.metrics.get(metric)
                for column, cell in enumerate(self._cells[row])
            ]
            for row, metric in enumerate(self.metrics)
        ]
        return np.array(rows, float)

    @property
    def _merits(self) -> Floats:
        signs = [[-1 if metric in LOWER_IS_BETTER else 1] for metric in self.metrics]
        return np.asarray(self._scores * signs)

    @cached_property
    def _kept(self) -> tuple[Bools, Bools]:
        return complete_part(np.isfinite(self._scores))

    @property
    def _ranked(self) -> list[str]:
        return [self.techniques[at] for at in np.flatnonzero(self._kept[1])]

    @cached_property
    def _ranks(self) -> Ranks | None:
        merits = self._merits[np.ix_(*self._kept)]
        return Ranks.of(merits) if merits.size else None

    @property
    def _tested(self) -> Ranks | None:
        return self._ranks if self._ranks and min(self._ranks.table.shape) > 1 else None
