"""Quinlan's windowing: learn from a subset, add the rows that the tree gets wrong, repeat."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from workbench import api
from workbench.api import cases


class WindowParams(api.ProbabilityParams):
    windowing: bool = api.param(
        False,
        "Learn from a sample, add the rows that the tree gets wrong, and repeat.",
        advanced=True,
    )
    window_share: float = api.param(
        0.2,
        "The share of the rows in the first sample.",
        title="First window",
        above=0,
        below=1,
        advanced=True,
        when={"windowing": [True]},
    )


class WindowedModel(api.TreeModel):
    """``windows`` holds the number of rows in each round; it is empty without windowing."""

    windows: list[int]

    def summary(self) -> dict[str, Any]:
        if not self.windows:
            return super().summary()
        return super().summary() | {"rounds": len(self.windows), "window": self.windows[-1]}


def grow_in_windows(
    data: api.Examples,
    params: WindowParams,
    context: api.Context,
    grow: Callable[[api.Examples], api.Tree],
) -> tuple[api.Tree, list[int]]:
    """The last tree, and the size of each window. It ends when no row outside is wrong."""
    if not params.windowing or len(data) < 2:
        return grow(data), []
    counts, inside = cases.case_counts(data), _first_window(data, params.window_share, context.rng)
    sizes = []
    while True:
        sizes.append(int(inside.sum()))
        context.progress(text=f"Window {len(sizes)}: {api.counted(sizes[-1], 'row')}")
        window = replace(data, weights=data.weights / counts * inside, counts=inside)
        tree = grow((data if data.counts is None else window).take(np.flatnonzero(inside)))
        wrong = api.rules.first_largest(api.trees.predict(tree, data)) != data.y
        if not (wrong & (inside < counts)).any():
            return tree, sizes
        inside = np.where(wrong, counts, inside)


def _first_window(data: api.Examples, share: float, rng: np.random.Generator) -> api.Floats:
    """How many of each row's cases are in it."""
    if data.counts is None:
        return api.stratified_share(data.y, share, rng).astype(np.float64)
    size = max(round(share * data.n_cases), 1)
    return cases.systematic_draws(data.counts, size, rng).astype(np.float64)
