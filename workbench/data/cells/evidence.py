"""Choosing a column's decimal mark or date order, from its cells and the table's other columns."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.arrays import Floats
from workbench.data.cells.numbers import MAYBE_THOUSANDS
from workbench.data.cells.spelling import Conventions, Readings, differ, matches
from workbench.errors import AmbiguityError

# By kind: the option that it depends on, and that option's values by title.
OPTIONS = {
    "numeric": ("decimal", {".": "Decimal point (1,234.5)", ",": "Decimal comma (1.234,5)"}),
    "date": (
        "date_order",
        {
            "dmy": "Day first (31/12/2024)",
            "mdy": "Month first (12/31/2024)",
            "ymd": "Year first (24/12/31)",
            "roc": "Taiwanese year (113/12/31)",
        },
    ),
}


@dataclass
class Evidence:
    """What a column's cells, added whole or block by block, say about its convention.

    ``votes`` counts the cells in dispute that each convention reads. ``_examples`` has a cell for
    each pair of conventions that disagree.
    """

    name: str
    kind: str
    conventions: Conventions
    votes: Counter[str] = field(default_factory=Counter)
    _examples: dict[frozenset[str], str] = field(default_factory=dict)
    unlikely: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.option, self._titles = OPTIONS[self.kind]
        self._given: str | None = getattr(self.conventions, self.option)
        self._usual: str | None = getattr(self.conventions, f"usual_{self.option}")

    def add(self, texts: pa.Array, counts: Floats, readings: Readings) -> None:
        disputed = np.flatnonzero(readings.disputed() & (counts > 0))
        values = {name: own[disputed] for name, own in readings.by_convention.items()}
        votes = np.where(readings.is_doubtful, 0, counts)[disputed]
        for name, own in values.items():
            self.votes[name] += int(votes[~np.isnan(own)].sum())
        for first, second in combinations(values, 2):
            if (differs := differ(values[first], values[second])).any():
                example = texts[disputed[differs.argmax()]].as_py()
                self._examples.setdefault(frozenset((first, second)), example)
        self.unlikely |= readings.unlikely

    def add_plain(self, cells: pa.ChunkedArray, values: Floats, mark: str) -> None:
        """Like ``add``, for cells that a plain cast has read with this decimal mark."""
        texts = pc.ascii_trim_whitespace(cells.cast(pa.large_string())).fill_null("")
        at = np.asarray(pc.find_substring(texts, mark))
        is_marked = (at >= 0) & ~np.isnan(values)
        suspects = texts.filter(is_marked & (np.asarray(pc.binary_length(texts)) - at == 4))
        ambiguous = suspects.filter(matches(suspects, MAYBE_THOUSANDS))
        for name in self._titles:
            self.votes[name] += int(is_marked.sum()) if name == mark else len(ambiguous)
        if is_marked.any():
            example = ambiguous[0] if len(ambiguous) else texts[is_marked.argmax()]
            self._examples.setdefault(frozenset(self._titles), example.as_py())

    @property
    def first_guess(self) -> str:
        """The convention to start with, before any cell has been seen."""
        return self._given or self._usual or next(iter(self._titles))

    @property
    def best(self) -> list[str]:
        """The user's convention, unless it reads none of the cells in dispute; else those that
        read the most."""
        if self._given and self.votes[self._given]:
            return [self._given]
        most = max(self.votes.values(), default=0)
        return [name for name in self._titles if self.votes[name] == most]

    def possible(self, others: Iterable[tuple[frozenset[str], frozenset[str]]] = ()) -> list[str]:
        """The ``best``, narrowed by what other columns find best, then by habit, then by what
        any of them finds unlikely."""
        best = self.best
        agreeing = [(found, doubted) for found, doubted in others if found.intersection(best)]
        shared = [name for name in best if all(name in found for found, _ in agreeing)] or best
        if self._usual in shared:
            return [self._usual]
        unlikely = self.unlikely.union(*(doubted for _, doubted in agreeing))
        return [name for name in shared if name not in unlikely] or shared

    def require_settled(self, possible: list[str]) -> None:
        """Ask, if these conventions give some cell different values."""
        example = next((own for pair, own in self._examples.items() if pair <= {*possible}), None)
        if example is None:
            return
        if self.kind == "numeric":
            doubt = f"the mark in {example} may be a decimal or a thousands mark"
        elif "ymd" in possible:
            doubt = f"the year of dates such as {example} may come first or last"
        else:
            doubt = f"the day/month order of dates such as {example} is unclear"
        choices = {self._titles[name]: name for name in possible}
        raise AmbiguityError(f"In column “{self.name}”, {doubt}.", self.option, choices)

    def depends_on(self, convention: str) -> bool:
        """Whether the choice mattered. 01/01/2024 says nothing of day first or month first."""
        if convention in ("dmy", "mdy") and not self.votes["ymd"]:
            return frozenset(("dmy", "mdy")) in self._examples
        return bool(self._examples)


def settle(table: Mapping[str, Evidence]) -> dict[str, list[str]]:
    """The conventions that remain possible for each column, the likeliest first."""
    verdicts = {(frozenset(own.best), frozenset(own.unlikely)) for own in table.values()}
    return {name: own.possible(verdicts) for name, own in table.items()}
