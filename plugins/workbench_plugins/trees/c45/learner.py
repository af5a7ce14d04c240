"""Growing a C4.5 tree."""

from dataclasses import dataclass, replace

import numpy as np

from workbench import api
from workbench.api import trees
from workbench_plugins.trees.by_hand import chosen_split
from workbench_plugins.trees.c45 import C45Model, C45Params
from workbench_plugins.trees.c45.pruning import collapsed, pruned
from workbench_plugins.trees.windowing import grow_in_windows
from workbench_plugins.trees.working import Judgement, working_view

_TIE = 1e-6
_AVERAGE_SLACK = 1e-3
_LEAST_GAP = 1e-5
_MANY_VALUES = 0.3  # of the number of training rows


@dataclass(frozen=True)
class Choice:
    """C4.5's scores for a level. ``gain`` is corrected, and minus infinity for an invalid test."""

    candidates: trees.Candidates
    gain: api.Floats
    average: api.Floats
    ratio: api.Floats
    winners: api.Ints

    @classmethod
    def of(cls, level: trees.Level, n_rows: int, min_leaf: int, mdl_correction: bool) -> "Choice":
        candidates = trees.Candidates.search(level, split_rule(level.data, min_leaf))
        return cls.among(candidates, n_rows, mdl_correction)

    @classmethod
    def among(cls, candidates: trees.Candidates, n_rows: float, mdl_correction: bool) -> "Choice":
        level, gain = candidates.level, candidates.gain
        if mdl_correction:
            gain = gain - candidates.charge / level.weight[:, None]
        gain = np.where(level.growth.is_nominal | (gain > _TIE), gain, -np.inf)

        # An attribute with nearly a value per row would drag the average up.
        many_values = level.growth.n_values >= _MANY_VALUES * n_rows - _TIE
        averaged = (gain > -np.inf) & (~many_values | many_values.all())
        with np.errstate(invalid="ignore", divide="ignore"):
            average = np.where(averaged, gain, 0).sum(axis=1) / averaged.sum(axis=1)
            ratio = np.where(gain > -np.inf, gain / candidates.split_info, np.nan)
        eligible = (gain >= average[:, None] - _AVERAGE_SLACK) & (ratio > _TIE)
        winners = candidates.best(np.where(eligible, ratio, -np.inf), _TIE)
        return cls(candidates, gain, average, ratio, winners)


def split_rule(data: api.Examples, min_leaf: float) -> trees.SplitRule:
    return trees.SplitRule("entropy", min_leaf, 0.1 / data.n_classes, side_cap=25, tie=_TIE)


def fit(data: api.Examples, params: C45Params, context: api.Context) -> C45Model:
    tree, windows = grow_in_windows(
        data, params, context, lambda rows: _grow(rows, rows, params, context)
    )
    return C45Model(_pruned(tree, data, params), windows, params.min_leaf, params.mdl_correction)


def regrow(
    model: C45Model,
    data: api.Examples,
    node: int,
    split: trees.ChosenSplit | None,
    params: C45Params,
    context: api.Context,
) -> api.TreeModel:
    if split is None:
        rows = trees.examples_at(model.tree, data, node)
        return api.TreeModel(_pruned(_grow(rows, data, params, context), rows, params))
    gaps = least_gaps(data)
    level = trees.level_at(model.tree, data, node, gaps)
    tree = trees.stump(level, chosen_split(level, split_rule(data, params.min_leaf), split))
    is_given = split.threshold is not None
    return api.TreeModel(tree if is_given else with_observed_thresholds(tree, data, gaps))


def _grow(
    rows: api.Examples, whole: api.Examples, params: C45Params, context: api.Context
) -> api.Tree:
    """Grow on some ``rows``, as a branch of a tree of the ``whole`` would be grown."""

    def choose(level: trees.Level) -> trees.Splits:
        choice = Choice.of(level, whole.n_cases, params.min_leaf, params.mdl_correction)
        return choice.candidates.splits(choice.winners)

    gaps = least_gaps(whole)
    tree = trees.grow(
        rows,
        choose,
        undecided="blend",
        min_split=2 * params.min_leaf,
        columns=trees.SortedColumns.of(rows, context.threads, gaps),
        threads=context.threads,
        progress=context.part(0, 0.8).progress,
    )
    tree = with_observed_thresholds(tree, whole, gaps)
    return collapsed(tree) if params.collapse else tree


def _pruned(tree: api.Tree, rows: api.Examples, params: C45Params) -> api.Tree:
    return pruned(tree, rows, params.confidence, params.subtree_raising) if params.prune else tree


def least_gaps(data: api.Examples) -> api.Floats:
    """How far apart two values must be for a cut to lie between them.

    C4.5's fixed 0.00001 would forbid every cut in a column of tiny or densely packed numbers, so
    the gap is at most a tenth of the column's average spacing.
    """
    spans = np.fmax.reduce(data.by_column, axis=1) / 2 - np.fmin.reduce(data.by_column, axis=1) / 2
    return np.asarray(np.fmin(_LEAST_GAP, spans / (5 * data.n_cases)))


def with_observed_thresholds(tree: api.Tree, data: api.Examples, gaps: api.Floats) -> api.Tree:
    tests = tree.tests
    thresholds = tests.threshold.copy()
    for column in np.unique(tests.column[~np.isnan(thresholds)]):
        own = tests.column == column
        thresholds[own] = _observed_below(data.by_column[column], thresholds[own], gaps[column])
    return replace(tree, tests=replace(tests, threshold=thresholds))


def _observed_below(cells: api.Floats, midpoints: api.Floats, gap: float) -> api.Floats:
    """The largest training value that is not above each midpoint, allowing for rounding."""
    values = np.sort(cells)
    return values[np.searchsorted(values, midpoints + gap / 10, side="right") - 1]


def working(model: C45Model, data: api.Examples, node: int) -> api.View:
    gaps = least_gaps(data)
    charge = "A numeric split is charged log2(thresholds tried) ÷ rows."

    def judge(level: trees.Level) -> Judgement:
        choice = Choice.of(level, data.n_cases, model.min_leaf, model.mdl_correction)
        is_corrected = model.mdl_correction and not level.growth.is_nominal.all()
        meaning = f"The gain that C4.5 uses. {charge}" if is_corrected else ""
        return judgement_of(choice, data, gaps, meaning)

    return working_view(model.tree, data, node, judge, gaps)


def judgement_of(choice: Choice, data: api.Examples, gaps: api.Floats, meaning: str) -> Judgement:
    """``meaning`` explains the corrected gain, and is empty where there is no correction."""

    def shown_threshold(column: int, midpoint: float) -> float:
        return float(_observed_below(data.by_column[column], np.array([midpoint]), gaps[column])[0])

    corrected = []
    if meaning:
        gain = np.where(choice.gain[0] > -np.inf, choice.gain[0], np.nan)
        corrected = [
            api.TableColumn("MDL ratio", choice.ratio[0], help="MDL gain ÷ split information."),
            api.TableColumn("MDL gain", gain, help=meaning),
        ]
    winner = int(choice.winners[0])
    reason, remarks = _reason(choice, winner, bool(corrected)), _remarks(choice, winner)
    return Judgement(choice.candidates, winner, reason, remarks, corrected, shown_threshold)


def _reason(choice: Choice, winner: int, corrected: bool) -> str:
    if winner == trees.NO_SPLIT:
        return "No attribute gives a useful split."
    inputs, ratio = choice.candidates.level.data.inputs, choice.ratio[0]
    reason = (
        f"{inputs[winner].name} wins: of the attributes with at least the average gain, "
        f"{choice.average[0]:.4f}, it has the highest gain ratio, {ratio[winner]:.4f}"
        f"{' (both after the MDL correction)' if corrected else ''}."
    )
    if ratio[top := int(np.nanargmax(ratio))] > ratio[winner] + _TIE:
        reason += f" {inputs[top].name} has a higher ratio, but its gain is below the average."
    return reason


def _remarks(choice: Choice, winner: int) -> list[str]:
    def remark(column: int) -> str:
        if column == winner:
            return "Best"
        if choice.candidates.gain[0, column] == -np.inf:
            return "No split leaves enough rows"
        if choice.gain[0, column] == -np.inf:
            return "No gain is left after the charge for thresholds"
        if choice.gain[0, column] < choice.average[0] - _AVERAGE_SLACK:
            return "Gain below average"
        if winner == trees.NO_SPLIT:
            return "No gain"
        tied = choice.ratio[0, column] > choice.ratio[0, winner] - _TIE
        return "Tied, but a later column" if tied else "Lower gain ratio"

    return [remark(column) for column in range(choice.gain.shape[1])]
