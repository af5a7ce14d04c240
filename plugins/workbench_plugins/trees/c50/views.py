"""The views: a trial's tree or rules, a node's working, error by trial, and attribute usage."""

from dataclasses import replace

import numpy as np

from workbench import api
from workbench.api import trees
from workbench_plugins.trees.c45.learner import judgement_of, least_gaps, split_rule
from workbench_plugins.trees.c50.growing import choice_at
from workbench_plugins.trees.c50.model import C50Model, Member, RulesMember, TreeMember, Winnowing
from workbench_plugins.trees.c50.voting import columns_read
from workbench_plugins.trees.working import Judgement, working_view

_CELLS_AT_ONCE = 8_000_000
_CHARGES = (
    "The gain, less log2(ways) ÷ rows. The ways are the thresholds tried, or the ways to form "
    "that many groups of values."
)


def tree(model: C50Model, data: api.Examples, request: api.Request) -> api.View:
    trial, member = _picked(model, request)
    assert isinstance(member, TreeMember)
    caption = "Each leaf predicts the class of least expected cost, which may not be its commonest."
    view = api.TreeView(
        _shown_tree(model, member), caption=caption * (model.costs.matrix is not None)
    )
    return _of_trial(view, model, trial)


def rule_list(model: C50Model, data: api.Examples, request: api.Request) -> api.View:
    trial, member = _picked(model, request)
    if isinstance(member, RulesMember):
        return _of_trial(_voting_rules(model, member), model, trial)
    shown = _shown_tree(model, member)
    paths, leaves = shown.rules()
    caption = "One rule for each leaf. Tick “Rule set” for fewer and shorter rules."
    view = api.RulesView(paths, shown, leaves, caption=caption)
    return _of_trial(view, model, trial)


def _voting_rules(model: C50Model, member: RulesMember) -> api.View:
    own, costs = member.rules, model.costs
    default = own.target.format(costs.verdicts(member.default_shares[None])[0][0])
    caption = (
        f"Every rule that a row meets votes with its confidence. Default class: {default}."
        if len(own)
        else f"No rule was worth keeping. Every row gets the default class, {default}."
    )
    meaning = "The rule's vote: (correct + 1) ÷ (covered + 2)"
    meaning += "." if costs.matrix is None else ", with rows weighted by their costs."
    votes = api.TableColumn("Confidence", member.confidence, "percent", meaning)
    return api.RulesView(
        replace(own, totals=own.totals / costs.factors), extra=[votes], caption=caption
    )


def _shown_tree(model: C50Model, member: TreeMember) -> api.Tree:
    """The tree without the weighting by cost, and with the class that each node predicts."""
    verdicts = model.costs.verdicts(member.estimates)[0]
    return replace(member.tree, totals=member.tree.totals / model.costs.factors, verdicts=verdicts)


def _picked(model: C50Model, request: api.Request) -> tuple[int, Member]:
    trial = min(max(request.option("trial", 1), 1), len(model.members))
    return trial, model.members[trial - 1]


def _of_trial(view: api.View, model: C50Model, trial: int) -> api.View:
    count = len(model.members)
    if count == 1:
        return view
    caption = f"One of {count} that vote."
    if trial > 1:
        caption += " Its counts are weights, raised for rows that earlier trials got wrong."
    slider = api.Slider("trial", "Trial", 1, count, trial)
    return replace(view, caption=f"{caption} {view.caption}".strip(), controls=[slider])


def working(model: C50Model, data: api.Examples, request: api.Request) -> api.View:
    (member,) = model.members
    assert isinstance(member, TreeMember)
    data = replace(data, weights=data.weights * model.costs.factors[data.y])
    allowed = model.winnowing.kept if model.winnowing else np.ones(len(data.inputs), bool)
    gaps = least_gaps(data)

    def judge(level: trees.Level) -> Judgement:
        choice = choice_at(
            level, data.n_cases, split_rule(data, model.min_leaf), model.subsets, allowed
        )
        judgement = judgement_of(choice, data, gaps, _CHARGES)
        remarks = np.where(allowed, judgement.remarks, "Winnowed").tolist()
        weighted = "" if model.costs.matrix is None else "Rows are weighted by their costs. "
        return replace(judgement, remarks=remarks, reason=weighted + judgement.reason)

    return working_view(member.tree, data, request.node, judge, gaps)


def boosting(model: C50Model, data: api.Examples, request: api.Request) -> api.View:
    trials, numbers = model.trials, np.arange(1, len(model.members) + 1)
    errors = {"This trial alone": np.array(trials.alone), "Vote so far": np.array(trials.together)}
    lines: list[api.Mark] = [api.Line(name, numbers, own) for name, own in errors.items()]
    sizes = np.array([member.size for member in model.members])
    columns = [
        api.TableColumn("Trial", numbers, "count"),
        api.TableColumn("Rules" if model.has_rules else "Leaves", sizes, "count"),
        *(api.TableColumn(name, own, "percent") for name, own in errors.items()),
    ]
    caption = "Errors on the training rows, which flatter: the evaluation tests on other rows."
    if trials.ending:
        caption += f" Boosting stopped early: {trials.ending}."
    chart = api.ChartView(lines, "Trial", "Training error", percent_y=True)
    return api.StackView([chart, api.TableView(columns)], caption=caption)


def attributes(model: C50Model, data: api.Examples, request: api.Request) -> api.View:
    usage = np.zeros(len(data.inputs))
    for rows in np.array_split(np.arange(len(data)), data.X.size // _CELLS_AT_ONCE + 1):
        part = data.take(rows)
        used = np.zeros(part.X.shape, bool)
        for member in model.members:
            used |= _uses(member, part)
        usage += np.einsum("r,rc->c", part.weights, used & ~np.isnan(part.X))
    usage /= data.weights.sum()
    order = np.argsort(-usage, kind="stable")
    names = [data.inputs[column].name for column in order]
    caption = "Usage is the share of training rows whose prediction reads the attribute."
    columns = [
        api.TableColumn("Attribute", names),
        api.TableColumn("Usage", usage[order], "percent", shades=usage[order]),
    ]
    if model.winnowing:
        columns += _winnowing_columns(model.winnowing, order)
        dropped = np.count_nonzero(~model.winnowing.kept)
        caption += f" Winnowing set aside {dropped:,} of {api.counted(len(order), 'attribute')}."
    return api.TableView(columns, caption=caption)


def _winnowing_columns(winnowing: Winnowing, order: api.Ints) -> list[api.TableColumn]:
    dropped = ["Dropped: never split on", "Dropped: did harm"]
    verdicts = np.select([winnowing.unused, winnowing.harmful], dropped, "Kept")
    meaning = "How much the error of winnowing's trial tree rises on held-out rows without it."
    return [
        api.TableColumn("Importance", winnowing.rise[order], "percent", meaning),
        api.TableColumn("Winnowing", verdicts[order].tolist()),
    ]


def _uses(member: Member, data: api.Examples) -> api.Bools:
    """For each row and input, whether a test on the row's path or in its rules reads the input."""
    if isinstance(member, RulesMember):
        return columns_read(member.rules, data)
    own = member.tree
    on_path = np.zeros((len(own), len(data.inputs)))
    for level in list(own.levels())[1:]:
        parents = own.parent[level]
        on_path[level] = on_path[parents]
        on_path[np.arange(level.start, level.stop), own.tests.column[own.test_starts[parents]]] = 1
    return trees.predict(own, data, on_path) > 0
