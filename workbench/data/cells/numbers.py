"""Numbers as people and spreadsheets write them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.arrays import Bools, Floats
from workbench.data.cells.spelling import Readings, matches, to_floats, with_plain_digits

# A float64 holds every whole number of up to 15 digits; a longer one is a code.
_CODE = r"[+-]?0\d+|\d{16,}|0\d+[eE]\d+|\d{2,}E\d+"
_PADDED_DECIMAL = r"0\d+\.\d+"
_MAYBE_NUMBER = r"0\d(?:\.\d+)?|[1-9]\d+E\d+"
_LEAST_PADDED = 0.05
_MOST_CODES = 100
_DURATION = (
    r"(?P<sign>-?)(?:(?P<days>\d+) days?,? \+?)?"
    r"(?P<hours>\d+):(?P<minutes>[0-5]\d):(?P<seconds>[0-5]\d(?:\.\d+)?)"
)
_PHONE = r"\+[1-9](?: ?\d){7,14}"
LEAST_PHONE = 1e7
MAYBE_THOUSANDS = r"[+-]?[1-9]\d{0,2}[.,]\d{3}"
_CURRENCY = r"(?:(?:US|NT|HK|[ACR])?\p{Sc}|USD|EUR|GBP|CHF|JPY|TWD|CNY|kr\.?|zł|元|円)"
NUMBER_WORDS = f"{_CURRENCY}|(?i:inf)"  # the only words with which a number can start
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
    """Which texts would lose a digit as numbers, as 00970, 008.45 and 0047E12 would."""
    return matches(texts, f"{_CODE}|{_PADDED_DECIMAL}")


def are_codes(texts: pa.Array, counts: Floats) -> bool:
    """Any 00970 makes a column of codes; a stray 05 among ages does not."""
    if _are_phone_numbers(texts):
        return True
    is_code = looks_like_code(texts)
    if not is_code.any() or _are_padded_measurements(texts.filter(counts > 0)):
        return False
    is_certain = is_code & ~matches(texts, _MAYBE_NUMBER)
    return bool(is_certain.any() or counts[is_code].sum() > _LEAST_PADDED * counts.sum())


def _are_padded_measurements(texts: pa.Array) -> bool:
    """Instruments write 008.45 too, but with many values, and all to the same decimal place."""
    decimals = texts.filter(matches(texts, r"[+-]?\d+\.\d+"))
    places = pc.subtract(pc.binary_length(decimals), pc.find_substring(decimals, "."))
    return len(decimals) > max(_MOST_CODES, 0.95 * len(texts)) and len(pc.unique(places)) == 1


def _are_phone_numbers(texts: pa.Array) -> bool:
    """Whether some start with a country's +, and none is negative, short or fractional, as some
    of a column of signed changes would be."""
    if not pc.any(pc.starts_with(texts, "+")).as_py() or not matches(texts, _PHONE).any():
        return False
    return not matches(texts, r"[-−–][\d ,.]*\d|\+?(?:[1-9](?: ?\d){0,5}|\d+[.,]\d+)").any()


def currencies(texts: pa.Array) -> list[str]:
    """The different currency signs among amounts."""
    marked = texts.filter(~matches(texts, r"[-\d.,]*"))
    signs = pc.extract_regex(marked, f"(?P<sign>{_CURRENCY})").flatten()[0]
    return list(pc.unique(signs.drop_null()).to_pylist())


def read_numbers(texts: pa.Array) -> Readings:
    """Read texts with a decimal point and with a decimal comma. 12% is 0.12."""
    texts = with_plain_digits(texts)
    divisor = np.ones(len(texts))
    if (is_dressed := ~matches(texts, r"-?[\d.,]*")).any():
        dressed = texts.filter(is_dressed)
        divisor[is_dressed] = np.where(matches(dressed, r".*%\)?"), 100.0, 1.0)
        for pattern, replacement in _REWRITES:
            dressed = pc.replace_substring_regex(dressed, pattern, replacement)
        texts = pc.replace_with_mask(texts, pa.array(is_dressed), dressed)
    return Readings({".": _read(texts, ".", ",") / divisor, ",": _read(texts, ",", ".") / divisor})


def read_durations(texts: pa.Array) -> Floats:
    """25:30:00 and 1 day, 1:30:00 as days, like the durations of workbooks and databases."""
    values, found = np.full(len(texts), np.nan), matches(texts, _DURATION)
    if found.any():
        sign, *parts = pc.extract_regex(texts.filter(found), f"^{_DURATION}$").flatten()
        days, hours, minutes, seconds = (to_floats(own, ~matches(own, "")) for own in parts)
        signs = np.where(matches(sign, "-"), -1, 1)
        clock = (hours * 3600 + minutes * 60 + seconds) / 86_400
        # In Python's -1 day, 23:00:00 the sign is that of the days alone.
        values[found] = np.where(np.isnan(days), signs * clock, signs * days + clock)
    return values


def _read(texts: pa.Array, decimal: str, thousands: str) -> Floats:
    group = rf"(?:[{thousands}]|{_GROUP_MARK})"
    indian = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if thousands == "," else ""  # 12,34,567
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+{indian})"
    number = rf"[+-]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?"
    valid = matches(texts, rf"{number}|(?i:[+-]?inf(?:inity)?)")
    if not valid.any():
        return np.full(len(texts), np.nan)
    plain = pc.replace_substring(texts, thousands, "")
    if matches(plain, f".*{_GROUP_MARK}.*").any() or decimal == ",":
        plain = pc.replace_substring(pc.replace_substring_regex(plain, _GROUP_MARK, ""), ",", ".")
    return to_floats(plain, valid)
