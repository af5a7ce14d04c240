"""The Python API. It runs plugins in the caller's process."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np

from workbench.data.loading import Source, load
from workbench.engine.catalogue import TechniqueInfo
from workbench.engine.fitted import FittedModel
from workbench.engine.registry import Registry, plugin_folders
from workbench.engine.runs import Run
from workbench.errors import WorkbenchError
from workbench.evaluation.results import Evaluation
from workbench.evaluation.validation import Method, Validation


def _registry() -> Registry:
    return _registry_for(tuple(plugin_folders()))


@cache
def _registry_for(folders: tuple[object, ...]) -> Registry:
    return Registry()


def techniques() -> list[TechniqueInfo]:
    """The installed techniques, each with its id, title, tasks and parameter schema."""
    return _registry().catalogue().techniques


def fit(technique: str, data: Source, /, *, seed: int = 0, **params: Any) -> FittedModel:
    """Fit a technique to all the rows. ``params`` are the technique's own parameters."""
    return Run(_registry()[technique], params, load(data), seed).model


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
) -> Evaluation:
    """Score a technique by stratified 10-fold cross-validation, or by one of these.

    ``folds``: another number of folds, or a fold id for each row. ``split``: the share of rows to
    train on. ``test``: separate test rows. ``on_training``: the training rows, which flatters.
    """
    validation = choose_validation(folds, split, test is not None, on_training)
    run = Run(_registry()[technique], params, load(data), seed)
    return run.evaluate(validation, positive, test)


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
