"""Everything that a plugin may import.

The names here are light. Modules of building blocks, such as ``api.trees``, load on first use,
because some of them compile code.
"""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from workbench.api.association import AssociationRules, AssociationView, ItemSets
from workbench.api.charts import (
    Bars,
    Boxes,
    ChartView,
    Graph,
    Guide,
    HeatMap,
    Histogram,
    Line,
    Mark,
    Scatter,
    ScatterMatrix,
)
from workbench.api.context import Context, StepContext
from workbench.api.model import (
    Advice,
    AssociationModel,
    CentresModel,
    ClusterModel,
    Model,
    TreeModel,
)
from workbench.api.params import Params, PredictorParams, ProbabilityParams, param
from workbench.api.readers import Reader
from workbench.api.steps import Preparation, Rows
from workbench.api.technique import (
    Capabilities,
    Renderer,
    Request,
    Selection,
    Size,
    Task,
    Technique,
    Traits,
    hook,
    lazy_render,
    lazy_structure,
)
from workbench.api.tree_renderers import RULES_RENDERER, TREE_RENDERER
from workbench.api.version import API_VERSION
from workbench.api.views import (
    Pick,
    RulesView,
    Slider,
    StackView,
    TableColumn,
    TableView,
    TextView,
    TreeView,
    View,
)
from workbench.data.arrays import Array, Bools, Floats, Ints
from workbench.data.baskets import Baskets
from workbench.data.columns import (
    Column,
    counted,
    format_count,
    format_number,
    format_share,
    plain_spelling,
)
from workbench.data.examples import Examples
from workbench.data.records import Record
from workbench.errors import WorkbenchError, listed, suggest
from workbench.learning.preparation import Step
from workbench.learning.resampling import Resampling, Split, cross_validation, holdout
from workbench.learning.sampling import stratified_folds, stratified_share
from workbench.learning.threads import map_threads
from workbench.learning.trees.structure import Tree

if TYPE_CHECKING:
    from workbench.api import (
        cases,
        clusters,
        explanations,
        formulas,
        genetic,
        kernels,
        preparation,
        rules,
        sklearn,
        structures,
        trees,
    )

_LAZY = (
    "cases",
    "clusters",
    "explanations",
    "formulas",
    "genetic",
    "kernels",
    "preparation",
    "rules",
    "sklearn",
    "structures",
    "trees",
)

__all__ = [
    "API_VERSION",
    "RULES_RENDERER",
    "TREE_RENDERER",
    "Advice",
    "Array",
    "AssociationModel",
    "AssociationRules",
    "AssociationView",
    "Bars",
    "Baskets",
    "Bools",
    "Boxes",
    "Capabilities",
    "CentresModel",
    "ChartView",
    "ClusterModel",
    "Column",
    "Context",
    "Examples",
    "Floats",
    "Graph",
    "Guide",
    "HeatMap",
    "Histogram",
    "Ints",
    "ItemSets",
    "Line",
    "Mark",
    "Model",
    "Params",
    "Pick",
    "PredictorParams",
    "Preparation",
    "ProbabilityParams",
    "Reader",
    "Record",
    "Renderer",
    "Request",
    "Resampling",
    "Rows",
    "RulesView",
    "Scatter",
    "ScatterMatrix",
    "Selection",
    "Size",
    "Slider",
    "Split",
    "StackView",
    "Step",
    "StepContext",
    "TableColumn",
    "TableView",
    "Task",
    "Technique",
    "TextView",
    "Traits",
    "Tree",
    "TreeModel",
    "TreeView",
    "View",
    "WorkbenchError",
    "cases",
    "clusters",
    "counted",
    "cross_validation",
    "explanations",
    "format_count",
    "format_number",
    "format_share",
    "formulas",
    "genetic",
    "holdout",
    "hook",
    "kernels",
    "lazy_render",
    "lazy_structure",
    "listed",
    "map_threads",
    "param",
    "plain_spelling",
    "preparation",
    "rules",
    "sklearn",
    "stratified_folds",
    "stratified_share",
    "structures",
    "suggest",
    "trees",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> ModuleType:
        if name in _LAZY:
            return importlib.import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
