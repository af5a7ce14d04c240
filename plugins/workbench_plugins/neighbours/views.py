"""A row's neighbours."""

import numpy as np

from workbench import api
from workbench_plugins.neighbours.model import NeighboursModel
from workbench_plugins.neighbours.search import squared_distances

_MOST_LISTED = 200
_MOST_NAMED_CLASSES = 3


def neighbours(model: NeighboursModel, data: api.Examples, request: api.Request) -> api.View:
    assert data.target is not None
    first, last = int(data.rows[0]) + 1, int(data.rows[-1]) + 1
    number = request.option("row", first)
    controls: list[api.Pick | api.Slider] = [api.Slider("row", "Row", 1, max(last, number), number)]
    position = int(np.searchsorted(data.rows, number - 1))
    if position == len(data) or data.rows[position] != number - 1:
        text = f"Row {number:,} has no target or no weight, so it was left out. Choose another."
        return api.TextView(text, controls=controls)
    if len(data) == 1:
        return api.TextView("There is no other row.", controls=controls)

    others, distances, votes = _voters(model, position)
    caption = f"{_verdict(data, others, votes, number)} {_remark(model, len(others))}"
    shown = np.append(position, others[:_MOST_LISTED])
    distances, votes = (np.append(np.nan, own[:_MOST_LISTED]) for own in (distances, votes))
    columns = [
        api.TableColumn("Row", data.rows[shown] + 1, "count", "Its number on the Data tab."),
        api.TableColumn("Distance", distances, help="From the chosen row, after scaling."),
        api.TableColumn("Vote", votes, "percent", "Its share of the prediction."),
        _values(data.target, data.y[shown]),
    ]
    if np.any(data.weights != 1):
        columns.insert(2, api.TableColumn("Weight", data.weights[shown], "count"))
    differences = _differences(model, shown, len(data.inputs))
    columns += map(_values, data.inputs, data.by_column[:, shown], differences)
    return api.TableView(columns, highlight=0, items=shown, caption=caption, controls=controls)


def _voters(model: NeighboursModel, position: int) -> tuple[api.Ints, api.Floats, api.Floats]:
    """The other rows that are nearest, with their distances and shares of the vote."""
    space, k = model.space, min(model.k, len(model.y) - 1)
    query = model.points[position]
    squares = squared_distances(query, model.points, len(space.numeric), space.mismatch)
    squares[position] = np.inf
    near = np.flatnonzero(squares <= np.partition(squares, k - 1)[k - 1])
    near = near[np.argsort(squares[near], kind="stable")]
    votes = model.say(squares[None, near], np.ones((1, len(near))))[0] * model.weights[near]
    return near, np.sqrt(squares[near]), votes / votes.sum()


def _verdict(data: api.Examples, others: api.Ints, votes: api.Floats, number: int) -> str:
    assert data.target is not None
    if data.n_classes:
        shares = np.bincount(data.y[others], votes)
        leading = np.argsort(-shares.round(9), kind="stable")[:_MOST_NAMED_CLASSES]
        outcome = "vote " + ", ".join(
            f"{api.format_share(min(shares[code].round(9), 1))} “{data.target.format(code)}”"
            for code in leading
            if shares[code]
        )
    else:
        outcome = f"predict {api.format_number(float(votes @ data.y[others]), 4)}"
    return f"The neighbours of row {number:,} {outcome}."


def _remark(model: NeighboursModel, n_voters: int) -> str:
    tie = f"{n_voters:,} rows vote, as those that tie share the last places. "
    cut = f"The first {_MOST_LISTED} are listed. "
    return (
        tie * (n_voters > model.k)
        + cut * (n_voters > _MOST_LISTED)
        + "The row itself comes first and has no vote. Tinted values differ from its own."
    )


def _differences(model: NeighboursModel, shown: api.Ints, n_inputs: int) -> api.Floats:
    """From 0 to 1, how far each input of the rows is from that of the first."""
    space, points = model.space, model.points[shown, :-1].T
    gaps = np.abs(points - points[:, :1])
    gaps[len(space.numeric) :] = (gaps[len(space.numeric) :] > 0) * np.sqrt(space.mismatch)
    differences = np.zeros((n_inputs, len(shown)))
    differences[np.append(space.numeric, space.nominal)] = gaps / (gaps.max(initial=0) or 1)
    return differences


def _values(
    column: api.Column, cells: api.Array, gaps: api.Floats | None = None
) -> api.TableColumn:
    texts = [column.format(cell) for cell in cells]
    shades = None if gaps is None else 0.6 * gaps
    return api.TableColumn(
        column.name, texts, "figure" if column.kind == "numeric" else "number", shades=shades
    )
