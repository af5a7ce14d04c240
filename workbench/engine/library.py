"""The Python API. It runs plugins in the caller's process."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from workbench.data.basket_layouts import LAYOUTS, Layout, LayoutName, suggest_layout
from workbench.data.baskets import Baskets
from workbench.data.columns import Kind, Note, Role, label_of
from workbench.data.dataset import Dataset
from workbench.data.loading import Source, load, load_any
from workbench.data.options import validated
from workbench.engine import checking
from workbench.engine.checking import Finding
from workbench.engine.models.basket_problem import baskets_of
from workbench.engine.models.tree_editing import TreeEdit
from workbench.engine.plugins.catalogue import TechniqueInfo
from workbench.engine.plugins.current import registry
from workbench.engine.recipes.prepared import StepSpec
from workbench.engine.recipes.recipe import Recipe
from workbench.engine.running.runs import Run
from workbench.engine.running.spec import RunSpec, Tuning
from workbench.errors import WorkbenchError, suggest
from workbench.evaluation.decisions import Decision
from workbench.evaluation.validation import Method, Validation


def techniques() -> list[TechniqueInfo]:
    """The installed techniques, each with its id, title, tasks and parameter schema."""
    return registry().catalogue().techniques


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


def step(
    step_id: str,
    /,
    *,
    role: Role | None = None,
    roles: Mapping[str, Role] | None = None,
    kinds: Mapping[str, Kind] | None = None,
    **params: Any,
) -> StepSpec:
    """A step of a recipe, for the ``steps`` of ``fit``, ``evaluate`` and ``prepare``.

    ``role`` is for the column that a formula makes, such as "target". ``roles`` and ``kinds`` are
    for any columns after the step.
    """
    declared = registry().step(step_id)
    checked = validated(declared.params, params, "parameter")
    if role is not None and not hasattr(checked, "name"):
        raise WorkbenchError(f"{declared.title} makes no named column, so it takes no role.")
    roles = dict(roles or {}) | ({} if role is None else {getattr(checked, "name", ""): role})
    given = checked.model_dump(mode="json", exclude_unset=True)
    return StepSpec(step_id, given, roles, dict(kinds or {}))


@dataclass(frozen=True, eq=False, repr=False)
class _LearntTable(Dataset):
    """What ``prepare`` gives when a step has learnt from the rows or chosen them by their target,
    with how it was made."""

    made_from: tuple[Dataset, Sequence[StepSpec], Dataset] = field(kw_only=True)


def prepare(data: Source, steps: Sequence[StepSpec], *, seed: int = 0) -> Dataset:
    """The table after some steps, to look at or to save; ``notes`` say what each did.

    They learn from all the rows, so ``evaluate`` goes back to the data and learns them again.
    """
    source, earlier = _unprepared(data)
    recipe = Recipe([*earlier, *steps], registry(), source)
    prepared = recipe.apply(source, seed)
    table = replace(prepared.filtered, notes=(*prepared.table.notes, *map(Note, prepared.notes)))
    if not recipe.learns and prepared.passed is None:
        return table
    return _LearntTable(**_fields(table), made_from=(source, [*earlier, *steps], table))


def _fields(data: Dataset) -> dict[str, Any]:
    return {own.name: getattr(data, own.name) for own in fields(Dataset)}


def check(data: Source) -> list[Finding]:
    """What in a table would mislead a model, most serious first."""
    return checking.check(load(data))


def _unprepared(data: Source) -> tuple[Dataset, Sequence[StepSpec]]:
    if not isinstance(data, _LearntTable):
        return replace(load(data), source_rows=None), ()
    source, steps, table = data.made_from
    if data.frame is not table.frame or data.roles != table.roles:
        if not Recipe(steps, registry(), None).learns:  # the filter may not concern its new target
            return replace(Dataset(**_fields(data)), source_rows=None), ()
        raise WorkbenchError(
            "Steps have learnt from all of these rows, and the table has been changed since. "
            "Make the change to the original data, and give the steps as steps=[…]."
        )
    return source, steps


def tuning(
    method: Literal["grid", "random"] = "grid",
    /,
    *,
    metric: str | None = None,
    inner_folds: int = 5,
    most: int = 20,
    **ranges: Iterable[Any] | None,
) -> Tuning:
    """A search for ``tune``. ``ranges`` gives parameters their values, or None for the declared
    ones. A random search tries at ``most`` that many settings."""
    if method not in ("grid", "random"):
        raise WorkbenchError(f"A search is “grid” or “random”, not {method!r}.")
    for name, values in ranges.items():
        if values is not None and (isinstance(values, str) or not isinstance(values, Iterable)):
            raise WorkbenchError(f"The values of {name} to try must be a list, not {values!r}.")
    lists = {
        name: None
        if values is None
        else [v.item() if isinstance(v, np.generic) else v for v in values]
        for name, values in ranges.items()
    }
    return Tuning(method, lists, metric, most, inner_folds)


def start(
    technique: str,
    data: Source | Baskets,
    /,
    *,
    folds: int | Iterable[Any] | None = None,
    repeats: int = 1,
    group: str | None = None,
    time: str | None = None,
    leave_one_out: bool = False,
    bootstrap: int | None = None,
    split: float | None = None,
    test: Source | None = None,
    on_training: bool = False,
    independent: bool = False,
    positive: object = None,
    steps: Sequence[StepSpec] = (),
    tune: Tuning | bool = False,
    decision: Decision | None = None,
    edits: Sequence[TreeEdit] | None = None,
    layout: Layout | None = None,
    seed: int = 0,
    scheduler: str | None = None,
    **params: Any,
) -> Run:
    """A run with the options of ``evaluate``, of which nothing is worked out yet."""
    validation = choose_validation(
        folds, repeats, group, time, leave_one_out, bootstrap, split, test is not None, on_training
    )
    if not isinstance(tune, Tuning | bool):
        raise WorkbenchError("tune is True, or a search made with workbench.tuning.")
    if not isinstance(decision, Decision | None):
        raise WorkbenchError("A decision rule is made with workbench.decision.")
    spec = RunSpec(
        technique,
        params,
        replace(validation, independent=bool(independent)),
        None if positive is None else label_of(positive),
        seed,
        layout,
        tuning=tune if isinstance(tune, Tuning) else Tuning() if tune else None,
        decision=decision,
        edits=None if edits is None else list(edits),
    )
    if "association" in registry()[technique].tasks and not (
        isinstance(data, Baskets) or steps or layout
    ):
        data = load_baskets(data)
    table = data if isinstance(data, Baskets) else replace(load(data), source_rows=None)
    return Run(registry(), spec, table, steps, test, scheduler)


def start_test(technique: str, data: Source, /, **options: Any) -> Run:
    """Like ``start``, but steps that have already learnt from the data will learn again."""
    if isinstance(data, _LearntTable):
        data, earlier = _unprepared(data)
        options["steps"] = [*earlier, *options.get("steps", ())]
    return start(technique, data, **options)


def evaluate(technique: str, data: Source, /, **options: Any) -> Any:
    """Score a technique, with its own parameters, by 10-fold cross-validation.

    The folds keep the rows of one customer and copies of a row together, and run forward in time
    where the target is serially dependent. ``method`` of the result says which was done.

    - ``folds``: another number of folds, or a fold id for each row; ``repeats`` of them.
    - ``independent``: plain stratified folds, and a test file's copies of training rows are scored.
    - ``group``: a column whose rows stay together. ``time``: one by which to predict forward.
    - ``leave_one_out``; ``bootstrap``: a number of samples; ``split``: the share to train on.
    - ``test``: separate test rows. ``on_training``: the training rows, which flatters.
    - ``positive``: the class of interest. ``seed``: of all random choices.
    - ``steps``, ``tune`` and ``decision``: each is learnt without the rows that test it.
    - ``edits``: changes to a tree.
    - ``scheduler``: the address of a Dask cluster, which then does the fits.

    The result is a ``ClassEvaluation`` or ``RegressionEvaluation``. A clustering is not tested but
    described, in a ``ClusterReport``.
    """
    return start_test(technique, data, **options).report


def choose_validation(
    folds: Any,
    repeats: int,
    group: str | None,
    time: str | None,
    leave_one_out: bool,
    bootstrap: int | None,
    split: float | None,
    has_test: bool,
    on_training: bool,
) -> Validation:
    asked: dict[Method, bool] = {
        "groups": group is not None,
        "time": time is not None,
        "cv": repeats != 1 or (folds is not None and group is None and time is None),
        "leave-one-out": leave_one_out,
        "bootstrap": bootstrap is not None,
        "split": split is not None,
        "test-file": has_test,
        "training": on_training,
    }
    methods = [method for method, is_asked in asked.items() if is_asked]
    if len(methods) > 1:
        raise WorkbenchError(f"Choose only one of these ways to test: {', '.join(methods)}.")
    if folds is not None:
        folds = int(folds) if isinstance(folds, int | np.integer) else np.asarray(folds)
    given = {"folds": folds, "train_share": split, "samples": bootstrap, "column": group or time}
    chosen = {name: value for name, value in given.items() if value is not None}
    return replace(Validation(next(iter(methods), "cv"), repeats=repeats), **chosen)
