"""Principal components."""

from collections.abc import Sequence

import numpy as np

from workbench import api
from workbench.api.formulas import Node, call
from workbench.api.preparation import Scale
from workbench.api.soundness import require_shape

_NEGLIGIBLE = 1e-12
_LOADINGS_SHOWN = 3


class Settings(api.Params):
    columns: list[str] | None = api.param(
        None, "The columns to combine.", pick="columns", none="All numeric inputs"
    )
    keep: int | float = api.param(
        0.95, "A share of the variance such as 95%, or a number of components.", above=0
    )
    scale: bool = api.param(
        True, "Otherwise the column with the largest numbers dominates.", title="Scale first"
    )


class Components(api.Step):
    """``axes[component, column]`` applies to the scaled columns; a missing cell is the mean.

    A saved step without ``sums_in_order`` keeps the rounding that its model was fitted to.
    """

    scale: Scale
    axes: api.Floats
    shares: api.Floats
    names: list[str]
    sums_in_order: bool = False

    def verify(self) -> None:
        require_shape((len(self.shares), len(self.scale.offsets)), self.axes)

    def transform(self, data: api.Examples) -> api.Examples:
        from workbench_plugins.preparation.projection import project  # loads Numba

        columns = [api.Column(f"PC{number + 1}") for number in range(len(self.axes))]
        multiply = project if self.sums_in_order else np.matmul
        return data.with_inputs(multiply(self.axes, _centred(self.scale, data)), columns)

    def formulas(self, inputs: Sequence[api.Column]) -> list[Node]:
        centred = [call("coalesce", own, 0) for own in self.scale.formulas(inputs)]
        products = (
            [call("*", *pair) for pair in zip(axis, centred, strict=True)] for axis in self.axes
        )
        return [call("+", *terms) for terms in products]

    def describe(self) -> str:
        count = api.counted(len(self.axes), "principal component")
        share = api.format_share(min(self.shares.sum(), 1))
        return f"Replaced {api.listed(self.names)} by {count}, with {share} of the variance."


def _centred(scale: Scale, data: api.Examples) -> api.Floats:
    cells = data.by_column - scale.offsets[:, None]
    cells /= scale.divisors[:, None]
    if data.has_missing:
        cells[np.isnan(cells)] = 0
    return cells


def fit(data: api.Examples, params: Settings, context: api.Context) -> Components:
    scale = Scale.fit(data)
    if not params.scale:
        scale.divisors[:] = 1
    cells = _centred(scale, data)
    cells *= np.sqrt(data.weights)
    if len(cells) <= len(data):
        variances, vectors = np.linalg.eigh(cells @ cells.T)
        variances, axes = variances[::-1], vectors.T[::-1]
    else:  # a wide table's covariance matrix would be larger than the table
        vectors, lengths, _ = np.linalg.svd(cells, full_matrices=False)
        variances, axes = lengths**2, vectors.T
    if not variances[0] > 0:
        raise api.WorkbenchError("The columns do not vary, so they have no components.")
    shares = variances[variances > _NEGLIGIBLE * variances[0]] / variances.sum()
    count = int(params.keep)
    if isinstance(params.keep, float) and params.keep <= 1:
        count = int(np.searchsorted(np.cumsum(shares), params.keep - _NEGLIGIBLE)) + 1
    axes = axes[: min(count, len(shares))]
    # An axis has no natural direction, so its largest loading is made positive.
    axes = axes * np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])[:, None]
    names = [column.name for column in data.inputs]
    return Components(
        scale, np.ascontiguousarray(axes), shares[: len(axes)], names, sums_in_order=True
    )


def view(step: Components) -> api.View:
    def largest(axis: api.Floats) -> str:
        order = np.argsort(-np.abs(axis), kind="stable")[:_LOADINGS_SHOWN]
        return ", ".join(f"{step.names[at]} {axis[at]:+.2f}" for at in order)

    columns = [
        api.TableColumn("Component", [f"PC{n + 1}" for n in range(len(step.axes))]),
        api.TableColumn("Variance", step.shares, "percent"),
        api.TableColumn("So far", np.minimum(np.cumsum(step.shares), 1), "percent"),
        api.TableColumn("Largest loadings", [largest(axis) for axis in step.axes]),
    ]
    return api.TableView(columns, wrapped=[3])


STEPS = [
    api.Preparation(
        "pca",
        "Principal components (PCA)",
        fit,
        summary="Replace numeric columns by a few uncorrelated ones.",
        help="Each component is a weighted sum of the columns, with as much as possible of the "
        "variance that the earlier ones left. A missing value counts as its column's mean.",
        params=Settings,
        kinds=("numeric",),
        view=view,
    )
]
