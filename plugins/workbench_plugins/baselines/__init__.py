"""Naive Bayes, logistic regression and linear regression: the models to beat."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, ClassVar

from workbench import api

MOST_PAIRED_TERMS = 3_000
_MOST_CATEGORIES = 100  # an equation memorises little, and each of these gets a term of its own


class BayesParams(api.ProbabilityParams):
    smoothing: float = api.param(
        1.0,
        "Added to the count of each value in each class, so that no value rules a class out.",
        low=1e-9,
        high=1e9,
        tune=[0.1, 0.3, 1, 3, 10],
    )


class LogisticParams(api.ProbabilityParams):
    most_categories: ClassVar[int] = _MOST_CATEGORIES

    penalty: float = api.param(
        1.0,
        "How strongly the standardised coefficients are drawn towards 0 (ridge). It keeps them "
        "finite where the classes can be separated perfectly.",
        low=1e-9,
        tune=[0.01, 0.1, 1, 10, 100, 1000],
    )
    max_iterations: int = api.param(
        1_000, "The most steps of the search.", title="Iteration limit", low=1, advanced=True
    )


class LinearParams(api.PredictorParams):
    most_categories: ClassVar[int] = _MOST_CATEGORIES

    penalty: float | None = api.param(
        None,
        "How strongly the standardised coefficients are drawn towards 0 (ridge); 0 is plain least "
        "squares. By default there is a penalty only with few rows, or with inputs that nearly "
        "copy each other.",
        none="Automatic",
        low=0,
        tune=[0.01, 0.1, 1, 10, 100, 1000],
    )


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


_limits: list[Any] = []
_limits_lock = threading.Lock()


@contextmanager
def _one_thread() -> Iterator[None]:
    """The matrix libraries round differently on several threads, and crawl on a busy machine.
    The limit is one for the whole process, so the last of the fits side by side lifts it."""
    with _limits_lock:
        _limits.append(_thread_pools().limit(limits=1))
    try:
        yield
    finally:
        with _limits_lock:
            _limits.pop().restore_original_limits()


def _fit_bayes(data: api.Examples, params: BayesParams, context: api.Context) -> api.Model:
    from workbench_plugins.baselines.bayes import fit

    return fit(data, params.smoothing, context)


def _fit_logistic(data: api.Examples, params: LogisticParams, context: api.Context) -> api.Model:
    from workbench_plugins.baselines.logistic import fit

    with _one_thread():
        return fit(data, params.penalty, params.max_iterations, context)


def _fit_linear(data: api.Examples, params: LinearParams, context: api.Context) -> api.Model:
    from workbench_plugins.baselines.linear import fit

    with _one_thread():
        return fit(data, params.penalty, context)


def _linear_memory(size: api.Size, params: LinearParams) -> float:
    is_paired = size.columns <= min(MOST_PAIRED_TERMS, size.rows)
    return 48 * size.rows + (100 * size.columns**2 if is_paired else 32 * size.cells)


def _renderers(module: str, *titles: str) -> list[api.Renderer]:
    """Each tab is drawn by the function of its name, in a module that loads on first use."""
    views = f"{__name__}.{module}"
    return [api.Renderer(title, api.lazy_render(views, title.lower())) for title in titles]


_EQUATION_RENDERERS = _renderers("equation_views", "Coefficients", "Effects", "Equation")
_FILLED = "Mean or commonest value"
_ON_TERMS = (
    "Coefficients are shown in the inputs' own units, and a category is compared with its "
    "input's commonest. Effects put all terms on one scale. They describe the model, and need "
    "not be causes. Missing values are filled with the mean or the commonest value."
)

NAIVE_BAYES = api.Technique(
    "naive-bayes",
    "Naive Bayes",
    _fit_bayes,
    summary="Adds up each input's evidence",
    help=(
        "Naive Bayes learns how each input is distributed in each class: a normal curve for a "
        "number, and the share of each value for a category. It multiplies these as if the inputs "
        "were independent. It is quick and needs few rows, but inputs that repeat each other "
        "make its probabilities too sure.\n\n"
        "A missing or unseen value is skipped, in learning and in prediction."
    ),
    params=BayesParams,
    memory=lambda size, params: 48 * size.rows,
    capabilities=api.Capabilities(nominal=True, missing=True, weights=True, threads=True),
    traits=api.Traits(
        explains="partly", accuracy="basic", quick_up_to=1_000_000, missing_values="Skipped"
    ),
    structure=api.lazy_structure(f"{__name__}.exporting", "bayes"),
    renderers=_renderers("bayes_views", "Distributions", "Estimates", "Evidence"),
)

LOGISTIC = api.Technique(
    "logistic",
    "Logistic regression",
    _fit_logistic,
    summary="An equation for the odds of a class",
    help=(
        "Logistic regression adds up a weight for each input to get the log odds of one class "
        "against another. Its probabilities are usually well calibrated, but it finds no curves "
        f"and no interactions.\n\n{_ON_TERMS}"
    ),
    params=LogisticParams,
    memory=lambda size, params: 48 * size.rows,
    capabilities=api.Capabilities(nominal=True, weights=True, threads=True),
    traits=api.Traits(
        explains="partly", accuracy="usual", quick_up_to=1_000_000, missing_values=_FILLED
    ),
    structure=api.lazy_structure(f"{__name__}.exporting", "logistic"),
    renderers=_EQUATION_RENDERERS,
)

LINEAR = api.Technique(
    "linear",
    "Linear regression",
    _fit_linear,
    summary="One equation for a number",
    help=(
        "Linear regression predicts a constant plus a weight for each input, with the least "
        f"squared error. It finds no curves and no interactions.\n\n{_ON_TERMS}"
    ),
    params=LinearParams,
    memory=_linear_memory,
    tasks=["regression"],
    capabilities=api.Capabilities(nominal=True, weights=True, threads=True),
    traits=api.Traits(
        explains="fully", accuracy="basic", quick_up_to=1_000_000, missing_values=_FILLED
    ),
    structure=api.lazy_structure(f"{__name__}.exporting", "linear"),
    renderers=_EQUATION_RENDERERS,
)


@api.hook
def workbench_techniques() -> list[api.Technique]:
    return [NAIVE_BAYES, LOGISTIC, LINEAR]
