"""CHAID (Kass, 1980), and its exhaustive variant (Biggs, de Ville and Suen, 1991)."""

from dataclasses import replace
from typing import Literal, Self

import numpy as np

from workbench import api


class ChaidParams(api.ProbabilityParams):
    alpha_split: float = api.param(
        0.05,
        "A node is split only if its best adjusted p is at most this.",
        title="Split level",
        above=0,
        high=1,
        tune=[0.001, 0.01, 0.05, 0.2],
    )
    exhaustive: bool = api.param(
        False, "Merge right down to two groups, and keep the most significant stage."
    )
    alpha_merge: float = api.param(
        0.05,
        "Two groups are merged while the p of their difference is above this.",
        title="Merge level",
        above=0,
        high=1,
        when={"exhaustive": [False]},
    )
    max_depth: int | None = api.param(
        5, "The most splits on a path.", title="Depth limit", low=1, tune=[2, 3, 5, 8]
    )
    min_leaf: int | None = api.param(
        None,
        "The fewest rows in a branch. By default one in 200 of the rows, from 2 up to 50.",
        title="Rows per leaf",
        none="Automatic",
        low=1,
    )
    min_split: int | None = api.param(
        None,
        "The fewest rows in a node that may be split. By default twice the rows per leaf.",
        title="Rows to split",
        none="Automatic",
        low=2,
        advanced=True,
    )
    bins: int = api.param(
        10,
        "A number is first cut into this many ranges of about equal frequency.",
        title="Ranges",
        low=2,
        high=64,
        advanced=True,
    )
    statistic: Literal["pearson", "likelihood-ratio"] = api.param(
        "pearson",
        "The form of the chi-square test.",
        title="Chi-square",
        labels={"pearson": "Pearson", "likelihood-ratio": "Likelihood ratio"},
        advanced=True,
        when={"task": ["classification"]},
    )
    bonferroni: bool = api.param(
        True,
        "Multiply p by the number of ways to merge, so that many categories are no advantage.",
        advanced=True,
    )
    resplit: bool = api.param(
        False,
        "Divide a merged group of three or more categories again, if its parts differ.",
        title="Re-split groups",
        advanced=True,
        when={"exhaustive": [False]},
    )


class Settings(api.Record):
    """The parameters as they were used. ``edges`` cut each numeric input into its ranges."""

    edges: dict[int, api.Floats]
    test: Literal["pearson", "likelihood-ratio", "f"]
    alpha_merge: float
    alpha_split: float
    exhaustive: bool
    resplit: bool
    bonferroni: bool
    min_leaf: int
    min_split: int
    max_depth: int | None


class ChaidModel(api.TreeModel):
    """Each node has its split's statistic and the log of its adjusted p; a leaf has NaN.

    ``root_p`` is the least adjusted p at the root, if any split was possible there.
    """

    settings: Settings
    statistic: api.Floats
    log_p: api.Floats
    root_p: float | None

    def grafted(self, node: int, branch: api.TreeModel) -> Self:
        tree, origins = self.tree.grafted(node, branch.tree)
        new = (
            (branch.statistic, branch.log_p) if isinstance(branch, ChaidModel) else (np.nan, np.nan)
        )
        statistic = np.append(self.statistic, new[0])[origins]
        return replace(
            self, tree=tree, statistic=statistic, log_p=np.append(self.log_p, new[1])[origins]
        )

    def advice(self) -> list[api.Advice]:
        if len(self.tree) > 1 or self.tree.error[0] <= 0 or self.tree.edits:
            return []
        if self.root_p is None:
            least = max(self.settings.min_split, 2 * self.settings.min_leaf)
            text = (
                f"No attribute divides the rows: a split needs {api.counted(least, 'row')}, "
                f"with {self.settings.min_leaf:,} in each branch."
            )
            if least == 2:
                return [api.Advice(text)]
            return [api.Advice(text, "Lift the limits", {"min_leaf": 1, "min_split": None})]
        text = (
            f"No split is significant: the least adjusted p, {api.format_number(self.root_p, 2)}, "
            f"is above the split level of {api.format_number(self.settings.alpha_split)}."
        )
        level = next(level for level in (0.05, 0.1, 0.25, 0.5, 1.0) if level >= self.root_p)
        return [api.Advice(text, f"Allow p up to {level:g}", {"alpha_split": level})]


def _fit(data: api.Examples, params: ChaidParams, context: api.Context) -> api.Model:
    from workbench_plugins.trees.chaid.learner import fit

    return fit(data, params, context)


def _tree(model: ChaidModel, data: api.Examples, request: api.Request) -> api.View:
    from workbench_plugins.trees.chaid.views import tree_view

    return tree_view(model)


def _regrow(
    model: ChaidModel,
    data: api.Examples,
    node: int,
    split: "api.trees.ChosenSplit | None",
    params: ChaidParams,
    context: api.Context,
) -> api.TreeModel:
    from workbench_plugins.trees.chaid.learner import regrow

    return regrow(model, data, node, split, params, context)


def _working(model: ChaidModel, data: api.Examples, request: api.Request) -> api.View:
    from workbench_plugins.trees.chaid.views import working

    return working(model, data, request.node)


CHAID = api.Technique(
    "chaid",
    "CHAID",
    _fit,
    summary="A tree of significant differences",
    help=(
        "CHAID merges an attribute's categories until the groups that are left differ "
        "significantly in the target, by a chi-square test, or an F test for a numeric target. It "
        "splits on the attribute with the least p, adjusted for the many ways to merge, with a "
        "branch for each group. It stops where nothing is significant, and does not prune.\n\n"
        "Numbers are cut into ranges first, of which only neighbours merge. Missing is a category "
        "of its own, which may join any group."
    ),
    params=ChaidParams,
    tasks=["classification", "regression"],
    capabilities=api.Capabilities(nominal=True, missing=True, weights=True, threads=True),
    memory=lambda size, params: 12 * size.cells,
    traits=api.Traits(
        explains="fully",
        accuracy="basic",
        quick_up_to=1_000_000,
        split_rule="Adjusted p of chi-square or F",
        branching="One per merged group",
        pruning="None; stops when not significant",
        missing_values="A category that may merge",
    ),
    regrow=_regrow,
    graft=ChaidModel.grafted,
    renderers=[
        api.Renderer("Tree", _tree),
        api.RULES_RENDERER,
        api.Renderer("Working", _working, follows_node=True, wide=True),
    ],
)
