"""Which rows a model learns from, and which test it."""

from typing import Literal

import numpy as np
import pandas as pd

from workbench.data.arrays import Array, Ints
from workbench.data.examples import Examples
from workbench.data.records import Record
from workbench.errors import WorkbenchError
from workbench.learning.sampling import stratified_folds, stratified_share

Method = Literal["cv", "split", "test-file", "training"]


class Validation(Record):
    """``folds`` is a count, or a fold id for each row of the table."""

    method: Method = "cv"
    folds: int | Array = 10
    train_share: float = 0.66
    test_path: str = ""

    def check(self) -> None:
        is_count = isinstance(self.folds, int) and self.folds >= 2
        if self.method == "cv" and not is_count and np.ndim(self.folds) == 0:
            raise WorkbenchError(f"Cross-validation needs 2 or more folds, not {self.folds}.")
        share = self.train_share
        if self.method == "split" and not (isinstance(share, float) and 0 < share < 1):
            raise WorkbenchError(f"The training share must be between 0 and 1, not {share}.")

    @property
    def n_fits(self) -> int:
        """How many models testing needs, beside that of all the rows."""
        if self.method != "cv":
            return int(self.method == "split")
        return self.folds if isinstance(self.folds, int) else len(np.unique(self.folds))

    @property
    def brief(self) -> str:
        if self.method == "cv":
            return f"{self.n_fits} folds"
        if self.method == "split":
            return f"{self.train_share:.0%} split"
        return "test file" if self.method == "test-file" else "training set"


class Plan(Record):
    """Pairs of training and test positions, with a description for the user."""

    pairs: list[tuple[Ints, Ints]]
    description: str


def plan(validation: Validation, data: Examples, n_table_rows: int, seed: int) -> Plan:
    """Divide ``data``, the usable rows of a table, for cross-validation or a percentage split."""
    if len(data) < 2:
        raise WorkbenchError("One row cannot be divided into training and test rows.")
    rng = np.random.default_rng(seed)
    if validation.method == "split":
        share = validation.train_share
        training = stratified_share(data.y, share, rng)
        pair = np.flatnonzero(training), np.flatnonzero(~training)
        return Plan([pair], f"Trained on {share:.0%} of the rows, tested on the rest")
    if isinstance(validation.folds, int):
        fold_of = stratified_folds(data.y, min(validation.folds, len(data)), rng)
        kind = "Stratified {}-fold cross-validation"
    else:
        fold_of = _given_folds(validation.folds, n_table_rows)[data.rows]
        kind = "Cross-validation on {} given folds"
    pairs: list[tuple[Ints, Ints]] = [
        (np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold))
        for fold in np.unique(fold_of)
    ]
    if len(pairs) < 2:
        raise WorkbenchError("Cross-validation needs 2 or more different fold ids.")
    return Plan(pairs, kind.format(len(pairs)))


def _given_folds(ids: Array, n_rows: int) -> Ints:
    if ids.shape != (n_rows,):
        raise WorkbenchError(
            f"folds must be a whole number, or one fold id for each of the {n_rows:,} rows."
        )
    codes = pd.factorize(ids, sort=True)[0]
    if (codes < 0).any():
        raise WorkbenchError(f"Row {int(np.argmin(codes)) + 1:,} has no fold id.")
    return codes
