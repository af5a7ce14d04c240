"""Counts and dependent rows, for a learner that counts, ranks or draws rows itself."""

from workbench.learning.cases import (
    case_counts,
    equal_frequency_ends,
    expanded,
    groups_of,
    is_dependent,
    sample_cases,
    systematic_draws,
)

__all__ = [
    "case_counts",
    "equal_frequency_ends",
    "expanded",
    "groups_of",
    "is_dependent",
    "sample_cases",
    "systematic_draws",
]
