"""Which runs the Compare tab ranks, and running more of them."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from workbench.data.records import pack
from workbench.engine.comparing import quick_first
from workbench.engine.plugins.catalogue import TechniqueInfo
from workbench.engine.running.describing import settings_of, size_of
from workbench.engine.running.spec import RunSpec
from workbench.engine.sharing.run_result import RunResult
from workbench.engine.sharing.shared_data import SharedData
from workbench.evaluation.comparison.entries import Entry
from workbench.evaluation.comparison.leaderboard import Leaderboard
from workbench.evaluation.results import Evaluation
from workbench.gui.state.batch import Batch, Piece
from workbench.gui.state.session import Session
from workbench.gui.state.setup import misfit


class Comparison(QObject):
    """The runs to rank. While it ``awaits_leader``, the best run is to become the current one."""

    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.batch = Batch(session, self)
        self._failures: dict[str, tuple[SharedData, Entry]] = {}
        self.awaits_leader = False
        session.results_wanted.connect(self._keep_choice)
        session.runs_changed.connect(self._forget_failure)
        for signal in (session.runs_changed, session.setup_changed):
            signal.connect(self.changed)

    @property
    def techniques(self) -> list[TechniqueInfo]:
        """Those that suit the target."""
        session = self._session
        return [o for o in session.installed if o.goal == "predict" and not misfit(o, session.data)]

    @property
    def runs(self) -> list[RunResult]:
        """Those of today's data, target and folds first, so that their names need no number."""
        runs = [run for run in self._session.runs if isinstance(run.report, Evaluation)]
        return sorted(runs, key=lambda run: self._is_current(run)[:3], reverse=True)

    @property
    def failures(self) -> list[Entry]:
        data = self._session.data
        return [entry for own, entry in self._failures.values() if data and own.same_as(data)]

    def board(self) -> Leaderboard | None:
        """Of the ``runs`` and then the ``failures``, on today's folds if any run has them."""
        if not (runs := self.runs):
            return None
        basis = max(range(len(runs)), key=lambda at: (self._is_current(runs[at]), at))
        return Leaderboard([*map(self._entry, runs), *self.failures], basis=basis)

    def why_not_current(self, run: RunResult) -> str:
        """That the run is of another file or target than the open one; empty if it is not."""
        if (data := self._session.data) is None:
            return f"No data is open. These runs are of {run.data.name}."
        is_same_file, is_same_target = self._is_current(run)[:2]
        if not is_same_file:
            other = "another version of it" if run.data.name == data.name else run.data.name
            return f"Nothing has been run on {data.name} yet. These runs are of {other}."
        if not is_same_target and run.data.target:
            return f"These runs predict “{run.data.target.name}”, which is no longer the target."
        return ""

    def has_todays_folds(self, run: RunResult) -> bool:
        return all(self._is_current(run)[:3])

    def choose(self, run: RunResult) -> None:
        """Make it the current run, which Score, Export and Report use."""
        self._keep_choice()
        if run is not self._session.shown and run in self._session.runs:
            self._session.show(run, quietly=True)

    def _keep_choice(self) -> None:
        self.awaits_leader = False

    def run(self, techniques: Iterable[str]) -> None:
        """Run them with today's settings, quick ones first."""
        wanted, setup = set(techniques), self._session.setup
        infos = quick_first(info for info in self.techniques if info.id in wanted)
        self._start([setup.spec(info.id, "predict") for info in infos])

    def run_again(self, runs: Iterable[RunResult]) -> None:
        self._start(self.repeats_of(runs))

    def repeats_of(self, runs: Iterable[RunResult]) -> list[RunSpec]:
        """Their settings on today's data and folds, where that is possible and not yet done."""
        setup, data = self._session.setup, self._session.data
        suiting, specs = {info.id for info in self.techniques}, []
        for run in runs:
            if run.spec.technique in suiting and run.spec.edits is None and data and data.target:
                is_same = run.data.target and vars(run.data.target) == vars(data.target)
                spec = replace(run.spec, validation=setup.validation, seed=setup.seed)
                own = replace(spec, decision=None, positive=setup.positive)
                specs.append(spec if is_same else own)
        return self._not_done(specs)

    def _start(self, specs: list[RunSpec]) -> None:
        session, data = self._session, self._session.data
        if session.why_not_test() or data is None:
            return
        titles = {info.id: info.title for info in session.installed}
        done = partial(session.add_run, show=False)

        def failed(spec: RunSpec, error: BaseException) -> None:
            entry = Entry(titles[spec.technique], None, spec.technique, settings_of(spec))
            self._failures[spec.technique] = data, replace(entry, failure=str(error))
            self.changed.emit()

        self.awaits_leader = True
        self.batch.run(
            Piece(
                titles[own.technique], partial(session.fit, own, data), done, partial(failed, own)
            )
            for own in self._not_done(specs)
        )

    def _forget_failure(self) -> None:
        for run in self._session.runs[-1:]:
            self._failures.pop(run.spec.technique, None)

    def _not_done(self, specs: list[RunSpec]) -> list[RunSpec]:
        data = self._session.data
        done = {_key(run.spec) for run in self.runs if data and run.data.same_as(data)}
        return [*{_key(spec): spec for spec in specs if _key(spec) not in done}.values()]

    def _is_current(self, run: RunResult) -> tuple[bool, ...]:
        """What the run shares with the next one, the weightiest first."""
        data, setup = self._session.data, self._session.setup
        if data is None:
            return ()
        folds = (run.spec.validation, run.spec.seed), (setup.validation, setup.seed)
        return (
            run.data.as_read.files[0] == data.as_read.files[0],
            bool(run.data.target and data.target and run.data.target.name == data.target.name),
            pack(folds[0]).text == pack(folds[1]).text,
            run.data.same_as(data),
        )

    def _entry(self, run: RunResult) -> Entry:
        report, data = self._session.report_of(run), run.data.as_read
        assert isinstance(report, Evaluation)
        return Entry(
            run.title,
            report,
            run.spec.technique,
            settings_of(run.spec, run.data.recipe),
            [name for name, role in data.roles.items() if role == "input"],
            run.seconds,
            size_of(run.summary),
            data=data.files[0],
        )


def _key(spec: RunSpec) -> str:
    """The positive class changes a model only through tuning or a decision rule."""
    spec = replace(spec, params=dict(sorted(spec.params.items())))
    return pack(spec if spec.tuning or spec.decision else replace(spec, positive=None)).text
