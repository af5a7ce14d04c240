"""Genetic."""

from workbench import api


@api.hook
def workbench_techniques() -> list[api.Technique]:
    return []
