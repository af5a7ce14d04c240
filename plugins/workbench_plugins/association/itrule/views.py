"""ITRULE's rules, and the working of its search."""

import numpy as np

from workbench import api
from workbench_plugins.association.itrule.model import ENTERED, EXAMINED, PRUNED, ItruleModel


def rules(model: ItruleModel, data: api.Baskets, request: api.Request) -> api.View:
    if not model.rules:
        return api.TextView("There are no rules to list.")
    about = f" about “{model.concluded}”" if model.concluded else ""
    caption = f"The most informative rules{about}, by J-measure."
    if n_unclear := len(model.rules) - model.n_clear:
        caption += f" {f'{n_unclear:,}' if model.n_clear else 'All'} of them could be chance."
    if model.n_near_duplicates:
        caption += f" Left out {api.counted(model.n_near_duplicates, 'near-duplicate')}."
    return api.AssociationView(model.rules, caption=caption)


def select_rule(model: ItruleModel, data: api.Baskets, rule: int) -> api.Selection:
    return api.Selection(data.holding(model.rules.members_of(rule)), model.describe(rule))


def j_measure(model: ItruleModel, data: api.Baskets, request: api.Request) -> api.View:
    listed = model.rules
    j, coverage = listed.measure("j"), listed.measure("coverage")
    usual = listed.margins[2] / listed.margins[0]
    return api.TableView(
        [
            api.TableColumn("Rule", [listed.describe(rule) for rule in range(len(listed))]),
            api.TableColumn("Coverage", coverage, "percent", "The share of rows with the IF side."),
            api.TableColumn(
                "Usually", usual, "percent", "The THEN side's share of the known rows."
            ),
            api.TableColumn(
                "Given IF",
                listed.measure("confidence"),
                "percent",
                "The THEN side's share of the rows with the IF side.",
            ),
            api.TableColumn("Bits", j / coverage, help="How far those two shares differ."),
            api.TableColumn("J", j, help="Coverage × bits."),
            api.TableColumn("Bound", model.bounds, help="No added condition can give a higher J."),
        ],
        items=np.arange(len(listed)),
        wrapped=[0],
        caption="J is how often a rule applies, times how much it changes what you would expect.",
    )


def working(model: ItruleModel, data: api.Baskets, request: api.Request) -> api.View:
    examined, pruned, entered = (model.tallies[:, own] for own in (EXAMINED, PRUNED, ENTERED))
    shares = pruned / np.where(examined, examined, np.nan)
    return api.TableView(
        [
            api.TableColumn("Conditions", np.arange(1, len(examined) + 1), "count"),
            api.TableColumn("Examined", examined, "count", "Each direction counts as a rule."),
            api.TableColumn("Pruned", pruned, "count", "Dropped with all their extensions."),
            api.TableColumn("Share pruned", shares, "percent"),
            api.TableColumn("Shortlisted", entered, "count", "Among the best when they were met."),
            api.TableColumn("J needed", model.floors, help="The least J on the full shortlist."),
        ],
        caption=(
            f"The search examined {api.counted(int(examined.sum()), 'rule')}, shortest first, and "
            "kept a shortlist of the best. A rule is pruned, with everything that extends it, if "
            "its bound is no higher than the J needed or, where near-duplicates are hidden, than "
            "the J of a rule that it extends."
        ),
    )
