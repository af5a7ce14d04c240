"""An equation in the inputs' own units."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workbench import api
from workbench_plugins.baselines.terms import Terms

_NOISE = 1e-12


class Term(NamedTuple):
    """``effect`` is that of a standard deviation, or of a value in place of the ``base`` value."""

    name: str
    coefficient: float
    effect: float
    unit: str
    base: str = ""

    @property
    def factor(self) -> str:
        return f"[{self.name}]" if self.base else self.name


@dataclass(frozen=True)
class Equation:
    """The terms, from the largest effect down. Each nominal input's commonest value has none."""

    constant: float
    terms: list[Term]

    @classmethod
    def of(
        cls, data: api.Examples, terms: Terms, scaled: api.Floats, constant: float
    ) -> "Equation":
        scaled = np.where(np.abs(scaled) > _NOISE * np.abs(scaled).max(initial=0), scaled, 0)
        slopes = scaled[: len(terms.numeric)] / terms.spreads
        parts, own = [constant, *(-slopes * terms.means)], []
        for place, position in enumerate(terms.numeric):
            column = data.inputs[position]
            name = f"{column.name} (days since 1970)" if column.kind == "date" else column.name
            unit = f"+{api.format_number(terms.spreads[place], 3)}"
            own.append(Term(name, slopes[place], scaled[place], unit))
        for position, span in terms.spans.items():
            column = data.inputs[position]
            base, *labels = [*map(column.format, terms.values[position]), "any rarer value"]
            parts.append(scaled[span][0])
            for label, change in zip(labels, scaled[span][1:] - parts[-1], strict=False):
                own.append(Term(f"{column.name} = {label}", change, change, f"from {base}", base))
        total = sum(parts) if abs(sum(parts)) > _NOISE * max(map(abs, parts)) else 0.0
        return cls(total, sorted(own, key=lambda term: -abs(term.effect)))

    def text(self, outcome: str) -> str:
        lines = [f"{outcome} =", f"    {_signed(self.constant).removeprefix('+ ')}"]
        lines += [f"    {_signed(term.coefficient)} × {term.factor}" for term in self.terms]
        return "\n".join(lines)


def _signed(number: float) -> str:
    return f"{'−' if number < 0 else '+'} {api.format_number(abs(number), 7)}"
