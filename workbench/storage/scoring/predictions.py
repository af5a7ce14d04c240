"""The columns that scoring adds."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from workbench.data.arrays import Bools, Ints
from workbench.data.columns import Column
from workbench.data.dataset import Dataset
from workbench.data.writers.table import TEXT
from workbench.engine.models.fitted import FittedModel
from workbench.errors import WorkbenchError

MARK = "out_of_range"


def predictions(model: FittedModel, data: Dataset, top: Ints, reasons: bool) -> dict[str, pa.Array]:
    """``top`` holds those of these rows that a rule for the top rows has picked."""
    examples, _ = model.examples(data)
    predicted, probabilities = model.apply(examples)
    if model.rule and model.rule.top_rows and probabilities is not None:
        predicted = model.rule.calling(top, probabilities)
    added = {"prediction": pa.array(predicted)}
    if model.target is not None and probabilities is not None:
        added["prediction"] = _classes(model.target).take(predicted)
        for label, own in zip(model.target.labels, probabilities.T, strict=True):
            added[f"probability_{label}"] = pa.array(np.ascontiguousarray(own))
    if reasons:
        if (fired := model.reasons(examples)) is None:
            raise WorkbenchError(f"{model.title} has no rule to give for a prediction.")
        added["rule"] = pa.array(fired, TEXT)
    return added


def marks(is_far: Bools, names: Sequence[str]) -> pa.Array:
    """For each row the names of its columns that are far outside their range, or else null."""
    texts = np.full(is_far.shape[1], "", object)
    for at in np.flatnonzero(is_far.any(axis=1)).tolist():
        earlier = texts[is_far[at]]
        texts[is_far[at]] = np.where(earlier == "", names[at], earlier + f", {names[at]}")
    return pa.array(texts, TEXT, mask=~is_far.any(axis=0))


def free_names(wanted: Sequence[str], taken: Sequence[str]) -> list[str]:
    """Names that differ from the taken ones in more than case, which databases ignore."""
    used, names = {name.strip().casefold() for name in taken}, []
    for base in wanted:
        name, number = base, 1
        while name.casefold() in used:
            number += 1
            name = f"{base} ({number})"
        used.add(name.casefold())
        names.append(name)
    return names


def _classes(target: Column) -> pa.Array:
    types = set(map(type, target.values))
    is_typed = len(types) == 1 and types != {str}
    return pa.array(target.values) if is_typed else pa.array(target.labels, TEXT)
