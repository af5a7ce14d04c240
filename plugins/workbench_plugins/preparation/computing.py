"""Steps that compute from each row alone."""

from collections.abc import Collection, Sequence
from typing import Any, ClassVar

import numpy as np

from workbench import api
from workbench.api import formulas
from workbench.api.formulas import Node, call, field

_LANGUAGE = (
    'Write names with spaces in [square brackets], and text in "quotes". '
    "The ? in the field lists the operators and functions."
)
_PARTS = ("year", "quarter", "month", "week", "day", "weekday", "hour", "minute")
_LABELS = {
    "month": ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"),
    "weekday": ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"),
}


class FormulaParams(api.Params):
    name: str = api.param("new column", "The column to make, or an existing one to replace.")
    formula: str = api.param("", "Such as: price / [floor area]", pick="formula")


class FilterParams(api.Params):
    formula: str = api.param(
        "", 'Such as: age >= 18 and city = "Oslo"', title="Keep rows where", pick="formula"
    )
    mistakes: bool = api.param(
        False,
        "Leave the other rows out of the tests too, even where the condition reads the target.",
        title="The others are mistakes",
    )


class DatePartsParams(api.Params):
    columns: list[str] | None = api.param(
        None, "The dates to take apart.", none="All dates", pick="columns"
    )
    year: bool = api.param(True, "Such as 2024.")
    quarter: bool = api.param(False, "1 to 4.")
    month: bool = api.param(True, "Jan to Dec, as ordered labels.")
    week: bool = api.param(False, "The ISO week of the year, 1 to 53.")
    day: bool = api.param(False, "1 to 31.", title="Day of month")
    weekday: bool = api.param(True, "Mon to Sun, as ordered labels.")
    hour: bool = api.param(False, "0 to 23.")
    minute: bool = api.param(False, "0 to 59.")


class Formula(api.Step):
    takes_new_labels: ClassVar[bool] = True

    name: str
    tree: Node
    description: str

    def transform(self, data: api.Examples) -> api.Examples:
        cells, column = formulas.evaluate(self.tree, data, self.name)
        return data.with_inputs(cells[None], [column])

    def formulas(self, inputs: Sequence[api.Column]) -> list[Node]:
        return [call("write_truth", self.tree) if self.tree.type == "condition" else self.tree]

    def describe(self) -> str:
        return self.description


class DateParts(api.Step):
    parts: list[str]
    names: list[str]

    def transform(self, data: api.Examples) -> api.Examples:
        cells, columns = [], []
        for date in data.inputs:
            for part in self.parts:
                numbers, column = formulas.evaluate(
                    call(part, field(date)), data, f"{date.name} {part}"
                )
                if part in _LABELS:
                    numbers -= 1
                    column = api.Column(column.name, "nominal", _LABELS[part], ordered=True)
                cells.append(numbers)
                columns.append(column)
        return data.with_inputs(np.array(cells), columns)

    def formulas(self, inputs: Sequence[api.Column]) -> list[Node]:
        def named(number: Node, labels: Sequence[str]) -> Node:
            cases = ((call("=", number, at), own) for at, own in enumerate(labels, start=1))
            return call("if", *(term for case in cases for term in case))

        numbers = [(call(part, field(date)), part) for date in inputs for part in self.parts]
        return [named(own, _LABELS[part]) if part in _LABELS else own for own, part in numbers]

    def sources(self, n_inputs: int) -> list[list[int]]:
        return [[position] for position in range(n_inputs) for _ in self.parts]

    def describe(self) -> str:
        return f"Added the {', '.join(self.parts)} of {', '.join(self.names)}."


def _named_in_formula(params: Any, names: Collection[str]) -> list[str]:
    return formulas.names_in(formulas.parse(params.formula, names))


def _doubt(formula: str, data: api.Examples) -> str:
    """A warning about a label that no row has. It is no error, as a fold may well lack one."""
    try:
        formulas.check(formula, data.inputs, labels=True)
    except api.WorkbenchError as error:
        return f" But {error}"
    return ""


def _fit_formula(data: api.Examples, params: FormulaParams, context: api.Context) -> Formula:
    if not (name := params.name.strip()):
        raise api.WorkbenchError("Give the new column a name.")
    tree = formulas.check(params.formula, data.inputs)
    description = f"Computed {name} as {params.formula.strip()}.{_doubt(params.formula, data)}"
    return Formula(name, tree, description)


def _filter(data: api.Examples, params: FilterParams, context: api.Context) -> api.Rows:
    holds, _ = formulas.evaluate(formulas.check(params.formula, data.inputs, "condition"), data)
    kept = np.flatnonzero(holds == 1)
    text = f"Kept {len(kept):,} of {api.counted(len(data), 'row')}, where {params.formula.strip()}."
    if undecided := int(np.isnan(holds).sum()):
        text += f" Those left out include {api.counted(undecided, 'row')} where this is missing."
    return api.Rows(kept, text + _doubt(params.formula, data))


def _fit_date_parts(data: api.Examples, params: DatePartsParams, context: api.Context) -> DateParts:
    if not (parts := [part for part in _PARTS if getattr(params, part)]):
        raise api.WorkbenchError("Choose at least one part, such as the month.")
    return DateParts(parts, [column.name for column in data.inputs])


STEPS = [
    api.Preparation(
        "formula",
        "Formula column",
        _fit_formula,
        summary="Compute a column from others, as in a spreadsheet.",
        help=f"A condition gives a no/yes column. {_LANGUAGE}",
        params=FormulaParams,
        effect="add",
        reads_among=_named_in_formula,
        learns=lambda params: False,
    ),
    api.Preparation(
        "filter",
        "Filter rows",
        _filter,
        summary="Keep only the rows that meet a condition.",
        help=f"A row for which the condition is missing is not kept. {_LANGUAGE}",
        params=FilterParams,
        effect="rows",
        reads_among=_named_in_formula,
        learns=lambda params: False,
        drops_mistakes=lambda params: params.mistakes,
    ),
    api.Preparation(
        "date-parts",
        "Date parts",
        _fit_date_parts,
        summary="Add the year, month, weekday or hour of dates.",
        help="Parts let a model find patterns that recur, such as seasons or weekends.",
        params=DatePartsParams,
        effect="add",
        kinds=("date",),
        reads=lambda params: params.columns or None,
        learns=lambda params: False,
    ),
]
