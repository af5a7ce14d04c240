"""Weka's attribute-relation file format."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from workbench.data.readers.table import RawTable, ReadOptions, distinct_names
from workbench.data.readers.text import read_utf8
from workbench.errors import WorkbenchError

# Commas and blanks only separate tokens, so doubled and trailing commas mean nothing.
_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|%.*|[{}'"]|[^ \t,{}'"%]+""")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_JAVA_DATE_PART = re.compile(r"'[^']*'|([a-zA-Z])\1*|%")
_DATE_DIRECTIVES = {
    "y": "%Y",
    "yy": "%y",
    "M": "%m",
    "MMM": "%b",
    "MMMM": "%B",
    "d": "%d",
    "D": "%j",
    "H": "%H",
    "h": "%I",
    "m": "%M",
    "s": "%S",
    "S": "%f",
    "a": "%p",
    "Z": "%z",
    "X": "%z",
    "E": "%a",
    "EEEE": "%A",
    "z": "%Z",
    "%": "%%",
}
_ISO_PATTERN = "yyyy-MM-dd'T'HH:mm:ss"

Lines = Iterator[tuple[int, list[str]]]


@dataclass
class _Attribute:
    name: str
    type: str
    labels: list[str] = field(default_factory=list)
    date_pattern: str = _ISO_PATTERN

    @property
    def omitted(self) -> str:
        """The token that a sparse row leaves out."""
        if self.labels:
            return "'" + self.labels[0].replace("\\", "\\\\") + "'"
        return "0" if self.type == "numeric" else "?"


def read_arff(path: Path, options: ReadOptions) -> RawTable:
    content, encoding = read_utf8(path, options.encoding)
    lines = _tokenised(content)
    attributes = _read_header(lines)
    omitted = [attribute.omitted for attribute in attributes]
    numbers, weights = [], []
    cells: list[str] = []
    for number, tokens in lines:
        weights.append(_pop_weight(number, tokens))
        cells += _row(number, tokens, omitted)
        numbers.append(number)
    if not numbers:
        raise WorkbenchError("The file has a header but no rows.")
    names, notes = distinct_names(attribute.name for attribute in attributes)
    columns = {
        name: _typed(attribute, cells[position :: len(names)], numbers)
        for position, (name, attribute) in enumerate(zip(names, attributes, strict=True))
    }
    weighted = any(weight != 1 for weight in weights)
    return RawTable(columns, notes, {"encoding": encoding}, np.array(weights) if weighted else None)


def _tokenised(content: bytes) -> Lines:
    for number, line in enumerate(content.splitlines(), start=1):
        tokens = _TOKEN.findall(line.decode())
        if tokens and tokens[-1].startswith("%"):
            tokens.pop()
        if "'" in tokens or '"' in tokens:
            raise WorkbenchError(f"Line {number:,} has a quote that is not closed.")
        if tokens:
            yield number, tokens


def _unquote(token: str) -> str:
    def unescape(match: re.Match[str]) -> str:
        code = match.group(1)
        return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, code)

    return _ESCAPE.sub(unescape, token[1:-1]) if token[0] in "'\"" else token


def _read_header(lines: Lines) -> list[_Attribute]:
    attributes = []
    for number, (keyword, *rest) in lines:
        match keyword.lower():
            case "@relation":
                pass
            case "@attribute":
                attributes.append(_attribute(number, rest))
            case "@data" if attributes:
                return attributes
            case _:
                raise WorkbenchError(
                    f"Line {number:,} starts with “{keyword[:40]}”, where an ARFF file has "
                    "@relation, then @attribute lines, then @data."
                )
    raise WorkbenchError("The file has no @data line.")


def _attribute(number: int, tokens: list[str]) -> _Attribute:
    if len(tokens) < 2:
        raise WorkbenchError(f"The attribute on line {number:,} needs a name and a type.")
    name, declared, rest = _unquote(tokens[0]), tokens[1].lower(), tokens[2:]
    if declared == "{":
        if "}" not in rest:
            raise WorkbenchError(f"The values of “{name}” on line {number:,} lack a closing brace.")
        labels = dict.fromkeys(_unquote(token) for token in rest[: rest.index("}")])
        return _Attribute(name, "nominal", list(labels))
    if declared in ("numeric", "real", "integer"):
        return _Attribute(name, "numeric")
    if declared in ("date", "string"):
        return _Attribute(name, declared, date_pattern=_unquote(rest[0]) if rest else _ISO_PATTERN)
    raise WorkbenchError(
        f"“{name}” on line {number:,} has the type {tokens[1]}. The types that can be read are "
        "numeric, string, date and a list of values."
    )


def _pop_weight(number: int, tokens: list[str]) -> float:
    if len(tokens) < 4 or (tokens[-3], tokens[-1]) != ("{", "}"):
        return 1.0
    weight = tokens[-2]
    del tokens[-3:]
    try:
        return float(weight)
    except ValueError as error:
        raise WorkbenchError(f"The weight {weight} on line {number:,} is not a number.") from error


def _row(number: int, tokens: list[str], omitted: list[str]) -> list[str]:
    if tokens[0] != "{":
        if len(tokens) != len(omitted):
            raise WorkbenchError(
                f"The number of values on line {number:,} is {len(tokens):,}, "
                f"but {len(omitted):,} attributes are declared."
            )
        return tokens
    if tokens[-1] != "}" or len(tokens) % 2:
        raise WorkbenchError(f"The sparse row on line {number:,} is not {{index value, …}}.")
    row = omitted.copy()
    for index, token in zip(tokens[1:-1:2], tokens[2:-1:2], strict=True):
        if not (index.isdecimal() and len(index) < 10 and int(index) < len(row)):
            raise WorkbenchError(f"On line {number:,}, {index} is not an attribute's index.")
        row[int(index)] = token
    return row


def _typed(attribute: _Attribute, tokens: list[str], line_numbers: list[int]) -> Any:
    codes, distinct = pd.factorize(np.array(tokens, object))
    texts = pd.Index([None if token == "?" else _unquote(token) for token in distinct], dtype="str")
    values: Any = texts
    fault = ""
    if attribute.type == "nominal":
        labels = pd.Index(attribute.labels, dtype="str")
        values = pd.Categorical.from_codes(labels.get_indexer(texts), labels)
        fault = "is not declared for"
    elif attribute.type == "numeric":
        values = np.array([_number(text) for text in texts])
        texts = texts.where(texts.str.lower() != "nan")
        fault = "is not a number, as it must be in"
    elif attribute.type == "date":
        values = _dates(texts, attribute)
        fault = f"does not fit the date pattern {attribute.date_pattern} of"
    if len(bad := np.flatnonzero(pd.isna(values) & texts.notna())):
        line = line_numbers[int(np.argmax(codes == bad[0]))]
        raise WorkbenchError(f"“{texts[bad[0]]}” on line {line:,} {fault} “{attribute.name}”.")
    return values[codes]


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan


def _dates(texts: "pd.Index[str]", attribute: _Attribute) -> pd.DatetimeIndex:
    def directive(match: re.Match[str]) -> str:
        part = match.group()
        if part[0] == "'":
            return part[1:-1].replace("%", "%%") or "'"
        return _DATE_DIRECTIVES.get(part) or _DATE_DIRECTIVES[part[0]]

    try:
        pattern = _JAVA_DATE_PART.sub(directive, attribute.date_pattern)
        moments = pd.to_datetime(texts, format=pattern, errors="coerce", utc=True)
    except (KeyError, ValueError, re.error) as error:
        raise WorkbenchError(
            f"The date pattern {attribute.date_pattern} of “{attribute.name}” cannot be read."
        ) from error
    return moments.tz_localize(None).as_unit("us")
