"""What a chromosome is made of, and how it mutates."""

import numpy as np
from numpy.typing import ArrayLike

from workbench.data.arrays import Bools, Floats
from workbench.data.records import Record
from workbench.errors import WorkbenchError

# Steps of many sizes, as powers of ten of a gene's range, both explore and fine-tune.
_STEP_SIZES = (-2.5, -0.3)


class Genes(Record):
    """Each gene lies from ``low`` to ``high``, inclusive, and is a whole number unless real.

    Crossover cuts only between runs of ``block`` genes, such as the coordinates of one point.
    """

    low: Floats
    high: Floats
    is_real: Bools
    block: int = 1

    def __post_init__(self) -> None:
        if not len(self) or len(self) % self.block:
            raise WorkbenchError("A chromosome needs at least one gene, in whole blocks.")
        if not np.all(np.isfinite(self.high - self.low) & (self.low <= self.high)):
            raise WorkbenchError("Each gene needs finite bounds, with the lower one first.")

    @classmethod
    def real(cls, low: ArrayLike, high: ArrayLike, block: int = 1) -> "Genes":
        bounds = np.array(np.broadcast_arrays(low, high), np.float64).reshape(2, -1)
        return cls(bounds[0], bounds[1], np.ones(bounds.shape[1], bool), block)

    @classmethod
    def categories(cls, counts: ArrayLike) -> "Genes":
        """Gene ``g`` is a position among ``counts[g]`` values, so every code names a value."""
        high = np.asarray(counts, np.float64) - 1
        return cls(np.zeros(len(high)), high, np.zeros(len(high), bool))

    @classmethod
    def bits(cls, count: int) -> "Genes":
        return cls.categories(np.full(count, 2))

    def __len__(self) -> int:
        return len(self.low)

    def random(self, count: int, rng: np.random.Generator) -> Floats:
        shares, span = rng.random((count, len(self))), self.high - self.low
        return self.low + np.where(self.is_real, shares * span, np.floor(shares * (span + 1)))

    def mutated(
        self, members: Floats, rate: float, rng: np.random.Generator, redraw: bool = False
    ) -> Floats:
        """Each gene changes with probability ``rate``. A bit flips, a category becomes another,
        and a real gene takes a Gaussian step within its bounds, or is drawn afresh."""
        count = rng.binomial(members.size, rate)
        places = rng.choice(members.size, count, replace=False, shuffle=False)
        genes, changed = places % len(self), members.flatten()
        low, high, old, shares = (
            self.low[genes],
            self.high[genes],
            changed[places],
            rng.random(count),
        )
        span = high - low
        other = low + (old - low + 1 + np.floor(shares * span)) % (span + 1)
        if redraw:
            real = low + shares * span
        else:
            smallest, largest = _STEP_SIZES
            steps = span * 10 ** (smallest + shares * (largest - smallest))
            real = np.minimum(np.maximum(old + steps * rng.standard_normal(count), low), high)
        changed[places] = np.where(self.is_real[genes], real, other)
        return changed.reshape(members.shape)

    def distances(self, members: Floats) -> Floats:
        """From 0 to 1 for each pair: the mean difference of a gene, as a share of its range."""
        span = np.where(self.is_real & (self.high > self.low), self.high - self.low, 1)
        scaled = members / span
        return np.array([np.minimum(abs(scaled - one), 1).mean(axis=1) for one in scaled])
