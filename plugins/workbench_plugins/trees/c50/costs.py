"""Misclassification costs, as an analyst writes them: "yes predicted as no = 5; …"."""

import re

import numpy as np

from workbench import api

_NAME = r'"(?:[^"]|"")*"|[^;\n]+?'
_ENTRY = re.compile(
    rf"(?P<actual>{_NAME}) +(?:predicted +)?as +(?P<predicted>{_NAME}) *[=:] *"
    r"(?P<cost>[-+]?[\d.,]+(?:e[-+]?\d+)?)\s*?(?:[;\n][;\s]*|$)",
    re.IGNORECASE,
)
_MOST_COST = 1e9
_LEAST_FACTOR = 1e-3  # of the largest, so that a class whose errors are free keeps some weight


def cost_matrix(text: str | None, target: api.Column) -> api.Floats | None:
    """``matrix[actual, predicted]``, with 1 for each error that is not listed; None if all are."""
    labels = list(target.labels)
    usual = 1 - np.eye(len(labels))
    matrix, seen, rest = usual.copy(), set(), (text or "").strip()
    while rest:
        if not (entry := _ENTRY.match(rest)):
            raise api.WorkbenchError(
                f"The cost “{rest.split(';')[0]}” cannot be read. Write the actual class first, as "
                f"in “{labels[-1]} predicted as {labels[0]} = 5”, with semicolons between costs."
            )
        pair = _position(entry["actual"], target), _position(entry["predicted"], target)
        error = f"“{labels[pair[0]]} predicted as {labels[pair[1]]}”"
        cost = _amount(entry["cost"], error)
        if pair[0] == pair[1] and cost:
            raise api.WorkbenchError(f"{error} is a right prediction, so it cannot have a cost.")
        if pair in seen:
            raise api.WorkbenchError(f"The cost of {error} is given twice.")
        seen.add(pair)
        matrix[pair], rest = cost, rest[entry.end() :]
    if seen and not matrix.any():
        raise api.WorkbenchError("At least one kind of error must cost more than 0.")
    return None if np.array_equal(matrix, usual) else matrix


def _position(written: str, target: api.Column) -> int:
    labels, name = list(target.labels), written.strip()
    if name not in labels and len(name) > 1 and name[0] == name[-1] == '"':
        name = name[1:-1].replace('""', '"')
    if name in labels:
        return labels.index(name)
    alike = [k for k, label in enumerate(labels) if label.casefold() == name.casefold()]
    if len(alike) == 1:
        return alike[0]
    shown = ", ".join(f"“{label}”" for label in labels[:10]) + (", …" if labels[10:] else "")
    raise api.WorkbenchError(
        f"The costs name “{name}”, which is not a class of {target.name}. Its classes are {shown}. "
        "Put semicolons between costs, and double quotes around a class that holds “;” or “as”."
    )


def _amount(written: str, error: str) -> float:
    # As in the form's number fields, a comma is a decimal mark unless it groups thousands.
    is_grouped = re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", written)
    try:
        cost = float(written.replace(",", "" if is_grouped else "."))
    except ValueError:
        cost = np.nan
    if not 0 <= cost <= _MOST_COST:
        raise api.WorkbenchError(
            f"The cost of {error} must be a number from 0 to {_MOST_COST:,.0f}, not {written}."
        )
    return cost


def class_factors(costs: api.Floats | None, data: api.Examples) -> api.Floats:
    """Class weights in proportion to the cost of missing each, which keep the total weight."""
    if costs is None:
        return np.ones(data.n_classes)
    factors = np.maximum(costs.sum(axis=1), _LEAST_FACTOR * costs.sum(axis=1).max())
    return np.asarray(factors * data.weights.sum() / (factors[data.y] @ data.weights))
