"""A row's neighbours."""

import numpy as np

from workbench import api
from workbench_plugins.neighbours.model import NeighboursModel
from workbench_plugins.neighbours.search import squared_distances

_MOST_LISTED = 200


def neighbours(model: NeighboursModel, data: api.Examples) -> api.View:
    assert data.target is not None
    query = model.space.points(data.by_column)[0]
    voters, distances, votes = _voters(model, query)
    shown = voters[:_MOST_LISTED]
    distances, votes = (np.append(np.nan, own[:_MOST_LISTED]) for own in (distances, votes))
    numbers = ["This row", *(f"{row + 1:,}" for row in model.rows[shown])]
    columns = [
        api.TableColumn("Row", numbers, "figure", "Its number in the training table."),
        api.TableColumn("Distance", distances, help="From the chosen row, after scaling."),
        api.TableColumn("Vote", votes, "percent", "Its share of the prediction."),
        api.TableColumn(data.target.name, ["", *map(data.target.format, model.y[shown])]),
    ]
    if np.any(model.weights != 1):
        weights = np.append(np.nan, model.weights[shown])
        columns.insert(2, api.TableColumn("Weight", weights, "count"))
    cells = np.hstack([data.by_column, _cells(model, shown, len(data.inputs))])
    points = np.vstack([query, model.points[shown]])
    differences = _differences(model, points, len(data.inputs))
    used = np.union1d(model.space.numeric, model.space.nominal).astype(np.int64)
    columns += [_values(data.inputs[at], cells[at], differences[at]) for at in used]
    caption = (
        "The nearest training rows vote; a row that was learnt from is among its own. "
        + f"{len(voters):,} rows vote, as those that tie share the last places. "
        * (len(voters) > model.k)
        + f"The first {_MOST_LISTED} are listed. " * (len(voters) > _MOST_LISTED)
        + "Tinted values differ from this row's."
    )
    items = np.append(data.rows, model.rows[shown])
    return api.TableView(columns, highlight=0, items=items, caption=caption)


def _voters(model: NeighboursModel, query: api.Floats) -> tuple[api.Ints, api.Floats, api.Floats]:
    """The rows that are nearest, with their distances and shares of the vote."""
    space, k = model.space, min(model.k, len(model.y))
    squares = squared_distances(query, model.points, len(space.numeric), space.mismatch)
    near = np.flatnonzero(squares <= np.partition(squares, k - 1)[k - 1])
    near = near[np.argsort(squares[near], kind="stable")]
    votes = model.say(squares[None, near], model.places[None, near])[0] * model.weights[near]
    if model.counts is not None:  # fewer than k rows may fill the places
        near, votes = near[votes > 0], votes[votes > 0]
    return near, np.sqrt(squares[near]), votes / votes.sum()


def _cells(model: NeighboursModel, shown: api.Ints, n_inputs: int) -> api.Floats:
    """The rows' values, from their points. An input that the model ignores is left unknown."""
    space, points = model.space, model.points[shown, :-1].T
    cells, means = np.full((n_inputs, len(shown)), np.nan), space.means[:, None]
    numbers = points[: len(space.numeric)] * space.units[:, None] + means
    cells[space.numeric] = np.where(np.abs(numbers) < 1e-12 * np.abs(means), 0, numbers)
    cells[space.nominal] = points[len(space.numeric) :] - 1
    places = np.arange(n_inputs)[:, None] * len(model.y) + shown
    return np.where(np.isin(places, model.gaps), np.nan, cells)


def _differences(model: NeighboursModel, points: api.Floats, n_inputs: int) -> api.Floats:
    """From 0 to 1, how far each input of the rows is from that of the first."""
    space, points = model.space, points[:, :-1].T
    gaps = np.abs(points - points[:, :1])
    gaps[len(space.numeric) :] = (gaps[len(space.numeric) :] > 0) * np.sqrt(space.mismatch)
    differences = np.zeros((n_inputs, points.shape[1]))
    differences[np.append(space.numeric, space.nominal)] = gaps / (gaps.max(initial=0) or 1)
    return differences


def _values(column: api.Column, cells: api.Array, gaps: api.Floats) -> api.TableColumn:
    texts = [column.format(cell) for cell in cells]
    return api.TableColumn(
        column.name, texts, "figure" if column.kind == "numeric" else "number", shades=0.6 * gaps
    )
