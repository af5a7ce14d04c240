"""The window's jobs that change the columns or the recipe. Each gives the changed data."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from workbench.data.columns import Kind, Role
from workbench.data.loading import read_table
from workbench.data.readers.databases.reading import is_database
from workbench.data.weights import Weighting
from workbench.engine.plugins.blame import blaming
from workbench.engine.processes.worker_process import Host
from workbench.engine.recipes.prepared import Prepared, StepSpec
from workbench.engine.recipes.recipe import Recipe, context_for
from workbench.engine.sharing.origin import Origin
from workbench.engine.sharing.shared_data import SharedData, ShownStep


def with_recipe(host: Host, source: SharedData, specs: Sequence[StepSpec]) -> SharedData:
    """``source`` after the steps, which the recipe may put in another order."""
    if not specs:
        return source
    prepared = Prepared(source.open())
    recipe = Recipe(specs, host.registry, prepared.table)
    shown: list[ShownStep] = []
    context = context_for(0, 0, listener=host.report)
    for position, spec in enumerate(recipe.specs):
        before, part = (
            prepared.table,
            context.part(position / len(specs), (position + 1) / len(specs)),
        )
        prepared = recipe.advance(prepared, part, position + 1)
        step, after = prepared.steps[-1], prepared.table
        with blaming(step.title):
            view = host.registry.step(spec.id).view(step.step) if step.step else None
        decided = [name for name, role in after.roles.items() if role != before.roles.get(name)]
        shown.append(
            ShownStep(
                spec,
                step.title,
                step.description,
                SharedData.columns_of(before),
                [*decided, *spec.roles],
                view.for_display() if view else None,
            )
        )
    return share_prepared(host, source, replace(prepared, table=prepared.filtered), tuple(shown))


def share_prepared(
    host: Host, source: SharedData, prepared: Prepared, steps: tuple[ShownStep, ...]
) -> SharedData:
    shared = SharedData.of(prepared.table, host.scratch, source, rewritten=prepared.origins)
    return replace(shared, source=source, steps=steps)


def add_step(host: Host, data: SharedData, spec: StepSpec) -> SharedData:
    return with_recipe(host, data.as_read, [*data.recipe, spec])


def edit_step(host: Host, data: SharedData, position: int, params: dict[str, object]) -> SharedData:
    specs = list(data.recipe)
    old = specs[position]
    renamed = {str(old.params.get("name")): str(params.get("name"))}
    specs[position] = StepSpec(
        old.id,
        params,
        {renamed.get(name, name): role for name, role in old.roles.items()},
        {renamed.get(name, name): kind for name, kind in old.kinds.items()},
    )
    return with_recipe(host, data.as_read, specs)


def move_step(host: Host, data: SharedData, position: int, to: int | None) -> SharedData:
    """Move a step ``to`` another position; None removes it."""
    specs = list(data.recipe)
    moved = specs.pop(position)
    if to is not None:
        specs.insert(to, moved)
    return with_recipe(host, data.as_read, specs)


def change_roles(host: Host, data: SharedData, roles: Mapping[str, Role]) -> SharedData:
    """A role goes to the step that last decided it, or else to the table as it was read."""
    table, specs = data.as_read.open(), list(data.recipe)
    for name, role in roles.items():
        if role in ("target", "weight"):
            specs = [
                replace(spec, roles={own: r for own, r in spec.roles.items() if r != role})
                for spec in specs
            ]
        position = _last_to_decide(data, name)
        if name in table.roles and (position is None or role in ("target", "weight")):
            table = table.with_role(name, role)
            specs = [
                replace(spec, roles={own: r for own, r in spec.roles.items() if own != name})
                for spec in specs
            ]
        elif position is not None:
            specs[position] = replace(specs[position], roles=specs[position].roles | {name: role})
    return with_recipe(host, SharedData.of(table, host.scratch, data.as_read), specs)


def change_weighting(host: Host, data: SharedData, weighting: Weighting | None) -> SharedData:
    data.open().with_weighting(weighting)  # refuses weights that a step made, too
    table = data.as_read.open().with_weighting(weighting)
    return with_recipe(host, SharedData.of(table, host.scratch, data.as_read), data.recipe)


def change_kind(host: Host, data: SharedData, name: str, kind: Kind) -> SharedData:
    source, specs = data.as_read, list(data.recipe)
    if name in source.columns:
        table, typed = source.open(), None
        has_lost_spelling = table.kinds[name] in ("numeric", "date") and kind in ("nominal", "text")
        if has_lost_spelling and source.origin is not None:
            typed = _spelt_as_in_file(source.origin, name, kind)
        source = SharedData.of(table.with_kind(name, kind, typed), host.scratch, source)
    else:
        position = max(at for at, step in enumerate(data.steps) if name not in step.columns)
        specs[position] = replace(specs[position], kinds=specs[position].kinds | {name: kind})
    return with_recipe(host, source, specs)


def _spelt_as_in_file(origin: Origin, name: str, kind: Kind) -> "pd.Series[Any] | None":
    """A column read again as labels or text; None if its source may have changed since."""
    if not origin.is_unchanged or is_database(origin.path):
        return None
    return read_table(origin.path, {name: kind}, origin.options).frame.get(name)


def _last_to_decide(data: SharedData, name: str) -> int | None:
    return max((at for at, step in enumerate(data.steps) if name in step.decides), default=None)
