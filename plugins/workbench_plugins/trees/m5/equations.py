"""Linear equations in the inputs' own units. What is shown is exactly what predicts."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from workbench import api
from workbench.api import rules
from workbench.api.soundness import require_positions, require_shape
from workbench_plugins.trees.m5.coding import Coding

# Rounding a coefficient moves a typical prediction by at most half this share of its error.
_ROUNDING = 0.005
_DIGITS = 15


class Terms(api.Record):
    """A term is a coded column itself if its cut is NaN, or else 1 above the cut and 0 below."""

    columns: api.Ints
    cuts: api.Floats

    def __len__(self) -> int:
        return len(self.columns)

    def values(self, term: int, coded: api.Examples, rows: api.Ints | slice) -> api.Floats:
        cells, cut = coded.by_column[self.columns[term]][rows], self.cuts[term]
        return np.asarray(cells if np.isnan(cut) else cells > cut, np.float64)

    def settled_by(self, bound: rules.Condition) -> api.Floats:
        """The value that each 0/1 term must have where a coded condition holds; NaN if either."""
        own = self.columns == bound.column
        is_one, is_zero = bound.low >= self.cuts, bound.high < self.cuts + 1
        return np.where(own & (is_one | is_zero), is_one, np.nan)

    def label(self, term: int, coding: Coding) -> str:
        position, cut = int(self.columns[term]), float(self.cuts[term])
        column = coding.inputs[position]
        if column.is_nominal:
            return f"[{coding.condition(rules.Condition(position, low=cut)).describe(column)}]"
        return f"days({column.name})" if column.kind == "date" else column.name


class Equations(api.Record):
    """``coefficients`` has a row for each equation: one number per term, and then the constant."""

    terms: Terms
    coefficients: api.Floats

    def verify_for(self, count: int, coding: Coding) -> None:
        require_positions(self.terms.columns, len(coding.inputs))
        require_shape(len(self.terms), self.terms.cuts)
        require_shape((count, len(self.terms) + 1), self.coefficients)

    @cached_property
    def n_terms(self) -> api.Ints:
        return np.asarray(np.count_nonzero(self.coefficients[:, :-1], axis=1))

    def values(
        self, which: int | api.Ints, coded: api.Examples, rows: api.Ints | slice = slice(None)
    ) -> api.Floats:
        """One equation's value for each of the rows, or that of each row's own equation."""
        possible = (
            self.coefficients[which : which + 1] if isinstance(which, int) else self.coefficients
        )
        sums = np.full(len(coded.y[rows]), self.coefficients[which, -1], np.float64)
        for term in np.flatnonzero(possible[:, :-1].any(axis=0)).tolist():
            sums += self.coefficients[which, term] * self.terms.values(term, coded, rows)
        return sums

    def table(self, coded: api.Examples, rows: api.Ints) -> api.Floats:
        """Every equation's values for the rows, reading each term only once."""
        used = np.flatnonzero(self.coefficients[:, :-1].any(axis=0))
        cells = np.empty((len(used), len(rows)))
        for place, term in enumerate(used.tolist()):
            cells[place] = self.terms.values(term, coded, rows)
        # Not "@", whose rounding depends on the number of threads.
        sums = np.einsum("et,tr->er", self.coefficients[:, used], cells)
        return np.asarray(sums + self.coefficients[:, -1:])

    def plus(self, other: "Equations") -> tuple["Equations", api.Ints]:
        """Each equation with the other's first added, and where the terms of both have gone."""
        columns = np.append(self.terms.columns, other.terms.columns)
        cuts = np.append(self.terms.cuts, other.terms.cuts)
        keys = np.column_stack([columns, np.nan_to_num(cuts, nan=-1)])
        _, firsts, places = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        places, n_own = places.ravel(), len(self.terms)
        sums = np.zeros((len(self.coefficients), len(firsts) + 1))
        sums[:, np.append(places[:n_own], -1)] = self.coefficients
        sums[:, np.append(places[n_own:], -1)] += other.coefficients[0]
        return Equations(Terms(columns[firsts], cuts[firsts]), sums), places

    def given(self, settled: api.Floats) -> "Equations":
        """With the terms whose value is settled, a row for each equation, in the constants."""
        slopes = self.coefficients[:, :-1]
        constants = self.coefficients[:, -1] + np.nansum(slopes * settled, axis=1)
        return replace(self, coefficients=np.column_stack([slopes * np.isnan(settled), constants]))

    def rounded(self, coded: api.Examples, errors: api.Floats) -> "Equations":
        """Without the digits, and so the terms, that are lost in each equation's typical error."""
        rounded = self.coefficients.copy()
        slack = _ROUNDING * np.maximum(errors, 1e-9 * (_mean_and_spread(coded.y, coded)[1] or 1e-6))
        for term in np.flatnonzero(rounded[:, :-1].any(axis=0)).tolist():
            mean, spread = _mean_and_spread(self.terms.values(term, coded, slice(None)), coded)
            rounded[:, term] = _to_within(rounded[:, term], slack / spread)
            # The constant makes up for it, or a column far from zero would magnify the change.
            rounded[:, -1] += (self.coefficients[:, term] - rounded[:, term]) * mean
        rounded[:, -1] = _to_within(rounded[:, -1], slack)
        return replace(self, coefficients=rounded)

    def texts(self, coding: Coding, which: api.Ints) -> list[str]:
        """Such as "3.5 − 0.2 × age + 1.4 × [sex = Male]"."""
        used = np.flatnonzero(self.coefficients[which, :-1].any(axis=0)).tolist()
        labels = {term: self.terms.label(term, coding) for term in used}

        def text(own: api.Floats) -> str:
            parts = [("−" if own[-1] < 0 else "") + _size(own[-1])]
            for term in np.flatnonzero(own[:-1]).tolist():
                parts.append(f"{'−' if own[term] < 0 else '+'} {_size(own[term])} × {labels[term]}")
            return " ".join(parts)

        return [text(own) for own in self.coefficients[which]]


def _mean_and_spread(cells: api.Floats, data: api.Examples) -> tuple[float, float]:
    mean = float(np.average(cells, weights=data.counts))
    return mean, float(np.sqrt(np.average(np.square(cells - mean), weights=data.counts)))


def _to_within(numbers: api.Floats, slack: api.Floats) -> api.Floats:
    step = 10.0 ** np.floor(np.log10(slack))
    return np.asarray(np.rint(numbers / step) * step)


def _size(number: float) -> str:
    return api.format_number(abs(number), _DIGITS)


def widened(y: api.Floats, share: float) -> tuple[float, float]:
    """The range of ``y`` with a share of its length added at each end, but not across zero."""
    low, high = float(y.min()), float(y.max())
    below, above = low - share * (high - low), high + share * (high - low)
    return max(below, 0.0) if low >= 0 else below, min(above, 0.0) if high <= 0 else above


def reading_note(equations: Equations, coding: Coding) -> str:
    """How to read those parts of the equations that are not plain numbers."""
    used = equations.terms.columns[equations.coefficients[:, :-1].any(axis=0)]
    kinds = {coding.inputs[position].kind for position in used}
    notes = [
        "A condition in [brackets] is 1 if true, else 0." * ("nominal" in kinds),
        "days(…) counts from 1970-01-01." * ("date" in kinds),
        "A missing number counts as its column's mean."
        * any(coding.had_gaps[position] and position not in coding.ranks for position in used),
    ]
    return " ".join(filter(None, notes))
