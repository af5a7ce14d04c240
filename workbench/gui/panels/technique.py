"""Choosing a technique and its settings, and running it."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QLineEdit, QPushButton, QWidget

from workbench.api.technique import Goal
from workbench.data.columns import counted
from workbench.engine.plugins.parameters import parameters_of
from workbench.gui.panels.goal_forms import BasketForm, ClusterForm, WeightsForm
from workbench.gui.panels.target import TargetForm
from workbench.gui.panels.tuning import TuningForm
from workbench.gui.state.session import Session
from workbench.gui.state.setup import misfit, task_of
from workbench.gui.widgets.basics import (
    STRETCH,
    button,
    clear,
    column,
    label,
    panel,
    row,
    scrolling,
    tip,
    tool_button,
)
from workbench.gui.widgets.cards import Card, CardList
from workbench.gui.widgets.forms import ParameterForm

RUN_SHORTCUT = QKeySequence("Ctrl+R")
_MOST_LISTED = 4.5
_GOAL_SECTIONS: dict[Goal, str] = {
    "predict": "Evaluation",
    "cluster": "Data",
    "associate": "Baskets",
}


class TechniquePanel(QWidget):
    guide_wanted = Signal()
    compare_wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.search = QLineEdit(placeholderText="Search techniques", clearButtonEnabled=True)
        self.search.setAccessibleName("Search techniques")
        self.list = CardList("Techniques")
        self._list_note = label(style="muted", wrap=True)
        self.disabled_plugins = label(style="warning", wrap=True)
        self._title = label(style="section")
        self._help = label(style="muted", wrap=True)
        self._help.hide()
        about = tool_button("help-circle-outline", "How it works", self._toggle_help)
        self._form_box = column()
        self.form: ParameterForm | None = None
        self._form_is_for: object = None
        self.tuning = TuningForm(session)
        self.target = TargetForm(session)
        self.clustering = ClusterForm(session)
        self.baskets = BasketForm(session)
        self.weights = WeightsForm(session)
        self._goal_title = label(style="section")
        self.goals = {goal: self._goal_button(goal) for goal in _GOAL_SECTIONS}
        keys = RUN_SHORTCUT.toString(QKeySequence.SequenceFormat.NativeText)
        self.run_button = button(f"Run   {keys}", session.run, "primary")
        self.compare_button = button("Compare", self.compare_wanted.emit)
        self.obstacle = label(style="muted", wrap=True)

        settings = column(
            row(self._title, STRETCH, about),
            self._help,
            self._form_box,
            self.tuning,
            column(
                self._goal_title,
                self.target,
                self.clustering,
                self.baskets,
                self.weights,
                margin=(0, 8, 0, 0),
            ),
            STRETCH,
            margin=(12, 0, 12, 0),
        )
        guide = tool_button("compass-outline", "Which technique?", self.guide_wanted.emit)
        choosing = (
            row(self.search, guide, gap=2),
            self.list,
            self._list_note,
            self.disabled_plugins,
        )
        goals = row(*self.goals.values(), gap=3)
        box = column(panel(column(goals, *choosing, margin=(12, 10, 12, 1)), "heading"))
        box.addWidget(scrolling(panel(settings, "side")), 1)
        buttons = row(self.run_button, self.compare_button)
        buttons.setStretch(0, 1)
        box.addLayout(column(self.obstacle, buttons, margin=(12, 0, 12, 10)))
        self.setLayout(box)

        self.search.textChanged.connect(self._refresh)
        self.search.returnPressed.connect(self._choose_first_match)
        self.list.chosen.connect(lambda technique: session.choose(technique=technique))
        session.catalogue_changed.connect(self._refresh)
        session.setup_changed.connect(self._refresh)
        session.settings_replaced.connect(self._rebuild_form)
        session.activity_changed.connect(self._refresh_run_button)
        self._refresh()

    def _goal_button(self, goal: Goal) -> QPushButton:
        made = button(goal.capitalize(), lambda: self._session.choose(goal=goal), "segment")
        made.setCheckable(True)
        return made

    def _choose_first_match(self) -> None:
        if self.list.cards:
            self._session.choose(technique=self.list.cards[0].key)
            self.search.clear()

    def _rebuild_form(self) -> None:
        self._form_is_for = None
        self._refresh_form()

    def _toggle_help(self) -> None:
        self._help.setVisible(self._help.isHidden())

    def _refresh(self) -> None:
        goal = self._session.setup.goal
        self._goal_title.setText(_GOAL_SECTIONS[goal])
        for own, form in zip(self.goals, (self.target, self.clustering, self.baskets), strict=True):
            self.goals[own].setChecked(own == goal)
            form.setVisible(own == goal)
        self._refresh_list()
        self._refresh_form()
        self._refresh_run_button()

    def _refresh_list(self) -> None:
        session, wanted = self._session, self.search.text().casefold()
        cards = []
        for info in session.techniques:
            if wanted in f"{info.id} {info.title} {info.summary}".casefold():
                reason = misfit(info, session.data)
                text = reason or info.summary
                cards.append(Card(info.id, info.title, text, tooltip=text, dimmed=bool(reason)))
        cards.sort(key=lambda card: card.dimmed)
        self.list.fill(cards, session.setup.technique)
        self.list.setFixedHeight(round(self.list.card_height * min(len(cards), _MOST_LISTED)))
        self._list_note.setText("No technique matches." if session.catalogue else "Loading…")
        self._list_note.setVisible(not cards)
        disabled = session.catalogue.disabled if session.catalogue else {}
        reasons = [f"{name}: {reason}" for name, reason in disabled.items()]
        count = counted(len(reasons), "plugin")
        self.disabled_plugins.setText(f"{count} did not load. Plugins ▸ Manage plugins says why.")
        self.disabled_plugins.setToolTip(tip("\n".join(reasons)))
        self.disabled_plugins.setVisible(bool(reasons))

    def _refresh_form(self) -> None:
        session, info = self._session, self._session.technique
        if info is None:
            self._form_is_for = None
            self._title.clear()
            clear(self._form_box)
            return
        task = task_of(info, session.data)
        if self._form_is_for == (info.id, task):
            return
        self._form_is_for = info.id, task

        def store(values: dict[str, Any]) -> None:
            session.choose(params=session.setup.params | {info.id: values})

        self._title.setText(f"{info.title} settings")
        self._help.setText(info.help or info.summary)
        clear(self._form_box)
        values = session.setup.params.get(info.id, {})
        self.form = ParameterForm(parameters_of(info.schema), values, task)
        self.form.changed.connect(store)
        self._form_box.addWidget(self.form)

    def _refresh_run_button(self) -> None:
        reason = self._session.why_not_run()
        self.run_button.setEnabled(not reason)
        self.run_button.setToolTip(tip(reason))
        self.compare_button.setVisible(self._session.setup.goal == "predict")
        self.compare_button.setEnabled(not reason)
        self.compare_button.setToolTip(tip(reason or "Run, and rank it beside the other runs."))
        self.obstacle.setText(reason)
        # The status bar already shows work in progress.
        self.obstacle.setVisible(bool(reason) and self._session.activity is None)
