"""CN2's rules, and how they predict."""

from typing import Any

import numpy as np

from workbench import api
from workbench.api.preparation import Impute
from workbench.api.rules import RuleSet, rows_meeting

_IMAGINED_ROWS = 2.0


class Cn2Model(api.Model):
    """The last of the ``rules`` is the default, which has no quality or p-value.

    ``row_weight`` is the weight that counts as one row, and ``params`` allow a search to be
    repeated for the Working view. ``filling`` is for the columns that had no gaps in training: the
    rules know nothing of gaps there, and would pass such a row on to whatever class came last.
    """

    rules: RuleSet
    qualities: api.Floats
    p_values: api.Floats
    row_weight: float
    params: dict[str, Any]
    filling: Impute

    @property
    def default(self) -> int:
        return len(self.rules) - 1

    def predict(self, data: api.Examples) -> api.Array:
        data = self.filling.transform(data)
        if self.rules.reading == "ordered":
            counts = self.rules.totals[self.rules.deciding(data)]
        else:
            counts = self.votes(data)
            counts[~counts.any(axis=1)] = self.rules.totals[self.default]
        # An even spread keeps the order of the classes, and so each rule's conclusion.
        counts = counts / self.row_weight + _IMAGINED_ROWS / counts.shape[1]
        return np.asarray(counts / counts.sum(axis=1, keepdims=True))

    def votes(self, data: api.Examples) -> api.Floats:
        """For each row, the summed class counts of the rules that match it, the default aside."""
        counts, rows = np.zeros((len(data), self.rules.totals.shape[1])), np.arange(len(data))
        for rule in range(self.default):
            matched = rows_meeting(self.rules.conditions_of(rule), data, rows)
            counts[matched] += self.rules.totals[rule]
        return counts

    def summary(self) -> dict[str, Any]:
        return {"rules": len(self.rules)}

    def advice(self) -> list[api.Advice]:
        if self.default:
            return []
        text = "No rule was found, so every row gets the commonest class."
        if self.params["significance"] is None:
            return [api.Advice(text)]
        return [api.Advice(text, "Try without the significance test", {"significance": None})]
