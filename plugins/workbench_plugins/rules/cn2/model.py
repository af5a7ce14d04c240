"""CN2's rules, and how they predict."""

from typing import Any

import numpy as np

from workbench import api
from workbench.api import explanations as why
from workbench.api.preparation import Impute
from workbench.api.rules import RuleSet, rows_meeting
from workbench.api.soundness import require, require_alike, require_shape

IMAGINED_ROWS = 2.0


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
    p_is_adjusted: bool = False  # not in models that earlier releases saved

    def verify_for(self, data: api.Examples) -> None:
        require(len(self.rules), "it has no rules")
        require_alike([*self.rules.inputs, self.rules.target], [*data.inputs, data.target])
        require_shape(len(data.inputs), self.filling.fills)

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
        counts = counts / self.row_weight + IMAGINED_ROWS / counts.shape[1]
        return np.asarray(counts / counts.sum(axis=1, keepdims=True))

    def votes(self, data: api.Examples) -> api.Floats:
        """For each row, the summed class counts of the rules that match it, the default aside."""
        counts, rows = np.zeros((len(data), self.rules.totals.shape[1])), np.arange(len(data))
        for rule in range(self.default):
            matched = rows_meeting(self.rules.conditions_of(rule), data, rows)
            counts[matched] += self.rules.totals[rule]
        return counts

    def explain(self, data: api.Examples) -> api.View:
        rules, filled = self.rules, self.filling.transform(data)
        if rules.reading == "ordered":
            lines = why.deciding_lines(rules, data, filled)
            caption = "The first rule that the row meets decides."
        else:
            met = why.matching(rules, filled)[:-1] or [self.default]
            shares = rules.coverage[met] / (rules.coverage[met].sum() or 1)
            lines = [
                why.rule_line(rules, rule, data, filled)._replace(share=share)
                for rule, share in zip(met, shares, strict=True)
            ]
            caption = "The rules that the row meets pool the training rows that they cover."
        caption += " Two imagined rows, spread over the classes, keep it from being certain."
        return why.explanation("Rule", lines, data, self.predict(data), caption)

    def reasons(self, data: api.Examples) -> list[str]:
        rules, filled = self.rules, self.filling.transform(data)
        if rules.reading == "ordered":
            return why.deciding_reasons(rules, filled)
        support = rules.totals[np.arange(self.default), rules.outcomes[:-1]]
        texts = [*map(rules.describe, range(len(rules)))]
        return why.voting_reasons(rules, filled, support, texts, self.decide(self.predict(data)))

    def summary(self) -> dict[str, Any]:
        return {"rules": len(self.rules)}

    def advice(self) -> list[api.Advice]:
        if self.default:
            return []
        text = "No rule was found, so every row gets the commonest class."
        if self.params["significance"] is None:
            return [api.Advice(text)]
        return [api.Advice(text, "Try without the significance test", {"significance": None})]
