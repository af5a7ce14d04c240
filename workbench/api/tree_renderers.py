"""Ready-made renderers for any ``TreeModel``."""

from workbench.api.model import TreeModel
from workbench.api.technique import Renderer, Request
from workbench.api.views import RulesView, TreeView
from workbench.data.examples import Examples


def _tree(model: TreeModel, data: Examples, request: Request) -> TreeView:
    return TreeView(model.tree)


def _rules(model: TreeModel, data: Examples, request: Request) -> RulesView:
    rules, leaves = model.tree.rules()
    caption = "One rule for each leaf that has rows. The figures are from the training rows."
    return RulesView(rules, model.tree, leaves, caption=caption)


TREE_RENDERER = Renderer("Tree", _tree)
RULES_RENDERER = Renderer("Rules", _rules)
