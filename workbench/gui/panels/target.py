"""What to predict, and how to test it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from workbench.data.columns import KINDS
from workbench.gui.panels.goal_forms import seed_entry
from workbench.gui.state.session import Session
from workbench.gui.widgets.basics import Choice, add_field, button, form, unlinked
from workbench.gui.widgets.files import ask_for_data
from workbench.gui.widgets.forms import entry

_METHODS = {
    "cv": "Automatic folds",
    "random": "Random folds",
    "groups": "Folds by group",
    "time": "Forward in time",
    "leave-one-out": "Leave one out",
    "bootstrap": "Bootstrap",
    "split": "Percentage split",
    "test-file": "Separate test file",
    "training": "Training set (optimistic)",
}
_METHOD_HELP = (
    "Which rows score the model. Automatic folds keep each customer's rows and any copies "
    "together, and run forward in time where the target follows a date. Random folds do not."
)
_MOST_OFFERED_CLASSES = 1_000


class TargetForm(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        validation = session.setup.validation
        self.target = Choice(lambda name: session.document.change_column(name, role="target"))
        self.target.setPlaceholderText("Choose a column")
        self.positive = Choice(lambda value: session.choose(positive=value))
        self.method = Choice(self._set_method)
        self.folds = entry(
            validation.folds, ["integer"], lambda n: self._validate(folds=n), validation.folds
        )
        self.share = entry(
            f"{validation.train_share:.0%}", ["number"], self._set_share, validation.train_share
        )
        self.repeats = entry(1, ["integer"], lambda n: self._validate(repeats=n), 1)
        self.samples = entry(
            validation.samples, ["integer"], lambda n: self._validate(samples=n), validation.samples
        )
        self.column = Choice(lambda name: self._validate(column=name))
        self.column.setPlaceholderText("Choose a column")
        self.test_file = button("", self._choose_test_file)
        self.copies = Choice(lambda is_scored: self._validate(independent=is_scored))
        self._form = form()
        self._target_title = add_field(self._form, "Target", self.target, "The column to predict.")
        for title, control, help_ in (
            ("Positive class", self.positive, "The class that recall and precision refer to."),
            ("Test by", self.method, _METHOD_HELP),
            ("Column", self.column, "Groups, such as patients, are never split; or the time."),
            ("Folds", self.folds, "Each fold is tested once, by a model of the others."),
            ("Repeats", self.repeats, "With new folds each time, which steadies the scores."),
            ("Samples", self.samples, "Each is tested on the rows that it did not draw."),
            ("Train on", self.share, "The share of rows to learn from; the rest are tested."),
            ("Test rows", self.test_file, "A file with the same columns."),
            ("Copies", self.copies, "What to do with test rows that are training rows too."),
            ("Seed", seed_entry(session), "The same seed gives the same folds and the same model."),
        ):
            add_field(self._form, title, control, help_)
        self.setLayout(self._form)
        session.setup_changed.connect(self._refresh)
        session.failed.connect(self._refresh)
        session.settings_replaced.connect(self._refill)
        self._refresh()

    def _validate(self, **changes: Any) -> None:
        self._session.choose(validation=replace(self._session.setup.validation, **changes))

    def _set_method(self, method: str) -> None:
        is_random = method == "random"
        self._validate(method="cv" if is_random else method, independent=is_random)

    def _set_share(self, share: object) -> None:
        is_percentage = isinstance(share, int | float) and share > 1
        self._validate(train_share=share / 100 if is_percentage else share)  # type: ignore[operator]

    def _choose_test_file(self) -> None:
        if path := ask_for_data(self, "Choose the test rows"):
            self._validate(test_path=str(path))

    def _refill(self) -> None:
        """Typed fields do not follow each change, which would rewrite them as they are typed in."""
        validation = self._session.setup.validation
        self.folds.setText(str(validation.folds))
        self.repeats.setText(str(validation.repeats))
        self.samples.setText(str(validation.samples))
        self.share.setText(f"{100 * validation.train_share:g}%")

    def _refresh(self) -> None:
        data, setup = self._session.data, self._session.setup
        target = data.target if data else None
        columns = data.columns.values() if data else []
        names = [column.name for column in columns if column.kind in ("numeric", "nominal")]
        self.target.offer({name: name for name in names}, target and target.name)
        is_suggested = data is not None and data.target_is_suggested
        self._target_title.setText("Target (guess)" if is_suggested else "Target")
        labels = target.labels[:_MOST_OFFERED_CLASSES] if target else []
        self.positive.offer({value: value for value in labels}, setup.positive)
        method = setup.validation.method
        is_independent = setup.validation.independent
        self.method.offer(_METHODS, "random" if method == "cv" and is_independent else method)
        self.copies.offer({False: "Leave them out", True: "Score them"}, is_independent)
        kinds = ("date", "numeric") if method == "time" else KINDS
        keys = [own.name for own in columns if own.kind in kinds and own is not target]
        self.column.offer({name: name for name in keys}, setup.validation.column)
        name = Path(setup.validation.test_path).name or "Choose a file…"
        shown = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, 120)
        self.test_file.setText(unlinked(shown))
        self._form.setRowVisible(self.positive, bool(labels))
        for control, own in (
            (self.column, ["groups", "time"]),
            (self.folds, ["cv", "groups", "time"]),
            (self.repeats, ["cv"]),
            (self.samples, ["bootstrap"]),
            (self.share, ["split"]),
            (self.test_file, ["test-file"]),
            (self.copies, ["test-file"]),
        ):
            self._form.setRowVisible(control, method in own)
