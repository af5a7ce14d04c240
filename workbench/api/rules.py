"""IF-THEN rules, and the totals that describe the rows of a rule or a tree node."""

from workbench.learning.conditions import Condition, describe_all, merged
from workbench.learning.rules import Conditions, RuleSet
from workbench.learning.totals import MEAN, SQUARES, WEIGHT, first_largest, totals_of

__all__ = [
    "MEAN",
    "SQUARES",
    "WEIGHT",
    "Condition",
    "Conditions",
    "RuleSet",
    "describe_all",
    "first_largest",
    "merged",
    "totals_of",
]
