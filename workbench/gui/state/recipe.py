"""Editing the recipe: which step is open, and the changes to it."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QObject, Signal

from workbench.data.columns import Column, Role
from workbench.engine.recipes.prepared import StepSpec
from workbench.engine.sharing.shared_data import SharedData, ShownStep
from workbench.engine.tasks import recipe_tasks
from workbench.gui.state.document import Document


class RecipeEditor(QObject):
    """The open step is the one at ``position``, or else a ``draft`` that is not added yet.

    ``asked_for`` signals that the user wants to see it. A change starts from the data as the goal
    has ``seen`` it, so that a step shows what it will do in the run.
    """

    changed = Signal()
    asked_for = Signal()

    def __init__(
        self, document: Document, seen: Callable[[SharedData], SharedData], parent: QObject
    ) -> None:
        super().__init__(parent)
        self._document, self._seen = document, seen
        self.position: int | None = None
        self.draft: str | None = None
        document.changed.connect(self._follow_data)

    @property
    def steps(self) -> tuple[ShownStep, ...]:
        return self._document.data.steps if self._document.data else ()

    @property
    def step(self) -> ShownStep | None:
        return None if self.position is None else self.steps[self.position]

    @property
    def columns(self) -> dict[str, Column]:
        """Those that the open step can read."""
        if self.step is not None:
            return self.step.columns
        return self._document.data.columns if self._document.data else {}

    def open(self, position: int | None = None, draft: str | None = None) -> None:
        self.select(position, draft)
        self.asked_for.emit()

    def apply(self, params: dict[str, Any]) -> None:
        if self.draft is not None:
            self.add(StepSpec(self.draft, params), opens=True)
        elif (step := self.step) is not None:
            spec = StepSpec(step.spec.id, params)
            self._change(step.title, recipe_tasks.edit_step, self.position, params, opens=spec)

    def add(self, spec: StepSpec, opens: bool = False) -> None:
        self._change("Adding a step", recipe_tasks.add_step, spec, opens=spec if opens else None)

    def move(self, by: int) -> None:
        step, at = self.step, self.position
        if step is not None and at is not None and self.can_move(by):
            self._change("Moving a step", recipe_tasks.move_step, at, at + by, opens=step.spec)

    def can_move(self, by: int) -> bool:
        return self.can_change and 0 <= (self.position or 0) + by < len(self.steps)

    @property
    def can_change(self) -> bool:
        """Not while another change is on its way, which may give the steps other positions."""
        return self.position is not None and self._document.activity is None

    def remove(self) -> None:
        if self.can_change:
            position = self.position
            self._document.change(
                "Removing a step", recipe_tasks.move_step, position, None, then=self.select
            )

    def set_roles(self, roles: Mapping[str, Role]) -> None:
        self._document.change("Changing roles", recipe_tasks.change_roles, dict(roles))

    def _change(
        self,
        text: str,
        task: Callable[..., SharedData],
        *arguments: object,
        opens: StepSpec | None = None,
    ) -> None:
        def find() -> None:
            """The engine may have put the step somewhere else."""
            if opens is not None:
                specs = [(step.spec.id, step.spec.params) for step in self.steps]
                places = [at for at, own in enumerate(specs) if own == (opens.id, opens.params)]
                self.select(max(places, default=None))

        self._document.change(text, task, *arguments, then=find, seen=self._seen)

    def _follow_data(self) -> None:
        is_gone = self.position is not None and self.position >= len(self.steps)
        self.select(None if is_gone else self.position, self.draft)

    def select(self, position: int | None = None, draft: str | None = None) -> None:
        self.position, self.draft = position, draft
        self.changed.emit()
