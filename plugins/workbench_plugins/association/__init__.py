"""Association."""

from workbench import api
from workbench_plugins.association.apriori import APRIORI


@api.hook
def workbench_techniques() -> list[api.Technique]:
    return [APRIORI]
