"""Intervals and tests that allow for training sets that overlap.

The scores of folds are not independent, so their plain variance is too small. Nadeau and Bengio
(2003) multiply it by 1/J + test rows/training rows, in place of 1/J.
"""

from typing import NamedTuple

import numpy as np

from workbench.data.arrays import Floats

CONFIDENCE = 0.95
_NORMAL_QUANTILE = 1.959963984540054
_AREAS_TRIED = 20_001


class Interval(NamedTuple):
    low: float
    high: float

    def joined(self, other: "Interval | None") -> "Interval":
        return (
            self
            if other is None
            else Interval(min(self.low, other.low), max(self.high, other.high))
        )

    def within(self, low: float, high: float) -> "Interval":
        return Interval(max(self.low, low), min(self.high, high))


class Difference(NamedTuple):
    """The mean difference between two sets of scores, by the corrected resampled t-test."""

    mean: float
    t: float
    p: float
    interval: Interval


def standard_error(scores: Floats, overlap: float) -> float:
    return float(np.sqrt(scores.var(ddof=1) * (1 / len(scores) + overlap)))


def corrected_interval(centre: float, scores: Floats, overlap: float) -> Interval | None:
    """None where fewer than two parts have a score."""
    from scipy.special import stdtrit

    scores = scores[~np.isnan(scores)]
    if len(scores) < 2:
        return None
    reach = float(stdtrit(len(scores) - 1, (1 + CONFIDENCE) / 2)) * standard_error(scores, overlap)
    return Interval(centre - reach, centre + reach)


def corrected_test(first: Floats, second: Floats, overlap: float) -> Difference | None:
    """Two-sided, on the scores of the same parts. None where fewer than two have both."""
    from scipy.special import stdtr

    gaps = (first - second)[~np.isnan(first - second)]
    if (
        interval := corrected_interval(float(gaps.mean()) if len(gaps) else 0, gaps, overlap)
    ) is None:
        return None
    mean, error = float(gaps.mean()), standard_error(gaps, overlap)
    if error > 1e-12 * abs(mean) and error > 0:
        return Difference(
            mean, mean / error, 2 * float(stdtr(len(gaps) - 1, -abs(mean / error))), interval
        )
    # The same gap in every part gives no variance to judge by, so the sign test stands in.
    p = min(1.0, 2 * 0.5 ** len(gaps)) if mean else 1.0
    return Difference(mean, float(np.copysign(np.inf, mean)) if mean else 0.0, p, interval)


def wilson_interval(share: float, count: float) -> Interval:
    """For a share of ``count`` independent rows."""
    spread = _NORMAL_QUANTILE**2 / count
    centre = (share + spread / 2) / (1 + spread)
    reach = float(np.sqrt(spread * share * (1 - share) + spread**2 / 4)) / (1 + spread)
    return Interval(centre - reach, centre + reach).within(0, 1)


def area_interval(area: float, positives: float, negatives: float) -> Interval:
    """For the AUC of independent rows: every true area that the found one is not too far from, by
    Hanley and McNeil's variance with both classes at their mean size (Newcombe, 2006)."""
    true, others = np.linspace(0, 1, _AREAS_TRIED), max((positives + negatives) / 2 - 1, 0)
    pairs = 1 + others * ((1 - true) / (2 - true) + true / (1 + true))
    variance = true * (1 - true) * pairs / (positives * negatives)
    near = np.append(true[(true - area) ** 2 <= _NORMAL_QUANTILE**2 * variance], area)
    return Interval(float(near.min()), float(near.max()))


def mean_interval(centre: float, values: Floats, weights: Floats, n_rows: float) -> Interval:
    """For a figure that varies as the mean of ``n_rows`` independent rows like ``values`` does."""
    variance = np.average((values - np.average(values, weights=weights)) ** 2, weights=weights)
    reach = _NORMAL_QUANTILE * float(np.sqrt(variance / n_rows))
    return Interval(centre - reach, centre + reach)


def loss_interval(losses: Floats, weights: Floats, n_rows: float) -> Interval:
    """For the mean of losses, which are skewed: the rare large ones are more often absent from a
    sample than present. So the upper end is Fay and Feuer's (1997) gamma limit, which allows for
    one more: the largest to be expected in twice the rows, by Hill's estimate of the tail."""
    from scipy.special import gammaincinv

    mean = float(np.average(losses, weights=weights))
    variance = float(np.average((losses - mean) ** 2, weights=weights)) / n_rows
    first = max(len(losses) - max(int(len(losses) ** 0.5), 3) - 1, 0)
    largest = np.sort(np.partition(losses, first)[first:])
    tail = min(np.log(largest / largest[0]).mean(), 1) if largest[0] > 0 else 1
    unseen = largest[-1] * 2**tail / n_rows
    centre, spread = mean + unseen, variance + unseen**2
    high = gammaincinv(centre**2 / spread, (1 + CONFIDENCE) / 2) * spread / centre
    return Interval(max(mean - _NORMAL_QUANTILE * variance**0.5, 0), float(high))


def pseudo_values(whole: float, without_each: Floats) -> Floats:
    """The jackknife's stand-in for each part's score, where some part alone has none."""
    return np.asarray(len(without_each) * whole - (len(without_each) - 1) * without_each)
