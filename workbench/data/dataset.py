"""A typed table whose columns have roles."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from workbench.data.arrays import Floats, Ints
from workbench.data.cells.spelling import Conventions
from workbench.data.columns import KINDS, ROLES, Column, Kind, Note, Role
from workbench.data.kinds import convert, kind_of, kind_of_type
from workbench.data.readers.table import distinct_names
from workbench.data.roles import holds_class_numbers, suggest_role, suggest_target
from workbench.data.weights import WEIGHTINGS, Weighting, are_whole, infer_weighting
from workbench.errors import WorkbenchError, suggest


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """A table with a kind and a role for each column. Changes return a new data set.

    ``reading`` holds how the file was read, such as its encoding, and any meaning that its weights
    were given. ``chosen_kinds`` names the columns whose kind the user set; no guess changes those.
    """

    frame: pd.DataFrame
    roles: dict[str, Role]
    name: str = "data"
    notes: tuple[Note, ...] = ()
    reading: dict[str, str] = field(default_factory=dict)
    file_weights: Floats | None = None
    target_is_suggested: bool = False
    chosen_kinds: frozenset[str] = frozenset()
    source_rows: Ints | None = None

    def __len__(self) -> int:
        return len(self.frame)

    def __repr__(self) -> str:
        return f"<Dataset {self.name}: {len(self):,} rows × {len(self.roles):,} columns>"

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        types = self.frame.dtypes.to_dict()
        return {name: kind_of_type(types[name]) for name in self.roles}

    @property
    def target(self) -> str | None:
        return next(iter(self.names_with("target")), None)

    @property
    def weights(self) -> Floats | None:
        """A weight for each row, from the weight column or else the file; None if all are 1."""
        for name in self.names_with("weight"):
            return self.frame[name].to_numpy()
        return self.file_weights

    @property
    def usable_weights(self) -> Floats | None:
        """``weights`` with 0 for any that a run would leave out or refuse, for summaries."""
        weights = self.weights
        return None if weights is None else np.nan_to_num(weights, posinf=0).clip(0)

    @cached_property
    def weighting(self) -> Weighting | None:
        """Whether the weights are "counts" of identical cases, or "sampling" weights."""
        if (weights := self.weights) is None:
            return None
        if (chosen := self.reading.get("weights")) in WEIGHTINGS:
            return "counts" if chosen == "counts" and are_whole(weights) else "sampling"
        names = [name for name, role in self.roles.items() if role not in ("id", "weight")]
        return infer_weighting(weights, "".join(self.names_with("weight")), self.frame[names])

    def with_weighting(self, weighting: Weighting | None) -> "Dataset":
        """Say what the weights mean; None infers it from the table."""
        reading = {name: value for name, value in self.reading.items() if name != "weights"}
        if weighting is None:
            return replace(self, reading=reading)
        if weighting not in WEIGHTINGS:
            raise WorkbenchError(f"Weights are “counts” or “sampling”, not “{weighting}”.")
        if weighting == "counts" and self.weights is not None and not are_whole(self.weights):
            raise WorkbenchError(
                "These weights cannot be counts: those are whole numbers, of a size that can be "
                "added up exactly. Use them as sampling weights."
            )
        return replace(self, reading=reading | {"weights": weighting})

    @property
    def conventions(self) -> Conventions:
        return Conventions(self.reading.get("decimal"), self.reading.get("date_order"))

    @property
    def rows(self) -> Ints:
        """Each row's position in the table as it was read."""
        return np.arange(len(self)) if self.source_rows is None else self.source_rows

    def take(self, positions: Ints) -> "Dataset":
        return replace(
            self,
            frame=self.frame.take(positions).reset_index(drop=True),
            file_weights=None if self.file_weights is None else self.file_weights[positions],
            source_rows=self.rows[positions],
        )

    def without_labels_lost_from(self, whole: "Dataset") -> "Dataset":
        """Some of the rows of ``whole``, without the labels that only the others had."""
        frame = self.frame.copy(deep=False)
        for name in (name for name, kind in whole.kinds.items() if kind == "nominal"):
            before, now = (own[name].value_counts(sort=False) for own in (whole.frame, frame))
            if (lost := (before > 0) & (now == 0)).any():
                frame[name] = frame[name].cat.remove_categories(lost.index[lost])
        return replace(self, frame=frame)

    def names_with(self, role: Role) -> list[str]:
        return [name for name, own in self.roles.items() if own == role]

    def column(self, name: str) -> Column:
        """A column as techniques see it; text counts as nominal."""
        if self.kinds[self._existing(name)] in ("numeric", "date"):
            return Column(name, self.kinds[name])
        categorical = pd.Categorical(self.frame[name], copy=False)
        return Column(
            name, "nominal", tuple(categorical.categories.tolist()), bool(categorical.ordered)
        )

    def suggested_positive(self) -> str | None:
        """The target's class of interest: a "yes" of two, or else the rarest that occurs."""
        if self.target is None or self.kinds[self.target] != "nominal":
            return None
        labels = self.column(self.target).labels
        codes = self.frame[self.target].cat.codes.to_numpy()
        counts = np.bincount(codes.astype(np.intp) + 1, self.usable_weights, len(labels) + 1)[1:]
        present = [index for index in np.argsort(counts, kind="stable") if counts[index]]
        # A class that is far rarer than the other is the one at stake, whatever it is called.
        if len(present) == 2 and counts[present[0]] >= 0.2 * counts.sum():
            present.sort(key=lambda index: labels[index].casefold() not in _AFFIRMATIVE)
        return labels[present[0]] if present else None

    def with_kind(self, name: str, kind: Kind, typed: "pd.Series[Any] | None" = None) -> "Dataset":
        """``typed`` can give the column as the file spells it, which numbers do not keep."""
        if kind not in KINDS:
            raise WorkbenchError(f"There is no kind “{kind}”. {suggest(kind, KINDS)}")
        role = self.roles[self._existing(name)]
        cells, notes = convert(self.frame[name] if typed is None else typed, kind, self.conventions)
        if role == "ignored" and self.kinds[name] in ("text", "date") and kind != "text":
            role = "input"
        if kind not in _KINDS_FOR.get(role, KINDS):
            role = "ignored"
        frame = self.frame.copy(deep=False)
        frame[name] = cells
        return replace(
            self,
            frame=frame,
            roles={**self.roles, name: role},
            notes=(*self._notes_without(name), *notes),
            chosen_kinds=self.chosen_kinds | {name},
        )

    def with_role(self, name: str, role: Role) -> "Dataset":
        """Give a column a role. There is one target and one weight: the last becomes an input."""
        if role not in ROLES:
            raise WorkbenchError(f"There is no role “{role}”. {suggest(role, ROLES)}")
        is_text = self.kinds[self._existing(name)] == "text"
        data = self.with_kind(name, "nominal") if role == "target" and is_text else self
        data.check_role(name, role)
        if (role == "target") != (name == self.target):
            data = data._with_class_numbers_as_numbers()
        if data.names_with("weight") and (role == "weight") != (self.roles[name] == "weight"):
            data = data.with_weighting(None)  # what was said of one column is not said of the next
        roles = dict(data.roles)
        if role in _KINDS_FOR:
            roles.update(dict.fromkeys(data.names_with(role), "input"))
        roles[name] = role
        was_set_aside = self.roles[name] in ("id", "ignored") and role != self.roles[name]
        data = replace(
            data,
            roles=roles,
            notes=data._notes_without(name) if was_set_aside else data.notes,
            target_is_suggested=self.target_is_suggested
            and role != "target"
            and name != self.target,
        )
        return data._with_class_numbers_as_classes()

    def check_role(self, name: str, role: Role) -> None:
        if (kind := self.kinds[name]) not in _KINDS_FOR.get(role, KINDS):
            raise WorkbenchError(f"“{name}” is a {kind} column, so it cannot be the {role}.")

    def with_suggested_target(self) -> "Dataset":
        target = self.target or suggest_target(self.frame, self.roles)
        if target is None or target == self.target:
            return self
        return replace(self.with_role(target, "target"), target_is_suggested=True)

    def without_suggested_target(self) -> "Dataset":
        """Only prediction adopts a suggested target; to other tasks it is an input."""
        return (
            self.with_role(self.target, "input")
            if self.target and self.target_is_suggested
            else self
        )

    def with_column(self, name: str, cells: "pd.Series[Any]", role: Role) -> "Dataset":
        """The data with one more typed column, under the first free name like ``name``."""
        name = distinct_names([*self.roles, name])[0][-1]
        frame = self.frame.copy(deep=False)
        frame[name] = cells
        data = replace(self, frame=frame, roles={**self.roles, name: "ignored"})
        return data.with_role(name, role)

    @classmethod
    def with_suggested_roles(
        cls, frame: pd.DataFrame, notes: list[Note], kinds: Mapping[str, Kind], **details: Any
    ) -> "Dataset":
        """A data set over a typed frame, with identifiers, dates and free text set aside."""
        explained = {note.column for note in notes if note.fix_kind}
        if details.get("reading", {}).get("layout") == "lines":
            return cls(frame, dict.fromkeys(frame.columns, "input"), notes=tuple(notes), **details)
        roles: dict[str, Role] = {}
        for name in frame.columns:
            roles[name], note = suggest_role(frame[name], len(frame.columns))
            if name in explained:
                roles[name] = "ignored" if kind_of(frame[name]) == "text" else "input"
            elif note:
                notes = [*notes, note]
        return cls(frame, roles, notes=tuple(notes), chosen_kinds=frozenset(kinds), **details)

    def _with_class_numbers_as_classes(self) -> "Dataset":
        name = self.target
        if name is None or self.kinds[name] != "numeric" or name in self.chosen_kinds:
            return self
        if not holds_class_numbers(self.frame[name]):
            return self
        data = self.with_kind(name, "nominal")
        text = f"“{name}” holds only {', '.join(data.column(name).labels)}: {_CLASSES_NOTE}"
        note = Note(text, name, "numeric")
        return replace(data, notes=(*data.notes, note), chosen_kinds=self.chosen_kinds)

    def _with_class_numbers_as_numbers(self) -> "Dataset":
        """Undo that guess, for a column that is about to stop being the target."""
        name = self.target
        if name is None or not self._classes_are_guessed:
            return self
        return replace(self.with_kind(name, "numeric"), chosen_kinds=self.chosen_kinds)

    @property
    def _classes_are_guessed(self) -> bool:
        notes = (note for note in self.notes if note.column == self.target)
        return any(note.text.endswith(_CLASSES_NOTE) for note in notes)

    def _notes_without(self, name: str) -> tuple[Note, ...]:
        return tuple(note for note in self.notes if note.column != name)

    def _existing(self, name: str) -> str:
        if name not in self.roles:
            raise WorkbenchError(f"There is no column “{name}”. {suggest(str(name), self.roles)}")
        return name


_KINDS_FOR: dict[Role, tuple[Kind, ...]] = {
    "target": ("numeric", "nominal"),
    "weight": ("numeric",),
}
_CLASSES_NOTE = "these are its classes."
_AFFIRMATIVE = {"yes", "y", "true", "1", "positive", "是"}
