"""Declaring a step of a recipe."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, TypeAlias

from workbench.api.context import StepContext
from workbench.api.params import Params
from workbench.api.version import API_VERSION
from workbench.api.views import View
from workbench.data.arrays import Floats, Ints
from workbench.data.columns import Kind
from workbench.data.examples import Examples
from workbench.data.records import Record
from workbench.learning.preparation import Step

Effect: TypeAlias = Literal["replace", "add", "rows", "training rows"]


class Rows(Record):
    """What a step on rows returns: the ``positions`` to keep, which may repeat, and perhaps a new
    weight for each of those."""

    positions: Ints
    description: str
    weights: Floats | None = None


def named_columns(params: Any) -> Sequence[str] | None:
    """The parameter ``columns`` or ``column``, if there is one and it is set."""
    single = getattr(params, "column", None)
    return [single] if single else getattr(params, "columns", None)


@dataclass(frozen=True)
class Preparation:
    """A kind of step, as a plugin's ``workbench_steps`` hook declares it.

    ``fit(data, params, context)`` gets the training rows of the columns that ``reads(params)``
    names, whatever their roles; by default, of all the inputs of its ``kinds``. Its ``effect``:

    - "replace": it returns a ``Step``, whose output takes the place of those columns.
    - "add": the same, but those columns stay.
    - "rows": it returns ``Rows``, which decide what is both learnt from and tested.
    - "training rows": the same, but every row is still tested.

    A step that ``learns`` anything from the rows is fitted again inside every fold, and never
    changes which rows are tested. It sees the target only if it ``needs_target``. A step on rows
    that learns nothing sees every row, with -1 or NaN for a missing target. If it chooses rows by
    a numeric target, or by the target and other columns, all are still tested, unless it
    ``drops_mistakes``. ``view(step)`` can show what a step learnt. ``reads_among(params, names)``
    takes the place of ``reads`` for a step that must know the table's columns to name its own.
    """

    id: str
    title: str
    fit: Callable[[Examples, Any, StepContext], Step | Rows]
    _: KW_ONLY
    summary: str = ""
    help: str = ""
    params: type[Params] = Params
    effect: Effect = "replace"
    kinds: Sequence[Kind] = ("numeric", "nominal", "date")
    reads: Callable[[Any], Sequence[str] | None] = named_columns
    learns: Callable[[Any], bool] = lambda params: True
    needs_target: Callable[[Any], bool] = lambda params: False
    drops_mistakes: Callable[[Any], bool] = lambda params: False
    reads_among: Callable[[Any, Collection[str]], Sequence[str]] | None = None
    view: Callable[[Any], View | None] = lambda step: None
    api_version: int = API_VERSION
