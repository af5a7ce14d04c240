"""Choosing how a leaderboard is ranked."""

import math
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from workbench.engine.plugins.parameters import parse_entry
from workbench.evaluation.comparison.criteria import LOWER_IS_BETTER, TITLES
from workbench.evaluation.comparison.leaderboard import Leaderboard
from workbench.evaluation.metrics import SHARES
from workbench.gui.widgets.basics import Choice, label, row


class RankingBar(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._chosen: dict[str, str | None] = dict.fromkeys(("metric", "floor", "against"))
        self.rank_by, self.floor, self.against = (
            Choice(partial(self._choose, name)) for name in self._chosen
        )
        self.limit = QLineEdit()
        self.limit.setAccessibleName("Floor")
        self.limit.setFixedWidth(64)
        self.limit.textEdited.connect(self.changed)
        box = row()
        titles = {"Rank by": self.rank_by, "Among": self.floor, "Against": self.against}
        for title, control in titles.items():
            control.setAccessibleName(title)
            box.addWidget(label(title, "muted"))
            box.addWidget(control, 1)
        box.insertWidget(4, self.limit)
        self.setLayout(box)

    def applied_to(self, board: Leaderboard) -> Leaderboard:
        """The board with those of the choices that its runs allow."""
        known = {name: TITLES[name] for name in board.metrics}
        metric, floor = (self._chosen[name] for name in ("metric", "floor"))
        limit = parse_entry(self.limit.text(), ["number"])
        board = replace(board, rank_by=metric if metric in known else None)
        if floor in known and isinstance(limit, int | float) and math.isfinite(limit):
            is_percentage = floor in SHARES and limit > 1
            board = replace(board, floor=(str(floor), limit / 100 if is_percentage else limit))
        floors: dict[str | None, str] = {
            k: f"{own} {'≤' if k in LOWER_IS_BETTER else '≥'}" for k, own in known.items()
        }
        self.floor.offer({None: "all runs"} | floors, floor if floor in known else None)
        self.limit.setVisible(floor in known)
        self.limit.setPlaceholderText("90%" if floor in SHARES else "0.5")
        self.rank_by.offer(known, board.metric)
        return board

    @property
    def reference(self) -> str | None:
        return self._chosen["against"]

    def offer_references(self, names: list[str]) -> None:
        own = self.reference if self.reference in names else None
        self.against.offer({None: "the leader", **{name: name for name in names}}, own)

    def _choose(self, name: str, value: str | None) -> None:
        self._chosen[name] = value
        self.changed.emit()
        if name == "floor":
            self.limit.setFocus()
