"""The evaluation panel, shared by every technique."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout

from workbench.data.columns import format_count
from workbench.evaluation.results import PER_CLASS, ClassEvaluation, Evaluation
from workbench.gui.panels.crosstab import Crosstab, Side
from workbench.gui.panels.report import ReportPanel
from workbench.gui.widgets.basics import column, label, panel, row, tip
from workbench.gui.widgets.tables import Field, FieldModel, Table

_OVERALL = ("accuracy", "error_rate", "kappa")
_OUTCOMES = {
    "TP": "True positives: “{}” rows that are found.",
    "FP": "False positives, or false alarms: other rows that are called “{}”.",
    "FN": "False negatives: “{}” rows that are missed.",
    "TN": "True negatives: other rows that are not called “{}”.",
}
_MOST_ROWS_SHOWN = 12


class EvaluationPanel(ReportPanel):
    def __init__(self, evaluation: Evaluation) -> None:
        super().__init__()
        self.matrix: Crosstab | None = None
        self.box.addWidget(label(evaluation.method, "strong", wrap=True))
        if isinstance(evaluation, ClassEvaluation):
            self._add_classes(evaluation)
        else:
            self.add_metrics(evaluation.details.items(), per_line=1)
        self.finish(evaluation)

    def _add_classes(self, evaluation: ClassEvaluation) -> None:
        labels, details = evaluation.target.labels, evaluation.details
        sides = Side(labels, "actually “{}”"), Side(labels, "predicted as “{}”")
        self.matrix = Crosstab(evaluation.matrix, *sides, is_confusion=True)
        self.matrix.cell_chosen.connect(
            lambda actual, predicted, text: self.rows_chosen.emit(
                evaluation.rows_in(actual, predicted), text
            )
        )
        self.box.addWidget(label("Actual in rows, predicted in columns", "muted"))
        self.box.addWidget(self.matrix)
        self.add_metrics((name, details[name]) for name in _OVERALL)
        self.add_section(f"With “{evaluation.positive}” as positive")
        self.box.addLayout(self._outcomes(evaluation))
        self.add_metrics(item for item in details.items() if item[0] not in _OVERALL)
        self.add_section("Each class as positive")
        self.box.addWidget(_per_class_table(evaluation))

    def _outcomes(self, evaluation: ClassEvaluation) -> QHBoxLayout:
        tiles = row(gap=4)
        for (name, meaning), count in zip(_OUTCOMES.items(), evaluation.counts, strict=True):
            self.values[name] = label(format_count(count), "strong")
            tile = panel(column(margin=4, gap=0), "tile")
            for text in (self.values[name], label(name, "muted")):
                text.setAlignment(Qt.AlignmentFlag.AlignCenter)
                tile.layout().addWidget(text)  # type: ignore[union-attr]
            tile.setToolTip(tip(meaning.format(evaluation.positive)))
            tiles.addWidget(tile, 1)
        return tiles


def _per_class_table(evaluation: ClassEvaluation) -> Table:
    figures, examples = evaluation.per_class, evaluation.details

    def text(name: str, line: int) -> str:
        value = float(figures[name].iloc[line])
        return examples[name]._replace(value=None if np.isnan(value) else value).text

    fields = [Field("Class", lambda line: str(figures.index[line]))]
    fields += [Field(examples[name].title, partial(text, name), True) for name in PER_CLASS]
    table = Table()
    table.setAccessibleName("Metrics of each class")
    table.present(FieldModel(fields, np.arange(len(figures))))
    table.setColumnWidth(0, min(table.columnWidth(0), 130))
    rows = min(len(figures), _MOST_ROWS_SHOWN) * table.verticalHeader().defaultSectionSize()
    table.setFixedHeight(rows + table.horizontalHeader().sizeHint().height() + 12)
    return table
