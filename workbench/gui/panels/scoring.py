"""The preview of a file that is about to be scored."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QProgressBar, QWidget

from workbench.data.columns import counted
from workbench.data.writers import FORMATS
from workbench.data.writers.streams import STREAMS
from workbench.errors import AmbiguityError, WorkbenchError
from workbench.gui.panels.import_bar import ImportBar
from workbench.gui.state.read_options import ways_out
from workbench.gui.state.scoring import ScoringDraft
from workbench.gui.widgets.basics import STRETCH, Choice, button, clear, column, label, row, tip
from workbench.gui.widgets.files import ask_to_save
from workbench.gui.widgets.notice import Notice
from workbench.gui.widgets.tables import Field, FieldModel, Table
from workbench.storage.scoring.results import Preview, Scored, reasons_text

_MOST_NOTICES = 3
_FILTERS = {f"{FORMATS[suffix][0]} (*{suffix})": suffix for suffix in STREAMS}


class ScoringDialog(QDialog):
    def __init__(self, draft: ScoringDraft, parent: QWidget) -> None:
        super().__init__(parent)
        self.draft = draft
        self._shown: object = ()
        self.setWindowTitle(f"Score {draft.source.name}")
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.resize(min(1040, parent.width() - 40), min(580, parent.height() - 40))
        self.heading, self.detail = label("", "strong", wrap=True), label("", "muted", wrap=True)
        self.reading = ImportBar(draft.look, lambda origin: None)
        self._notices = column()
        self.table = Table(numbered=True)
        self.reasons = QCheckBox("Add the rule that fired")
        self.reasons.toggled.connect(self._show_rows)
        self.exact = QCheckBox("Write formula-like text exactly")
        self.exact.setToolTip(
            tip("In CSV, text such as =1+1 gets an apostrophe, so that no spreadsheet runs it.")
        )
        self._progress = QProgressBar(textVisible=False)
        self._progress.setFixedWidth(160)
        self._stop = button("Stop", draft.stop)
        self.save = button("Save…", self._save, "primary")
        self.save.setDefault(True)
        top = column(self.heading, self.detail, gap=2)
        controls = self._progress, self._stop, button("Cancel", self.reject), self.save
        box = column(top, self._notices, self.reading, margin=14, gap=8)
        box.addWidget(self.table, 1)
        box.addLayout(row(self.reasons, self.exact, STRETCH, *controls, gap=12))
        self.setLayout(box)
        draft.changed.connect(self._refresh)
        draft.saved.connect(self.accept)
        self.finished.connect(draft.close)
        self._refresh()

    def _refresh(self) -> None:
        draft = self.draft
        preview, activity, obstacle = draft.preview, draft.activity, draft.why_not_save()
        self._progress.setVisible(activity is not None)
        self._stop.setVisible(activity is not None)
        self.save.setEnabled(not obstacle)
        self.save.setToolTip(tip(obstacle))
        self.reading.setVisible(self.reading.present(draft.origin, None))
        self.reading.query.hide()
        self.reading.setEnabled(activity is None)
        has_reasons = preview is not None and preview.has_reasons
        lacks_reasons = preview is not None and not preview.missing and not has_reasons
        self.reasons.setEnabled(has_reasons)
        self.reasons.setToolTip(tip("This model has no rules to give." * lacks_reasons))
        self.heading.setText(draft.source.name)
        self.detail.setText(obstacle)
        if preview is not None and not preview.missing:
            counts = preview.counts
            unseen = "" if counts.unseen or counts.unusable else ", with no unseen values"
            self.heading.setText(f"{draft.source.name}: {counted(counts.rows, 'row')}{unseen}")
            self.detail.setText(
                f"The first rows, as {preview.model_title} scores them. "
                "The saved file has its own columns first, unchanged."
            )
        if activity is not None:
            fraction = activity.progress.fraction
            self._progress.setRange(0, 0 if fraction is None else 100)
            self._progress.setValue(round(100 * (fraction or 0)))
            self.detail.setText(activity.progress.text)
        if self._shown != (state := (id(preview), id(draft.error), activity is None, obstacle)):
            self._shown = state
            self._show_notices()
            self._show_rows()

    def _show_notices(self) -> None:
        draft, notices = self.draft, []
        if isinstance(error := draft.error, AmbiguityError):
            notices.append(Notice(error.question, "warning", ways_out(error, draft.look)))
        elif draft.preview is None and draft.activity is None:
            text = str(error) if error else "The reading was stopped."
            notices.append(Notice(text, "error" if error else "info", {"Try again": draft.look}))
        elif error is not None:
            notices.append(Notice(str(error), "error"))
        if (preview := draft.preview) is not None:
            absent = list(preview.missing)
            notices += [self._missing(name, preview) for name in absent[:_MOST_NOTICES]]
            if (more := len(absent) - _MOST_NOTICES) > 0:
                notices.append(Notice(f"It also lacks {counted(more, 'other column')}.", "error"))
            notices += self._warnings(preview.counts)
            renamed = draft.rename.items()
            remarks = [f"“{own}” is used as “{name}”." for own, name in renamed]
            if remarks := remarks + preview.counts.remarks[:_MOST_NOTICES]:
                notices.append(Notice(" ".join(remarks)))
        clear(self._notices)
        for notice in notices:
            self._notices.addWidget(notice)

    def _warnings(self, counts: Scored) -> list[Notice]:
        texts = [counts.warning, counts.range_warning]
        if counts.unusable and not self.draft.is_accepted:
            anyway = {"Score anyway": self.draft.accept}
            return [Notice(reasons_text(counts.unusable), "error", anyway)]
        return [Notice(text, "warning") for text in (reasons_text(counts.unusable), *texts) if text]

    def _missing(self, name: str, preview: Preview) -> Notice:
        likely = preview.missing[name]
        fix = {f"Use “{likely}”": partial(self.draft.use, likely, name)} if likely else {}
        notice = Notice(f"The file lacks “{name}”, which the model needs.", "error", fix)
        if preview.spare:
            others = Choice(lambda own: self.draft.use(own, name))
            others.setPlaceholderText("Use another column…")
            others.offer({own: own for own in preview.spare}, None)
            others.setFixedWidth(190)
            notice.line.addWidget(others)
        return notice

    def _show_rows(self) -> None:
        """The new columns come first here, where they are in view."""
        preview = self.draft.preview
        columns = preview.columns if preview else []
        own = len(columns) - (len(preview.counts.added) if preview else 0)
        added = columns[own:]
        mark = [added.pop()] if preview and preview.counts.mark_column else []
        rule = [added.pop()] if preview and preview.has_reasons else []
        fields = [_field(*pair, is_new=True) for pair in added + mark]
        fields += [_field(*pair) for pair in rule * self.reasons.isChecked() + columns[:own]]
        rows = FieldModel(fields, np.arange(len(columns[0][1]) if columns else 0))
        rows.setParent(self.table)  # or the garbage collector could destroy it on any thread
        self.table.present(rows)

    def _save(self) -> None:
        source = self.draft.source
        name = source.with_name(f"{source.stem}-scored.csv")
        try:
            output = ask_to_save(self, "Save the scored rows", str(name), _FILTERS)
        except WorkbenchError as error:
            self.draft.fail(error)
            return
        if output is not None:
            reasons = self.reasons.isEnabled() and self.reasons.isChecked()
            self.draft.save(output, reasons, self.exact.isChecked())


def _field(title: str, cells: list[str | None], is_new: bool = False) -> Field:
    texts = [cell or "" for cell in cells]
    if is_new and title.startswith("probability_"):
        return Field(title, lambda item: f"{float(texts[item]):.3f}", is_number=True)
    return Field(title, texts.__getitem__)
