"""Fitted steps that bin, encode, impute and scale. Each learns from training rows only."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from workbench.data.arrays import Floats, Ints
from workbench.data.columns import Column, format_number
from workbench.data.examples import Examples
from workbench.data.records import Record
from workbench.data.soundness import require, require_shape
from workbench.errors import listed
from workbench.learning.cases import equal_frequency_ends
from workbench.learning.formulas.building import call, cell, field, where_known
from workbench.learning.formulas.tree import Node
from workbench.learning.threads import map_threads

if TYPE_CHECKING:
    from workbench.learning.moments import Moments

DEFAULT_BINS = 5
MOST_INDICATORS = 100
_CELLS_IN_CACHE = 50_000
_MOST_EDGES_COMPARED = 32  # beyond these, a binary search is quicker


class Step(Record):
    """A fitted change to some columns. ``transform`` treats each row on its own.

    Labels that ``fit`` never saw are missing values, unless the step ``takes_new_labels``: then
    they follow the known ones in the column's ``values``.
    """

    takes_new_labels: ClassVar[bool] = False

    def transform(self, data: Examples) -> Examples:
        raise NotImplementedError

    def describe(self) -> str:
        """What the step did, as a sentence."""
        raise NotImplementedError

    def sources(self, n_inputs: int) -> Sequence[Sequence[int]] | None:
        """For each output, the positions of the inputs that it is made from; None if all are.

        New rows need only the columns behind the outputs that a model uses.
        """
        return None

    def formulas(self, inputs: Sequence[Column]) -> list[Node] | None:
        """Each output as a formula of the inputs. Without them, a model cannot be exported."""
        return None


class ColumnwiseStep(Step):
    """Each output is made from the input at the same position."""

    def sources(self, n_inputs: int) -> list[list[int]]:
        return [[position] for position in range(n_inputs)]


def _names(data: Examples, positions: list[int]) -> str:
    return listed(data.inputs[position].name for position in positions)


class Bins(ColumnwiseStep):
    """Numbers become ordered ranges; a value equal to an edge is in the lower range."""

    edges: dict[int, Floats]
    names: str

    def verify(self) -> None:
        for edges in self.edges.values():
            require(edges.ndim == 1 and (edges[1:] > edges[:-1]).all(), "its edges do not rise")

    @classmethod
    def equal_frequency(cls, data: Examples, bins: int = DEFAULT_BINS) -> "Bins":
        edges = {}
        for position, column in enumerate(data.inputs):
            if not column.is_nominal:
                values, ends = equal_frequency_ends(data.by_column[position], data.weights, bins)
                cuts = values[np.unique(ends)] if len(values) > bins else values
                # Where the highest value fills nearly every row, the rest still differ from it.
                edges[position] = (values[-2:] if len(cuts) == 1 else cuts)[:-1]
        return cls(edges, _names(data, list(edges)))

    def transform(self, data: Examples) -> Examples:
        by_column, inputs = data.by_column.copy(), list(data.inputs)
        for position, edges in self.edges.items():
            cells = by_column[position]
            cells[:] = np.where(np.isnan(cells), np.nan, _edges_below(cells, edges))
            column = inputs[position]
            inputs[position] = Column(column.name, "nominal", _range_labels(edges, column), True)
        return data.with_inputs(by_column, inputs)

    def formulas(self, inputs: Sequence[Column]) -> list[Node]:
        outputs: list[Node] = [field(column) for column in inputs]
        for position, edges in self.edges.items():
            own, (*labels, last) = outputs[position], _range_labels(edges, inputs[position])
            tests = (call("<=", own, cell(inputs[position], edge)) for edge in edges)
            cases = [term for case in zip(tests, labels, strict=True) for term in case]
            outputs[position] = call("if", *cases, last) if cases else where_known(own, last)
        return outputs

    def describe(self) -> str:
        return f"Binned {self.names} into ranges of about equal frequency."


def _edges_below(cells: Floats, edges: Floats) -> Ints:
    if len(edges) > _MOST_EDGES_COMPARED:
        return np.searchsorted(edges, cells)
    return np.asarray((cells > edges[:, None]).sum(axis=0, dtype=np.uint8))


def _range_labels(edges: Floats, column: Column) -> tuple[str, ...]:
    shown = [column.format(edge) for edge in edges]
    if len(set(shown)) < len(shown):
        shown = [format_number(edge, 17) for edge in edges]
    if not shown:
        return ("any",)
    between = (f"({low}, {high}]" for low, high in pairwise(shown))
    return (f"≤ {shown[0]}", *between, f"> {shown[-1]}")


class Impute(ColumnwiseStep):
    """Missing cells get the column's weighted mean or commonest value."""

    fills: Floats
    names: str

    @classmethod
    def fit(cls, data: Examples, threads: int = 1) -> "Impute":
        found = Scale.moments(data, threads)
        fills = found.means.copy()
        for position, tally in found.tallies.items():
            fills[position] = tally.argmax() if len(tally) else 0
        return cls(fills, _names(data, np.flatnonzero(found.has_gaps).tolist()))

    def transform(self, data: Examples) -> Examples:
        if not data.has_missing:
            return data
        filled = np.empty(data.by_column.shape)
        for own, cells, fill in zip(filled, data.by_column, self.fills, strict=True):
            # Both functions pass over NaN, and unlike np.where neither has a jump to guess.
            np.fmax(cells, np.fmin(cells, fill), out=own)
        return data.with_inputs(filled, data.inputs)

    def formulas(self, inputs: Sequence[Column]) -> list[Node]:
        return [
            call("coalesce", field(own), cell(own, fill))
            if own.values or not own.is_nominal
            else field(own)
            for own, fill in zip(inputs, self.fills, strict=True)
        ]

    def describe(self) -> str:
        if not self.names:
            return ""
        return f"Filled missing values in {self.names} with the mean or commonest value."


class Indicators(Step):
    """Each nominal input becomes a 0/1 column per value, for its commonest values."""

    kept: dict[int, Ints]
    names: str
    most: int

    @classmethod
    def fit(cls, data: Examples, most: int = MOST_INDICATORS) -> "Indicators":
        kept: dict[int, Ints] = {}
        for position, (column, cells) in enumerate(zip(data.inputs, data.by_column, strict=True)):
            if column.is_nominal:
                is_known = ~np.isnan(cells)
                counts = np.bincount(cells[is_known].astype(np.int64), data.weights[is_known])
                # A column without any label was imputed with a code that names none.
                commonest = np.argsort(-counts[: len(column.values)], kind="stable")[:most]
                kept[position] = np.sort(commonest[counts[commonest] > 0])
        return cls(kept, _names(data, list(kept)), most)

    def transform(self, data: Examples) -> Examples:
        outputs, inputs = np.empty((len(self.sources(len(data.inputs))), len(data))), list[Column]()
        for position, (column, cells) in enumerate(zip(data.inputs, data.by_column, strict=True)):
            if (codes := self.kept.get(position)) is None:
                outputs[len(inputs)] = cells
                inputs.append(column)
            else:
                flags = outputs[len(inputs) :][: len(codes)]
                np.equal(cells, codes.astype(np.float64)[:, None], out=flags)
                flags[:, np.flatnonzero(np.isnan(cells))] = np.nan
                names = (f"{column.name} = {column.format(code)}" for code in codes)
                inputs += [Column(name, is_indicator=True) for name in names]
        return data.with_inputs(outputs, inputs)

    def sources(self, n_inputs: int) -> list[list[int]]:
        return [[at] for at in range(n_inputs) for _ in self.kept.get(at, [0])]

    def formulas(self, inputs: Sequence[Column]) -> list[Node]:
        outputs: list[Node] = []
        for position, own in enumerate(inputs):
            if (codes := self.kept.get(position)) is None:
                outputs.append(field(own))
            else:
                outputs += [call("count_truth", call("=", field(own), cell(own, k))) for k in codes]
        return outputs

    def describe(self) -> str:
        is_cut = any(len(codes) == self.most for codes in self.kept.values())
        limit = f", for at most the {self.most} commonest" * is_cut
        return f"Encoded {self.names} as a 0/1 column per value{limit}."


class Scale(ColumnwiseStep):
    """Numbers are centred and divided by their standard deviation.

    Indicators stay 0/1: two different values are then as far apart as two typical numbers, and a
    rare value does not outweigh everything else.
    """

    offsets: Floats
    divisors: Floats

    def verify(self) -> None:
        require_shape(len(self.offsets), self.offsets, self.divisors)

    @staticmethod
    def moments(data: Examples, threads: int = 1) -> "Moments":
        """Each input's range, mean and standard deviation, or the weights of its values."""
        from workbench.learning.moments import moments_of  # loads Numba

        return moments_of(data, threads)

    @classmethod
    def fit(cls, data: Examples, threads: int = 1) -> "Scale":
        found = cls.moments(data, threads)
        is_flag = np.array([column.is_indicator for column in data.inputs], bool)
        is_even = is_flag | (found.spreads == 0)
        return cls(np.where(is_flag, 0, found.means), np.where(is_even, 1, found.spreads))

    @classmethod
    def unchanged(cls, data: Examples) -> "Scale":
        return cls(np.zeros(len(data.inputs)), np.ones(len(data.inputs)))

    @property
    def changes(self) -> bool:
        return bool(self.offsets.any() or np.any(self.divisors != 1))

    def transform(self, data: Examples) -> Examples:
        scaled = data.by_column - self.offsets[:, None]
        scaled /= self.divisors[:, None]
        return data.with_inputs(scaled, data.inputs)

    def formulas(self, inputs: Sequence[Column]) -> list[Node]:
        return [
            call("/", call("+", field(own), -offset), divisor)
            if offset or divisor != 1
            else field(own)
            for own, offset, divisor in zip(inputs, self.offsets, self.divisors, strict=True)
        ]

    def points(self, data: Examples, threads: int = 1) -> Floats:
        """The scaled inputs with a contiguous row per example, as distance kernels want them."""
        points = np.empty(data.X.shape)
        changes = self.changes

        def fill(part: range) -> None:
            for start in part:
                block = slice(start, start + part.step)
                cells = data.by_column[:, block]
                if changes:
                    cells = cells - self.offsets[:, None]
                    cells /= self.divisors[:, None]
                points[block] = cells.T

        starts = range(0, len(data), _CELLS_IN_CACHE // max(len(data.inputs), 1) + 64)
        size = len(starts) // threads + 1
        map_threads(fill, [starts[at : at + size] for at in range(0, len(starts), size)], threads)
        return points

    def restore(self, points: Floats) -> Floats:
        """Scaled points in the inputs' own units."""
        return points * self.divisors + self.offsets

    def describe(self) -> str:
        return "Scaled numbers to a standard deviation of 1." * self.changes
