"""Any technique as a scikit-learn estimator."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, ClusterMixin, RegressorMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from workbench.data.arrays import Array, Floats
from workbench.data.dataset import Dataset
from workbench.data.loading import read_table
from workbench.data.weights import are_whole
from workbench.engine.library import start


class _Estimator(BaseEstimator):  # type: ignore[misc]
    """``options`` are the technique's parameters, and ``seed``, ``steps`` and the others of
    ``workbench.fit``. Every column of ``X`` is an input. ``model_`` is the fitted model.

    A ``sample_weight`` of whole numbers holds counts; any other holds sampling weights."""

    def __init__(self, technique: str = "", **options: Any) -> None:
        self.technique = technique
        self.options = options

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {"technique": self.technique, **self.options}

    def set_params(self, **options: Any) -> Self:
        self.technique = options.pop("technique", self.technique)
        self.options = self.options | options
        return self

    def __repr__(self) -> str:
        options = (f", {name}={value!r}" for name, value in self.options.items())
        return f"{type(self).__name__}({self.technique!r}{''.join(options)})"

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.string = True
        return tags

    def _fit(self, X: Any, target: Any, sample_weight: Any) -> Self:
        check_consistent_length(X, target, sample_weight)
        data = read_table(_frame(X), {}, {})
        self.n_features_in_, self._names = len(data.roles), list(data.roles)
        if isinstance(X, pd.DataFrame) and all(isinstance(name, str) for name in X.columns):
            self.feature_names_in_ = np.asarray(X.columns, object)
        weights = None if sample_weight is None else np.asarray(sample_weight, np.float64)
        data = replace(data, roles=dict.fromkeys(data.roles, "input"), file_weights=weights)
        if target is not None:
            data = _with_target(data, pd.Series(target))
        if weights is not None and weights.any():
            # In scikit-learn, a whole weight is the same as repeating the row.
            is_count = are_whole(weights) and np.any(weights > 1)
            data = data.with_weighting("counts" if is_count else "sampling")
        self.model_ = start(self.technique, data, **self.options).model
        return self

    def _rows(self, X: Any) -> pd.DataFrame:
        """A DataFrame with names is matched by name, and anything else by position."""
        check_is_fitted(self)
        if isinstance(X, pd.DataFrame) and hasattr(self, "feature_names_in_"):
            return X
        frame = _frame(X)
        if frame.shape[1] != self.n_features_in_:
            raise ValueError(f"X has {frame.shape[1]} features, not {self.n_features_in_}.")
        return frame.set_axis(self._names, axis=1)


def _frame(X: Any) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        return X
    return pd.DataFrame(X.toarray() if hasattr(X, "toarray") else X).infer_objects()


def _with_target(data: Dataset, cells: "pd.Series[Any]") -> Dataset:
    data = data.with_column("target", cells, "ignored")
    name = list(data.roles)[-1]
    return replace(data, chosen_kinds=data.chosen_kinds | {name}).with_role(name, "target")


class Classifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """``Classifier("c45", confidence=0.1)`` works in a ``Pipeline`` and in ``cross_val_score``."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self.classes_, codes = np.unique(column_or_1d(y), return_inverse=True)
        labels = pd.Index([str(own) for own in self.classes_])
        return self._fit(X, pd.Categorical.from_codes(codes, labels), sample_weight)

    def predict(self, X: Any) -> Array:
        rows = self._rows(X)
        predicted = pd.Index(self.model_.predict(rows))
        assert self.model_.target is not None
        return np.asarray(self.classes_[pd.Index(self.model_.target.labels).get_indexer(predicted)])

    def predict_proba(self, X: Any) -> Floats:
        rows = self._rows(X)
        return self.model_.predict_proba(rows).to_numpy()


class Regressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        return self._fit(X, column_or_1d(y, dtype=np.float64), sample_weight)

    def predict(self, X: Any) -> Array:
        rows = self._rows(X)
        return self.model_.predict(rows).to_numpy()


class Clusterer(ClusterMixin, _Estimator):  # type: ignore[misc]
    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        self.labels_ = self._fit(X, None, sample_weight).predict(X)
        return self

    def predict(self, X: Any) -> Array:
        rows = self._rows(X)
        return self.model_.predict(rows).to_numpy()
