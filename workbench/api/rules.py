"""IF-THEN rules, and the totals that describe the rows of a rule or a tree node."""

from workbench.learning.conditions import Condition, describe_all, merged
from workbench.learning.rules import Conditions, Reading, RuleSet, rows_meeting
from workbench.learning.totals import MEAN, SQUARES, WEIGHT, first_largest, totals_of

__all__ = [
    "MEAN",
    "SQUARES",
    "WEIGHT",
    "Condition",
    "Conditions",
    "Reading",
    "RuleSet",
    "describe_all",
    "first_largest",
    "merged",
    "rows_meeting",
    "totals_of",
]
