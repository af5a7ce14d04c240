"""What row weights mean: counts of identical cases, or how much each row matters."""

import re
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from workbench.data.arrays import Floats

Weighting: TypeAlias = Literal["counts", "sampling"]
WEIGHTINGS: tuple[Weighting, ...] = get_args(Weighting)

MOST_CASES = 2.0**53  # past this, a float no longer counts in ones
_COUNT_NAME = re.compile(
    r"(?i)(^|[\W_])(n|counts?|cnt|freq|frequency|cases|fweight|tally|anzahl)($|[\W_])"
    r"|[次人筆件][數数]"
)
_BITS_KEPT = 40


def are_whole(weights: Floats) -> bool:
    known = weights[weights > 0]
    return bool(
        np.all(known == np.floor(known)) and known.max(initial=0) < MOST_CASES / len(weights)
    )


def infer_weighting(weights: Floats, name: str, columns: pd.DataFrame) -> Weighting:
    """Whole numbers are counts if they are named so, or if the table has been aggregated: its
    other ``columns`` are so coarse that separate cases would often be equal, and yet are not."""
    if not len(weights) or not are_whole(weights):
        return "sampling"
    if _COUNT_NAME.search(name):
        return "counts"
    chance = float(np.prod([_chance_of_a_tie(cells) for _, cells in columns.items()]))
    expected = chance * len(columns) * (len(columns) - 1) / 2
    if expected < 0.5 or columns.shape[1] == 0:
        return "sampling"
    sizes = pd.util.hash_pandas_object(columns, index=False).value_counts().to_numpy()
    # Unrelated columns would tie this often, and related ones more often still.
    return "counts" if (sizes * (sizes - 1) / 2).sum() <= expected / 10 else "sampling"


def _chance_of_a_tie(cells: "pd.Series[Any]") -> float:
    sizes = cells.value_counts(dropna=False, sort=False).to_numpy(np.float64)
    if cells.dtype.kind in "fM" and len(sizes) > 2:
        gaps = np.diff(np.unique(cells.dropna().to_numpy())).astype(np.float64)
        if gaps.min() < np.median(gaps) / 3:  # a measurement, which new rows need not repeat
            return float(sizes @ (sizes - 1) / (len(cells) * (len(cells) - 1)))
    return float(sizes @ sizes / len(cells) ** 2)


def without_unit(weights: Floats) -> Floats:
    """Sampling weights that average 1, as learners read a weight as a number of rows."""
    shares = weights / weights.max()
    fractions, exponents = np.frexp(shares / shares[shares > 0].mean())
    # The last bits depend on the unit, and could decide a tie.
    return np.asarray(np.ldexp(np.rint(fractions * 2**_BITS_KEPT), exponents - _BITS_KEPT))
