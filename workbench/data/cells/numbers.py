"""Numbers as people and spreadsheets write them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.arrays import Bools, Floats
from workbench.data.cells.spelling import Readings, matches, to_floats, with_plain_digits

# A float64 holds every whole number of up to 15 digits; a longer one is a code.
_CODE = r"[+-]?0\d+|\d{16,}"
_CURRENCY = r"(?:(?:US|NT|HK|[ACR])?\p{Sc}|USD|EUR|GBP|CHF|JPY|TWD|CNY|kr\.?|zł|元|円)"
_SPACE = r"[ \x{a0}\x{202f}\x{2009}]"
_GROUP_MARK = r"[ \x{a0}\x{202f}\x{2009}'’]"
_REWRITES = [
    (r"[−–]", "-"),
    (rf"^([(+-]?){_CURRENCY}{_SPACE}*", r"\1"),
    (rf"{_SPACE}*(?:{_CURRENCY}|%)(\)?)$", r"\1"),
    (r"^\((.+)\)$", r"-\1"),
    (r"^([\d.,]+)-$", r"-\1"),
]


def looks_like_code(texts: pa.Array) -> Bools:
    """Which texts would lose a digit as numbers, as 00970 would."""
    return matches(texts, _CODE)


def read_numbers(texts: pa.Array) -> Readings:
    """Read texts with a decimal point and with a decimal comma. 12% is 0.12."""
    texts = with_plain_digits(texts)
    divisor = np.where(matches(texts, r".*%\)?"), 100.0, 1.0)
    for pattern, replacement in _REWRITES:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return Readings({".": _read(texts, ".", ",") / divisor, ",": _read(texts, ",", ".") / divisor})


def _read(texts: pa.Array, decimal: str, thousands: str) -> Floats:
    group = rf"(?:[{thousands}]|{_GROUP_MARK})"
    # The optional pairs are the Indian grouping, 12,34,567.
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:,\d\d)+{group}\d{{3}})"
    number = rf"[+-]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?"
    valid = matches(texts, rf"{number}|(?i:[+-]?inf(?:inity)?)")
    plain = pc.replace_substring(pc.replace_substring_regex(texts, group, ""), decimal, ".")
    return to_floats(plain, valid)
