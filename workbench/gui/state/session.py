"""The techniques, the setup and the runs of one window."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from workbench.api.context import Progress
from workbench.engine import tasks
from workbench.engine.catalogue import Catalogue, TechniqueInfo
from workbench.engine.shared_data import SharedData
from workbench.engine.tasks import RunResult
from workbench.evaluation.results import ClassEvaluation, Evaluation
from workbench.gui.state.activity import Activity
from workbench.gui.state.document import Document
from workbench.gui.state.jobs import Jobs, Ticket
from workbench.gui.state.setup import Setup, misfit, task_of


class Session(QObject):
    """Widgets call its methods, and redraw from its attributes when it signals."""

    catalogue_changed = Signal()
    setup_changed = Signal()
    runs_changed = Signal()
    run_shown = Signal()
    activity_changed = Signal()
    failed = Signal(object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs = Jobs(self)
        self.document = Document(self.jobs, self)
        self.catalogue: Catalogue | None = None
        self.setup = Setup()
        self.runs: list[RunResult] = []
        self.shown: RunResult | None = None
        self.running: Activity | None = None
        self._target: object = None
        self._warm_ups: dict[tuple[str, str], Ticket] = {}
        self._warm_in_viewer: set[str] = set()
        self.document.changed.connect(self._fit_setup_to_data)
        self.document.activity_changed.connect(self.activity_changed)
        self.document.failed.connect(self.failed)
        jobs = self.jobs
        jobs.submit(jobs.runner, tasks.catalogue, done=self._set_catalogue, failed=self._fail)
        jobs.submit(jobs.viewer, tasks.wake)

    @property
    def data(self) -> SharedData | None:
        return self.document.data

    @property
    def activity(self) -> Activity | None:
        return self.document.activity or self.running

    @property
    def techniques(self) -> list[TechniqueInfo]:
        return self.catalogue.techniques if self.catalogue else []

    @property
    def technique(self) -> TechniqueInfo | None:
        return next((info for info in self.techniques if info.id == self.setup.technique), None)

    def open(self, path: Path, **options: Any) -> None:
        self.document.open(path, **options)

    def choose(self, **choices: Any) -> None:
        """Change fields of the setup."""
        self.setup = replace(self.setup, **choices)
        self._warm_up()
        self.setup_changed.emit()

    def why_not_run(self) -> str:
        """What stands in the way of a run; empty if nothing does."""
        if self.data is None:
            return "Open a data file first."
        if self.activity is not None:
            return "Wait for the work in progress, or stop it."
        if self.technique is None:
            return "Choose a technique." if self.catalogue else "The techniques are loading…"
        if self.data.target is None:
            return "Choose the column to predict."
        if self.setup.validation.method == "test-file" and not self.setup.validation.test_path:
            return "Choose the file of test rows."
        return misfit(self.technique, self.data)

    def run(self) -> None:
        if self.why_not_run() or self.technique is None:
            return
        for (technique, _), warm_up in self._warm_ups.items():
            if technique != self.technique.id:
                warm_up.stop()  # nothing happens to one that has ended
        ticket = self.jobs.submit(
            self.jobs.runner,
            tasks.run,
            self.setup.spec(self.technique.id),
            self.data,
            done=self._add_run,
            failed=self._fail,
            progress=self._advance,
        )
        self._set_running(Activity(ticket, Progress(None, f"Preparing {self.technique.title}")))

    def stop(self) -> None:
        self.document.stop()
        if self.running is not None:
            for ticket in (self.running.ticket, *self._warm_ups.values()):
                ticket.stop()
            self._set_running(None)
            self.jobs.submit(self.jobs.runner, tasks.catalogue)  # a new process, ready for the next

    def show(self, run: RunResult | None) -> None:
        self.shown = run
        self.run_shown.emit()

    def remove_shown(self) -> None:
        if self.shown is not None:
            self.runs.remove(self.shown)
            self.runs_changed.emit()
            self.show(self.runs[-1] if self.runs else None)

    def staleness(self, run: RunResult) -> str:
        """Why a run no longer reflects what is on screen; empty if it does."""
        if self.data is None or run.data.files[0] != self.data.files[0]:
            return f"This result is from other data: {run.data.name}, as it was opened earlier."
        if not run.data.same_as(self.data):
            return "The columns have changed since this run."
        return "The settings have changed since this run." if self.setup.differs_from(run) else ""

    def evaluation_of(self, run: RunResult) -> Evaluation:
        """A run's evaluation, for the positive class that is chosen now."""
        evaluation, target = run.evaluation, self.data and self.data.target
        same_target = target is not None and target.name == evaluation.target.name
        applies = same_target and self.setup.positive in evaluation.target.labels
        if applies and isinstance(evaluation, ClassEvaluation):
            return evaluation.with_positive(self.setup.positive)
        return evaluation

    def close(self) -> None:
        # Windows cannot delete files that are still mapped.
        for data in [self.data, *(own for run in self.runs for own in (run.data, run.tested))]:
            if data is not None:
                data.release()
        self.jobs.close()

    def _set_catalogue(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.catalogue_changed.emit()
        self._fit_setup_to_data()

    def _fit_setup_to_data(self) -> None:
        data, choices = self.data, {}
        if data is not None:
            target = data.files[0], data.target and (data.target.name, data.target.kind)
            if target != self._target:
                self._target, choices["positive"] = target, data.suggested_positive
        if self.technique is None or misfit(self.technique, data):
            fitting = (info.id for info in self.techniques if not misfit(info, data))
            choices["technique"] = next(fitting, self.setup.technique)
        self.choose(**choices)

    def _warm_up(self) -> None:
        """Compile the chosen technique's kernels while the user is still looking around."""
        if self.technique is None or self.running is not None:
            return
        task = task_of(self.data)
        key = self.technique.id, task if task in self.technique.tasks else self.technique.tasks[0]
        if key not in self._warm_ups:
            self._warm_ups[key] = self.jobs.submit(self.jobs.runner, tasks.warm_up, *key)

    def _advance(self, progress: Progress) -> None:
        if self.running is not None:
            self.running.advance(progress)
            self.activity_changed.emit()

    def _add_run(self, run: RunResult) -> None:
        self.runs.append(run)
        self._set_running(None)
        self.runs_changed.emit()
        self.show(run)
        if run.spec.technique not in self._warm_in_viewer:
            self._warm_in_viewer.add(run.spec.technique)
            self.jobs.submit(self.jobs.viewer, tasks.warm_up, run.spec.technique, task_of(run.data))

    def _fail(self, error: BaseException) -> None:
        self._set_running(None)
        self.failed.emit(error, {})

    def _set_running(self, activity: Activity | None) -> None:
        self.running = activity
        self.activity_changed.emit()
