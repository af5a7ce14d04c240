"""The apostrophe that keeps a spreadsheet from running a cell of a CSV file as a formula."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.arrays import Bools
from workbench.data.cells.spelling import matches

# A signed number or a bare sign is no formula, and + and - are common class labels.
_HARMLESS = r"[+-][\d.,]+(?:[eE][+-]?\d+)?%?|[+-]+"


def are_formulas(texts: pa.Array) -> Bools:
    """Which texts a spreadsheet would run, were it not for any apostrophes in front."""
    found = ~matches(texts, f"'*(?:{_HARMLESS})")
    found[found] = matches(texts.filter(found), r"(?s)'*\s*[=+@-].*")
    return found


def unguarded(texts: pa.Array) -> pa.Array:
    """The texts as they were before they were saved: '+ve is +ve."""
    starts = pc.starts_with(texts, "'")
    if not pc.any(starts).as_py():
        return texts
    is_guarded = np.asarray(pc.fill_null(starts, False)) & are_formulas(texts)
    return pc.if_else(is_guarded, pc.utf8_slice_codeunits(texts, 1), texts)


def unguarded_names(names: Collection[str], expected: Collection[str]) -> dict[str, str]:
    """The column names that lose an apostrophe, unless a model expects it or the name is taken."""
    plain = unguarded(pa.array(list(names), pa.string())).to_pylist()
    return {
        name: new
        for name, new in zip(names, plain, strict=True)
        if new != name and new not in names and name not in expected
    }
