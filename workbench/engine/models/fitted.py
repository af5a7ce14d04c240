"""A technique's model, with the columns and preparation around it."""

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from workbench.api.context import Context
from workbench.api.model import Advice, AssociationModel, ClusterModel, Model
from workbench.api.params import Params, PredictorParams
from workbench.api.technique import Capabilities, Technique
from workbench.data.arrays import Array, Floats
from workbench.data.baskets import Baskets
from workbench.data.columns import Column
from workbench.data.dataset import Dataset
from workbench.data.examples import Examples, decode
from workbench.data.loading import Source, read_like, unread_notes
from workbench.data.readers.table import FIRST_RELEASE_READING
from workbench.data.records import Record
from workbench.data.soundness import require, require_shape
from workbench.engine.models.training_ranges import TrainingRanges
from workbench.engine.models.tuned import Tuned
from workbench.engine.plugins.blame import blaming
from workbench.engine.recipes.fitted_steps import FittedStep, encode_through, needed_for
from workbench.errors import WorkbenchError
from workbench.evaluation.calibration import Calibration
from workbench.evaluation.decisions import Rule
from workbench.learning.cases import resampled
from workbench.learning.preparation import Bins, Impute, Indicators, Step
from workbench.learning.target_encoding import TargetEncoding

MOST_CLUSTERS = 1_000


class FittedModel(Record):
    """What ``workbench.fit`` returns. ``model`` is the technique's own; ``notes`` say what the
    host did to the data. The user's ``recipe`` makes the ``inputs``; the ``steps`` then make up
    for what the technique cannot take. ``calibration`` corrects its probabilities, and after
    balancing, ``real_counts`` holds what its trees and rules are shown with."""

    technique: str
    title: str
    params: dict[str, Any]
    inputs: tuple[Column, ...]
    target: Column | None
    steps: list[Step]
    model: Model
    notes: list[str]
    reading: dict[str, str]
    recipe: tuple[FittedStep, ...] = ()
    tuned: Tuned | None = None
    rule: Rule | None = None
    calibration: Calibration | None = None
    real_counts: dict[str, Floats] | None = None
    ranges: TrainingRanges | None = None

    state_version: ClassVar[int] = 2

    @classmethod
    def upgrade(cls, fields: dict[str, Any], version: int) -> dict[str, Any]:
        """An older model may have a threshold at 0.699999988, which 0.7 would be beyond,
        and it learned hours and weekdays in UTC."""
        return fields | {"reading": fields["reading"] | FIRST_RELEASE_READING}

    def verify(self) -> None:
        from workbench.engine.models.problem import MOST_CLASSES  # which imports this module

        is_descriptive = isinstance(self.model, AssociationModel | ClusterModel)
        require(self.target is not None or is_descriptive, "it has no target")
        require(
            len({own.name for own in self.inputs}) == len(self.inputs), "a column is there twice"
        )
        columns = filter(None, [*self.inputs, self.target])
        require(all(own.kind != "text" for own in columns), "it takes a column of free text")
        markers = json.loads(self.reading.get("given_missing", "[]"))
        require(isinstance(markers, list), "its markers of missing values are no list")
        # A row of gaps shows both the columns that the model will get, and what fills them.
        gaps = Examples.unlabelled(np.full((len(self.inputs), 1), np.nan), self.inputs)
        data = replace(gaps, target=self.target)
        require(data.n_classes <= MOST_CLASSES, "it has too many classes")
        for step in self.steps:
            is_own = type(step) in (TargetEncoding, Bins, Impute, Indicators)
            require(is_own, "a step is not the host's")
            if isinstance(step, TargetEncoding):
                sizes = {at: len(data.inputs[at].values) for at in step.means}
                require(
                    all(step.means[at].shape[1] == n + 1 for at, n in sizes.items()),
                    "a mean is lacking",
                )
            data = step.transform(data)
            require_shape((len(data.inputs), 1), data.by_column)
            for column, (cell,) in zip(data.inputs, data.by_column, strict=True):
                if column.values or not column.is_nominal:
                    require(not (column.values and cell < 0), "it fills in an unknown label")
                    column.format(cell)  # fails past the last label, or outside the calendar
        self.model.verify_for(data)
        if self.rule:
            self.rule.verify_for(data.n_classes)
        if self.calibration:
            self.calibration.verify_for(data.n_classes)
        if self.ranges:
            self.ranges.verify_for(self.sources)

    @classmethod
    def fit(
        cls, technique: Technique, params: Params, data: Examples | Baskets, context: Context
    ) -> "FittedModel":
        """Fit the preparation that the technique needs, then the technique, on these rows only."""
        named = (technique.id, technique.title, params.model_dump(mode="json"))
        if isinstance(data, Baskets):
            model = _fit_own(technique, params, data, context, AssociationModel)
            return cls(*named, (), None, [], model, [], {})
        steps, prepared = _prepare(data, technique.capabilities, params, context.threads)
        notes = [step.describe() for step in steps if step.describe()]
        if not technique.capabilities.weights and np.any(data.weights != 1):
            prepared = resampled(prepared, context.rng)
            notes.append(f"{technique.title} takes no weights, so rows were drawn by weight.")
        model = _fit_own(
            technique, params, prepared, context, Model if data.target else ClusterModel
        )
        return cls(*named, data.inputs, data.target, steps, model, notes, {})

    @property
    def summary(self) -> dict[str, Any]:
        with blaming(self.title):
            return dict(self.model.summary())

    @property
    def sources(self) -> list[Column]:
        """The columns that new rows need."""
        return needed_for(self.inputs, self.recipe)[0]

    @property
    def idle_sources(self) -> set[str]:
        """Those of the ``sources`` whose values can change no prediction."""
        idle = {n for step in self.steps if isinstance(step, TargetEncoding) for n in step.idle}
        used = needed_for([own for own in self.inputs if own.name not in idle], self.recipe)[0]
        return {own.name for own in self.sources} - {own.name for own in used}

    @property
    def advice(self) -> list[Advice]:
        """The technique's own warnings about this model."""
        with blaming(self.title):
            return list(self.model.advice())

    def __repr__(self) -> str:
        return f"<{self.title} model: {self.summary}>"

    def predict(self, rows: Source) -> "pd.Series[Any]":
        """The predicted label, number or cluster of each row. Columns are matched by name.

        ``attrs["notes"]`` of the result counts any cells that had to be treated as missing, and
        rows far outside the training range. A rule for the top rows picks them among ``rows``.
        """
        data, notes = self.examples(rows, check_ranges=True)
        values: Any
        values, probabilities = self.apply(data)
        if self.rule and self.rule.top_rows and probabilities is not None:
            values = self.rule.decide_together(probabilities)
            notes += self.top_notes(len(values))
        if self.target is not None and self.target.is_nominal:
            labels = np.asarray(decode(np.arange(len(self.target.values)), self.target))
            values = pd.Series(labels).array.take(values)  # each label is converted only once
        elif self.target is not None:
            values = np.asarray(decode(values, self.target))
        name = self.target.name if self.target else "cluster"
        result = pd.Series(values, _index_of(rows), name=name)
        result.attrs["notes"] = notes
        return result

    def predict_proba(self, rows: Source) -> pd.DataFrame:
        """The probability of each class, a column per class."""
        if self.target is None or not self.target.is_nominal:
            raise WorkbenchError("Only a model that predicts classes has probabilities.")
        data, notes = self.examples(rows, check_ranges=True)
        result = pd.DataFrame(self.apply(data)[1], _index_of(rows), pd.Index(self.target.values))
        result.attrs["notes"] = notes
        return result

    def top_notes(self, n_rows: int) -> list[str]:
        """What a rule for the top rows, if the model has one, does with a table of that size."""
        if not (self.rule and self.rule.top_rows and self.target):
            return []
        return [self.rule.describe_top(self.target.labels[self.rule.positive], n_rows)]

    def prepared(self, data: Examples) -> Examples:
        for step in self.steps:
            data = step.transform(data)
        return data

    def prepared_for_training(self, data: Examples) -> Examples:
        """The training rows as the technique got them."""
        for step in self.steps:
            data = (
                step.cross_fitted(data)
                if isinstance(step, TargetEncoding)
                else step.transform(data)
            )
        return data

    def apply(self, data: Examples) -> tuple[Array, Floats | None]:
        """Predictions for encoded rows, and for classes their probabilities too."""
        data = self.prepared(replace(data.without_target(), target=self.target))
        with blaming(self.title):
            output = np.asarray(self.model.predict(data), np.float64)
        shape = (len(data), data.n_classes) if data.n_classes else (len(data),)
        if output.shape != shape:
            raise WorkbenchError(f"{self.title} predicted the shape {output.shape}, not {shape}.")
        if not np.isfinite(output).all():
            raise WorkbenchError(f"{self.title} predicted NaN or infinity.")
        if self.target is None:
            if (
                np.any(output != np.floor(output))
                or output.min() < -1
                or output.max() >= MOST_CLUSTERS
            ):
                raise WorkbenchError(
                    f"{self.title}'s clusters are not whole numbers from -1 to {MOST_CLUSTERS - 1}."
                )
            return output.astype(np.int64), None
        if not data.n_classes:
            return output, None
        errors = np.abs(np.einsum("ij->i", output) - 1)
        if output.min(initial=0) < 0 or errors.max(initial=0) > 2e-5:
            raise WorkbenchError(f"{self.title}'s probabilities are negative or do not sum to 1.")
        shares = output if self.calibration is None else self.calibration.apply(output)
        with blaming(self.title):
            return self.rule.decide(shares) if self.rule else self.model.decide(output), shares

    def estimate(self, data: Examples) -> Array:
        """The probabilities of classes, or else the predicted numbers."""
        predicted, probabilities = self.apply(data)
        return predicted if probabilities is None else probabilities

    def reasons(self, data: Examples) -> Sequence[str] | None:
        """The rule that fired for each encoded row; None if the technique has no such rules."""
        data = self.prepared(replace(data.without_target(), target=self.target))
        with blaming(self.title):
            reasons = self.model.reasons(data)
            if reasons is not None and len(reasons) != len(data):
                raise WorkbenchError(f"{self.title} did not give one reason for each row.")
        return reasons

    def examples(self, rows: Source, check_ranges: bool = False) -> tuple[Examples, list[str]]:
        """New rows after the recipe, encoded, with notes on cells that could not be used."""
        if isinstance(self.model, AssociationModel):
            raise WorkbenchError(f"{self.title} finds patterns; it does not predict.")
        data = read_like(rows, self.sources, self.reading)
        encoded = encode_through(self.recipe, data, self.inputs)
        notes = unread_notes(data, self.sources) + encoded.notes
        if check_ranges and self.ranges:
            notes += self.ranges.notes(data, self.sources)
        return Examples.unlabelled(encoded.by_column, self.inputs), notes


def _prepare(
    data: Examples, able: Capabilities, params: Params, threads: int
) -> tuple[list[Step], Examples]:
    steps: list[Step] = []
    if (
        isinstance(params, PredictorParams)
        and params.encode_categories
        and (encoding := TargetEncoding.fit(data, params.most_categories))
    ):
        steps, data = [encoding], encoding.cross_fitted(data)
    needed: list[tuple[bool, Callable[[Examples], Step]]] = [
        (not able.numeric and not all(c.is_nominal for c in data.inputs), Bins.equal_frequency),
        (not able.missing, partial(Impute.fit, threads=threads)),
        (not able.nominal and any(c.is_nominal for c in data.inputs), Indicators.fit),
    ]
    for is_needed, fit_step in needed:
        if is_needed:
            steps.append(fit_step(data))
            data = steps[-1].transform(data)
    return steps, data


def _fit_own(
    technique: Technique, params: Params, data: object, context: Context, kind: type[Model]
) -> Model:
    with blaming(technique.title):
        model = technique.fit(data, params, context)
    if not isinstance(model, kind):
        found = type(model).__name__
        raise WorkbenchError(f"{technique.title} returned {found}, not an api.{kind.__name__}.")
    return model


def _index_of(rows: Source) -> "pd.Index[Any] | None":
    return None if isinstance(rows, str | os.PathLike | Dataset) else rows.index
