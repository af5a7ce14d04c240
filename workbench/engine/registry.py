"""Finding and loading plugins, one at a time so that a broken one takes no other with it."""

import importlib.util
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import get_args, get_type_hints

import pluggy
from platformdirs import user_data_path
from pydantic import create_model

from workbench.api.technique import (
    API_VERSION,
    GOALS,
    PROJECT_NAME,
    Goal,
    Hooks,
    Task,
    Technique,
    Traits,
)
from workbench.data.options import validated
from workbench.engine.catalogue import Catalogue, TechniqueInfo
from workbench.errors import WorkbenchError, suggest

DISTRIBUTION = "mining-workbench"
_TRAITS = create_model("Traits", __config__={"strict": True}, **get_type_hints(Traits))


def plugin_folders() -> list[Path]:
    added = os.environ.get("WORKBENCH_PLUGIN_PATH", "").split(os.pathsep)
    folders = [user_data_path(DISTRIBUTION, False) / "plugins", *map(Path, filter(None, added))]
    return list(dict.fromkeys(folder.resolve() for folder in folders))


class Registry:
    """The techniques of every plugin that loads.

    Plugins in ``disabled`` are not tried. ``announce`` hears each plugin's name before it loads,
    so that a supervisor knows which one to blame if the process dies or hangs.
    """

    def __init__(
        self,
        disabled: Mapping[str, str] | None = None,
        announce: Callable[[str], None] = lambda name: None,
    ) -> None:
        self._disabled = dict(disabled or {})
        self._techniques: dict[str, Technique] = {}
        self._infos: dict[str, TechniqueInfo] = {}
        self._manager = pluggy.PluginManager(PROJECT_NAME)
        self._manager.add_hookspecs(Hooks)
        for name, load in _plugins():
            if name in self._disabled:
                continue
            announce(name)
            try:
                self._add(name, load())
            except WorkbenchError as error:
                self._disabled[name] = str(error)
            except (Exception, SystemExit) as error:
                self._disabled[name] = f"Loading it raised {type(error).__name__}: {error}"

    def __getitem__(self, technique_id: str) -> Technique:
        if not isinstance(technique_id, str) or technique_id not in self._techniques:
            hint = suggest(str(technique_id), self._techniques)
            broken = "".join(f" {name} is disabled: {why}" for name, why in self._disabled.items())
            raise WorkbenchError(f"There is no technique “{technique_id}”. {hint}{broken}")
        return self._techniques[technique_id]

    def catalogue(self) -> Catalogue:
        def place(info: TechniqueInfo) -> tuple[int, str]:
            return get_args(Goal).index(info.goal), info.title.casefold()

        return Catalogue(sorted(self._infos.values(), key=place), dict(self._disabled))

    def _add(self, name: str, plugin: object) -> None:
        others = self._manager.get_plugins()
        self._manager.register(plugin, name)
        results = self._manager.subset_hook_caller("workbench_techniques", others)()
        if not results:
            raise WorkbenchError("It has no @api.hook workbench_techniques that returns a list.")
        techniques = list(results[0])
        infos: dict[str, TechniqueInfo] = {}
        for technique in techniques:
            _check(technique)
            if taken := (self._infos | infos).get(technique.id):
                raise WorkbenchError(f"The id “{technique.id}” is taken by {taken.plugin}.")
            infos[technique.id] = _info(technique, name)
        self._infos |= infos
        self._techniques |= {technique.id: technique for technique in techniques}


def _plugins() -> Iterator[tuple[str, Callable[[], object]]]:
    """Installed plugins, then files. The first to claim a technique id keeps it."""
    points = [
        (point.dist.name if point.dist else "", point) for point in entry_points(group="workbench")
    ]
    points.sort(key=lambda pair: (pair[0] != DISTRIBUTION, pair[0], pair[1].name))
    for distribution, point in points:
        yield f"{distribution} ({point.name})", point.load
    seen = set()
    for folder in plugin_folders():
        for path in sorted(folder.glob("[!_.]*.py")):
            yield str(path) if path.name in seen else path.name, partial(_import_file, path)
            seen.add(path.name)


def _import_file(path: Path) -> object:
    name = "workbench_user_" + re.sub(r"\W", "_", path.stem)
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _check(technique: object) -> None:
    if not isinstance(technique, Technique):
        raise WorkbenchError(f"Its hook returned a {type(technique).__name__}, not a Technique.")
    if technique.api_version != API_VERSION:
        raise WorkbenchError(
            f"It needs plugin API version {technique.api_version}; this is version {API_VERSION}."
        )
    if not technique.tasks or not set(technique.tasks) <= set(get_args(Task)):
        raise WorkbenchError(f"Its tasks must be a list from: {', '.join(get_args(Task))}.")
    if len({GOALS[task] for task in technique.tasks}) > 1:
        raise WorkbenchError("Only classification and regression can be tasks of one technique.")
    if not (technique.capabilities.numeric or technique.capabilities.nominal):
        raise WorkbenchError("It accepts neither numeric nor nominal inputs.")
    validated(_TRAITS, vars(technique.traits), "trait")
    technique.params()  # every parameter needs a valid default


def _info(technique: Technique, plugin: str) -> TechniqueInfo:
    texts = map(str, (technique.id, technique.title, technique.summary, technique.help))
    id_, title, summary, help_ = texts
    schema = technique.params.model_json_schema()
    return TechniqueInfo(
        id_,
        title,
        summary,
        help_,
        list(technique.tasks),
        schema,
        plugin,
        technique.capabilities,
        technique.traits,
    )
