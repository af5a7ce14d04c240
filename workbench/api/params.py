"""Declaring a technique's parameters."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, field_validator


class Params(BaseModel):
    """Subclass this, with one annotated ``param`` per parameter.

    The form, validation and reference come from these declarations. The form has controls for
    bool, int, float, str, ``Literal`` choices and lists of numbers, each of which may also be None.
    """

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, validate_default=True
    )

    @field_validator("*", mode="before")
    @classmethod
    def _from_numpy(cls, value: object) -> object:
        """Otherwise a NumPy integer would become a float, and a count a share."""
        return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


def param(
    default: Any,
    help: str = "",
    *,
    title: str | None = None,
    low: float | None = None,
    high: float | None = None,
    above: float | None = None,
    below: float | None = None,
    labels: Mapping[str, str] | None = None,
    none: str = "None",
    pick: Literal["column", "columns", "labels", "formula", "technique"] | None = None,
    tune: Sequence[Any] = (),
    advanced: bool = False,
    when: Mapping[str, Sequence[object]] | None = None,
) -> Any:
    """Declare a parameter.

    ``low`` and ``high`` are inclusive bounds, ``above`` and ``below`` exclusive ones. ``labels``
    gives the text shown for each choice, and ``none`` that for None. The parameter is shown only
    ``when`` each named parameter, or ``task``, has one of the listed values. A step's form can
    ``pick`` a column, a list of columns, a list of the labels of those, a formula or a technique.
    Tuning tries the values in ``tune``; where no parameter has any, it goes by the bounds.
    """
    shown: dict[str, Any] = {
        "labels": dict(labels or {}),
        "none": none,
        "pick": pick,
        "tune": list(tune),
        "advanced": advanced,
        "when": {name: list(values) for name, values in (when or {}).items()},
    }
    bounds: dict[str, Any] = {"ge": low, "le": high, "gt": above, "lt": below}
    return Field(default, title=title, description=help, json_schema_extra=shown, **bounds)


class PredictorParams(Params):
    """Subclass this in place of ``Params``, and the host guards against many-valued inputs.
    Those with up to ``most_categories`` are always left as they are."""

    most_categories: ClassVar[int] = 20

    encode_categories: bool = param(
        True,
        "Replace an input of very many small categories, such as postcodes, by their mean target. "
        "Otherwise the model can memorise them.",
        title="Encode many categories",
        advanced=True,
    )


class ProbabilityParams(PredictorParams):
    """Like ``PredictorParams``, and the host also calibrates the probabilities of classes."""

    calibrate: bool = param(
        True,
        "Correct the probabilities where held-out rows show them to be off. The predicted classes "
        "stay the same. Turn it off for the textbook's own figures.",
        title="Calibrate probabilities",
        advanced=True,
        when={"task": ["classification"]},
    )
