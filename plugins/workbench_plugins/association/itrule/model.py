"""What ITRULE found, and how it words that."""

from dataclasses import field
from typing import Any

import numpy as np

from workbench import api
from workbench.api.soundness import require_shape

EXAMINED, PRUNED, ENTERED = range(3)
CLEAR, COULD_BE_CHANCE = "Clear", "Could be chance"


class ItruleModel(api.AssociationModel):
    """``rules`` has a ``frame()``, with the columns "j", "direction" and "evidence".

    ``tallies[n]`` counts the rules of n + 1 conditions that were EXAMINED, those of them that the
    bound PRUNED, and those that ENTERED the list of the best so far. ``floors[n]`` is the J that a
    rule needed after that. ``bounds`` holds the most that each rule could reach if extended.
    """

    rules: api.AssociationRules
    bounds: api.Floats
    tallies: api.Ints
    floors: api.Floats
    n_near_duplicates: int
    complete: bool
    concluded: str = ""
    warnings: list[api.Advice] = field(default_factory=list)

    def verify(self) -> None:
        require_shape(len(self.rules), self.bounds)
        require_shape((len(self.tallies), ENTERED + 1), self.tallies)

    @property
    def is_clear(self) -> api.Bools:
        """Which rules stand out from chance. A model saved without the test passes them all."""
        if "evidence" not in self.rules.measures:
            return np.ones(len(self.rules), bool)
        return np.asarray(self.rules.measure("evidence") == CLEAR)

    @property
    def n_clear(self) -> int:
        return int(self.is_clear.sum())

    def summary(self) -> dict[str, Any]:
        examined = int(self.tallies[:, EXAMINED].sum())
        return {"rules": len(self.rules), "examined": examined, "complete": self.complete}

    def advice(self) -> list[api.Advice]:
        return self.warnings

    def score(self) -> str:
        return api.counted(self.n_clear, "rule")

    def describe(self, rule: int) -> str:
        return f"{self.rules.describe(rule)} ({self.rules.measure('direction')[rule].lower()})"

    def headline(self) -> str:
        if not self.rules:
            return "Found no rules."
        rules, found = self.rules, "Found" if self.complete else "Incomplete: found"
        if not self.n_clear:
            return f"{found} no rule that stands out from chance."
        best, n_unclear = int(self.is_clear.argmax()), len(rules) - self.n_clear
        given, then = (rules.sides.text(side[best]) for side in (rules.left, rules.right))
        usual = api.format_share(rules.margins[2, best] / rules.margins[0, best])
        others = f", and {n_unclear:,} more that could be chance" * bool(n_unclear)
        return (
            f"{found} {self.score()}{others}. The best: with “{given}”, “{then}” "
            f"{'rises' if rules.measure('lift')[best] > 1 else 'falls'} from "
            f"{usual} to {api.format_share(rules.measure('confidence')[best])} "
            f"(J {rules.measure('j')[best]:.3g} bits)."
        )
