"""A scikit-learn estimator as a technique or a step."""

import pkgutil
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from workbench.api.context import Context
from workbench.api.model import ClusterModel, Model
from workbench.api.params import Params
from workbench.api.steps import Preparation
from workbench.api.technique import Capabilities, Task, Technique
from workbench.data.arrays import Array, Ints
from workbench.data.columns import Column
from workbench.data.examples import Examples
from workbench.data.records import Record
from workbench.errors import WorkbenchError, listed
from workbench.learning.cases import expanded, is_dependent, resampled
from workbench.learning.preparation import Step
from workbench.learning.resampling import cross_validation

__all__ = ["step", "technique"]

_TASKS: dict[str | None, Task] = {"classifier": "classification", "regressor": "regression"}
_FOLDS = 5
_trusted_packages = {"sklearn", "numpy", "scipy"}


def technique(
    id: str, title: str, estimator: Any, *, trusted: Sequence[str] = (), **declared: Any
) -> Technique:
    """A classifier, regressor or clusterer, or a pipeline that ends in one.

    ``declared`` is passed to ``Technique``; its ``params`` are set on a copy of the estimator. A
    saved model may hold the classes of the estimator's package, and of those that are ``trusted``.
    """
    from sklearn.utils import get_tags
    from sklearn.utils.validation import has_fit_parameter

    _trusted_packages.update([type(estimator).__module__.partition(".")[0], *trusted])
    tags, takes_weights = get_tags(estimator), has_fit_parameter(estimator, "sample_weight")
    task = _TASKS.get(tags.estimator_type, "clustering")

    def fit(data: Examples, params: Params, context: Context) -> Model:
        data = expanded(data)  # limits such as min_samples_leaf count rows, whatever their weight
        own = _configured(estimator, data, params, context)
        weights = {"sample_weight": data.weights.copy()} if takes_weights else {}
        if task == "clustering":
            labels = own.fit_predict(data.X.copy(), **weights)
            return Clusterer(Stored.of(own if hasattr(own, "predict") else _nearest(data, labels)))
        if data.n_classes and np.all(data.y == data.y[0]):
            from sklearn.dummy import DummyClassifier

            own = DummyClassifier()  # many classifiers refuse a fold with one class
        return Predictor(Stored.of(own.fit(data.X.copy(), data.y.copy(), **weights)))

    able = Capabilities(missing=tags.input_tags.allow_nan, weights=takes_weights)
    usual: dict[str, Any] = {"tasks": [task], "capabilities": able}
    return Technique(id, title, fit, **usual | declared)


def step(id: str, title: str, transformer: Any, **declared: Any) -> Preparation:
    """A transformer of numeric columns. ``declared`` is passed to ``Preparation``."""
    from sklearn.utils import get_tags
    from sklearn.utils.validation import has_fit_parameter

    _trusted_packages.add(type(transformer).__module__.partition(".")[0])
    needs_target = get_tags(transformer).target_tags.required
    takes_weights = has_fit_parameter(transformer, "sample_weight")

    def fit(data: Examples, params: Params, context: Context) -> Step:
        weights = {}
        if np.any(data.weights != 1):
            data = expanded(data) if takes_weights else resampled(data, context.rng)
            weights = {"sample_weight": data.weights.copy()} if takes_weights else {}
        own = _configured(transformer, data, params, context)
        own.fit(data.X.copy(), data.y.copy(), **weights)
        names = [column.name for column in data.inputs]
        made = own.get_feature_names_out(names).tolist()
        return Transformer(Stored.of(own), made, f"Applied {title} to {listed(names)}.")

    usual: dict[str, Any] = {"kinds": ["numeric"], "needs_target": lambda params: needs_target}
    return Preparation(id, title, fit, **usual | declared)


def _configured(estimator: Any, data: Examples, params: Params, context: Context) -> Any:
    from sklearn.base import clone

    given = {"random_state": int(context.rng.integers(2**31))}
    own = clone(estimator)
    seeded = {
        name: given[key] for name in own.get_params() if (key := name.split("__")[-1]) in given
    }
    own.set_params(**seeded | params.model_dump(exclude={"columns"}))
    for _, part in getattr(own, "steps", [("", own)]):
        _set_folds(part, data, context.rng)
    return own


def _set_folds(estimator: Any, data: Examples, rng: np.random.Generator) -> None:
    """Make an estimator that validates itself follow the rows' groups and order in time."""
    folds = getattr(estimator, "cv", "none")
    if not (folds is None or isinstance(folds, int)) or not is_dependent(data):
        return
    # Stacking and target encoding need a prediction for every row, which forward folds lack.
    if data.times is None or type(estimator).__name__.endswith("CV"):
        splits = cross_validation(data, folds or _FOLDS, rng)
        estimator.set_params(cv=[(split.training, split.test) for split in splits])


def _nearest(data: Examples, labels: Ints) -> Any:
    """For a clusterer that cannot place new rows: each joins its nearest training row."""
    from sklearn.neighbors import KNeighborsClassifier

    return KNeighborsClassifier(1, algorithm="brute").fit(data.X.copy(), labels)


class Stored(Record):
    """An estimator, which is written with skops only if the model has to be stored."""

    content: Array | None

    @classmethod
    def of(cls, estimator: Any) -> Self:
        stored = cls(None)
        stored.estimator = estimator
        return stored

    def stored_fields(self) -> dict[str, Any]:
        import skops.io

        if self.content is None:
            self.content = np.frombuffer(skops.io.dumps(self.estimator), np.uint8)
        return super().stored_fields()

    @cached_property
    def estimator(self) -> Any:
        import skops.io

        assert self.content is not None
        content = self.content.tobytes()
        wanted = skops.io.get_untrusted_types(data=content)
        if refused := [name for name in wanted if not _is_trusted_class(name)]:
            raise WorkbenchError(f"The model holds {listed(refused)}, which no plugin vouches for.")
        return skops.io.loads(content, trusted=wanted)


def _is_trusted_class(name: str) -> bool:
    """A function is never trusted: an estimator could be made to call it."""
    if name.partition(".")[0] not in _trusted_packages or "__main__" in name:
        return False
    found = pkgutil.resolve_name(name)
    return isinstance(found, type) and found.__module__.partition(".")[0] in _trusted_packages


class Predictor(Model):
    """A classifier without probabilities gets the softmax of its scores, which ranks rows but is
    not calibrated; one without scores is always sure."""

    stored: Stored

    def predict(self, data: Examples) -> Array:
        own, cells = self.stored.estimator, data.X.copy()
        if not data.n_classes:
            return np.ravel(own.predict(cells))
        shares = np.zeros((len(data), data.n_classes))
        if hasattr(own, "predict_proba"):
            shares[:, own.classes_] = own.predict_proba(cells)
        elif hasattr(own, "decision_function"):
            from scipy.special import softmax

            scores = own.decision_function(cells)
            scores = scores if scores.ndim == 2 else np.column_stack([0 * scores, scores])
            shares[:, own.classes_] = softmax(scores, axis=1)
        else:
            shares[np.arange(len(data)), own.predict(cells)] = 1
        return shares


class Clusterer(ClusterModel):
    stored: Stored

    def predict(self, data: Examples) -> Array:
        return np.asarray(self.stored.estimator.predict(data.X.copy()))


class Transformer(Step):
    stored: Stored
    names: list[str]
    description: str

    def transform(self, data: Examples) -> Examples:
        made = self.stored.estimator.transform(data.X.copy())
        cells = np.asarray(made.toarray() if hasattr(made, "toarray") else made, np.float64)
        return data.with_inputs(cells.T, [Column(name) for name in self.names])

    def describe(self) -> str:
        return self.description
