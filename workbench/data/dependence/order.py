"""Finding an order in time along which the target is serially dependent."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from workbench.data.arrays import Floats, Ints
from workbench.data.dataset import Dataset
from workbench.data.dependence.likeness import Likeness, Pairs, cells_of, likeness
from workbench.data.identifiers import MOST_CATEGORIES, TIME_NAME

_ATTRIBUTE = re.compile(
    r"(?i)birth|born|dob|sign\W?_?up|regist|join|hire|enrol|built|founded|since|expir"
    r"|出生|生日|註冊|注册|入會|入会|到期"
)
_EVENT = re.compile(r"(?i)sale|sold|order|purchase|transaction|invoice|stamp|observ|交易|成交")
_LEAST_ROWS, _LEAST_TIMES = 30, 5
_MOST_UNDATED = 0.1
_MOST_TRIED = 8
_FIRST_LOOK = 2_000
_SPANS, _MOST_ROWS = 20, 100_000
_DEPENDENT, _SMOOTH = 0.15, 0.7


def find_order(data: Dataset, groups: Ints | None) -> tuple[Ints | None, str]:
    """Each row's rank in time, and the column that gives it. Rows without a time come first, so
    they are only learnt from."""
    if data.target is None or len(data) < _LEAST_ROWS:
        return None, ""
    best: tuple[float, Ints | None, str] = (_DEPENDENT, None, "")
    names = [name for name in data.roles if _may_be_time(data, name)][:_MOST_TRIED]
    for name in names:
        cells = cells_of(data, name)
        times, ranks = np.unique(np.nan_to_num(cells, nan=-np.inf), return_inverse=True)
        if len(times) < _LEAST_TIMES or np.isnan(cells).mean() > _MOST_UNDATED:
            continue
        is_in_order = _is_monotone(cells[~np.isnan(cells)])
        is_schedule = is_in_order or _is_regular(times, ranks)
        if data.kinds[name] == "numeric":
            # A small number, such as the day of a trial, comes round again for each new patient.
            is_calendar = np.nanmin(cells) > 1_000
            if not (is_schedule if is_calendar else is_in_order and len(times) > MOST_CATEGORIES):
                continue
        is_event = is_schedule or bool(_EVENT.search(name) or TIME_NAME.fullmatch(name))
        if (strength := _dependence(data, ranks, groups, is_event)) > best[0]:
            best = strength, ranks, name
    return best[1:]


def _may_be_time(data: Dataset, name: str) -> bool:
    if data.roles[name] in ("target", "weight") or _ATTRIBUTE.search(name):
        return False
    kind = data.kinds[name]
    return kind == "date" or (kind == "numeric" and TIME_NAME.fullmatch(name) is not None)


def _is_monotone(cells: Floats) -> bool:
    rises, falls = (
        np.count_nonzero(own) for own in (cells[1:] > cells[:-1], cells[1:] < cells[:-1])
    )
    return bool(rises + falls > 0 and min(rises, falls) <= 0.01 * (rises + falls))


def _is_regular(times: Floats, ranks: Ints) -> bool:
    """Evenly spaced, with about as many rows each time, as in a monthly report on every store."""
    gaps, sizes = np.diff(times[np.isfinite(times)]), np.bincount(ranks)
    usual_gap, usual_size = np.median(gaps), np.median(sizes)
    return bool(
        np.mean(abs(gaps - usual_gap) <= usual_gap / 8) > 0.75
        and np.mean(sizes == usual_size) > 0.75
    )


def _dependence(data: Dataset, ranks: Ints, groups: Ints | None, is_event: bool) -> float:
    """How much more alike in the target successive rows are than rows some way apart.

    A mere trend looks just like the effect of an attribute, such as age. So it counts only where
    the time ``is_event``: the moment at which a row was observed.
    """
    assert data.target is not None
    if len(data) > _MOST_ROWS:  # stretches from all over, in which rows still follow each other
        starts = np.linspace(0, len(data) - _MOST_ROWS // _SPANS, _SPANS).astype(np.int64)
        rows = np.argsort(ranks)[(starts[:, None] + np.arange(_MOST_ROWS // _SPANS)).ravel()]
        few = data.take(rows)
        return _dependence(few, ranks[rows], None if groups is None else groups[rows], is_event)
    y, is_nominal = cells_of(data, data.target), data.kinds[data.target] == "nominal"
    shuffled = np.random.default_rng(0).permutation(len(data))  # the file's order must not count
    by_time, strength = shuffled[np.argsort(ranks[shuffled], kind="stable")], 0.0
    for series in _series(data, ranks, by_time):
        length = len(data) // (int(series.max()) + 1)
        if length < _LEAST_TIMES:
            continue
        found: list[Likeness] = []
        for rows, lags in ((by_time, (1, max(length // _SPANS, 3))), (shuffled, (1,))):
            order = rows[np.argsort(series[rows], kind="stable")]
            found += [likeness(y, is_nominal, _lagged(order, lag, series, groups)) for lag in lags]
        near, apart, anywhere = found
        strength = max(strength, near.gain_over(apart), near.gain_over(anywhere) * is_event)
        if strength > _DEPENDENT:
            break
    return strength


def _series(data: Dataset, ranks: Ints, by_time: Ints) -> Iterator[Ints]:
    """Ways in which the table may hold several series, such as one for each store."""
    yield np.zeros(len(data), np.int16)
    inputs, first = data.names_with("input"), by_time[:_FIRST_LOOK]
    names = [name for name in inputs if data.kinds[name] == "nominal"][:_MOST_TRIED]
    numbered = [
        name
        for name in inputs[: 4 * _MOST_TRIED]
        if data.kinds[name] == "numeric"
        and 2 * len(np.unique(cells := cells_of(data, name)[first])) < len(first)
        and len(np.unique(cells + 1j * ranks[first])) == len(first)
    ]
    for own in [*([name] for name in names + numbered), *([names] if len(names) > 1 else [])]:
        codes = data.frame.groupby(own, dropna=False, sort=False).ngroup().to_numpy()
        yield codes.astype(np.min_scalar_type(codes.max()))  # a narrow type sorts fastest


def _lagged(order: Ints, lag: int, series: Ints, groups: Ints | None) -> Pairs:
    first, second = order[:-lag], order[lag:]
    is_pair = series[first] == series[second]
    if groups is not None:  # their likeness is already allowed for
        is_pair &= groups[first] != groups[second]
    return Pairs(first[is_pair], second[is_pair])


def is_series(data: Dataset) -> bool:
    """Whether rows without a time follow each other so closely, in the target and in most
    numeric inputs, that they must be readings in order. A sorted table is not that."""
    if data.target is None or len(data) < _LEAST_ROWS:
        return False
    rows = np.arange(min(len(data), _SPANS * _FIRST_LOOK))
    lag = max(len(rows) // _SPANS, 3)
    near, apart = Pairs(rows[:-1], rows[1:]), Pairs(rows[:-lag], rows[lag:])

    def is_smooth(name: str) -> bool:
        cells, is_nominal = cells_of(data, name), data.kinds[name] == "nominal"
        next_to = likeness(cells, is_nominal, near)
        return (
            next_to.value > _SMOOTH
            and next_to.gain_over(likeness(cells, is_nominal, apart)) > _SMOOTH
        )

    def is_sorted(name: str) -> bool:
        cells = cells_of(data, name)
        if data.kinds[name] != "nominal":
            return _is_monotone(cells[~np.isnan(cells)])
        return bool(1 < len(pd.unique(cells)) > np.count_nonzero(np.diff(cells)) / 2)

    inputs = data.names_with("input")
    if not is_smooth(data.target) or any(map(is_sorted, [data.target, *inputs])):
        return False
    numbers = [name for name in inputs if data.kinds[name] == "numeric"][: 2 * _MOST_TRIED]
    # Rows that stand together because they are equal are not readings that move.
    moves = [np.diff(np.nan_to_num(cells_of(data, name)[rows])) != 0 for name in numbers]
    if not moves or np.any(moves, axis=0).mean() < _SMOOTH:
        return False
    return 2 * sum(map(is_smooth, numbers)) >= len(numbers)
