"""Splitting a formula into words, and spelling names and text so that they read back."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from workbench.errors import WorkbenchError

KEYWORDS = ("and", "or", "not", "in", "is", "mod", "true", "false")
NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"

# Full-width forms, as a Chinese keyboard types them. Quotes and brackets stay, or they would end
# the text or name that holds them.
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) not in "＂＇［］"}
_NARROW |= {ord("≦"): ord("≤"), ord("≧"): ord("≥")}
_WIDE_OPENERS = "＂＇「［"

# Not \w, which leaves out the vowel signs of Hindi and Thai.
_LETTER = r"[A-Za-z_]|[^\x00-\x7f\s≠≤≥×÷−“”‘’（），]"
_WORD = rf"(?:{_LETTER})(?:{_LETTER}|[0-9.])*"
_WORD_GOES_ON = re.compile(rf"{_LETTER}|[0-9.]")
_TOKEN = re.compile(
    rf"""(?P<number>{NUMBER})
    |(?P<name>\[(?:[^\]]|\]\])*+\]|［[^］]*］)
    |(?P<text>"(?:[^"]|"")*+"|'(?:[^']|'')*+'|“[^”]*”|‘[^’]*’|＂[^＂]*＂|＇[^＇]*＇|「[^」]*」)
    |(?P<unclosed>["'“‘\[{_WIDE_OPENERS}][\s\S]*)
    |(?P<word>{_WORD})
    |(?P<symbol><=|>=|<>|!=|==|\*\*|&&|\|\||\S)""",
    re.VERBOSE,
)
_SPELLINGS = {
    "==": "=",
    "<>": "!=",
    "≠": "!=",
    "≤": "<=",
    "≥": ">=",
    "**": "^",
    "×": "*",
    "÷": "/",
    "−": "-",
}
_QUOTED_CHARACTERS = 20


class Token(NamedTuple):
    """``kind`` is a group of the pattern, or "end". Keywords are symbols, in lower case."""

    kind: str
    text: str
    at: int


def tokenise(source: str, names: Iterable[str] = ()) -> Iterator[Token]:
    """Full-width signs are operators, except within one of the columns' ``names``."""
    narrow, at = source.translate(_NARROW), 0
    wide = [own for own in names if own in source and _is_word(own) and not _is_bare(own)]
    wide = sorted((own for own in wide if own.lower() not in KEYWORDS), key=len, reverse=True)
    while match := _TOKEN.search(narrow, at):
        kind, (start, at) = str(match.lastgroup), match.span()
        for name in wide:
            if source.startswith(name, start) and not _WORD_GOES_ON.match(
                narrow, start + len(name)
            ):
                kind, text, at = "word", name, start + len(name)
                break
        else:
            text = match[0] if kind == "number" else source[start:at]
            if kind in ("name", "text"):
                text = text[1:-1].replace(text[-1] * 2, text[-1])
            elif kind == "symbol" or (kind == "word" and match[0].lower() in KEYWORDS):
                kind, text = "symbol", _SPELLINGS.get(match[0], match[0].lower())
        yield Token(kind, text, start)
    yield Token("end", "", len(source))


def mistake(source: str, at: int, message: str) -> WorkbenchError:
    """An error that ends by naming its place."""
    rest = source[at:].strip()
    shown = rest[:_QUOTED_CHARACTERS] + "…" * (len(rest) > _QUOTED_CHARACTERS)
    place = f"At character {at + 1:,}: {shown}" if rest else "At the end of the formula"
    return WorkbenchError(f"{message.strip()} ({place})")


def spell_name(name: str) -> str:
    return name if _is_bare(name) else f"[{name.replace(']', ']]')}]"


def _is_word(name: str) -> bool:
    return re.fullmatch(_WORD, name) is not None


def _is_bare(name: str) -> bool:
    """Whether it reads as one name even where the columns are not known."""
    narrow = name.translate(_NARROW)
    return _is_word(narrow) and narrow.lower() not in KEYWORDS and name[0] not in _WIDE_OPENERS


def spell_text(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
