"""Checking named options against a pydantic model, with plain messages."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from workbench.errors import WorkbenchError, suggest

Options = TypeVar("Options", bound=BaseModel)


def validated(model: type[Options], values: Mapping[str, Any], noun: str) -> Options:
    """``values`` as a ``model``. ``noun`` is what the user calls one of them."""
    try:
        return model.model_validate(dict(values))
    except ValidationError as error:
        problem = error.errors()[0]
        reason = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        if not problem["loc"]:
            raise WorkbenchError(reason) from None
        name = str(problem["loc"][0])
        if problem["type"] == "extra_forbidden":
            hint = suggest(name, (n for n, own in model.model_fields.items() if not own.exclude))
            raise WorkbenchError(f"There is no {noun} “{name}”. {hint}".strip()) from None
        raise WorkbenchError(
            f"The {noun} {name} cannot be {problem['input']!r}: {reason.rstrip('.')}."
        ) from None
