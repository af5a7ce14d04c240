"""Caseless matching of categories, for formats that can only replace text and lower A to Z."""

from collections.abc import Sequence
from unicodedata import normalize

from workbench.data.columns import by_form, caseless, loosely

# What the readers trim from a cell. None comes after the ideographic space.
SPACES = [code for code in range(0x3001) if chr(code).isspace()]
SPACE_PATTERN = "[" + "".join(f"\\u{code:04x}" for code in SPACES) + "]"


def case_folding(labels: Sequence[str]) -> tuple[dict[str, str], dict[str, str]]:
    """The letters to replace in a trimmed text, and the label that each result stands for once A
    to Z are lowered too. Only the letters that these labels need are listed."""
    unique = {key: label for key, label in by_form(labels, caseless).items() if label is not None}
    text = " ".join([*unique, *unique.values()]) + "ß" * any("ss" in key for key in unique)
    cased = "".join([text, text.upper(), text.lower(), text.title()])
    letters = {
        letter: caseless(letter)
        for letter in sorted({*cased, *normalize("NFC", cased)})
        if not letter.isascii() and letter.lower() != letter.upper() and caseless(letter) != letter
    }
    table = str.maketrans(letters)
    return letters, {
        normalize(form, label.strip()).translate(table).lower(): label
        for label in unique.values()
        for form in ("NFC", "NFD")
        if loosely(label) and not loosely(label).isdecimal()
    }
