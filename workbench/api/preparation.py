"""The steps with which the host bins, encodes, imputes and scales."""

from workbench.learning.preparation import Bins, Impute, Indicators, Scale, Step

__all__ = ["Bins", "Impute", "Indicators", "Scale", "Step"]
