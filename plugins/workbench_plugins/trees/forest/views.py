"""What a forest shows: the inputs that matter, its out-of-bag error, and single trees."""

import numpy as np

from workbench import api
from workbench_plugins.trees.forest import ForestModel

_MOST_BARS = 20


def _measure(model: ForestModel) -> str:
    return "Accuracy lost" if model.target.is_nominal else "Squared error added"


def _ranked(model: ForestModel) -> api.Ints:
    return np.lexsort((-model.impurity_share, -model.importance))


def _score(model: ForestModel) -> str:
    error = model.oob_errors[-1]
    if model.is_in_time_order:
        return (
            "The rows are in time order, so an out-of-bag score would flatter and there is none. "
            "Importance is measured on the latest rows."
        )
    if np.isnan(error):
        return "Every tree learnt from every row, so there is no out-of-bag score."
    if model.target.is_nominal:
        return f"Out-of-bag accuracy is {api.format_share(1 - error)}."
    return f"Out-of-bag RMSE is {api.format_number(error, 4)}."


def importance(model: ForestModel) -> api.View:
    shown = _ranked(model)[:_MOST_BARS]
    names = [model.inputs[column].name for column in shown]
    caption = (
        f"{_score(model)} Each bar shows how much worse a tree does, on rows that it did not learn "
        "from, when that input is shuffled."
    )
    if len(shown) < len(model.inputs):
        caption += f" These are the first {len(shown)} of {len(model.inputs):,} inputs."
    return api.ChartView(
        [api.Bars(names, model.importance[shown], np.zeros(len(shown), np.int64))],
        x_label=f"{_measure(model)} by shuffling",
        percent_x=model.target.is_nominal,
        caption=caption,
    )


def inputs_table(model: ForestModel) -> api.View:
    order, has_classes = _ranked(model), model.target.is_nominal
    n_splits = np.bincount(model.grove.arrays()[1].column, minlength=len(order))
    columns = [
        api.TableColumn("Input", [model.inputs[column].name for column in order]),
        api.TableColumn(
            _measure(model),
            model.importance[order],
            "percent" if has_classes else "number",
            "Permutation importance: the mean over the trees, on rows that they left out.",
        ),
        api.TableColumn(
            "±",
            model.importance_error[order],
            "percent" if has_classes else "number",
            "The standard error of that mean, between the trees.",
        ),
        api.TableColumn(
            "Impurity",
            model.impurity_share[order],
            "percent",
            f"The input's share of all the fall in {'Gini' if has_classes else 'squared error'}.",
        ),
        api.TableColumn("Splits", n_splits[order], "count", "The nodes that test it."),
    ]
    caption = (
        "Inputs are ranked by what shuffling them costs. Impurity is measured on training rows, "
        "and favours inputs with many values, even useless ones."
    )
    return api.TableView(columns, caption=caption)


def error_curve(model: ForestModel) -> api.View:
    known = np.flatnonzero(~np.isnan(model.oob_errors))
    if len(known) < 2:
        return api.TextView(_score(model))
    return api.ChartView(
        [api.Line("Out-of-bag rows", known + 1, model.oob_errors[known])],
        x_label="Trees",
        y_label="Error rate" if model.target.is_nominal else "RMSE",
        percent_y=model.target.is_nominal,
        caption=(
            f"{_score(model)} Each row is predicted only by the trees that did not learn from it. "
            "Where the line has levelled out, more trees will not help."
        ),
    )


def single_tree(model: ForestModel, number: int) -> api.View:
    count = len(model.grove)
    number = min(max(number, 1), count)
    return api.TreeView(
        model.grove.tree(number - 1, model.inputs, model.target),
        caption="One tree has one vote. Its counts are of its own sample, in which rows repeat.",
        controls=[api.Slider("tree", "Tree", 1, count, number)] if count > 1 else [],
    )
