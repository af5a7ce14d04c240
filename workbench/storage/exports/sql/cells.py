"""Reading a table's cells in SQL as the model reads those of a file."""

import re
from collections.abc import Mapping

from workbench.data.columns import Column, by_form, loosely
from workbench.data.readers.databases.reading import TIME_ZONE
from workbench.data.readers.table import UTC_TIMES
from workbench.storage.exports.python.runtime import BLANKS
from workbench.storage.exports.spellings import case_folding
from workbench.storage.exports.sql.formulas import Writer
from workbench.storage.exports.sql.query import Sql, quoted

_AS_CODE = (
    "CASE WHEN {0} = '' THEN NULL "
    "WHEN LTRIM({0}, '0123456789') IN ('', '.0') THEN LTRIM(REPLACE({0}, '.0', ''), '0') "
    "WHEN {0} LIKE '=\"0%\"' THEN LTRIM(RTRIM(SUBSTR({0}, 3), '\"'), '0') ELSE {0} END"
)


def cell_of(
    writer: Writer, column: Column, name: str, keeps_new: bool, reading: Mapping[str, str]
) -> Sql:
    """A source column, which the table ``t`` has under this name."""
    # Unless it is qualified, SQLite takes a quoted name that the table lacks for a text.
    cell, query, dialect = f"t.{quoted(name)}", writer.query, writer.dialect
    if column.kind == "date":
        template = dialect.utc_date_cell if UTC_TIMES in reading else dialect.date_cell
        zone = reading.get(TIME_ZONE)
        spelt = writer.text(zone) if zone else "CURRENT_SETTING('TimeZone')"
        return query.column(column.name, Sql(template.format(cell, spelt)))
    if not column.is_nominal:
        return query.column(column.name, Sql(dialect.number_cell.format(cell)))
    text = query.column(f"{column.name} as text", Sql(dialect.text_cell.format(cell)))
    return query.column(column.name, label_of(writer, text, column, keeps_new))


def label_of(writer: Writer, text: Sql, column: Column, keeps_new: bool = False) -> Sql:
    """The label that a text stands for: 7 finds 007, SOUTH finds South, a stored 1 finds True."""
    query, labels = writer.query, column.labels
    filled, listed = query.filled, writer.labels(labels)
    tidy = filled(writer.dialect.trimmed, text)
    if any(label != label.strip() for label in labels):
        tidy = filled("CASE WHEN {0} IN ({1}) THEN {0} ELSE {2} END", text, listed, tidy)
    tidy = query.column(f"{column.name} trimmed", tidy)
    found = Sql("CAST(NULL AS TEXT)")
    if keeps_new:
        found = filled("CASE WHEN {0} NOT IN ({1}) THEN {0} END", tidy, writer.labels(BLANKS))
    if not labels:
        return filled("CASE WHEN {0} IS NOT NULL THEN {1} END", tidy, found)
    letters, caseless = case_folding(labels)
    folded = filled(writer.dialect.lowered, tidy)
    for letter, replacement in letters.items():
        folded = filled("REPLACE({0}, {1})", folded, writer.labels([letter, replacement]))
    for key, matches in (folded, caseless), (filled(_AS_CODE, tidy), _codes(labels)):
        if matches:
            pairs = (map(writer.text, pair) for pair in matches.items())
            whens = Sql(" ".join(f"WHEN {form} THEN {label}" for form, label in pairs))
            found = filled("CASE {0} {1} ELSE {2} END", key, whens, found)
    return writer.case([(filled("{0} IN ({1})", tidy, listed), tidy)], found)


def _codes(labels: list[str]) -> dict[str, str]:
    """The labels by their loose and stored forms, where those are not the labels themselves."""
    forms = by_form(labels, loosely)
    codes = {key: label for key, label in forms.items() if label is not None}
    for key, label in list(codes.items()):
        if (stored := _as_stored(key)) and loosely(stored) not in forms:
            codes.setdefault(loosely(stored), label)
    return {key: label for key, label in codes.items() if key != label or key.isdecimal()}


def _as_stored(key: str) -> str | None:
    """How SQLite spells a label that it holds as a truth value or as a real number."""
    if re.fullmatch(r"-?\d+(\.\d+)?", key):
        return repr(float(f"{float(key):.15g}")) if "." in key else f"{key}.0"
    return {"true": "1", "false": "0"}.get(key)
