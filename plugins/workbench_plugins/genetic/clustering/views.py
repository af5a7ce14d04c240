"""The final centres, the course of the search, and its populations."""

from dataclasses import replace

import numpy as np

from workbench import api
from workbench.api import genetic
from workbench_plugins.genetic.clustering.model import EvolvedCentres

_MOST_COORDINATES = 4
_ENDINGS = {
    "generations": "at the limit on generations",
    "stall": "when it no longer gained",
    "target": "on reaching the target fitness",
}


def centres(model: EvolvedCentres, data: api.Examples, request: api.Request) -> api.View:
    clusters = np.arange(len(model.centres))
    by_input = zip(data.inputs, model.scale.restore(model.centres).T, strict=True)
    columns = [
        api.TableColumn("Cluster", [api.clusters.cluster_name(int(c)) for c in clusters]),
        api.TableColumn("Rows", model.sizes, "count"),
        *(
            api.TableColumn(c.name, [*map(c.format, cells)] if c.kind == "date" else cells)
            for c, cells in by_input
        ),
    ]
    caption = (
        "The fittest centres, in the inputs' own units. A row belongs to the nearest, and the "
        f"distances{', once scaled,' * bool((model.scale.divisors != 1).any())} add up to "
        f"{api.format_number(model.fitness, 5)}."
    )
    return api.TableView(columns, items=clusters, caption=caption)


def rows_of_cluster(model: EvolvedCentres, data: api.Examples, cluster: int) -> api.Selection:
    rows = np.flatnonzero(model.predict(data) == cluster)
    return api.Selection(rows, api.clusters.cluster_name(cluster))


def fitness(model: EvolvedCentres, data: api.Examples, request: api.Request) -> api.View:
    evolution = model.evolution
    caption = (
        "Fitness is the summed distance from each row to its nearest centre. The search scored "
        f"{api.counted(evolution.evaluations, 'member')} and stopped {_ENDINGS[evolution.ending]}."
    )
    if model.searched_rows < len(data):
        caption += f" These figures are estimated from {model.searched_rows:,} of the rows."
    return replace(genetic.fitness_chart([evolution.history], minimise=True), caption=caption)


def population(model: EvolvedCentres, data: api.Examples, request: api.Request) -> api.View:
    history = model.evolution.history
    slider, position, title = genetic.generation_slider(history, request)
    members = history.members[position]
    sets = model.scale.restore(members.reshape(len(members), -1, len(data.inputs)))
    sets[abs(sets) < 1e-6 * abs(model.scale.offsets)] = 0  # rounding error of the stored genes
    shown = data.inputs[:_MOST_COORDINATES]
    more = ", …" * (len(shown) < len(data.inputs))

    def listed(centre: api.Floats) -> str:
        cells = (
            column.format(cell) if column.kind == "date" else api.format_number(cell, 3)
            for column, cell in zip(shown, centre, strict=False)
        )
        return f"({', '.join(cells)}{more})"

    columns = [api.TableColumn("Fitness", history.fitness[position])]
    for number, own in enumerate(sets.transpose(1, 0, 2), 1):
        columns.append(api.TableColumn(f"Centre {number}", [*map(listed, own)]))
    names = ", ".join(column.name for column in shown)
    caption = f"{title}, the fittest first. A centre is ({names}{more})."
    return api.TableView(columns, highlight=0, caption=caption, controls=[slider])
