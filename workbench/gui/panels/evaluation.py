"""The evaluation panel, shared by every technique."""

from collections.abc import Iterable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QLabel, QVBoxLayout, QWidget

from workbench.data.columns import format_count
from workbench.evaluation.metrics import Metric
from workbench.evaluation.results import PER_CLASS, ClassEvaluation, Evaluation
from workbench.gui.panels.confusion import ConfusionMatrix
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


class EvaluationPanel(QWidget):
    """``rows_chosen`` gives the rows of a cell of the matrix, and their description."""

    rows_chosen = Signal(object, str)

    def __init__(self, evaluation: Evaluation) -> None:
        super().__init__()
        self.setObjectName("page")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.values: dict[str, QLabel] = {}
        self.matrix: ConfusionMatrix | None = None
        box = column(label(evaluation.method, "strong", wrap=True), margin=(12, 8, 12, 10), gap=6)
        if isinstance(evaluation, ClassEvaluation):
            self._add_classes(box, evaluation)
        else:
            box.addLayout(self._metrics(evaluation.details.items(), per_line=1))
        if evaluation.notes:
            _add_section(box, "What was done to the data")
            box.addWidget(label("\n".join(evaluation.notes), "muted", wrap=True))
        box.addStretch()
        self.setLayout(box)

    def _add_classes(self, box: QVBoxLayout, evaluation: ClassEvaluation) -> None:
        self.matrix = ConfusionMatrix(evaluation)
        self.matrix.cell_chosen.connect(
            lambda actual, predicted, text: self.rows_chosen.emit(
                evaluation.rows_in(actual, predicted), text
            )
        )
        details = evaluation.details
        box.addWidget(label("Actual in rows, predicted in columns", "muted"))
        box.addWidget(self.matrix)
        box.addLayout(self._metrics((name, details[name]) for name in _OVERALL))
        _add_section(box, f"With “{evaluation.positive}” as positive")
        box.addLayout(self._outcomes(evaluation))
        box.addLayout(self._metrics(item for item in details.items() if item[0] not in _OVERALL))
        _add_section(box, "Each class as positive")
        box.addWidget(_per_class_table(evaluation))

    def _metrics(self, metrics: Iterable[tuple[str, Metric]], per_line: int = 2) -> QGridLayout:
        grid = QGridLayout()
        grid.setHorizontalSpacing(14)
        grid.setVerticalSpacing(4)
        for position, (name, metric) in enumerate(metrics):
            self.values[name] = value = label(
                metric.text, "muted" if metric.value is None else "strong"
            )
            title = "False pos. rate" if name == "false_positive_rate" else metric.title
            pair = panel(row(label(title), None, value, gap=4))
            pair.setToolTip(tip(metric.explanation))
            grid.addWidget(pair, *divmod(position, per_line))
            grid.setColumnStretch(position % per_line, 1)
        return grid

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


def _add_section(box: QVBoxLayout, title: str) -> None:
    box.addSpacing(6)
    box.addWidget(label(title, "section", wrap=True))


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
