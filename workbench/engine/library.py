"""The Python API. It runs plugins in the caller's process."""

import os
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from workbench.data.basket_layouts import LAYOUTS, Layout, LayoutName, suggest_layout
from workbench.data.baskets import Baskets
from workbench.data.dataset import Dataset
from workbench.data.loading import Source, load, load_any
from workbench.engine.basket_problem import baskets_of
from workbench.engine.catalogue import TechniqueInfo
from workbench.engine.fitted import FittedModel
from workbench.engine.registry import Registry, plugin_folders
from workbench.engine.runs import Run
from workbench.errors import WorkbenchError, suggest
from workbench.evaluation.validation import Method, Validation


def _registry() -> Registry:
    return _registry_for(tuple(plugin_folders()))


@cache
def _registry_for(folders: tuple[object, ...]) -> Registry:
    return Registry()


def techniques() -> list[TechniqueInfo]:
    """The installed techniques, each with its id, title, tasks and parameter schema."""
    return _registry().catalogue().techniques


def load_baskets(
    source: Source | Iterable[Iterable[Any]],
    layout: LayoutName | None = None,
    *,
    order: str | None = None,
    item: str | None = None,
    **options: Any,
) -> Baskets:
    """Baskets from a list of lists of items, or from a file or table.

    The ``layout`` is suggested unless given: "lines", "flags" (0/1 columns), "pairs" (rows with an
    ``order`` and an ``item`` column) or "table" (attribute = value). ``options`` are ``load``'s.
    """
    if isinstance(source, np.ndarray) and source.ndim == 2 and np.isin(source, (0, 1)).all():
        source, layout = pd.DataFrame(source), layout or "flags"
    if not isinstance(source, str | os.PathLike | pd.DataFrame | Dataset):
        return Baskets.of_lists(source)
    layout = layout or ("pairs" if order or item else None)
    if layout is not None:
        options["baskets"] = layout == "lines"
    data = load_any(source, **options)
    if isinstance(source, str | os.PathLike) and layout is None and len(data.roles) == 1:
        options["baskets"] = True  # one column can be nothing else
        data = load(source, **options)
    return baskets_of(data, choose_layout(data, layout, order, item))


def choose_layout(data: Dataset, name: str | None, order: str | None, item: str | None) -> Layout:
    """The suggested layout, with whatever the user has said of it."""
    if name is not None and name not in LAYOUTS:
        raise WorkbenchError(f"There is no layout “{name}”. {suggest(name, LAYOUTS)}")
    given: dict[str, Any] = {"name": name, "order": order, "item": item}
    return replace(suggest_layout(data), **{key: value for key, value in given.items() if value})


def _run(technique: str, data: Source | Baskets, seed: int, params: dict[str, Any]) -> Run:
    chosen = _registry()[technique]
    if "association" in chosen.tasks and not isinstance(data, Baskets):
        data = load_baskets(data)
    return Run(chosen, params, data if isinstance(data, Baskets) else load(data), seed)


def fit(technique: str, data: Source | Baskets, /, *, seed: int = 0, **params: Any) -> FittedModel:
    """Fit a technique to all the rows. ``params`` are the technique's own parameters."""
    return _run(technique, data, seed, params).model


def evaluate(
    technique: str,
    data: Source,
    /,
    *,
    folds: int | Iterable[Any] | None = None,
    split: float | None = None,
    test: Source | None = None,
    on_training: bool = False,
    positive: object = None,
    seed: int = 0,
    **params: Any,
) -> Any:
    """Score a technique by stratified 10-fold cross-validation, or by one of these.

    ``folds``: another number of folds, or a fold id for each row. ``split``: the share of rows to
    train on. ``test``: separate test rows. ``on_training``: the training rows, which flatters.

    The result is a ``ClassEvaluation`` or ``RegressionEvaluation``. A clustering is not tested but
    described, in a ``ClusterReport``.
    """
    validation = choose_validation(folds, split, test is not None, on_training)
    return _run(technique, data, seed, params).report(validation, positive, test)


def choose_validation(
    folds: int | Iterable[Any] | None, split: float | None, has_test: bool, on_training: bool
) -> Validation:
    asked: dict[Method, bool] = {
        "cv": folds is not None,
        "split": split is not None,
        "test-file": has_test,
        "training": on_training,
    }
    methods = [method for method, is_asked in asked.items() if is_asked]
    if len(methods) > 1:
        raise WorkbenchError("Choose only one of: folds, a split, test rows, the training rows.")
    validation = Validation(*methods[:1])  # type: ignore[arg-type]
    if folds is not None:
        is_count = isinstance(folds, int | np.integer)
        validation.folds = int(folds) if is_count else np.asarray(folds)  # type: ignore[arg-type]
    if split is not None:
        validation.train_share = split
    return validation
