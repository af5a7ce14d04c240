"""What SQL calls each function, and the little in which SQLite and PostgreSQL differ."""

from dataclasses import dataclass

from workbench.storage.exports.spellings import SPACE_PATTERN, SPACES

REAL = "CAST({0} AS DOUBLE PRECISION)"
MILLISECONDS = "ROUND({0} * 86400000.0)"

# A result whose logarithm is outside these underflows to 0, or overflows.
_LEAST_LOG, _GREATEST_LOG = -745.133219101, 709.782712893
_WHOLE = "CAST(FLOOR({}) AS INTEGER)"
_COUNT, _LENGTH = _WHOLE.format("{1}"), _WHOLE.format("{2}")
_POWER = "POWER({0}, {1})"
_DEFINED_POWER = (
    "CASE WHEN {0} > 0 OR {0} = 0 AND {1} >= 0 OR {0} < 0 AND {1} = FLOOR({1}) THEN {2} END"
)
_STANDARD = {
    "negate": "(0.0 - {0})",
    "/": "(CAST({0} AS DOUBLE PRECISION) / NULLIF({1}, 0))",
    "^": _DEFINED_POWER.format("{0}", "{1}", _POWER),
    "not": "(NOT {0})",
    "missing": "({0} IS NULL)",
    "abs": "ABS({0})",
    "floor": "FLOOR({0})",
    "ceil": "CEILING({0})",
    "sqrt": "CASE WHEN {0} >= 0 THEN SQRT({0}) END",
    "exp": f"CASE WHEN {{0}} < {_LEAST_LOG} THEN 0.0 "
    "WHEN {0} <= 709.782712893384 THEN EXP({0}) END",
    "log": "CASE WHEN {0} > 0 THEN LN({0}) END",
    "log10": "CASE WHEN {0} > 0 THEN LOG10({0}) END",
    "length": "CAST(LENGTH({0}) AS DOUBLE PRECISION)",
    "left": f"CASE WHEN {{1}} >= 0 THEN SUBSTR({{0}}, 1, {_COUNT}) END",
    "right": f"CASE WHEN {{1}} >= LENGTH({{0}}) THEN {{0}} "
    f"WHEN {{1}} >= 0 THEN SUBSTR({{0}}, LENGTH({{0}}) + 1 - {_COUNT}) END",
    "mid": f"CASE WHEN {{1}} >= 1 AND {{2}} >= 0 THEN SUBSTR({{0}}, {_COUNT}, {_LENGTH}) END",
    "replace": "REPLACE({0}, {1}, {2})",
    "contains": "({1} = '' AND {0} = {0} OR REPLACE({0}, {1}, '') <> {0})",
    "starts_with": "(SUBSTR({0}, 1, LENGTH({1})) = {1})",
    "ends_with": "(SUBSTR({1} || {0}, LENGTH({0}) + 1) = {1} AND LENGTH({0}) >= LENGTH({1}))",
    "whole_day": f"FLOOR({MILLISECONDS} / 86400000.0)",
    "read_truth": "CASE WHEN LOWER(TRIM({0})) IN ('yes', 'y', 'true', 't', '1') THEN TRUE "
    "WHEN LOWER(TRIM({0})) IN ('no', 'n', 'false', 'f', '0') THEN FALSE END",
    "write_truth": "CASE WHEN {0} THEN 'yes' WHEN NOT {0} THEN 'no' END",
    "count_truth": "CAST(CAST({0} AS INTEGER) AS DOUBLE PRECISION)",
}


@dataclass(frozen=True)
class Dialect:
    """A database's templates.

    The ``guarded`` operators give 0 for an underflow and NULL for an overflow. ``lowered`` changes
    only A to Z, and ``in_order`` sorts by code point. ``longest_name`` is in bytes.
    ``date_cell`` keeps a time's own clock, and its {1} is the zone for one that is stored without.
    """

    title: str
    functions: dict[str, str]
    least: str
    greatest: str
    character: str
    number_cell: str
    date_cell: str
    utc_date_cell: str
    text_cell: str
    trimmed: str
    lowered: str
    guarded: dict[str, str]
    in_order: str
    longest_name: int | None = None


def _sqlite_part(code: str, shift: str = "") -> str:
    return f"CAST(STRFTIME('%{code}', {MILLISECONDS} / 1000.0, 'unixepoch'{shift}) AS REAL)"


def _postgresql_part(name: str) -> str:
    moment = f"TIMESTAMP 'epoch' + {MILLISECONDS} * INTERVAL '1 millisecond'"
    return f"FLOOR(DATE_PART('{name}', {moment}))"


def _postgresql_guarded(result: str, logarithm: str) -> str:
    """PostgreSQL stops at an underflow or overflow, so the result's size is worked out first."""
    logarithm = logarithm.format(*(f"LN(NULLIF(ABS({{{at}}}), 0))" for at in (0, 1)), "{1}")
    return (
        f"CASE WHEN {logarithm} < {_LEAST_LOG} THEN 0.0 "
        f"WHEN {logarithm} > {_GREATEST_LOG} THEN NULL ELSE {result} END"
    )


_OPERATORS = {"*": "({0} * {1})", "/": _STANDARD["/"], "^": _STANDARD["^"]}

# The query has to compile for any type of column, so PostgreSQL's cells go through their text.
# That also makes a single-precision 0.3 the 0.3 that the reader gets.
_TEXT = "CAST({0} AS TEXT)"
_TYPE = "PG_TYPEOF(COALESCE({0}, NULL))"  # COALESCE gives a domain's base type
_DOUBLE, _DECIMAL = REAL.format(_TEXT), f"CAST({_TEXT} AS NUMERIC)"
_INTERVAL = f"CAST({_TEXT} AS INTERVAL)"
_FINITE = "NULLIF(NULLIF(NULLIF({}, 'NaN'), 'Infinity'), '-Infinity')"
_DAYS = "ROUND(({}) * 1000000.0) / 86400000000.0"
# The driver counts a year of an interval as 365 days, and 'epoch' as six hours more.
_SECONDS = f"DATE_PART('epoch', {_INTERVAL}) - DATE_PART('year', {_INTERVAL}) * 21600"
_POSTGRESQL_NUMBER = _FINITE.format(
    f"CASE WHEN {_TYPE} = REGTYPE 'money' "
    f"THEN {REAL.format(f'CAST(CAST({_TEXT} AS MONEY) AS NUMERIC)')} "
    f"WHEN {_TYPE} = REGTYPE 'interval' THEN {_DAYS.format(_SECONDS)} "
    f"WHEN {_TYPE} NOT IN (REGTYPE 'text', REGTYPE 'varchar', REGTYPE 'bpchar') "
    f"OR {_TEXT} ~ '^[^#]*[0-9]' THEN {_DOUBLE} END"
)
_POSTGRESQL_DATE = _FINITE.format(
    _DAYS.format(
        f"CASE WHEN {_TYPE} = REGTYPE 'timestamptz' "
        "THEN DATE_PART('epoch', CAST({0} AS TIMESTAMPTZ) AT TIME ZONE {1}) "
        f"WHEN {_TEXT} ~ '^[^#]*[0-9]' THEN DATE_PART('epoch', CAST({{0}} AS TIMESTAMP)) END"
    )
)
_POSTGRESQL_UTC_DATE = _FINITE.format(
    _DAYS.format(
        f"CASE WHEN {_TYPE} = REGTYPE 'timestamptz' OR {_TEXT} ~ ':[0-9.]+ ?(Z|UTC|[-+][0-9])' "
        "THEN DATE_PART('epoch', CAST({0} AS TIMESTAMPTZ)) "
        f"WHEN {_TEXT} ~ '^[^#]*[0-9]' THEN DATE_PART('epoch', CAST({{0}} AS TIMESTAMP)) END"
    )
)
_POSTGRESQL_TEXT = (
    f"CASE WHEN {_TYPE} NOT IN (REGTYPE 'numeric', REGTYPE 'real', REGTYPE 'float8') THEN {_TEXT} "
    f"WHEN {_TEXT} !~ '[0-9]' THEN NULL "
    f"WHEN {_DECIMAL} = TRUNC({_DECIMAL}) THEN CAST(TRUNC({_DECIMAL}) AS TEXT) "
    f'ELSE CAST({_DOUBLE} AS TEXT) END COLLATE "C"'
)

_SQLITE_DATE = "ROUND((JULIANDAY({0}) - 2440587.5) * 86400000.0) / 86400000.0"
_WITHOUT_OFFSET = (
    "CASE WHEN {0} GLOB '*:*[+-][0-9][0-9]:[0-9][0-9]' THEN SUBSTR({0}, 1, LENGTH({0}) - 6) "
    "ELSE {0} END"
)

_PARTS = ("year", "month", "day", "day_of_year", "hour", "minute", "second")
_THURSDAY = ", '-3 days', 'weekday 4'"  # the year of an ISO week is that of its Thursday

DIALECTS = {
    "sqlite": Dialect(
        "SQLite",
        {
            **_STANDARD,
            **{part: _sqlite_part(code) for part, code in zip(_PARTS, "YmdjHMS", strict=True)},
            "quarter": f"CEILING({_sqlite_part('m')} / 3)",
            "week": f"CEILING({_sqlite_part('j', _THURSDAY)} / 7)",
            "weekday": f"COALESCE(NULLIF({_sqlite_part('w')}, 0), {{0}} * 0 + 7.0)",
            "mod": "CASE WHEN MOD({0}, {1}) * {1} < 0 THEN MOD({0}, {1}) + {1} "
            "ELSE MOD({0}, {1}) END",
            "number": "CASE WHEN CAST({0} AS REAL) = {0} THEN CAST({0} AS REAL) END",
        },
        least="MIN({})",
        greatest="MAX({})",
        character="CHAR",
        date_cell=_SQLITE_DATE.format(_WITHOUT_OFFSET),
        utc_date_cell=_SQLITE_DATE,
        # A column can hold anything, and only text that spells a number equals its cast.
        number_cell=f"CASE WHEN {REAL} = {{0}} AND ABS({REAL}) <= 1.7976931348623157e308 "
        f"THEN {REAL} END",
        text_cell=f"{_TEXT} COLLATE BINARY",
        trimmed=f"TRIM({{0}}, CHAR({', '.join(map(str, SPACES))}))",
        lowered="LOWER({0})",
        guarded={
            symbol: f"NULLIF(NULLIF({result}, 9e999), -9e999)"
            for symbol, result in _OPERATORS.items()
        },
        in_order="{0}",
    ),
    "postgresql": Dialect(
        "PostgreSQL",
        {
            **_STANDARD,
            **{part: _postgresql_part(part) for part in (*_PARTS, "quarter", "week")},
            "day_of_year": _postgresql_part("doy"),
            "weekday": _postgresql_part("isodow"),
            "number": r"CASE WHEN {0} ~ '^\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*$' "
            f"THEN {REAL} END",
        },
        least="CASE WHEN NUM_NULLS({}) = 0 THEN LEAST({}) END",
        greatest="CASE WHEN NUM_NULLS({}) = 0 THEN GREATEST({}) END",
        character="CHR",
        number_cell=_POSTGRESQL_NUMBER,
        date_cell=_POSTGRESQL_DATE,
        utc_date_cell=_POSTGRESQL_UTC_DATE,
        text_cell=_POSTGRESQL_TEXT,
        trimmed=f"REGEXP_REPLACE({{0}}, '^{SPACE_PATTERN}+|{SPACE_PATTERN}+$', '', 'g')",
        lowered='LOWER({0} COLLATE "C")',
        guarded={
            "*": _postgresql_guarded(_OPERATORS["*"], "{0} + {1}"),
            "/": _postgresql_guarded(_OPERATORS["/"], "{0} - {1}"),
            "^": _DEFINED_POWER.format("{0}", "{1}", _postgresql_guarded(_POWER, "{0} * {2}")),
        },
        longest_name=63,
        in_order='({0} COLLATE "C")',
    ),
}
