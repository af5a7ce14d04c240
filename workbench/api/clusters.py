"""Clustering: distance kernels, silhouettes, and the scatter that every clustering gets."""

from workbench.api.cluster_views import cluster_name, cluster_scatter
from workbench.learning.centres import (
    blocks_of,
    nearest,
    nearest_in_blocks,
    spread_out_rows,
    squared_distance,
)
from workbench.learning.cluster_space import Space, known_means, nearest_by_known
from workbench.learning.geometry import Silhouettes, silhouettes
from workbench.learning.screening import LANES, centre_table, fetch_soon, fill_tiles, screen

__all__ = [
    "LANES",
    "Silhouettes",
    "Space",
    "blocks_of",
    "centre_table",
    "cluster_name",
    "cluster_scatter",
    "fetch_soon",
    "fill_tiles",
    "known_means",
    "nearest",
    "nearest_by_known",
    "nearest_in_blocks",
    "screen",
    "silhouettes",
    "spread_out_rows",
    "squared_distance",
]
