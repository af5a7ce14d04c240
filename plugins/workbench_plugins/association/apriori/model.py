"""What Apriori found, and how it words that."""

from dataclasses import field
from typing import Any

from workbench import api
from workbench_plugins.association.apriori.sets import SetTree


class AprioriModel(api.AssociationModel):
    """``itemsets``, ``rules`` and ``competing`` each have a ``frame()``.

    In best-N mode, the first ``n_clear`` rules stand out from chance; otherwise it is None.
    """

    itemsets: SetTree
    complete: bool
    rules: api.AssociationRules | None = None
    competing: api.AssociationRules | None = None
    min_confidence: float = 0.0
    n_clear: int | None = None
    warnings: list[api.Advice] = field(default_factory=list)

    def summary(self) -> dict[str, Any]:
        rules = len(self.rules or ())
        return {"itemsets": len(self.itemsets), "rules": rules, "complete": self.complete}

    def advice(self) -> list[api.Advice]:
        return self.warnings

    def score(self) -> str:
        if self.rules is None:
            return api.counted(len(self.itemsets), "set") + "+" * (not self.complete)
        return api.counted(len(self.rules), "rule") + "+" * (not self.complete)

    def headline(self) -> str:
        if self.rules is None:
            return f"{self._opening(len(self.itemsets), 'item set')} in {self.support_text}."
        parts = [f"{self._opening(len(self.rules), 'rule')}."]
        if self.rules:
            confidence, lift = (self.rules.measure(name)[0] for name in ("confidence", "lift"))
            parts = [
                f"{self._opening(len(self.rules), 'rule')}, led by {self.rules.describe(0)} "
                f"(confidence {api.format_share(confidence)}, lift {lift:.2f})."
            ]
        if self.competing:
            a, b = (self.competing.sides.items[item] for item in self.competing.members_of(0))
            lift = self.competing.measure("lift")[0]
            parts.append(f"“{a}” and “{b}” avoid each other (lift {lift:.2f}).")
        return " ".join(parts)

    @property
    def support_text(self) -> str:
        least, total = self.itemsets.min_count, self.itemsets.n_baskets
        return f"at least {api.format_count(least)} of {api.counted(total, 'basket')}"

    def _opening(self, count: int, noun: str) -> str:
        if not self.complete:
            return f"Incomplete: stopped at {api.counted(count, noun)}"
        return f"Found {api.counted(count, noun) if count else f'no {noun}s'}"
