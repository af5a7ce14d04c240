"""How the tested rows were drawn, which decides how far their scores can be trusted."""

import hashlib

import numpy as np

from workbench.data.arrays import Ints
from workbench.data.examples import Examples
from workbench.data.records import Record
from workbench.learning.resampling import Cases

_PARTS = 10
_MOST_PARTS = 200
_LEAST_ROWS_IN_PART = 3


class Sampling(Record):
    """``parts`` divides the predictions into those whose scores show the variation: the splits,
    or ten shares of the rows where there is one split or the splits are tiny.

    ``overlap`` is the ratio of test to training rows, or 0 where one model made every prediction.
    ``blocks`` divides them so that no row or group is in two, as choosing a threshold needs.
    Two evaluations with the same ``fingerprint`` tested the same rows in the same splits.

    ``splits`` holds each prediction's split, if there were several, and ``groups`` its group, if
    rows were not independent. ``has_counts`` says that a weight is a number of separate cases.
    """

    parts: Ints
    blocks: Ints
    overlap: float
    fingerprint: str
    is_held_out: bool = True
    splits: Ints | None = None
    groups: Ints | None = None
    has_counts: bool = False
    is_forward: bool = False

    @classmethod
    def of(
        cls,
        tested: Examples,
        splits: Ints | None = None,
        overlap: float = 0.0,
        is_held_out: bool = True,
        groups: Ints | None = None,
    ) -> "Sampling":
        splits = np.zeros(len(tested), np.int64) if splits is None else splits
        digest = hashlib.sha256(repr((tested.target and vars(tested.target), is_held_out)).encode())
        for array in (tested.rows, tested.y, tested.weights, splits):
            digest.update(np.ascontiguousarray(array, np.float64).data)
        n_splits, has_counts = int(splits.max()) + 1, tested.counts is not None
        groups = None if groups is None else np.unique(groups, return_inverse=True)[1]
        if n_splits in (1, len(tested)) and not (n_splits > 1 and groups is not None):
            count = min(_PARTS, max(len(tested) // _LEAST_ROWS_IN_PART, min(len(tested), 2)))
            parts = blocks = _dealt(tested, groups, count)
            overlap = 0.0 if n_splits == 1 else 1 / max(count - 1, 1)
        else:
            parts = blocks = splits if n_splits <= _MOST_PARTS else splits % _MOST_PARTS
            if not has_counts and np.any(tested.rows[1:] == tested.rows[:-1]):
                blocks = _dealt(tested, tested.rows if groups is None else groups, _PARTS)
        several = splits if n_splits > 1 else None
        return cls(
            parts, blocks, overlap, digest.hexdigest(), is_held_out, several, groups, has_counts
        )

    @property
    def n_parts(self) -> int:
        return int(self.parts.max()) + 1


def members(keys: Ints) -> list[Ints]:
    """The positions that have each key, from 0 to the largest."""
    order = np.argsort(keys.astype(np.int16), kind="stable")
    return np.split(order, np.cumsum(np.bincount(keys))[:-1])


def _dealt(tested: Examples, groups: Ints | None, count: int) -> Ints:
    groups = None if groups is None else np.unique(groups, return_inverse=True)[1]
    return Cases(tested.y, groups).deal(count, np.random.default_rng(0))
