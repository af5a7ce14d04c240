"""Clustering: distance kernels, silhouettes, and the scatter that every clustering gets."""

from workbench.api.cluster_views import cluster_name, cluster_scatter
from workbench.learning.centres import nearest, spread_out_rows, squared_distance
from workbench.learning.geometry import silhouettes
from workbench.learning.screening import centre_table, screen

__all__ = [
    "centre_table",
    "cluster_name",
    "cluster_scatter",
    "nearest",
    "screen",
    "silhouettes",
    "spread_out_rows",
    "squared_distance",
]
