"""What every method of selection returns, and the sample that bounds its work."""

import numpy as np

from workbench import api
from workbench.api import cases


class Choice(api.Record):
    """The positions of the ``kept`` inputs, best first, and the evidence: a value of the
    ``measure`` for each position that is ``ranked``. A ``remark`` explains those values."""

    kept: api.Ints
    ranked: api.Ints
    values: api.Floats
    measure: str
    remark: str = ""
    course: api.ChartView | None = None


def at_most(rows: int, data: api.Examples, rng: np.random.Generator) -> api.Examples:
    if len(data) <= rows:
        return data
    if data.counts is not None:
        return cases.sample_cases(data, rows, rng)
    return data.take(np.flatnonzero(api.stratified_share(data.y, rows / len(data), rng)))


def only(data: api.Examples, positions: api.Ints) -> api.Examples:
    return data.with_inputs(data.by_column[positions], [data.inputs[at] for at in positions])
