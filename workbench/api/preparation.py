"""The steps with which the host bins, encodes and imputes."""

from workbench.learning.preparation import Bins, Impute, Indicators, Step

__all__ = ["Bins", "Impute", "Indicators", "Step"]
