"""Which rows a model learns from, and which test it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from workbench.data.arrays import Array, Ints
from workbench.data.columns import counted
from workbench.data.examples import Dependence, Examples
from workbench.data.records import Record
from workbench.errors import WorkbenchError
from workbench.learning.resampling import Cases, Resampling
from workbench.learning.sampling import stratified_share

Method = Literal[
    "cv", "leave-one-out", "bootstrap", "groups", "time", "split", "test-file", "training"
]
MOST_FITS = 10_000


class Validation(Record):
    """``folds`` is a count, or a fold id for each row of the table. ``column`` holds the groups,
    or the time. "cv" follows whatever groups and order the rows are found to have, unless they are
    declared ``independent``."""

    method: Method = "cv"
    folds: int | Array = 10
    train_share: float = 0.66
    test_path: str = ""
    repeats: int = 1
    samples: int = 30
    column: str = ""
    independent: bool = False

    @property
    def keeps_dependence(self) -> bool:
        """Whether the splits follow the groups and the order that the rows have been given."""
        return self.method in ("groups", "time") or (
            self.method == "cv" and not np.ndim(self.folds)
        )

    def check(self) -> None:
        method = self.method
        has_ids = method == "cv" and np.ndim(self.folds) > 0
        if method in ("cv", "groups", "time") and not has_ids:
            _check_count(self.folds, 2, "Cross-validation needs 2 or more folds")
        if method == "cv":
            _check_count(self.repeats, 1, "Cross-validation is done 1 or more times")
        if method == "bootstrap":
            _check_count(self.samples, 2, "The bootstrap needs 2 or more samples")
        if has_ids and self.repeats > 1:
            raise WorkbenchError(
                "Given folds cannot be repeated: they would be the same each time."
            )
        if method in ("groups", "time") and not self.column:
            raise WorkbenchError(f"Choose the column that holds the {method}.")
        share = self.train_share
        if method == "split" and not (isinstance(share, float) and 0 < share < 1):
            raise WorkbenchError(f"The training share must be between 0 and 1, not {share}.")

    def brief(self, is_grouped: bool, is_forward: bool) -> str:
        """A few words on a run that was tested so."""
        count = len(np.unique(self.folds)) if np.ndim(self.folds) else self.folds
        match self.method:
            case "cv" if is_forward:
                return "forward in time"
            case "cv":
                folds = f"{count} group folds" if is_grouped else f"{count} folds"
                return folds if self.repeats == 1 else f"{self.repeats} × {folds}"
            case "groups" | "time":
                return f"{count} folds by {self.column}"
            case "split":
                return f"{self.train_share:.0%} split"
        return {"test-file": "test file", "training": "training set"}.get(self.method, self.method)


def _check_count(value: object, least: int, demand: str) -> None:
    if not isinstance(value, int) or value < least:
        raise WorkbenchError(f"{demand}, not {value}.")


@dataclass(frozen=True)
class Plan:
    """The splits of an evaluation, with the ``cases`` that they divide."""

    splits: Resampling
    cases: Cases
    description: str


def plan(validation: Validation, answers: Examples, ids: Ints | None, seed: int) -> Plan:
    """Divide some rows. ``ids`` gives each its fold, if the user has."""
    rng, method, name = np.random.default_rng(seed), validation.method, validation.column
    keys = (answers.groups, answers.times) if validation.keeps_dependence else (ids, None)
    cases = Cases.of(answers, *keys)
    if len(cases) < 2:
        raise WorkbenchError("One row cannot be divided into training and test rows.")
    is_keyed = ids is not None or method in ("groups", "time")
    if is_keyed and cases.groups is None and cases.times is None:
        what = f"values in “{name}”" if ids is None else "fold ids"
        raise WorkbenchError(f"Cross-validation needs 2 or more different {what}.")
    if method == "split":
        training = stratified_share(cases.y, validation.train_share, rng)
        splits = Resampling(1, lambda _: cases.split(~training))
        text = f"Trained on {validation.train_share:.0%} of the rows, tested on the rest"
    elif method == "bootstrap":
        count = validation.samples
        splits = Resampling(count, lambda n: cases.bootstrap(np.random.default_rng([seed, n])))
        text = f"Bootstrap, {count:,} samples, each tested on the rows not drawn"
    elif method == "leave-one-out":
        _check_fits(answers.n_cases)
        splits, text = cases.dealt([np.arange(len(cases))]), f"Leave-one-out, {len(cases):,} fits"
    elif ids is not None and cases.groups is not None:
        splits = cases.dealt([cases.groups])
        text = f"Cross-validation on {len(splits)} given folds"
    else:
        folds, repeats = int(validation.folds), validation.repeats if method == "cv" else 1
        _check_fits(min(folds, len(cases)) * repeats)
        splits = cases.folds(folds, rng, repeats)
        text = _folds_text(cases, answers.find_dependence(), len(splits), repeats)
    _check_fits(len(splits))
    return Plan(splits, cases, text)


def _folds_text(cases: Cases, found: Dependence, n_splits: int, repeats: int) -> str:
    if cases.times is not None:
        periods, order = counted(n_splits, "period"), found.order_name
        text = f"Forward in {order}: {periods}, each predicted from those before it"
    else:
        text = f"{n_splits // repeats}-fold cross-validation"
        text = text if repeats == 1 else f"{text}, {repeats} times"
        text = f"Stratified {text}" if cases.groups is None else text
    return text if cases.groups is None else f"{text}, keeping {groups_text(found)} together"


def groups_text(found: Dependence) -> str:
    kinds = [f"each {name}" for name in found.group_columns]
    return " and ".join([*kinds, "copies of a row"] if found.has_copies else kinds)


def _check_fits(count: int) -> None:
    if count > MOST_FITS:
        raise WorkbenchError(
            f"This would take {count:,} fits; the limit is {MOST_FITS:,}. Use 10 folds."
        )


def given_folds(ids: Array, n_rows: int) -> Ints:
    if ids.shape != (n_rows,):
        raise WorkbenchError(
            f"folds must be a whole number, or one fold id for each of the {n_rows:,} rows."
        )
    codes = pd.factorize(ids, sort=True)[0]
    if (codes < 0).any():
        raise WorkbenchError(f"Row {int(np.argmin(codes)) + 1:,} has no fold id.")
    return codes
