"""Fitted steps that bin, encode, impute and scale. Each learns from training rows only."""

from itertools import pairwise

import numpy as np

from workbench.data.arrays import Floats, Ints
from workbench.data.columns import Column, format_number
from workbench.data.examples import Examples
from workbench.data.records import Record
from workbench.errors import listed

DEFAULT_BINS = 5
MOST_INDICATORS = 100


class Step(Record):
    """A fitted change to the inputs."""

    def transform(self, data: Examples) -> Examples:
        raise NotImplementedError

    def describe(self) -> str:
        """What the step did, as a sentence."""
        raise NotImplementedError


def _names(data: Examples, positions: list[int]) -> str:
    return listed(data.inputs[position].name for position in positions)


class Bins(Step):
    """Numbers become ordered ranges; a value equal to an edge is in the lower range."""

    edges: dict[int, Floats]
    names: str

    @classmethod
    def equal_frequency(cls, data: Examples, bins: int = DEFAULT_BINS) -> "Bins":
        edges = {}
        for position, column in enumerate(data.inputs):
            if not column.is_nominal:
                cells = data.by_column[position]
                known = np.sort(cells[~np.isnan(cells)])
                cuts = np.unique(known)
                if len(cuts) > bins:
                    cuts = np.unique(known[np.arange(1, bins + 1) * len(known) // bins - 1])
                if len(cuts) == 1 and known[0] < cuts[0]:
                    # The highest value fills nearly every row; the rest still differ from it.
                    cuts = np.array([known[known < cuts[0]][-1], cuts[0]])
                edges[position] = cuts[:-1]
        return cls(edges, _names(data, list(edges)))

    def transform(self, data: Examples) -> Examples:
        by_column, inputs = data.by_column.copy(), list(data.inputs)
        for position, edges in self.edges.items():
            cells = by_column[position]
            cells[:] = np.where(np.isnan(cells), np.nan, np.searchsorted(edges, cells))
            column = inputs[position]
            inputs[position] = Column(column.name, "nominal", _range_labels(edges, column), True)
        return data.with_inputs(by_column, inputs)

    def describe(self) -> str:
        return f"Binned {self.names} into ranges of about equal frequency."


def _range_labels(edges: Floats, column: Column) -> tuple[str, ...]:
    shown = [column.format(edge) for edge in edges]
    if len(set(shown)) < len(shown):
        shown = [format_number(edge, 17) for edge in edges]
    if not shown:
        return ("any",)
    between = (f"({low}, {high}]" for low, high in pairwise(shown))
    return (f"≤ {shown[0]}", *between, f"> {shown[-1]}")


class Impute(Step):
    """Missing cells get the column's weighted mean or commonest value."""

    fills: Floats
    names: str

    @classmethod
    def fit(cls, data: Examples) -> "Impute":
        fills = np.zeros(len(data.inputs))
        incomplete = []
        for position, (column, cells) in enumerate(zip(data.inputs, data.by_column, strict=True)):
            known = ~np.isnan(cells)
            if not known.all():
                incomplete.append(position)
            if known.any() and column.is_nominal:
                counts = np.bincount(cells[known].astype(np.int64), data.weights[known])
                fills[position] = counts.argmax()
            elif known.any():
                fills[position] = np.average(cells[known], weights=data.weights[known])
        return cls(fills, _names(data, incomplete))

    def transform(self, data: Examples) -> Examples:
        if not data.has_missing:
            return data
        filled = np.where(np.isnan(data.by_column), self.fills[:, None], data.by_column)
        return data.with_inputs(filled, data.inputs)

    def describe(self) -> str:
        if not self.names:
            return ""
        return f"Filled missing values in {self.names} with the mean or commonest value."


class Indicators(Step):
    """Each nominal input becomes a 0/1 column per value, for its commonest values."""

    kept: dict[int, Ints]
    names: str

    @classmethod
    def fit(cls, data: Examples) -> "Indicators":
        kept: dict[int, Ints] = {}
        for position, (column, cells) in enumerate(zip(data.inputs, data.by_column, strict=True)):
            if column.is_nominal:
                counts = np.bincount(cells[~np.isnan(cells)].astype(np.int64))
                commonest = np.argsort(-counts, kind="stable")[:MOST_INDICATORS]
                kept[position] = np.sort(commonest[counts[commonest] > 0])
        return cls(kept, _names(data, list(kept)))

    def transform(self, data: Examples) -> Examples:
        blocks, inputs = [], []
        for position, (column, cells) in enumerate(zip(data.inputs, data.by_column, strict=True)):
            if (codes := self.kept.get(position)) is None:
                blocks.append(cells[None])
                inputs.append(column)
            else:
                blocks.append(np.where(np.isnan(cells), np.nan, cells == codes[:, None]))
                inputs += [Column(f"{column.name} = {column.format(code)}") for code in codes]
        return data.with_inputs(np.concatenate(blocks), inputs)

    def describe(self) -> str:
        return f"Encoded {self.names} as a 0/1 column per value (the {MOST_INDICATORS} commonest)."
