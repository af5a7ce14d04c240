"""The final rules, the course of the searches, and their populations."""

from dataclasses import replace

import numpy as np

from workbench import api
from workbench.api import genetic
from workbench.api.rules import Condition, merged
from workbench_plugins.genetic.classifier.model import ElementsModel

_NO_SEARCH = api.TextView("Nothing was evolved: no input tells the classes apart.")
_READINGS = {
    "ordered": "The first rule that matches a row decides.",
    "nearest": "The most similar element decides: the one with the largest share of its "
    "conditions met, the first on a tie. The last takes rows that meet none.",
}


def rules(model: ElementsModel, data: api.Examples, request: api.Request) -> api.View:
    caption = f"{_READINGS[model.rules.reading]} The figures are from the training rows it decides."
    return api.RulesView(model.rules, caption=caption)


def fitness(model: ElementsModel, data: api.Examples, request: api.Request) -> api.View:
    if not model.searches:
        return _NO_SEARCH
    chosen = request.option("search", 0)
    shown = model.searches[chosen - 1 : chosen] if chosen else model.searches
    caption = "Each search breeds a new population for one class."
    if model.rules.reading == "ordered":
        caption += " It works on the rows that earlier rules left, so later ones start lower."
    return replace(
        genetic.fitness_chart([search.history for search in shown]),
        caption=caption,
        controls=[api.Pick("search", "Search", ["All", *_search_names(model)], chosen)],
    )


def population(model: ElementsModel, data: api.Examples, request: api.Request) -> api.View:
    if not model.searches:
        return _NO_SEARCH
    chosen = request.option("search", 0)
    history = model.searches[chosen].history
    slider, position, title = genetic.generation_slider(history, request)
    # One length for every search, so that the slider stays put when another is picked.
    longest = max(int(search.history.kept[-1]) for search in model.searches)
    slider = replace(slider, high=longest, value=request.option(slider.name, longest))
    if slider.value >= history.kept[-1]:
        title += ", the last of this search"
    members, first, copies = np.unique(
        history.members[position], axis=0, return_index=True, return_counts=True
    )
    order = np.argsort(first)
    elements = [
        {c.column: c for c in merged(model.conditions[p] for p in member.tolist() if p >= 0)}
        for member in members[order]
    ]
    # The fittest element's inputs come first.
    used = dict.fromkeys(column for element in elements for column in element)
    columns = [
        api.TableColumn("Fitness", history.fitness[position][first[order]]),
        api.TableColumn("Copies", copies[order], "count", "The members that are this element."),
    ]
    for place in used:
        cells = [_cell(element.get(place), data.inputs[place]) for element in elements]
        columns.append(api.TableColumn(data.inputs[place].name, cells))
    return api.TableView(
        columns,
        highlight=0,
        caption=f"{title}. “?” matches anything; inputs that no member tests are left out.",
        controls=[api.Pick("search", "Search", _search_names(model), chosen), slider],
    )


def _cell(condition: Condition | None, column: api.Column) -> str:
    if condition is None:
        return "?"
    if np.isfinite([condition.low, condition.high]).all():
        return f"({column.format(condition.low)}, {column.format(condition.high)}]"
    if condition.negated:
        return f"≠ {column.format(condition.codes[0])}"
    return condition.label(column)


def _search_names(model: ElementsModel) -> list[str]:
    names, rule = [], 0
    for number, search in enumerate(model.searches, 1):
        rule += search.kept
        result = f" (rule {rule})" if model.rules.reading == "ordered" else ""
        label = model.rules.target.format(search.outcome)
        names.append(f"{number}: {label}{result if search.kept else ' (not kept)'}")
    return names
