"""Finding and loading plugins, one at a time so that a broken one takes no other with it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar, get_args, get_type_hints

import pluggy
from pydantic import create_model

from workbench.api.readers import Reader
from workbench.api.steps import Effect, Preparation
from workbench.api.technique import (
    GOALS,
    PROJECT_NAME,
    Goal,
    Hooks,
    Task,
    Technique,
    Traits,
)
from workbench.api.version import API_VERSION
from workbench.data.options import validated
from workbench.engine.plugins.blame import own_traceback
from workbench.engine.plugins.catalogue import Catalogue, PluginInfo, StepInfo, TechniqueInfo
from workbench.engine.plugins.discovery import Plugin, discover, is_safe_mode, switched_off
from workbench.engine.plugins.fingerprints import plugin_fingerprint
from workbench.errors import WorkbenchError, suggest

Declared = TypeVar("Declared", Technique, Preparation, Reader)
Info = TypeVar("Info", TechniqueInfo, StepInfo)
_TRAITS = create_model("Traits", __config__={"strict": True}, **get_type_hints(Traits))


class Registry:
    """The techniques, steps and readers of each plugin that loads.

    Plugins in ``disabled`` are not tried. ``announce`` hears each plugin's name before it loads,
    so that a supervisor knows which one to blame if the process dies or hangs.
    """

    def __init__(
        self,
        disabled: Mapping[str, str] | None = None,
        announce: Callable[[str], None] = lambda name: None,
        plugins: Sequence[Plugin] | None = None,
    ) -> None:
        self._techniques: dict[str, Technique] = {}
        self._infos: dict[str, TechniqueInfo] = {}
        self._steps: dict[str, Preparation] = {}
        self._step_infos: dict[str, StepInfo] = {}
        self.readers: list[Reader] = []
        self._manager = pluggy.PluginManager(PROJECT_NAME)
        self._manager.add_hookspecs(Hooks)
        self._plugins: list[PluginInfo] = []
        self._packages: set[str] = set()
        self.stamps: dict[str, str] = {}  # tells whether two machines have the same plugin
        off = switched_off() if plugins is None else set()
        for plugin in discover() if plugins is None else plugins:
            about = plugin.name, plugin.version, plugin.origin, plugin.is_built_in
            if plugin.name in off:
                self._plugins.append(PluginInfo(*about, "off", [], "It is switched off."))
            elif plugins is None and is_safe_mode() and not plugin.is_built_in:
                self._plugins.append(PluginInfo(*about, "off", [], "Safe mode leaves it out."))
            elif disabled and plugin.name in disabled:
                self._plugins.append(PluginInfo(*about, "failed", [], disabled[plugin.name]))
            else:
                announce(plugin.name)
                self._plugins.append(self._load(plugin, PluginInfo(*about, "on", [])))

    def _load(self, plugin: Plugin, info: PluginInfo) -> PluginInfo:
        try:
            module = plugin.load()
            provides = self._add(plugin.name, module)
        except WorkbenchError as error:
            return replace(info, state="failed", reason=str(error))
        except (Exception, SystemExit) as error:
            reason = f"Loading it raised {type(error).__name__}: {error}"
            return replace(info, state="failed", reason=reason, traceback=own_traceback(error))
        self._packages.add(getattr(module, "__name__", "").partition(".")[0])
        code = "" if plugin.is_built_in else plugin_fingerprint(module, plugin.distribution)
        self.stamps[plugin.name] = f"{plugin.version} {code}"
        return replace(
            info, provides=provides, version=info.version or str(getattr(module, "__version__", ""))
        )

    def __getitem__(self, technique_id: str) -> Technique:
        return self._find("technique", self._techniques, technique_id)

    def step(self, step_id: str) -> Preparation:
        return self._find("step", self._steps, step_id)

    @property
    def packages(self) -> set[str]:
        """Those of the loaded plugins, from which a stored model may import its classes."""
        return self._packages

    def catalogue(self) -> Catalogue:
        def place(info: TechniqueInfo) -> tuple[int, str]:
            return get_args(Goal).index(info.goal), info.title.casefold()

        return Catalogue(
            sorted(self._infos.values(), key=place),
            list(self._step_infos.values()),
            {str(reader.title): list(reader.suffixes) for reader in self.readers},
            list(self._plugins),
        )

    def _find(self, noun: str, known: Mapping[str, Declared], wanted: str) -> Declared:
        if not isinstance(wanted, str) or wanted not in known:
            hint = suggest(str(wanted), known)
            broken = "".join(
                f" {p.name} is disabled: {p.reason}" for p in self._plugins if p.state != "on"
            )
            raise WorkbenchError(f"There is no {noun} “{wanted}”. {hint}{broken}")
        return known[wanted]

    def _add(self, name: str, plugin: object) -> list[str]:
        others = self._manager.get_plugins()
        self._manager.register(plugin, name)

        def declared(hook: str, kind: type[Declared]) -> list[Declared]:
            results = self._manager.subset_hook_caller(hook, others)()
            items = [item for result in results for item in result]
            if strays := [type(item).__name__ for item in items if not isinstance(item, kind)]:
                raise WorkbenchError(f"Its hook returned a {strays[0]}, not a {kind.__name__}.")
            for version in {item.api_version for item in items} - {API_VERSION}:
                raise WorkbenchError(
                    f"It needs plugin API version {version}; this is version {API_VERSION}."
                )
            return items

        techniques = declared("workbench_techniques", Technique)
        steps = declared("workbench_steps", Preparation)
        readers = declared("workbench_readers", Reader)
        if not (techniques or steps or readers):
            raise WorkbenchError("It has no @api.hook workbench_techniques that returns a list.")
        infos = _with_new_ids(self._infos, [_info(technique, name) for technique in techniques])
        step_infos = _with_new_ids(self._step_infos, [_step_info(step, name) for step in steps])
        for reader in readers:
            _check_reader(reader)
        self._infos, self._step_infos = infos, step_infos
        self._techniques |= {technique.id: technique for technique in techniques}
        self._steps |= {step.id: step for step in steps}
        self.readers += readers
        return [str(own.title) for group in (techniques, steps, readers) for own in group]


def _with_new_ids(known: dict[str, Info], added: list[Info]) -> dict[str, Info]:
    known = dict(known)
    for info in added:
        if taken := known.get(info.id):
            raise WorkbenchError(f"The id “{info.id}” is taken by {taken.plugin}.")
        known[info.id] = info
    return known


def _check_reader(reader: Reader) -> None:
    if not reader.suffixes or not all(re.fullmatch(r"(\.\w+)+", s) for s in reader.suffixes):
        raise WorkbenchError('A reader needs a list of suffixes, such as [".jsonl"].')


def _step_info(step: Preparation, plugin: str) -> StepInfo:
    if step.effect not in get_args(Effect):
        raise WorkbenchError(f"A step's effect must be one of: {', '.join(get_args(Effect))}.")
    id_, title, summary, help_ = map(str, (step.id, step.title, step.summary, step.help))
    schema = step.params.model_json_schema()
    return StepInfo(id_, title, summary, help_, list(step.kinds), schema, plugin)


def _check(technique: Technique) -> None:
    if not technique.tasks or not set(technique.tasks) <= set(get_args(Task)):
        raise WorkbenchError(f"Its tasks must be a list from: {', '.join(get_args(Task))}.")
    if len({GOALS[task] for task in technique.tasks}) > 1:
        raise WorkbenchError("Only classification and regression can be tasks of one technique.")
    if not (technique.capabilities.numeric or technique.capabilities.nominal):
        raise WorkbenchError("It accepts neither numeric nor nominal inputs.")
    validated(_TRAITS, vars(technique.traits), "trait")
    technique.params()  # every parameter needs a valid default


def _info(technique: Technique, plugin: str) -> TechniqueInfo:
    _check(technique)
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
