"""Finding a column's labels in text that another program has read."""

from collections import Counter

from workbench.data.columns import Column
from workbench.storage.exports.pmml.elements import apply, constant, tag, text_tag
from workbench.storage.exports.pmml.expressions import Fields, where_known
from workbench.storage.exports.spellings import SPACE_PATTERN, case_folding

# The middle is kept by its group, as pypmml takes an empty replacement for a missing value.
_TRIMMED = f"(?s)^{SPACE_PATTERN}*(.*?){SPACE_PATTERN}*$"


def matched(value: str, column: Column, fields: Fields, keeps_unseen: bool = False) -> str:
    """The label that the value spells, also in another case or with spaces around it."""
    trimmed = fields.kept(where_known([value], _replaced(value, _TRIMMED, "$1")), True)
    labels = [*map(constant, column.labels)]
    cases = [(apply("isIn", own, *labels), own) for own in (value, trimmed) if labels]
    letters, caseless = case_folding(column.labels)
    folded = trimmed
    for letter, replacement in letters.items():
        folded = fields.kept(where_known([folded], _replaced(folded, letter, replacement)), True)
    if spellings := caseless | _other_spellings(column.labels):
        key = fields.derive("part", where_known([folded], apply("lowercase", folded)), True)
        found = fields.kept(_looked_up(key, spellings), True)
        cases.append((apply("isNotMissing", found), found))
    if keeps_unseen or not cases:
        cases.append((apply("matches", trimmed, constant(".+")), trimmed))
    return where_known([value], fields.first_of(cases, None))


def _replaced(text: str, pattern: str, replacement: str) -> str:
    return apply("replace", text, constant(pattern), constant(replacement))


def _looked_up(field: str, labels: dict[str, str]) -> str:
    rows = (tag("row", text_tag("key", key), text_tag("label", own)) for key, own in labels.items())
    key = tag("FieldColumnPair", field=field, column="key")
    return tag("MapValues", key, tag("InlineTable", *rows), outputColumn="label", dataType="string")


def _other_spellings(labels: list[str]) -> dict[str, str]:
    """What a program makes of codes that it has read as numbers."""
    pairs = []
    for label in labels:
        if label.isascii() and label.isdecimal():
            digits = label.lstrip("0") or "0"
            pairs += [(digits, label), (f"{digits}.0", label)]
    claims, known = Counter(own for own, _ in pairs), set(labels)
    return {own: label for own, label in pairs if claims[own] == 1 and own not in known}
