"""A decision from what the user writes, in Python, on the command line or in the window."""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from workbench.data.columns import label_of
from workbench.errors import WorkbenchError, suggest
from workbench.evaluation.decisions import Decision

_OPTIONS = {
    "threshold": ("at",),
    "recall": ("accuracy", "precision"),
    "cost": ("costs",),
    "f1": (),
    "top": ("rows",),
}
_COST = re.compile(r"\s*(.+?) as (.+?)=\s*([-+]?[\d.]+(?:[eE][-+]?\d+)?)\s*(?:,|$)")
_COST_FORMS = (
    "Costs are a square matrix with actual classes in rows, a mapping {(actual, predicted): cost}, "
    "or text such as “yes as no = 5, no as yes = 1”."
)


def decision(kind: str, /, **options: Any) -> Decision:
    """A rule for the ``decision`` of ``fit`` and ``evaluate``.

    - "threshold", ``at=0.2``: the positive class from that probability.
    - "recall", ``accuracy=0.9`` or ``precision=0.5``: the highest recall that keeps that floor.
    - "cost", ``costs={("yes", "no"): 5}``: the class of least expected cost.
    - "f1": the threshold of the best F1.
    - "top", ``rows=100``: the positive class for so many rows of a table, the likeliest.
    """
    if kind not in _OPTIONS:
        raise WorkbenchError(f"There is no decision rule “{kind}”. {suggest(str(kind), _OPTIONS)}")
    allowed = _OPTIONS[kind]
    if len(options) != min(len(allowed), 1) or not options.keys() <= set(allowed):
        wanted = f"one option: {' or '.join(allowed)}" if allowed else "no options"
        raise WorkbenchError(f"The decision rule “{kind}” takes {wanted}.")
    match options:
        case {"at": value}:
            return Decision("threshold", _share("The threshold", value))
        case {"accuracy": value}:
            return Decision("recall", _share("The least accuracy", value), "accuracy")
        case {"precision": value}:
            return Decision("recall", _share("The least precision", value), "precision")
        case {"rows": value}:
            if (rows := _number("The number of rows", value)) < 1 or rows % 1:
                raise WorkbenchError(f"The number of rows must be whole and above 0, not {value}.")
            return Decision("top", rows, is_count=True)
        case {"costs": value}:
            return _of_costs(value)
    return Decision("f1")


def _number(name: str, value: Any) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not math.isfinite(number):
        raise WorkbenchError(f"{name} must be a number, not “{value}”.")
    return number


def _share(name: str, value: Any) -> float:
    is_percentage = isinstance(value, str) and value.strip().endswith("%")
    share = _number(name, value.strip()[:-1]) / 100 if is_percentage else _number(name, value)
    if not 0 <= share <= 1:
        raise WorkbenchError(f"{name} must be from 0 to 1, or from 0% to 100%, not {value}.")
    return round(share, 15)


def _of_costs(costs: Any) -> Decision:
    if isinstance(costs, str):
        if not costs.strip() or _COST.sub("", costs).strip():
            raise WorkbenchError(_COST_FORMS)
        costs = {(a.strip(), b.strip()): cost for a, b, cost in _COST.findall(costs)}
    if isinstance(costs, pd.DataFrame):
        costs = {(a, b): cost for a, line in costs.iterrows() for b, cost in line.items()}
    if isinstance(costs, Mapping):
        if not all(isinstance(pair, tuple) and len(pair) == 2 for pair in costs):
            raise WorkbenchError(_COST_FORMS)
        listed = [(label_of(a), label_of(b), _number("A cost", v)) for (a, b), v in costs.items()]
        return Decision("cost", costs=listed)
    try:
        matrix = np.array(costs, np.float64)
    except (TypeError, ValueError):
        raise WorkbenchError(_COST_FORMS) from None
    if matrix.ndim != 2 or len(matrix) != matrix.shape[1] or not np.isfinite(matrix).all():
        raise WorkbenchError(_COST_FORMS)
    return Decision("cost", matrix=matrix)
