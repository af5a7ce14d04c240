"""The remembered rows, and how they vote."""

from dataclasses import field
from functools import cached_property
from typing import Any

import numpy as np

from workbench import api
from workbench.api.soundness import require, require_positions, require_shape, require_type
from workbench_plugins.neighbours.index import Index
from workbench_plugins.neighbours.space import Space


class NeighboursModel(api.Model):
    """``threads`` is the budget of the fit, whose work is really done at prediction.

    To list neighbours, ``rows`` holds their places in the user's table, and ``gaps`` the flat
    positions of the missing cells in their ``by_column``.
    """

    k: int
    by_distance: bool
    space: Space
    points: api.Floats
    y: api.Array
    weights: api.Floats
    n_classes: int
    threads: int
    rows: api.Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    gaps: api.Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    counts: api.Floats | None = None

    @property
    def places(self) -> api.Floats:
        """How many of the ``k`` places each row fills: one for each of its cases."""
        return np.ones(len(self.y)) if self.counts is None else self.counts

    def verify_for(self, data: api.Examples) -> None:
        space, count = self.space, len(self.y)
        require(count and self.k > 0 and self.threads > 0, "it has no neighbours")
        require(self.n_classes == data.n_classes, "it was fitted to other classes")
        require_positions(space.numeric, len(data.inputs))
        require_positions(space.nominal, len(data.inputs))
        require_type(np.float64, self.points)
        require_shape((count, len(space.numeric) + len(space.nominal) + 1), self.points)
        require_shape(count, self.y, self.weights, self.places)
        require((self.places > 0).all(), "a row has no cases")
        require(self.y.dtype.kind in "if", "its targets are not numbers")
        if self.n_classes:
            require_positions(self.y, self.n_classes)
        n_values = [len(data.inputs[position].values) for position in space.nominal]
        codes = self.points[:, len(space.numeric) : -1]
        require(((codes >= 0) & (codes <= n_values)).all(), "a row has an unknown label")

    @cached_property
    def _built(self) -> list[Index]:
        return []  # filled outside this property, whose lock would hold up the other folds

    def _index(self) -> Index:
        if not self._built:
            self._built.append(Index(self.space, self.points, self._totals()))
        return self._built[0]

    def _totals(self) -> api.Floats:
        # A row's totals: its cases, its weight, then its weight in each class or times its target.
        totals = np.zeros((len(self.y), 2 + max(self.n_classes, 1)))
        totals[:, 0], totals[:, 1] = self.places, self.weights
        if self.n_classes:
            totals[np.arange(len(self.y)), 2 + self.y] = self.weights
        else:
            totals[:, 2] = self.weights * self.y
        return totals

    def predict(self, data: api.Examples) -> api.Array:
        def count(squares: api.Floats, totals: api.Floats) -> api.Floats:
            return np.asarray(np.einsum("qn,qnt->qt", self.say(squares, totals[..., 0]), totals))

        votes = self._index().poll(self.space.points(data.by_column), self.k, count, self.threads)
        means = votes[:, 2:] / votes[:, 1:2]
        return means if self.n_classes else means[:, 0]

    def say(self, squares: api.Floats, counts: api.Floats) -> api.Floats:
        """How much each row counts, before its weight. A line of ``squares`` holds one query's
        squared distances in rising order, and ``counts`` the number of rows at each.

        The rows that tie for the last places share them equally.
        """
        has_room = counts.cumsum(axis=1) - counts < self.k
        edge = np.where(has_room, squares, 0).max(axis=1, keepdims=True)
        inside, tied = squares < edge, squares == edge
        places = self.k - (counts * inside).sum(axis=1, keepdims=True)
        say = inside + tied * np.minimum(places / (counts * tied).sum(axis=1, keepdims=True), 1)
        if self.by_distance:
            # Relative to the nearest, so that rows at no distance take the whole vote.
            ratios = np.divide(squares[:, :1], squares, np.ones_like(squares), where=squares > 0)
            say *= np.sqrt(ratios)
        return np.asarray(say)

    def explain(self, data: api.Examples) -> api.View:
        from workbench_plugins.neighbours.explaining import neighbours

        return neighbours(self, data)

    def summary(self) -> dict[str, Any]:
        return {"k": min(self.k, int(self.places.sum())), "rows": len(self.y)}

    def advice(self) -> list[api.Advice]:
        if self.k < self.places.sum() or self.by_distance or self.k == 1:
            return []
        text = f"With k = {self.k:,}, every row votes, so all rows get the same prediction."
        smaller = max(1, int(np.sqrt(self.places.sum())))
        return [api.Advice(text, f"Use k = {smaller}", {"k": smaller})]
