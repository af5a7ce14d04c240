"""Why a model predicts what it does for one row."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from workbench.api.views import StackView, TableColumn, TableView, View
from workbench.data.columns import Column, counted, format_number, format_share
from workbench.data.examples import Examples
from workbench.data.loading import Source
from workbench.engine.explaining.what_if import what_if
from workbench.engine.models.fitted import FittedModel
from workbench.engine.plugins.blame import blaming
from workbench.engine.recipes.fitted_steps import needed_for
from workbench.errors import WorkbenchError, listed
from workbench.learning.preparation import Bins, Impute


@dataclass(frozen=True)
class Explanation:
    """``notes`` say what was done to the row's values before the technique got them."""

    sentence: str
    view: View
    notes: list[str]

    @property
    def frame(self) -> pd.DataFrame:
        """The view's first table; empty if it has none."""
        views = self.view.views if isinstance(self.view, StackView) else [self.view]
        columns = next((own.columns for own in views if isinstance(own, TableView)), [])
        cells = pd.DataFrame({at: own.values for at, own in enumerate(columns)})
        return cells.set_axis([own.name for own in columns], axis=1)

    def __repr__(self) -> str:
        frame = self.frame
        table = "" if frame.empty else frame.to_string(index=False, na_rep="")
        text = getattr(self.view, "text", "")
        return "\n".join(filter(None, [self.sentence, *self.notes, self.view.caption, table, text]))


def explain(model: FittedModel, rows: Source, row: int = 0) -> Explanation:
    """Why the model predicts what it does for the one of ``rows`` at a position, counted from 0.

    A technique with no explanation of its own is probed with values from the other rows.
    """
    if model.target is None:
        raise WorkbenchError(f"{model.title} predicts no target, so there is nothing to explain.")
    data, notes = model.examples(rows)
    if not isinstance(row, int | np.integer) or not 0 <= row < len(data):
        raise WorkbenchError(
            f"There is no row {row!r} among {counted(len(data), 'row')}, counting from 0."
        )
    one = replace(data.take(np.array([row])), target=model.target)
    view = own_view(model, one) or what_if(model, one, data)
    return Explanation(f"{verdict(model, one)}.", view, changes(model, one) + notes)


def own_view(model: FittedModel, row: Examples) -> View | None:
    """The technique's explanation, if it has one."""
    with blaming(f"{model.title}'s explanation"):
        view = model.model.explain(model.prepared(row.without_target()))
    if view is not None and not type(view).__module__.startswith("workbench.api."):
        raise WorkbenchError(f"{model.title}'s explanation is not one of the API's views.")
    if model.calibration is None or not isinstance(view, TableView):
        return view
    return _with_calibrated_line(view, model, row)


def _with_calibrated_line(view: TableView, model: FittedModel, row: Examples) -> TableView:
    """A table that ends in the technique's own probabilities goes on to the model's."""
    assert model.target is not None
    first, *others = view.columns
    shares = dict(zip(model.target.labels, model.estimate(row)[0], strict=True))
    if view.highlight != len(first.values) - 1 or not others or others[-1].name not in shares:
        return view

    def extended(column: TableColumn) -> TableColumn:
        if isinstance(column.values, list):
            return replace(column, values=[*column.values, ""])
        share = shares.get(column.name, np.nan) if column.format == "percent" else np.nan
        shades = None if column.shades is None else np.append(column.shades, 0)
        return replace(column, values=np.append(column.values, share), shades=shades)

    titles = replace(first, values=[*first.values[:-1], "Before calibration", first.values[-1]])
    items = None if view.items is None else np.append(view.items, view.items[-1])
    columns = [titles, *map(extended, others)]
    return replace(view, columns=columns, highlight=view.highlight + 1, items=items)


def outcome(target: Column, value: float, probability: float | None = None) -> str:
    if target.is_nominal:
        chance = "" if probability is None else f" ({format_share(round(probability, 9))})"
        return f"“{target.format(value)}”{chance}"
    return format_number(value, 5) if target.kind == "numeric" else target.format(value)


def verdict(model: FittedModel, row: Examples) -> str:
    """The prediction and what decided it, as the start of a sentence."""
    assert model.target is not None
    (value,), shares = model.apply(row)
    text = f"{model.target.name} is predicted to be "
    if shares is None:
        return text + outcome(model.target, value)
    text += outcome(model.target, value, shares[0, value])
    if (rule := model.rule) is not None and rule.costs is not None:
        text += " by the rule of least cost"
    elif rule is not None:
        positive = outcome(model.target, rule.positive)
        text += f" by the rule that {positive} needs at least {format_share(rule.threshold)}"
    likeliest = int(shares[0].argmax())
    if shares[0, likeliest] > shares[0, value] + 1e-9:
        text += f", although {outcome(model.target, likeliest, shares[0, likeliest])} is likelier"
    return text


def changes(model: FittedModel, row: Examples) -> list[str]:
    """What steps and the host did to the row's values."""
    written = {name for step in needed_for(model.inputs, model.recipe)[1] for name in step.writes}
    made = [column.name for column in model.inputs if column.name in written]
    notes = [f"Shown as the steps made them: {listed(made)}."] * bool(made)
    if model.calibration is not None:
        how = (
            "calibrated on held-out rows"
            if model.real_counts is None
            else "corrected for balancing"
        )
        notes.append(f"The working shows the model's own figures; the probability is {how}.")
    for step in model.steps:
        before, row = row, step.transform(row)
        if not isinstance(step, Bins | Impute):
            continue
        cells = zip(before.inputs, before.X[0], row.inputs, row.X[0], strict=True)
        if isinstance(step, Bins):
            title = "Binned"
            parts = [
                f"{old.name} {old.format(was)} as {new.format(now)}"
                for old, was, new, now in cells
                if not (old.is_nominal or np.isnan(was))
            ]
        else:
            title = "Missing, so filled in"
            parts = [
                f"{old.name} as {outcome(new, now)}"
                for old, was, new, now in cells
                if np.isnan(was)
            ]
        notes += [f"{title}: {listed(parts, limit=8)}."] * bool(parts)
    return notes
