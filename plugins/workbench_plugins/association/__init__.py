"""Patterns in baskets."""

from workbench import api
from workbench_plugins.association.apriori import APRIORI
from workbench_plugins.association.itrule import ITRULE


@api.hook
def workbench_techniques() -> list[api.Technique]:
    return [APRIORI, ITRULE]
