"""Turning the text of options into the arguments of the Python API."""

import csv
import json
import re
from collections.abc import Sequence
from inspect import signature
from typing import Any

from workbench.api.params import Params
from workbench.cli.options import testing
from workbench.data.dataset import Dataset
from workbench.data.loading import load_any
from workbench.engine import library
from workbench.engine.models.tree_editing import edit
from workbench.engine.plugins.current import registry
from workbench.engine.plugins.parameters import Parameter, parameters_of, parse_entry, parse_values
from workbench.engine.recipes.prepared import StepSpec
from workbench.engine.running.runs import Run
from workbench.engine.running.spec import Tuning
from workbench.errors import WorkbenchError
from workbench.evaluation.decision_options import decision


class Arguments:
    """A command's options by name, and what follows from the groups among them."""

    def __init__(self, options: dict[str, Any]) -> None:
        self._options = options
        if options.get("report"):
            from workbench.storage.report.writing import check_report_path

            check_report_path(options["report"])  # before the work, not after it

    def __getitem__(self, name: str) -> Any:
        return self._options[name]

    def pairs(self, name: str) -> dict[str, Any]:
        return _pairs(self[name], free_names=True)

    def reading(self) -> dict[str, Any]:
        return {k: "\t" if v in ("tab", r"\t") else v for k, v in _pairs(self["read"]).items()}

    def write_report(self, runs: Sequence[Run]) -> None:
        if self["report"]:
            from workbench.storage.report.writing import write_report

            write_report(self["report"], runs)

    def data(self, file: str | None = None) -> Dataset:
        reading = self.reading()
        if layout := self._options.get("layout"):
            reading["baskets"] = layout == "lines"
        reading |= {name: self.pairs(name) for name in ("kinds", "roles")}
        reading.setdefault("weights", self._options.get("weights"))
        return load_any(file or self["file"], self["target"], **reading)

    def steps(self) -> list[StepSpec]:
        specs = []
        for step_id, values in map(_spec, self["steps"] or []):
            declared, role = _declared(registry().step(step_id).params), values.pop("role", None)
            params = {name: _typed(declared.get(name), text) for name, text in values.items()}
            specs.append(library.step(step_id, role=role, **params))
        return specs

    def shared(self) -> dict[str, Any]:
        """The options of ``evaluate`` that are the same for every technique."""
        plain = (*signature(testing).parameters, "positive", "seed")
        edits = [
            edit(kind, **values)
            for kind, values in map(_spec, self["edits"] or [])
            if kind != "none"
        ]
        options = {name: self[name] for name in plain} | {
            "steps": self.steps(),
            "edits": edits if self["edits"] else None,
        }
        if self["decision"]:
            kind, values = _spec(self["decision"])
            if (
                isinstance(costs := values.get("costs"), list)
                and costs
                and isinstance(costs[0][0], str)
            ):
                values["costs"] = {(actual, predicted): cost for actual, predicted, cost in costs}
            options["decision"] = decision(kind, **values)
        return options

    def floor(self) -> tuple[str, Any] | None:
        pairs = _pairs([self["floor"]] if self["floor"] else [])
        return next(((metric, _typed(None, value)) for metric, value in pairs.items()), None)

    def own(self, technique_id: str, among: Sequence[str] = ()) -> dict[str, Any]:
        """The parameters and tuning that are meant for one of several techniques."""
        declared = _declared(registry()[technique_id].params)
        settings = _meant_for(technique_id, among, _pairs(self["settings"]))
        options = {name: _typed(declared.get(name), text) for name, text in settings.items()}
        return options | ({"tune": self._tuning(technique_id, among)} if self["tune"] else {})

    def run(self, technique_id: str, among: Sequence[str] = ()) -> dict[str, Any]:
        return self.shared() | self.own(technique_id, among)

    def _tuning(self, technique_id: str, among: Sequence[str]) -> Tuning:
        method, values = _spec(self["tune"])
        declared = _declared(registry()[technique_id].params)
        own: dict[str, Any] = {
            n: _typed(None, values.pop(n)) for n in ("metric", "inner_folds", "most") if n in values
        }
        for name, text in _meant_for(technique_id, among, values).items():
            is_text = isinstance(text, str) and name in declared
            own[name] = (parse_values(text, declared[name]) if is_text else text) or None
        return library.tuning(method, **own)  # type: ignore[arg-type]


class _Verbatim(str):
    """Text from JSON, which is not to be read as anything else."""


def _spec(text: str) -> tuple[str, dict[str, Any]]:
    """``KIND; NAME=VALUE; …``, or for values that this cannot hold, JSON: ``[KIND, {…}]``."""
    if text.lstrip().startswith("["):
        try:
            kind, values = json.loads(text)
            return str(kind), {
                k: _Verbatim(v) if isinstance(v, str) else v for k, v in values.items()
            }
        except (ValueError, AttributeError):
            raise WorkbenchError(
                f'{text} is not JSON of the form ["KIND", {{"NAME": VALUE}}].'
            ) from None
    kind, *settings = re.split(r"\s*;\s*(?=[\w.-]+=)", text.strip().removesuffix(";"))
    return kind, _pairs(settings)


def _pairs(settings: list[str] | None, free_names: bool = False) -> dict[str, Any]:
    """Either the names, as of columns, or the values may hold a further "="."""
    pairs = {}
    for setting in settings or []:
        name, equals, value = setting.rpartition("=") if free_names else setting.partition("=")
        if not equals:
            raise WorkbenchError(f"“{setting}” is not of the form NAME=VALUE.")
        pairs[name] = value
    return pairs


def _meant_for(technique_id: str, among: Sequence[str], values: dict[str, str]) -> dict[str, str]:
    """A name without an id is for every technique that has it, or for all if none has."""
    own, among = {}, among or [technique_id]
    for name, text in values.items():
        owner, _, field = name.rpartition(".")
        if owner and owner not in among:
            raise WorkbenchError(f"{name} is for “{owner}”, which is not being run.")
        takers = [other for other in among if field in registry()[other].params.model_fields]
        if owner == technique_id or (not owner and (technique_id in takers or not takers)):
            own[field] = text
    return own


def _declared(params: type[Params]) -> dict[str, Parameter]:
    return {own.name: own for own in parameters_of(params.model_json_schema())}


def _typed(parameter: Parameter | None, text: Any) -> Any:
    """A value as a form would take it."""
    if type(text) is not str:
        return str(text) if isinstance(text, str) else text
    if text == "null":
        return None
    if parameter is not None and parameter.pick in ("columns", "labels"):
        return next(csv.reader([text], skipinitialspace=True))
    return parse_entry(text, parameter.types if parameter else ())
