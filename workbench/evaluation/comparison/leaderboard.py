"""Runs on the same folds, ranked, with a verdict on each difference."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from workbench.api.views import TableColumn, TableView
from workbench.data.arrays import Floats
from workbench.data.columns import format_number
from workbench.data.records import Record
from workbench.errors import WorkbenchError, listed, suggest
from workbench.evaluation.classification import ClassEvaluation
from workbench.evaluation.comparison.baseline import baseline_of
from workbench.evaluation.comparison.criteria import (
    COST_METRICS,
    LOWER_IS_BETTER,
    TITLES,
    costs_of,
    ranking_metric,
    with_costs,
)
from workbench.evaluation.comparison.entries import Entry, differences, distinct
from workbench.evaluation.comparison.verdicts import Verdict, p_text, verdicts
from workbench.evaluation.results import Evaluation

BASELINE = -1
_BESIDE = {True: ("accuracy", "recall", "precision"), False: ("rmse", "mae", "r2")}
_VERDICT_HELP = (
    "By the corrected resampled t-test at the 5% level, adjusted for the number of comparisons. "
    "Unclear means that these rows cannot tell the two apart, not that they are equal."
)
_TIME_HELP = "To fit and test. A technique's first run also loads it."


@dataclass(frozen=True)
class Standing:
    """A ranked run. ``position`` is its place among the entries, or ``BASELINE``."""

    position: int
    name: str
    entry: Entry
    evaluation: Evaluation
    settings: str
    meets_floor: bool


class Leaderboard(Record):
    """Only the entries on the same data and folds as the one at ``basis`` are ranked; by default,
    those of the largest such group. Verdicts are against the leader, or the entry at ``against``.

    ``floor`` is a metric and the worst value of it that a run may have to be ranked. If a ranked
    run has costs, all are scored under the cost matrix of the last such run.
    """

    entries: list[Entry]
    rank_by: str | None = None
    floor: tuple[str, float] | None = None
    against: int | None = None
    basis: int | None = None

    def ranked(
        self,
        by: str | None = None,
        *,
        floor: tuple[str, float] | None = None,
        against: str | None = None,
    ) -> "Leaderboard":
        """The same runs, ranked anew. ``against`` names a run, a technique or "baseline"."""
        known = {own.entry.technique or "baseline": own.position for own in reversed(self._field)}
        known |= {own.name: own.position for own in self._field}
        if against is not None and against not in known:
            raise WorkbenchError(f"No ranked run is called “{against}”. {suggest(against, known)}")
        check_floor(floor)
        for metric in (by, floor[0] if floor else None):
            ranking_metric(self._first, metric)
        return replace(self, rank_by=by, floor=floor, against=known[against] if against else None)

    @cached_property
    def metric(self) -> str:
        return ranking_metric(self._first, self.rank_by)

    @cached_property
    def metrics(self) -> list[str]:
        """Those that these runs can be ranked by."""
        return [name for name in TITLES if name in self._first.details]

    @cached_property
    def standings(self) -> list[Standing]:
        """Best first, with the baseline. Runs that miss the floor come last."""
        return sorted(self._field, key=lambda run: (not run.meets_floor, -self._merit(run)))

    @cached_property
    def leader(self) -> Standing | None:
        """The best run that meets the floor and has a score."""
        runs = (own for own in self.standings if own.position != BASELINE and own.meets_floor)
        return next((own for own in runs if own.evaluation.metrics[self.metric] is not None), None)

    @cached_property
    def reference(self) -> Standing | None:
        return next((own for own in self._field if own.position == self.against), self.leader)

    @cached_property
    def verdicts(self) -> dict[str, Verdict]:
        """By name, each run against the ``reference``. There are none on the training rows."""
        reference, runs = self.reference, self._field
        if reference is None or not self._first.sampling.is_held_out:
            return {}
        merits = [self._sign * run.evaluation.part_scores(self.metric) for run in runs]
        overlap = max(run.evaluation.sampling.overlap for run in runs)
        found = verdicts(merits, overlap, runs.index(reference), reference is self.leader)
        for at, verdict in found.items():
            # Folds can agree on one order while all the rows together give the other.
            gain = self._merit(runs[at]) - self._merit(reference)
            if not (gain > 0 if verdict.word == "better" else gain < 0):
                found[at] = verdict._replace(word="unclear")
        return {runs[at].name: verdict for at, verdict in found.items()}

    @cached_property
    def apart(self) -> dict[int, str]:
        """The positions of the runs that cannot be compared with the ranked ones, and why."""
        scored = ((at, own) for at, own in enumerate(self.entries) if own.evaluation is not None)
        return {at: why for at, own in scored if (why := own.why_not_beside(self._basis))}

    @cached_property
    def names(self) -> list[str]:
        """A name for each entry, with its settings where a technique was run more than once."""
        return distinct(self._plain_names)

    @property
    def headline(self) -> str:
        leader, title = self.leader, TITLES[self.metric]
        if leader is None:
            if self.floor and not any(own.meets_floor for own in self._field[:-1]):
                return f"No run has {self._floor_text}."
            return f"{title} is undefined for every run."
        guessing, score = self._field[-1], self._score_text(leader)
        among = f" among runs with {self._floor_text}" if self.floor else ""
        if self.standings[0] is guessing:
            return (
                f"No run beats guessing{among}: {guessing.name} has {title} "
                f"{self._score_text(guessing)}, and the best run, {leader.name}, has {score}."
            )
        tied = [
            run
            for run in self.standings
            if run.meets_floor and self._merit(run) == self._merit(leader)
        ]
        if guessing in tied:
            return (
                f"{leader.name} is not clearly better than always guessing: both have {title} "
                f"{score}, the best{among}."
            )
        text = f"{leader.name} leads with {title} {score}{among}"
        if not self._first.sampling.is_held_out:
            return f"{text}, but on the training rows, which flatter complex models."
        return f"{text}{self._margin_text(leader, tied[1:])}."

    @property
    def method(self) -> str:
        """The target and the test."""
        about = self._first.target.name
        if isinstance(self._first, ClassEvaluation):
            about += f" = {self._first.positive}"
        return f"{about}. {self._first.method}."

    @property
    def note(self) -> str:
        """The costs that the runs are scored under, or that the metric ignores a run's rule."""
        if self.metric not in COST_METRICS:
            runs = (run.entry.evaluation for run in self._field)
            has_rule = any(isinstance(run, ClassEvaluation) and run.ruling for run in runs)
            return "A decision rule does not change AUC." * (has_rule and self.metric == "auc")
        last, labels = max(self._costs), self._first.target.labels
        costs = self._costs[last]
        cells = [
            f"{format_number(costs[actual, called])} for “{labels[actual]}” as “{labels[called]}”"
            for actual, called in np.argwhere(costs).tolist()
        ]
        text = f"Costs: {listed(cells, 4) or 'none'}."
        if any(np.any(other != costs) for other in self._costs.values()):
            text += f" The runs' costs differ; all are scored by those of {self.names[last]}."
        return text

    @property
    def frame(self) -> pd.DataFrame:
        """A row for each run, with every metric; ``low`` and ``high`` are of the ranking one."""
        rows = {}
        for own in self.standings:
            low, high = own.evaluation.interval(self.metric) or (np.nan, np.nan)
            verdict, scores = self.verdicts.get(own.name), own.evaluation.metrics
            rows[own.name] = {
                "technique": own.entry.technique or "baseline",
                self.metric: scores[self.metric],
                "low": low,
                "high": high,
                "verdict": self._word(own),
                "p": verdict.p if verdict else np.nan,
                **scores,
                "seconds": own.entry.seconds,
                "size": own.entry.size,
                "settings": own.settings,
                "reason": "",
            }
        for at, (word, why) in self._unranked.items():
            about = {"technique": self.entries[at].technique, "settings": self._settings[at]}
            rows[self.names[at]] = {**about, "verdict": word, "size": "", "reason": why}
        frame = pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="run"))
        return frame.astype(dict.fromkeys([*self._first.metrics, "seconds"], float))

    def view(self) -> TableView:
        """Its ``items`` are positions among the entries."""
        ranked, rest = self.standings, self._unranked
        blanks = [""] * len(rest)

        def figures(title: str, texts: list[str], help_: str = "") -> TableColumn:
            return TableColumn(title, texts + blanks, "figure", help_)

        def scores(metric: str) -> TableColumn:
            texts = [own.evaluation.details[metric].text for own in ranked]
            return figures(TITLES[metric], texts, self._first.details[metric].meaning)

        def verdict(own: Standing) -> str:
            word, found = self._word(own), self.verdicts.get(own.name)
            return f"{word}, {p_text(found.p)}" if found and word == found.word else word

        # Settings and reasons need the room of a second metric.
        room = 1 if any(self._settings) or rest else 2
        usual = _BESIDE[isinstance(self._first, ClassEvaluation)]
        others = [metric for metric in usual if metric != self.metric]
        floored = [metric for metric, _ in filter(None, [self.floor]) if metric != self.metric]
        beside = [*dict.fromkeys(floored + others)][: max(room, len({*floored, others[0]}))]
        times = [own.entry.seconds for own in ranked]
        columns = [
            TableColumn(
                "Run", [*map(self._row_title, ranked), *(self.entries[k].title for k in rest)]
            ),
            scores(self.metric),
            figures("95% interval", [own.evaluation.interval_text(self.metric) for own in ranked]),
            TableColumn(
                "Verdict",
                [*map(verdict, ranked), *(word for word, _ in rest.values())],
                help=_VERDICT_HELP,
            ),
            *map(scores, beside),
            figures("Time", ["" if own is None else f"{own:,.2f} s" for own in times], _TIME_HELP),
            figures("Size", [own.entry.size for own in ranked]),
            TableColumn(
                "What differs",
                [own.settings for own in ranked] + [why for _, why in rest.values()],
            ),
        ]
        return TableView(
            columns,
            None if self.reference is None else ranked.index(self.reference),
            np.array([*(own.position for own in ranked), *rest]),
            [len(columns) - 1],
            caption=f"{self.method} {self.note}".strip(),
        )

    def __repr__(self) -> str:
        table = pd.DataFrame({own.name: own.values for own in self.view().columns})
        return f"{self.headline}\n{table.to_string(index=False)}"

    @cached_property
    def _basis(self) -> Entry:
        if self.basis is not None:
            return self.entries[self.basis]
        scored = [own for own in self.entries if own.evaluation is not None]
        if not scored:
            failures = (f"{own.title}: {own.failure}" for own in self.entries)
            raise WorkbenchError(" ".join(["No run has a score.", *failures]))
        return min(scored, key=lambda own: sum(bool(own.why_not_beside(o)) for o in scored))

    @cached_property
    def _first(self) -> Evaluation:
        assert self._basis.evaluation is not None
        return self._under_shared_costs(self._basis.evaluation)

    @cached_property
    def _costs(self) -> dict[int, Floats]:
        """By position, the cost matrix of each ranked run that has one."""
        return {
            at: costs
            for at, entry in enumerate(self.entries)
            if (costs := costs_of(entry.evaluation)) is not None and at not in self.apart
        }

    def _under_shared_costs(self, evaluation: Evaluation) -> Evaluation:
        if self._costs and isinstance(evaluation, ClassEvaluation):
            return with_costs(evaluation, self._costs[max(self._costs)])
        return evaluation

    def _merit(self, run: Standing) -> float:
        value = run.evaluation.metrics[self.metric]
        return -np.inf if value is None else round(self._sign * value, 12)

    def _score_text(self, run: Standing) -> str:
        return run.evaluation.details[self.metric].text

    def _margin_text(self, leader: Standing, tied: list[Standing]) -> str:
        """How clear the lead is, by the verdicts that the table shows and no others."""
        guessing, found = self._field[-1], self.verdicts
        if (reference := self.reference) is not None and reference is not leader:
            name = "always guessing" if reference is guessing else reference.name
            is_clear = leader.name in found and found[leader.name].word == "better"
            return f", {'and is' if is_clear else 'but is not'} clearly better than {name}"
        beaten = {name for name, verdict in found.items() if verdict.word == "worse"}
        if guessing.name in found and guessing.name not in beaten:
            return ", but is not clearly better than always guessing"
        if tied:
            return f", level with {listed([run.name for run in tied], 3)}"
        rivals = [r for r in self.standings if r.meets_floor and r not in (leader, guessing)]
        if close := [run.name for run in rivals if run.name not in beaten]:
            return f", but is not clearly better than {listed(close, 3)}"
        if not rivals:
            return ", and is clearly better than always guessing" * (guessing.name in beaten)
        return f", and is clearly better than {rivals[0].name if len(rivals) == 1 else 'the rest'}"

    @property
    def _sign(self) -> int:
        return -1 if self.metric in LOWER_IS_BETTER else 1

    @cached_property
    def _settings(self) -> list[str]:
        ranked = [at for at in range(len(self.entries)) if at not in self._unranked]
        own = dict(zip(ranked, differences([self.entries[at] for at in ranked]), strict=True))
        return [own.get(at, ", ".join(entry.settings)) for at, entry in enumerate(self.entries)]

    @cached_property
    def _plain_names(self) -> list[str]:
        counts = Counter(entry.title for entry in self.entries)
        return [
            f"{entry.title} ({settings})" if counts[entry.title] > 1 and settings else entry.title
            for entry, settings in zip(self.entries, self._settings, strict=True)
        ]

    def _row_title(self, run: Standing) -> str:
        """With the number that tells it from a run whose settings read the same."""
        if run.position == BASELINE:
            return run.name
        return run.entry.title + run.name.removeprefix(self._plain_names[run.position])

    @cached_property
    def _unranked(self) -> dict[int, tuple[str, str]]:
        failed = {at: own.failure for at, own in enumerate(self.entries) if own.evaluation is None}
        apart = {at: ("not compared", why) for at, why in self.apart.items()}
        return {at: ("failed", why) for at, why in failed.items()} | apart

    @cached_property
    def _field(self) -> list[Standing]:
        """The comparable runs as they were given, and then the baseline."""
        guessing = baseline_of(self._first, by_cost=self.metric in COST_METRICS)
        named = [
            *zip(range(len(self.entries)), self.names, self.entries, self._settings, strict=True)
        ]
        field = []
        for at, name, entry, settings in [*named, (BASELINE, guessing.title, guessing, "baseline")]:
            if (own := entry.evaluation) is None or at in self.apart:
                continue
            if isinstance(own, ClassEvaluation) and isinstance(self._first, ClassEvaluation):
                own = self._under_shared_costs(own.with_positive(self._first.positive))
            field.append(Standing(at, name, entry, own, settings, self._meets_floor(own)))
        return field

    def _meets_floor(self, evaluation: Evaluation) -> bool:
        if self.floor is None:
            return True
        metric, limit = self.floor
        if (value := evaluation.metrics[metric]) is None:
            return False
        return (limit - value if metric in LOWER_IS_BETTER else value - limit) >= -1e-12

    @property
    def _floor_text(self) -> str:
        assert self.floor is not None
        metric, limit = self.floor
        text = self._first.details[metric]._replace(value=limit).text
        return f"{TITLES[metric]} of at {'most' if metric in LOWER_IS_BETTER else 'least'} {text}"

    def _word(self, own: Standing) -> str:
        if own is self.reference:
            if own is not self.leader:
                return "reference"
            return "leader" if own is self.standings[0] else "best run"
        if not own.meets_floor:
            return "misses the floor"
        return self.verdicts[own.name].word if own.name in self.verdicts else ""


def check_floor(floor: object) -> None:
    match floor:
        case None:
            return
        case (str(), int() | float() as limit) if np.isfinite(limit):
            return
    raise WorkbenchError(
        f"A floor is a metric and a number, like ('accuracy', 0.9), not {floor!r}."
    )
