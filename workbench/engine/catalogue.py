"""The installed techniques as plain data, for processes that must not import plugins."""

from typing import Any

from workbench.api.technique import GOALS, Capabilities, Goal, Traits
from workbench.data.records import Record


class TechniqueInfo(Record):
    """``schema`` is the JSON schema of the technique's parameters."""

    id: str
    title: str
    summary: str
    help: str
    tasks: list[str]
    schema: dict[str, Any]
    plugin: str
    capabilities: Capabilities
    traits: Traits

    @property
    def goal(self) -> Goal:
        return GOALS[self.tasks[0]]


class Catalogue(Record):
    """``disabled`` gives the reason for each plugin that could not be loaded."""

    techniques: list[TechniqueInfo]
    disabled: dict[str, str]
