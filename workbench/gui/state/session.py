"""The techniques, the setup and the runs of one window."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, Signal

from workbench.api.context import Progress
from workbench.data.basket_layouts import LayoutName
from workbench.engine.plugins.catalogue import Catalogue, TechniqueInfo
from workbench.engine.plugins.guide import Needs, rank
from workbench.engine.processes import worker
from workbench.engine.running.spec import RunSpec
from workbench.engine.sharing.run_result import RunResult
from workbench.engine.sharing.shared_data import SharedData
from workbench.engine.tasks import run_tasks
from workbench.errors import WorkbenchError
from workbench.evaluation.classification import ClassEvaluation
from workbench.evaluation.decisions import Decision
from workbench.evaluation.report import Report
from workbench.gui.state.activity import Activity
from workbench.gui.state.document import Document
from workbench.gui.state.jobs import Jobs, Ticket
from workbench.gui.state.readying import ready
from workbench.gui.state.recipe import RecipeEditor
from workbench.gui.state.setup import Setup, as_seen, misfit, task_of
from workbench.gui.state.working_files import WorkingFiles

Result = TypeVar("Result")


class Session(QObject):
    """Widgets call its methods, and redraw from its attributes when it signals."""

    catalogue_changed = Signal()
    setup_changed = Signal()
    seen_changed = Signal()
    settings_replaced = Signal()
    runs_changed = Signal()
    run_shown = Signal()
    results_wanted = Signal()
    stopped = Signal()
    cleared = Signal()  # the open project is giving way to another, or to none
    told = Signal(str)  # news for the message bar, such as that a file has been saved
    activity_changed = Signal()
    failed = Signal(object, object)

    def __init__(self, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self.jobs, jobs.ready = jobs, ready
        self.document = Document(self.jobs, self)
        self.recipe = RecipeEditor(self.document, lambda data: as_seen(data, self.setup.goal), self)
        self.catalogue: Catalogue | None = None
        self.setup = Setup()
        self.seen: SharedData | None = None  # the data with the roles that the goal gives it
        self._seen_in: SharedData | None = None
        self.scheduler: str | None = None
        self.runs: list[RunResult] = []
        self.shown: RunResult | None = None
        self.running: Activity | None = None
        self._target: object = None
        self._file: str | None = None
        self._wanted_layout: LayoutName | None = None
        self._warm_ups: dict[tuple[str, str], Ticket] = {}
        self._turned = WeakKeyDictionary[ClassEvaluation, ClassEvaluation]()
        self._test_rows: dict[str, SharedData] = {}
        self._warm_in_viewer: set[str] = set()
        self.files = WorkingFiles(jobs)
        for signal in (self.document.changed, self.runs_changed):
            signal.connect(self._hold_files)
        self.document.changed.connect(self._fit_setup_to_data)
        self.document.activity_changed.connect(self.activity_changed)
        self.document.failed.connect(self.failed)
        self.document.failed.connect(self._forget_wanted_layout)
        jobs.submit(jobs.runner, worker.catalogue, done=self._set_catalogue, failed=self._fail)

    @property
    def data(self) -> SharedData | None:
        return self.document.data

    @property
    def activity(self) -> Activity | None:
        return self.document.activity or self.running

    @property
    def installed(self) -> list[TechniqueInfo]:
        return self.catalogue.techniques if self.catalogue else []

    @property
    def techniques(self) -> list[TechniqueInfo]:
        """Those for the chosen goal."""
        return [info for info in self.installed if info.goal == self.setup.goal]

    @property
    def technique(self) -> TechniqueInfo | None:
        return next((info for info in self.techniques if info.id == self.setup.technique), None)

    def open(self, source: Path | str, **options: Any) -> None:
        self.document.open(source, **options)

    def start(self, data: SharedData | None) -> None:
        """Begin again with this data or none, keeping no run, setting or change."""
        self._stop_running()
        self.cleared.emit()
        self.runs, self._test_rows = [], {}
        self.runs_changed.emit()
        self.show(None, quietly=True)
        self.setup, self._file, self._wanted_layout = Setup(), None, None
        self.recipe.select()
        self.document.replace(data)
        self.settings_replaced.emit()
        self.files.remove_unused()

    def restore(
        self, data: SharedData, runs: list[RunResult], setup: Setup, shown: RunResult | None
    ) -> None:
        """Take a project's work in place of all that is open."""
        self.start(data)
        self.setup, self.runs = setup, list(runs)
        tested = ((run.spec.validation.test_path, run.model.test) for run in runs)
        self._test_rows = {name: rows for name, rows in tested if rows is not None}
        self.runs_changed.emit()
        self.replace_settings(technique=setup.technique)
        self.show(shown, quietly=True)

    def choose(self, **choices: Any) -> None:
        """Change fields of the setup."""
        self.setup = replace(self.setup, **choices)
        is_automatic = choices.keys() <= {"goal", "layout", "positive"}
        is_unfit = self.technique is None or (is_automatic and misfit(self.technique, self.data))
        if is_unfit and self.catalogue is not None:
            verdicts = rank(self.installed, Needs(self.setup.goal).for_data(self.data))
            self.setup.technique = verdicts[0].technique.id if verdicts else None
        self._warm_up()
        self._follow_goal()
        self.setup_changed.emit()

    def _follow_goal(self) -> None:
        seen = self.data and as_seen(self.data, self.setup.goal)
        if self.data is not self._seen_in or (seen and self.seen and seen.roles != self.seen.roles):
            self.seen, self._seen_in = seen, self.data
            self.seen_changed.emit()

    def replace_settings(self, **choices: Any) -> None:
        """Choose on the user's behalf, so that the forms have to be filled in again."""
        self.choose(**choices)
        self.settings_replaced.emit()

    def use_scheduler(self, address: str | None) -> None:
        self.scheduler = address
        self.activity_changed.emit()

    def choose_layout(self, name: LayoutName) -> None:
        if (name == "lines") != (self.setup.layout.name == "lines"):
            self._wanted_layout = name
            self.document.reopen(baskets=name == "lines", target=None)
        else:
            self.choose(layout=replace(self.setup.layout, name=name))

    def run_again(self, run: RunResult, params: dict[str, Any] | None = None) -> None:
        """Run a result's technique with today's settings, or with its own plus ``params``."""
        if all(info.id != run.spec.technique for info in self.installed):
            self.failed.emit(WorkbenchError(f"The plugin of {run.title} is not installed."), {})
            return
        own = {run.spec.technique: run.spec.params | params} if params else {}
        params = self.setup.params | own
        self.replace_settings(goal=run.goal, technique=run.spec.technique, params=params)
        same_target = self.data and run.data.target and self.data.target
        self.run(
            run.spec.decision
            if same_target and vars(same_target) == vars(run.data.target)
            else None
        )

    def add_clusters(self, run: RunResult, explain: bool) -> None:
        """Add a run's clusters as a column; to ``explain`` them, grow a tree on it."""

        def grow_tree() -> None:
            self.choose(goal="predict", technique=None)
            self.run()

        if self.data is None or self.data.files[0] != run.data.files[0]:
            self.failed.emit(WorkbenchError("These clusters are of other data than is open."), {})
        else:
            then = grow_tree if explain else lambda: None
            self.document.change(
                "Adding the clusters", run_tasks.add_clusters, run.model, explain, then=then
            )

    def why_not_run(self) -> str:
        """What stands in the way of a run; empty if nothing does."""
        if reason := self._why_not_start():
            return reason
        if self.technique is None:
            return "Choose a technique."
        reason = self.why_not_test() if self.setup.goal == "predict" else ""
        return reason or misfit(self.technique, self.data)

    def why_not_test(self) -> str:
        """What stands in the way of scoring any technique; empty if nothing does."""
        if (reason := self._why_not_start()) or self.data is None:
            return reason
        if self.data.target is None:
            return "Choose the column to predict."
        validation = self.setup.validation
        if validation.method == "test-file" and not validation.test_path:
            return "Choose the file of test rows."
        if validation.method in ("groups", "time") and validation.column not in self.data.columns:
            return f"Choose the column that holds the {validation.method}."
        return ""

    def _why_not_start(self) -> str:
        if self.data is None:
            return "Open a data file first."
        if self.activity is not None:
            return "Wait for the work in progress, or stop it."
        return "" if self.catalogue else "The techniques are loading…"

    def run(self, decision: Decision | None = None) -> None:
        if not self.why_not_run() and self.technique is not None:
            spec = self.setup.spec(self.technique.id, self.setup.goal)
            self.fit(replace(spec, decision=decision), self.data, self.add_run)

    def fit(
        self,
        spec: RunSpec,
        data: SharedData | None,
        done: Callable[[RunResult], None],
        failed: Callable[[BaseException], None] | None = None,
    ) -> None:
        for (technique, _), warm_up in self._warm_ups.items():
            if technique != spec.technique:
                warm_up.stop()  # nothing happens to one that has ended
        title = next((o.title for o in self.installed if o.id == spec.technique), spec.technique)
        is_tested_on_file = spec.validation.method == "test-file"
        test = self._test_rows.get(spec.validation.test_path) if is_tested_on_file else None
        task = run_tasks.run, spec, data, test, self.scheduler

        def finish(run: RunResult) -> None:
            done(run.sharing(data) if data else run)

        self.work(f"Preparing {title}", *task, done=finish, failed=failed)

    def work(
        self,
        text: str,
        task: Callable[..., Result],
        *arguments: object,
        done: Callable[[Result], None],
        failed: Callable[[BaseException], None] | None = None,
    ) -> None:
        """Long work, which the status bar shows and Stop ends. Only one job may be running."""
        assert self.running is None

        def end(then: Callable[[Any], None], outcome: object) -> None:
            self._set_running(None)
            then(outcome)

        ticket = self.jobs.submit(
            self.jobs.runner,
            task,
            *arguments,
            done=partial(end, done),
            failed=partial(end, failed or self._fail),
            progress=self._advance,
        )
        self._set_running(Activity(ticket, Progress(None, text)))

    def add_run(self, run: RunResult, replaces: RunResult | None = None, show: bool = True) -> None:
        self.runs.append(run)
        if replaces in self.runs:
            self._forget(replaces)
        self.runs_changed.emit()
        if show or self.shown not in self.runs:
            self.show(run, quietly=not show)

    def apply_decision(self, run: RunResult, decision: Decision | None) -> None:
        """Give a run's model a decision rule. The first is a new run, and later ones replace it."""
        positive = getattr(self.report_of(run), "positive", None)
        spec = replace(run.spec, decision=decision, positive=positive)

        def done(report: Report) -> None:
            self.add_run(replace(run, spec=spec, report=report), run if run.spec.decision else None)

        if self.running is None:
            self.work(
                "Applying the rule", run_tasks.decide, replace(run.model, spec=spec), done=done
            )

    def stop(self) -> None:
        self.document.stop()
        self._stop_running()

    def _stop_running(self) -> None:
        if self.running is not None:
            for ticket in (self.running.ticket, *self._warm_ups.values()):
                ticket.stop()
            self._set_running(None)
            self._warm_ups.clear()
            self._warm_up()  # a new process, ready for the next run
            self.stopped.emit()

    def show(self, run: RunResult | None, quietly: bool = False) -> None:
        """Unless ``quietly``, the window turns to the results."""
        self.shown = run
        self.run_shown.emit()
        if not quietly:
            self.results_wanted.emit()
        if run is not None and run.spec.technique not in self._warm_in_viewer:
            self._warm_in_viewer.add(run.spec.technique)
            self.jobs.submit(self.jobs.viewer, run_tasks.warm_up, run.spec.technique, run.task)

    def remove_shown(self) -> None:
        if self.shown is not None:
            self._forget(self.shown)
            self.runs_changed.emit()
            self.show(self.runs[-1] if self.runs else None)

    def staleness(self, run: RunResult) -> str:
        """Why a run no longer reflects what is on screen; empty if it does."""
        if self.data is None or run.data.files[0] != self.data.files[0]:
            return f"This result is from other data: {run.data.name}, as it was opened earlier."
        if not run.data.same_as(self.data):
            return "The columns or steps have changed since this run."
        return "The settings have changed since this run." if self.setup.differs_from(run) else ""

    def report_of(self, run: RunResult) -> Report:
        """A run's report, for the positive class that is chosen now."""
        report, target = run.report, self.data and self.data.target
        if (
            not isinstance(report, ClassEvaluation)
            or not target
            or target.name != report.target.name
        ):
            return report
        positive = self.setup.positive
        if positive == report.positive or positive not in report.target.labels:
            return report
        if report not in self._turned or self._turned[report].positive != positive:
            self._turned[report] = report.with_positive(positive)  # kept, with its lazy figures
        return self._turned[report]

    def close(self) -> None:
        # Windows cannot delete files that are still mapped.
        for data in [
            self.data,
            self.seen,
            *(own for run in self.runs for own in (run.data, run.prepared, run.viewed, run.tested)),
        ]:
            if data is not None:
                data.release()
        self.files.hold([], [])
        self.jobs.close()

    def reload_plugins(self) -> None:
        for ticket in self._warm_ups.values():
            ticket.stop()
        self._warm_ups.clear()
        self._warm_in_viewer.clear()
        self.jobs.restart()
        self.work("Loading the plugins", worker.catalogue, done=self._set_catalogue)

    def _set_catalogue(self, catalogue: Catalogue) -> None:
        self.jobs.submit(self.jobs.viewer, run_tasks.wake)  # any sooner, it would slow the start-up
        self.catalogue = catalogue
        self.setup = self.setup.within(catalogue)
        self.catalogue_changed.emit()
        self._fit_setup_to_data()
        self.settings_replaced.emit()

    def _fit_setup_to_data(self) -> None:
        data = self.data
        choices: dict[str, Any] = {}
        if data is not None and data.files[0] != self._file:
            layout, wanted = data.suggested_layout, self._wanted_layout
            choices["layout"] = replace(layout, name=wanted or layout.name)
            choices["goal"] = "associate" if wanted or data.is_baskets else "predict"
            self._file, self._target, self._wanted_layout = data.files[0], None, None
        if (
            data is not None
            and data.target
            and self._target != (data.target.name, data.target.kind)
        ):
            self._target = data.target.name, data.target.kind
            choices["positive"] = data.suggested_positive
        self.choose(**choices)

    def _hold_files(self) -> None:
        self.files.hold([*self.document.tables, *self._test_rows.values()], self.runs)

    def _forget_wanted_layout(self) -> None:
        self._wanted_layout = None

    def _warm_up(self) -> None:
        """Compile the chosen technique's kernels while the user is still looking around."""
        if self.technique is None or self.running is not None:
            return
        task = task_of(self.technique, self.data)
        key = self.technique.id, task if task in self.technique.tasks else self.technique.tasks[0]
        for other, ticket in list(self._warm_ups.items()):
            # Those that the user only passed over on the way down the list are not worth it.
            if other != key and ticket.job is not None and ticket.job.future.cancel():
                del self._warm_ups[other]
        if key not in self._warm_ups:
            self._warm_ups[key] = self.jobs.submit(
                self.jobs.runner, run_tasks.warm_up, *key, progress=self._advance
            )

    def _advance(self, progress: Progress) -> None:
        if self.running is not None:
            self.running.advance(progress)
            self.activity_changed.emit()

    def _forget(self, run: RunResult) -> None:
        self.runs.remove(run)
        self._hold_files()
        if all(other.model_file != run.model_file for other in self.runs):
            self.jobs.submit(self.jobs.viewer, run_tasks.forget, run.model_file)

    def _fail(self, error: BaseException) -> None:
        self._set_running(None)
        self.failed.emit(error, {})

    def _set_running(self, activity: Activity | None) -> None:
        self.running = activity
        self.activity_changed.emit()
