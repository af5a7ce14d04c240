"""The ways to spell a value: point or comma; day, month or year first."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.arrays import Bools, Floats

# In a ``reading``, this says to know only the spellings that the first release knew: no periods,
# years first or durations, and NA and '+ve are categories.
FIRST_SPELLINGS = "first_spellings"


@dataclass(frozen=True)
class Conventions:
    """How numbers, dates and missing values are spelt, where that is known.

    The ``usual`` ones apply only when nothing in the table settles the matter. ``labels`` are
    the categories that a model knows, by column. ``is_guarded`` says that an apostrophe may stand
    before text that a spreadsheet would run as a formula.
    """

    decimal: str | None = None
    date_order: str | None = None
    usual_decimal: str | None = "."
    usual_date_order: str | None = None
    missing: tuple[str, ...] = ()
    labels: Mapping[str, Collection[str]] = field(default_factory=dict)
    is_guarded: bool = False
    utc_times: bool = False
    first_spellings: bool = False


@dataclass(frozen=True)
class Readings:
    """Distinct texts read under each convention; NaN where a text does not fit it.

    An ``unlikely`` convention loses a tie. A text that ``is_doubtful`` may be a typing mistake,
    and so is no evidence.
    """

    by_convention: Mapping[str, Floats]
    unlikely: frozenset[str] = frozenset()
    is_doubtful: Bools | bool = False

    def fitting(self, counts: Floats) -> list[str]:
        """The conventions that read the most cells."""
        read = {name: counts[~np.isnan(v)].sum() for name, v in self.by_convention.items()}
        return [name for name, cells in read.items() if cells == max(read.values())]

    def readable(self) -> Bools:
        return np.asarray(~np.isnan(list(self.by_convention.values())).all(axis=0))

    def disputed(self) -> Bools:
        """Which texts mean something else under another convention."""
        first, *others = self.by_convention.values()
        found = np.zeros(len(first), bool)
        for other in others:
            if other is not first:
                found |= differ(first, other)
        return found


def differ(first: Floats, second: Floats) -> Bools:
    return np.asarray((first != second) & ~(np.isnan(first) & np.isnan(second)))


def matches(texts: pa.Array, pattern: str) -> Bools:
    """Which texts match ``pattern`` as a whole."""
    found = pc.match_substring_regex(texts, f"^(?:{pattern})$")
    return np.asarray(pc.fill_null(found, False))


def with_plain_digits(texts: pa.Array) -> pa.Array:
    """East Asian keyboards type full-width digits and signs."""
    if pc.all(pc.string_is_ascii(texts)).as_py():
        return texts
    is_wide = matches(texts, ".*[０-９].*")
    return pc.if_else(is_wide, pc.utf8_normalize(texts, "NFKC"), texts) if is_wide.any() else texts


def to_floats(texts: pa.Array, valid: Bools) -> Floats:
    """The valid texts as numbers, and NaN for the rest."""
    kept = pc.if_else(pa.array(valid), texts, pa.scalar(None, texts.type))
    return np.array(pc.cast(kept, pa.float64()).to_numpy(zero_copy_only=False))
