"""Finding how a run's probabilities must be corrected, from held-out training rows."""

from typing import TYPE_CHECKING

import numpy as np

from workbench.api.context import Context
from workbench.api.params import Params, ProbabilityParams
from workbench.data.arrays import Floats
from workbench.data.examples import Examples
from workbench.engine.models.fitted import FittedModel
from workbench.errors import WorkbenchError
from workbench.evaluation.calibration import Calibration, calibrated
from workbench.learning.cases import case_counts
from workbench.learning.resampling import Split, holdout

if TYPE_CHECKING:
    from workbench.engine.running.runs import Run

_FOLDS = 4
_LEAST_CASES = 20
_ENOUGH_CASES, _ENOUGH_RARE = 2_000, 200
_MOST_ROWS = 20_000


def real_training_rows(run: "Run") -> Examples | None:
    """The model's training rows as they were, if a step has changed the shares of the classes."""
    answers, learnt, prepared = run.folds.answers, run.problem.examples, run.prepared
    if not answers.n_classes or prepared.training is None:
        return None
    rows = (run.held_out or run.folds.whole).training_rows(run.folds.targets)
    kept = prepared.filtered.rows
    rows = rows.take(np.flatnonzero(np.isin(rows.rows, kept)))
    return None if np.allclose(_shares(rows), _shares(learnt), rtol=1e-9, atol=0) else rows


def calibration_of(run: "Run", params: Params) -> Calibration | None:
    """One map serves the model and all its tests, so that a threshold means the same in both."""
    if not run.folds.answers.n_classes:
        return None
    learnt, real_rows = _shares(run.problem.examples), real_training_rows(run)
    real = learnt if real_rows is None else _shares(real_rows)
    fitted = None
    is_wanted = isinstance(params, ProbabilityParams) and params.calibrate
    is_wanted &= run.spec.edits is None  # no fold can repeat edits by hand
    if is_wanted and run.folds.answers.n_cases >= _LEAST_CASES:
        fitted = _from_held_out_rows(run, params, learnt, real)
    return fitted or (None if real_rows is None else Calibration.between(learnt, real))


def _shares(rows: Examples) -> Floats:
    return np.asarray(np.bincount(rows.y, rows.weights, rows.n_classes) / rows.weights.sum())


def _from_held_out_rows(
    run: "Run", params: Params, learnt: Floats, real: Floats
) -> Calibration | None:
    splits = _splits(run, rare_share=1 - real.max())

    def predicted(number: int, context: Context) -> tuple[Floats, Examples] | None:
        try:
            training, tested = run.folds.examples(splits[number], context)
            model = FittedModel.fit(run.technique, params, training, context)
            return (model.estimate(tested), tested) if len(tested) else None
        except WorkbenchError:  # too few rows for it; any other fault shows in the real fit
            return None

    found = run.folds.map(predicted, len(splits), run.fits_at_once(), None, "")
    if not (parts := [own for own in found if own is not None]):
        return None
    probabilities = np.concatenate([shares for shares, _ in parts])
    y = np.concatenate([rows.y for _, rows in parts])
    weights = np.concatenate([rows.weights for _, rows in parts])
    cases = np.concatenate([case_counts(rows) for _, rows in parts])
    effective = weights * weights.sum() / (weights @ (weights / cases))
    return calibrated(probabilities, y, effective, learnt, real)


def _splits(run: "Run", rare_share: float) -> list[Split]:
    """As many of four folds as it takes to hold out enough rows; the last ones, if they run forward
    in time. A large table gives a sample."""
    rows, outer = run.folds.targets, run.folds.whole
    enough = max(_ENOUGH_CASES, _ENOUGH_RARE / max(rare_share, 1e-9))
    if len(rows) > (most := max(_MOST_ROWS, _FOLDS * enough)):
        sample = holdout(rows, most / len(rows), np.random.default_rng(run.spec.seed)).inside(outer)
        outer = Split(sample.test, sample.training[:0], sample.test_factors)
    count = int(np.clip(np.ceil(_FOLDS * enough / rows.n_cases), 1, _FOLDS))
    return run.folds.inner(outer, _FOLDS)[-count:]
