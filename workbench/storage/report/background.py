"""How the results came about: the data, the recipe, the settings and the versions."""

import platform
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib import metadata
from typing import Any

import numpy as np

from workbench.data.baskets import Baskets
from workbench.data.columns import counted, format_count, format_number, format_share
from workbench.data.dataset import Dataset
from workbench.data.profile import profile_columns
from workbench.engine.plugins.parameters import parameters_of
from workbench.storage.report import grids
from workbench.storage.report.document import Part
from workbench.storage.report.subjects import Subject

_LIBRARIES = ("numpy", "pandas", "scipy", "scikit-learn", "numba")
_MOST_NOTES = 10
_MOST_ITEMS = 10
_MOST_CLASSES = 6


def name_of(data: Dataset | Baskets) -> str:
    return data.name if isinstance(data, Dataset) else "baskets"


def data_summary(data: Dataset | Baskets) -> list[Part]:
    if isinstance(data, Baskets):
        totals = data.item_totals
        commonest = np.argsort(-totals, kind="stable")[:_MOST_ITEMS].tolist()
        items = [
            [data.items[k], format_count(totals[k]), format_share(totals[k] / data.total)]
            for k in commonest
        ]
        size = f"{counted(data.total, 'basket')} of {counted(len(data.items), 'item')}."
        part = grids.listing(["Commonest items", "Baskets", "Share"], items, (1, 2))
        return [replace(part, caption=size), *_notes(data.notes)]
    names = sorted(data.roles, key=lambda name: name != data.target)[: grids.MOST_ROWS]
    shown = replace(data, frame=data.frame[names], roles={n: data.roles[n] for n in names})
    # A column may have been set aside because its cells are private.
    aside = {*data.names_with("id"), *data.names_with("ignored")}
    rows = [
        [
            name,
            data.kinds[name],
            data.roles[name],
            "" if name in aside else own.summary,
            f"{own.missing:,}",
        ]
        for name, own in profile_columns(shown).items()
    ]
    part = grids.listing(["Column", "Kind", "Role", "Values", "Missing"], rows, (4,))
    part.caption = f"{counted(len(data), 'row')} and {counted(len(data.roles), 'column')}."
    part.caption += _class_shares(data)
    part.cut = grids.first_of(len(names), len(data.roles), "columns")
    return [part, *_notes([note.text for note in data.notes if note.column not in aside])]


def recipe(subject: Subject) -> list[Part]:
    rows = [[title, _pairs(spec.params), done] for spec, title, done in subject.steps]
    steps = [grids.listing(["Step", "Settings", "What it did"], rows, (), "steps")] * bool(rows)
    told = {done for _, _, done in subject.steps}
    return [*steps, *_notes([note for note in subject.report.notes if note not in told])]


def settings(subject: Subject) -> list[Part]:
    """Every parameter as the model was fitted with it, under its title if the plugin is there."""
    known = {own.name: own for own in parameters_of(subject.info.schema if subject.info else {})}
    rows = []
    for name, value in subject.params.items():
        if (own := known.get(name)) is None:
            rows.append([name, _text(value), ""])
        elif own.is_shown(subject.params):
            label = own.none_label if value is None else own.choices.get(_text(value))
            origin = "default" if value == own.default else "chosen"
            rows.append([own.title, label or _text(value), origin])
    rows.append(["Seed", str(subject.spec.seed), ""])
    return [grids.listing(["Setting", "Value", ""], rows, (), "settings")]


def versions(subjects: Sequence[Subject]) -> list[Part]:
    plugins = {own.info.plugin for own in subjects if own.info}
    installed = metadata.entry_points(group="workbench")
    found = {"Mining Workbench": metadata.version("mining-workbench")}
    for own in installed:
        if own.name in plugins and own.dist and own.dist.name != "mining-workbench":
            found[own.dist.name] = own.dist.version
    found["Python"] = platform.python_version()
    found |= {name: metadata.version(name) for name in _LIBRARIES}
    seeds = ", ".join(dict.fromkeys(str(own.spec.seed) for own in subjects))
    text = ", ".join(f"{name} {version}" for name, version in found.items())
    return [Part(text=f"Written with {text}.\nSeed of the runs: {seeds}.")]


def _class_shares(data: Dataset) -> str:
    if data.target is None or data.kinds[data.target] != "nominal":
        return ""
    column, codes = data.column(data.target), data.frame[data.target].cat.codes.to_numpy()
    counts = np.bincount(codes[codes >= 0])
    shares = [
        f"“{grids.clipped(column.format(k), 60)}” in {format_share(counts[k] / len(data))}"
        for k in np.argsort(-counts, kind="stable")[:_MOST_CLASSES].tolist()
    ]
    rest = f", and has {len(counts) - len(shares):,} more classes" * (len(counts) > len(shares))
    return f" “{data.target}” is {', '.join(shares)} of the rows{rest}." * bool(shares)


def _notes(notes: Sequence[str]) -> list[Part]:
    text = "\n".join(map(grids.clipped, notes[:_MOST_NOTES]))
    return [Part(text=text, cut=grids.first_of(_MOST_NOTES, len(notes), "notes"))] * bool(notes)


def _pairs(params: Mapping[str, Any]) -> str:
    return "; ".join(f"{name}: {_text(value)}" for name, value in params.items())


def _text(value: object) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case float():
            return format_number(value, 15)
        case list() | tuple():
            return ", ".join(map(_text, value)) or "none"
    return "none" if value is None else str(value)
