"""Linear regression, from sums of products where those are exact enough."""

from typing import Any

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from workbench import api
from workbench.api import cases
from workbench_plugins.baselines import MOST_PAIRED_TERMS
from workbench_plugins.baselines.blocks import row_slices, summed
from workbench_plugins.baselines.terms import Equations, Terms

_ROWS_PER_TERM = 5
# Singular values, relative to the largest: below the first, terms are exact copies of others.
_REDUNDANT, _NEARLY_REDUNDANT = 1e-9, 1e-3
_FEW_ROWS, _NEAR_COPIES = "there are few rows for so many terms", "some inputs nearly copy others"
_FOLDS = 5
_PENALTIES = np.logspace(-3, 4, 22)


class LinearModel(Equations):
    """``reason`` says why a penalty was chosen automatically."""

    penalty: float
    reason: str

    def predict(self, data: api.Examples) -> api.Array:
        predicted = np.empty(len(data))
        for rows, scores in self.scored(data):
            predicted[rows] = scores[0]
        return predicted

    def explain(self, data: api.Examples) -> api.View:
        return self.added_up(data)

    def summary(self) -> dict[str, Any]:
        return {"terms": self.terms.n_free, "penalty": self.penalty}


def fit(data: api.Examples, penalty: float | None, context: api.Context) -> LinearModel:
    terms, mean = Terms.fit(data, context.threads), np.average(data.y, weights=data.weights)
    if not len(terms):
        return LinearModel(terms, np.zeros((0, 1)), np.array([mean]), 0.0, "")
    is_short = penalty is None and data.n_cases < _ROWS_PER_TERM * terms.n_free
    if len(terms) <= min(MOST_PAIRED_TERMS, data.n_cases):
        y, first, reason = data.y - mean, context.part(0, 0.5), ""
        means, products, (along,) = terms.covariances(data, y[None], first)
        slopes = None if is_short else _solved(terms, products, along, penalty or 0.0)
        if slopes is None and penalty is None:
            sums = means, products, along
            slopes, penalty, reason = _chosen(terms, data, y, sums, is_short, context.part(0.5, 1))
        if slopes is not None:
            constant = np.array([mean - means @ slopes])
            return LinearModel(terms, slopes[:, None], constant, penalty or 0.0, reason)
    context.progress(None, "Solving the equation")
    return _from_rows(terms, data, penalty, is_short, context.rng)


def _solved(
    terms: Terms, products: api.Floats, along: api.Floats, penalty: float
) -> api.Floats | None:
    """None if terms may nearly copy each other: products then lose too many digits."""
    largest = np.abs(products).sum(axis=0).max()  # no eigenvalue is larger
    for span in terms.spans.values():
        # Adding the same to all of an input's values changes nothing, so their sum is held at 0.
        products[span, span] += largest / (span.stop - span.start)
    diagonal = np.diag_indices_from(products)
    products[diagonal] += penalty
    lowered = products.copy()
    lowered[diagonal] -= largest * _NEARLY_REDUNDANT**2
    try:
        cho_factor(lowered.T, lower=True, overwrite_a=True, check_finite=False)
    except LinAlgError:
        return None
    factor = cho_factor(products.T, lower=True, overwrite_a=True, check_finite=False)
    return np.asarray(cho_solve(factor, along, check_finite=False))


def _chosen(
    terms: Terms,
    data: api.Examples,
    y: api.Floats,
    sums: tuple[api.Floats, api.Floats, api.Floats],
    is_short: bool,
    context: api.Context,
) -> tuple[api.Floats, float, str]:
    """The slopes under the penalty of least leave-one-out error, that penalty, and the reason for
    it. Exact copies alone need none. Dependent rows are cross-validated instead."""
    (means, products, along), read, total = sums, terms.reader(data), data.weights.sum()
    variances, axes = np.linalg.eigh(products)
    axes, penalties = axes.T.copy(), _penalties(data)
    case_weights = data.weights / cases.case_counts(data)
    shrinks, along = 1 / (np.maximum(variances, 0) + penalties[:, None]), axes @ along
    parts, done = row_slices(len(data), len(terms) + len(penalties), 1_024), []

    def add(rows: slice, found: api.Floats) -> None:
        turned, weights = read(rows).times(axes), data.weights[rows]
        turned -= (axes @ means)[:, None]
        errors = y[rows] - (shrinks * along) @ turned
        np.square(turned, out=turned)
        errors /= 1 - case_weights[rows] * (shrinks @ turned + 1 / total)
        found += np.append(turned @ weights, np.square(errors) @ weights)
        done.append(rows)
        context.progress(len(done) / len(parts), "Choosing a penalty")

    # Measured on the rows, an axis's size is exact even where its variance is lost in rounding.
    sizes, errors = np.split(
        summed(add, parts, [len(terms) + len(penalties)], context.threads), [len(terms)]
    )
    is_small = variances < _NEARLY_REDUNDANT**2 * sizes.max()
    if not (is_short or (sizes[is_small] > _REDUNDANT**2 * sizes.max()).any()):
        return (along / np.where(is_small, np.inf, variances)) @ axes, 0.0, ""
    if cases.is_dependent(data):
        splits = api.cross_validation(data, _FOLDS, context.rng)
        errors = np.sum([_fold_errors(terms, data, s, penalties, context) for s in splits], axis=0)
    best = int(errors.argmin())
    return (
        (shrinks[best] * along) @ axes,
        float(penalties[best]),
        _FEW_ROWS if is_short else _NEAR_COPIES,
    )


def _penalties(data: api.Examples) -> api.Floats:
    return np.asarray(_PENALTIES * (data.weights.sum() / data.n_cases))


def _fold_errors(
    terms: Terms, data: api.Examples, split: api.Split, penalties: api.Floats, context: api.Context
) -> api.Floats:
    """The squared error on a split's test rows under each penalty."""
    training, test = split.training_rows(data), split.test_rows(data)
    mean = np.average(training.y, weights=training.weights)
    centred = (training.y - mean)[None]
    means, products, (along,) = terms.covariances(training, centred, context.part(1, 1))
    variances, axes = np.linalg.eigh(products)
    slopes = (along @ axes / (np.maximum(variances, 0) + penalties[:, None])) @ axes.T
    read, errors = terms.reader(test), np.zeros(len(penalties))
    for rows in row_slices(len(test), len(terms) + len(penalties), 1_024):
        predicted = read(rows).times(slopes) + (mean - slopes @ means)[:, None]
        errors += np.square(test.y[rows] - predicted) @ test.weights[rows]
    return errors


def _validated_penalty(matrix: api.Floats, data: api.Examples, rng: np.random.Generator) -> float:
    """The penalty of least cross-validated error, from the whole matrix."""
    from sklearn.linear_model import Ridge

    penalties, errors = _penalties(data), np.zeros(len(_PENALTIES))
    for split in api.cross_validation(data, _FOLDS, rng):
        training, test = split.training_rows(data), split.test_rows(data)
        targets = np.tile(training.y[:, None], len(penalties))
        ridge = Ridge(penalties, solver="svd").fit(
            matrix[split.training], targets, training.weights
        )
        errors += test.weights @ np.square(ridge.predict(matrix[split.test]) - test.y[:, None])
    return float(penalties[errors.argmin()])


def _from_rows(
    terms: Terms,
    data: api.Examples,
    penalty: float | None,
    is_short: bool,
    rng: np.random.Generator,
) -> LinearModel:
    """For more terms than rows or than can be paired, or a given penalty that is too slight."""
    from sklearn.linear_model import LinearRegression, Ridge, RidgeCV

    if data.n_cases < len(terms):  # few enough to leave out one case at a time
        data = cases.expanded(data)
    matrix = terms.matrix(data)
    rows = matrix, data.y, data.weights
    reason = _FEW_ROWS * is_short
    if not isinstance(matrix, np.ndarray):
        # Leave-one-out error would need the dense matrix.
        penalty = float(is_short) if penalty is None else penalty
        fitted = Ridge(penalty, solver="lsqr", tol=1e-12).fit(*rows)
    elif penalty:
        fitted = Ridge(penalty).fit(*rows)
    else:
        if not reason:
            fitted = LinearRegression(tol=_REDUNDANT).fit(*rows)
            sizes = fitted.singular_[: fitted.rank_]
            if penalty is None and sizes[-1] < _NEARLY_REDUNDANT * sizes[0]:
                reason = _NEAR_COPIES
        if reason and (cases.is_dependent(data) or data.n_cases > len(data)):
            penalty = _validated_penalty(matrix, data, rng)
            fitted = Ridge(penalty).fit(*rows)
        elif reason:
            fitted = RidgeCV(_penalties(data)).fit(*rows)
            penalty = float(fitted.alpha_)
    intercepts = np.array([fitted.intercept_])
    return LinearModel(terms, fitted.coef_[:, None], intercepts, penalty or 0.0, reason)
