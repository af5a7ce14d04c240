"""What the weights mean, what to leave out of a clustering, and how a table holds its baskets."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from workbench.data.basket_layouts import LAYOUTS
from workbench.engine.tasks.recipe_tasks import change_weighting
from workbench.gui.state.session import Session
from workbench.gui.widgets.basics import Choice, add_field, form
from workbench.gui.widgets.forms import entry


def seed_entry(session: Session) -> QLineEdit:
    """There is one seed, so each form's field follows the others'."""
    made = entry(session.setup.seed, ["integer"], lambda seed: session.choose(seed=seed), 0)

    def follow() -> None:
        if not made.isVisible():
            made.setText(str(session.setup.seed))

    session.setup_changed.connect(follow)
    session.settings_replaced.connect(lambda: made.setText(str(session.setup.seed)))
    return made


class WeightsForm(QWidget):
    """Shown only for a table with weights."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.weighting = Choice(partial(session.document.change, "Reweighting", change_weighting))
        fields = form()
        meaning = (
            "A count says that a row stands for so many identical cases. A sampling weight says "
            "how much a row matters, and its unit changes nothing."
        )
        add_field(fields, "Weights", self.weighting, meaning)
        self.setLayout(fields)
        session.setup_changed.connect(self._refresh)
        session.failed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        weighting = self._session.data and self._session.data.weighting
        self.weighting.offer({"counts": "Counts", "sampling": "Sampling weights"}, weighting)
        self.setHidden(weighting is None)


class ClusterForm(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.left_out = Choice(self._leave_out)
        fields = form()
        add_field(
            fields,
            "Compare with",
            self.left_out,
            "A target to leave out, and then set against the clusters.",
        )
        add_field(fields, "Seed", seed_entry(session), "The same seed gives the same clusters.")
        self.setLayout(fields)
        session.setup_changed.connect(self._refresh)

    def _leave_out(self, name: str | None) -> None:
        data = self._session.data
        if name is not None:
            self._session.document.change_column(name, role="target")
        elif data is not None and data.target is not None:
            self._session.document.change_column(data.target.name, role="input")

    def _refresh(self) -> None:
        if (data := self._session.data) is not None:
            chosen = None if data.target_is_suggested or not data.target else data.target.name
            names = [name for name, c in data.columns.items() if c.is_nominal or name == chosen]
            self.left_out.offer({None: "Nothing"} | {name: name for name in names}, chosen)


class BasketForm(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.basket_layout = Choice(session.choose_layout)
        self.order = Choice(lambda name: self._change(order=name))
        self.item = Choice(lambda name: self._change(item=name))
        self._form = form()
        meaning = (
            "In 0/1 columns only what was bought is an item. "
            "With attribute = value every answer is one, including “No”."
        )
        add_field(self._form, "Layout", self.basket_layout, meaning)
        add_field(self._form, "Order", self.order, "Rows with the same value here are one basket.")
        add_field(self._form, "Item", self.item, "The column that names what was bought.")
        self.setLayout(self._form)
        session.setup_changed.connect(self._refresh)
        session.failed.connect(self._refresh)

    def _change(self, **changes: Any) -> None:
        self._session.choose(layout=replace(self._session.setup.layout, **changes))

    def _refresh(self) -> None:
        data, layout = self._session.data, self._session.setup.layout
        self.basket_layout.offer(dict(LAYOUTS.items()), layout.name)
        names = {name: name for name in data.columns} if data else {}
        for choice, value in ((self.order, layout.order), (self.item, layout.item)):
            choice.offer(names, value)
            self._form.setRowVisible(choice, layout.name == "pairs")
