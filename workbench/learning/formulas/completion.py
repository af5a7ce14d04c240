"""What could come next in a formula that is being typed."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from workbench.data.columns import Column, label_of
from workbench.learning.formulas.functions import COMPARISONS, NAMED
from workbench.learning.formulas.tokens import Token, spell_name, spell_text, tokenise

_MOST_OFFERS = 50
_MOST_LABELS_SEARCHED = 10_000


class Offer(NamedTuple):
    """``text`` would take the place of what has been typed from ``start`` on."""

    shown: str
    text: str
    start: int


def complete(typed: str, columns: Sequence[Column]) -> list[Offer]:
    """Labels after a comparison with their column; otherwise columns, then functions."""
    *tokens, end = tokenise(typed, (column.name for column in columns))
    last = tokens[-1] if tokens else end
    is_open = last.kind == "unclosed" or (
        last.kind == "word" and last.at + len(last.text) == len(typed)
    )
    start, before = (last.at, tokens[:-1]) if is_open else (len(typed), tokens)
    opener = typed[start] if last.kind == "unclosed" else ""
    part = typed[start + len(opener) :].casefold()
    offers = []
    if opener != "[" and (compared := _compared_column(before, columns)):
        labels = map(label_of, islice(compared.values, _MOST_LABELS_SEARCHED))
        offers += [Offer(own, spell_text(own), start) for own in _matching(labels, part)]
    follows_value = bool(before) and (before[-1].kind != "symbol" or before[-1].text == ")")
    if is_open and opener in ("", "[") and not follows_value:
        names = _matching((column.name for column in columns), part)
        offers += [Offer(name, spell_name(name), start) for name in names]
        offers += [
            Offer(function.usage, f"{name}(", start)
            for name, function in NAMED.items()
            if name.startswith(part) and not opener
        ]
    return [] if [offer.text for offer in offers] == [typed[start:]] else offers


def _matching(names: Iterable[str], part: str) -> list[str]:
    found = [name for name in names if part in name.casefold()]
    return sorted(found, key=lambda name: not name.casefold().startswith(part))[:_MOST_OFFERS]


def _compared_column(tokens: list[Token], columns: Sequence[Column]) -> Column | None:
    """The column in ``x =`` or in ``x in ("a",``."""
    words = [token.text if token.kind == "symbol" else token.kind for token in tokens]
    while words[-1:] == [","] and words[-2:-1] in (["text"], ["number"]):
        del words[-2:]
    if words[-2:] == ["in", "("]:
        del words[-3 if words[-3:-2] == ["not"] else -2 :]
    elif not words or words.pop() not in COMPARISONS:
        return None
    if words[-1:] not in (["word"], ["name"]):
        return None
    return next((own for own in columns if own.name == tokens[len(words) - 1].text), None)
