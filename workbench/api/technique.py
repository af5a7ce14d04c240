"""Declaring a technique."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, TypeAlias

import pluggy

from workbench.api.context import Context
from workbench.api.model import Model
from workbench.api.params import Params
from workbench.api.views import View
from workbench.data.records import Record

API_VERSION = 1
PROJECT_NAME = "workbench"

Task: TypeAlias = Literal["classification", "regression"]

hook = pluggy.HookimplMarker(PROJECT_NAME)


class Capabilities(Record):
    """What a technique handles itself. The host prepares the data for the rest.

    With ``threads``, several fits may run at once in one process: the technique keeps no global
    state and takes all randomness from its context.
    """

    numeric: bool = True
    nominal: bool = False
    missing: bool = False
    weights: bool = False
    threads: bool = False


class Request(Record):
    """What a view is wanted for: ``node`` is the selected tree node."""

    node: int = 0


@dataclass(frozen=True)
class Renderer:
    """A tab of the results. ``render(model, data, request)`` is called when the tab is shown.

    With ``follows_node``, it is called again when another node is selected. A ``wide`` view
    takes the evaluation's place too. ``applies`` can hide the tab for some models.
    """

    title: str
    render: Callable[[Any, Any, Request], View]
    _: KW_ONLY
    follows_node: bool = False
    wide: bool = False
    applies: Callable[[Any], bool] = lambda model: True


@dataclass(frozen=True)
class Technique:
    """A technique, as a plugin's ``workbench_techniques`` hook declares it.

    Keep the declaring module light, and import heavy ones inside ``fit`` and the renderers.
    """

    id: str
    title: str
    fit: Callable[[Any, Any, Context], Model]
    _: KW_ONLY
    summary: str = ""
    help: str = ""
    params: type[Params] = Params
    tasks: Sequence[Task] = ("classification",)
    capabilities: Capabilities = field(default_factory=Capabilities)
    renderers: Sequence[Renderer] = ()
    api_version: int = API_VERSION


class Hooks:
    """The hooks that a plugin can implement."""

    @pluggy.HookspecMarker(PROJECT_NAME)
    def workbench_techniques(self) -> Sequence[Technique]:
        """Return the techniques that the plugin provides."""
        raise NotImplementedError
