"""What people write in a cell that has no value."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.arrays import Bools
from workbench.data.cells.numbers import read_numbers
from workbench.data.cells.spelling import matches
from workbench.data.columns import label_finder, label_of

ALWAYS_MISSING = r"|\?|#(?:N/A|DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|SPILL!|CALC!)"
# Words that mean "missing" among numbers and dates, but may be real categories: NA is Namibia.
MISSING_AMONG_VALUES = (
    r"(?i:n/?a|n\.a\.|nan|nat|null|none|nil|missing|unknown|<na>|\\N)|-{1,7}|[–—.]"
)
MISSING = f"{ALWAYS_MISSING}|{MISSING_AMONG_VALUES}"
_LONGEST_MARKER = 7
# What R, pandas and databases write for a missing value, which is missing among categories too.
EXPORTED_MARKERS = ("NA", "<NA>", "NaN", "NULL")
_LIKE_NA = r"[A-Z]{2}|EMEA|APAC|APJ|LATAM|MENA|ANZ"
_ANSWERS = r"NO|OK|NG|SI|JA|AM|PM"
_US_STATES = (
    "A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ADLN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]|P[AR]|RI|S[CD]"
    "|T[NX]|UT|V[AT]|W[AIVY]"
)
_LEAST_STATES = 5  # CA and DE are countries too


def are_markers(texts: pa.Array, pattern: str) -> Bools:
    """Which texts match one of the patterns above. Long texts are not tried."""
    found: Bools = np.asarray(pc.binary_length(texts)) <= _LONGEST_MARKER
    found[found] = matches(texts.filter(found), pattern)
    return found


def markers_unknown_to(labels: Collection[str]) -> list[str]:
    """Those of the ``EXPORTED_MARKERS`` that are none of a model's categories."""
    find = label_finder([label for label in labels if len(label) <= _LONGEST_MARKER])
    return [marker for marker in EXPORTED_MARKERS if marker not in labels and find(marker) is None]


def missing_categories(texts: pa.Array, present: Bools, known: Collection[str] | None) -> Bools:
    """Which texts are missing among categories. NA is a category if a model knows it, or else if
    most of the others are like it: it is Namibia among countries, and North America beside EMEA."""
    found = np.array(pc.is_in(texts, pa.array(EXPORTED_MARKERS, texts.type)))
    if not found.any():
        return found
    if known:
        return np.asarray(pc.is_in(texts, pa.array(markers_unknown_to(known), texts.type)))
    others = texts.filter(present & ~found)
    alike = others.filter(matches(others, _LIKE_NA))
    states = np.count_nonzero(matches(alike, _US_STATES))
    are_states = states >= max(_LEAST_STATES, 0.75 * len(alike))
    if 2 * len(alike) > len(others) and not (are_states or matches(alike, _ANSWERS).all()):
        found &= ~np.asarray(pc.equal(texts, "NA"))
    return found


def without_markers(cells: Any, markers: Sequence[str], decimal: str) -> Any:
    """A typed column in which the user's markers are missing. Among numbers, -99 is also -99.0."""
    if isinstance(cells, pd.Categorical):
        return cells.remove_categories([v for v in cells.categories if label_of(v) in markers])
    column = pd.Series(cells)
    if column.dtype.kind == "f":
        numbers = read_numbers(pa.array(markers, pa.string())).by_convention[decimal]
        return np.where(np.isin(cells, numbers), np.nan, cells)
    shown = (
        column.astype("str").str.removesuffix(" 00:00:00") if column.dtype.kind == "M" else column
    )
    return column.mask(shown.isin(markers)).array
