"""Clustering."""

from workbench import api
from workbench_plugins.clustering.kmeans import KMEANS


@api.hook
def workbench_techniques() -> list[api.Technique]:
    return [KMEANS]
