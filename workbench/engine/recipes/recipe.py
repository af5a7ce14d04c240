"""Fitting the steps of a recipe, so that nothing learnt comes from a row that is tested."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from workbench.api.context import Context, Listener, Predictor, StepContext
from workbench.api.params import Params
from workbench.api.steps import Preparation, Rows
from workbench.data.columns import Column
from workbench.data.dataset import Dataset
from workbench.data.dependence import find_dependence
from workbench.data.examples import Examples, encode
from workbench.data.options import validated
from workbench.data.precision import for_learning
from workbench.data.readers.table import distinct_names
from workbench.data.weights import are_whole
from workbench.engine.models.fitted import FittedModel
from workbench.engine.models.problem import labelled_examples
from workbench.engine.models.row_weights import row_weights
from workbench.engine.plugins.blame import blaming
from workbench.engine.plugins.registry import Registry
from workbench.engine.recipes.fitted_steps import FittedStep, decoded, transformed
from workbench.engine.recipes.prepared import Prepared, StepSpec, TrainingRows
from workbench.errors import WorkbenchError
from workbench.learning.preparation import Step
from workbench.learning.threads import available_cores

_TRIAL_ROWS = 100
_FEW_LABELS = 10
_ALL_TESTED = (
    "Models learn from these, but all rows are tested: new ones cannot be chosen by their target."
)


@dataclass(frozen=True)
class _Stage:
    spec: StepSpec
    declared: Preparation
    params: Params

    @property
    def is_on_rows(self) -> bool:
        return self.declared.effect in ("rows", "training rows")

    @property
    def learns(self) -> bool:
        """Whether it must not see a tested row."""
        own, params = self.declared, self.params
        with blaming(own.title):
            return own.effect == "training rows" or own.learns(params) or own.needs_target(params)

    def named_columns(self, among: Collection[str]) -> Sequence[str] | None:
        own, params = self.declared, self.params
        with blaming(own.title):
            return own.reads_among(params, among) if own.reads_among else own.reads(params)

    @property
    def thins_table(self) -> bool:
        """Whether it leaves out rows without regard to any column that the user named."""
        if not self.is_on_rows or self.learns or self.declared.reads_among:
            return False
        return not self.named_columns(())

    def columns(self, table: Dataset) -> list[Column]:
        own, names = self.declared, self.named_columns(table.roles)
        if names is None:
            roles = ("input", "ignored") if tuple(own.kinds) == ("date",) else ("input",)
            names = [
                name
                for name, role in table.roles.items()
                if role in roles and table.kinds[name].replace("text", "nominal") in own.kinds
            ]
            if not names and not self.is_on_rows:
                raise WorkbenchError(f"No input is {' or '.join(own.kinds)}.")
        columns = [table.column(name) for name in dict.fromkeys(names)]
        for column in columns:
            if column.kind not in own.kinds:
                raise WorkbenchError(f"“{column.name}” is not {' or '.join(own.kinds)}.")
        return columns


class Recipe:
    """The steps for a table, in an order that cannot leak, which is that of ``specs``.

    The first ``n_fixed`` steps learn nothing, so they run once, on every row. The others are
    fitted on whichever rows they are given. ``data`` is None where no target will be predicted.
    """

    def __init__(self, specs: Sequence[StepSpec], registry: Registry, data: Dataset | None) -> None:
        self._registry = registry
        fixed, later = list[_Stage](), list[_Stage]()
        # The first rows are enough to see which columns the steps read and write.
        trial = (
            None
            if data is None or not specs
            else Prepared(data.take(np.arange(len(data))[:_TRIAL_ROWS]))
        )
        for stage in map(self._stage, specs):
            after = self._tried(stage, trial)
            # Duplicates that were removed within each fold would still be there across the folds,
            # and every fold must be scored against the same answers.
            goes_first = stage.thins_table or (after is not None and bool(_answers_written(after)))
            if stage.learns or (later and not goes_first):
                later.append(stage)
            else:
                fixed.append(stage)
                trial = after or trial
        self._stages, self.n_fixed = [*fixed, *later], len(fixed)
        self.specs = tuple(stage.spec for stage in self._stages)
        self._outcome = trial

    def _stage(self, spec: StepSpec) -> _Stage:
        if not isinstance(spec, StepSpec):
            raise WorkbenchError(f"Steps are made with workbench.step, but {spec!r} was not.")
        declared = self._registry.step(spec.id)
        with _naming(declared.title):
            return _Stage(spec, declared, validated(declared.params, spec.params, "parameter"))

    def _tried(self, stage: _Stage, trial: Prepared | None) -> Prepared | None:
        """None for a step that fails here. It reports that when it is fitted in its place."""
        if trial is not None and not (stage.learns or stage.is_on_rows):
            with suppress(WorkbenchError):
                return self._fit_columns(stage, trial, context_for(0, 0))
        return None

    def __len__(self) -> int:
        return len(self._stages)

    @property
    def learns(self) -> bool:
        return self.n_fixed < len(self)

    def apply(self, data: Dataset, seed: int = 0, listener: Listener | None = None) -> Prepared:
        return self.advance(self.fixed(data, listener), context_for(seed, 0, listener=listener))

    def fixed(self, data: Dataset, listener: Listener | None = None) -> Prepared:
        """The table after the steps that learn nothing, which no run's seed may change."""
        return self.advance(Prepared(data), context_for(0, 0, listener=listener), self.n_fixed)

    def advance(self, prepared: Prepared, context: Context, stop: int | None = None) -> Prepared:
        """Fit the steps that ``prepared`` has not been through, up to ``stop``."""
        positions = range(len(prepared.steps), len(self) if stop is None else stop)
        for done, position in enumerate(positions):
            stage, table = self._stages[position], prepared.table
            if table.weighting:  # settled before a step changes the evidence
                prepared = replace(prepared, table=table.with_weighting(table.weighting))
            if stage.learns and prepared.find_dependence is None:
                prepared = replace(prepared, find_dependence=cache(partial(find_dependence, table)))
            part = context.part(done / len(positions), (done + 1) / len(positions))
            part.progress(0, stage.declared.title)
            with _naming(stage.declared.title):
                fit = self._fit_rows if stage.is_on_rows else self._fit_columns
                prepared = fit(stage, prepared, part)
                if position >= self.n_fixed:
                    _check_target_is_fixed(stage, prepared)
        return prepared

    def replay(self, steps: Sequence[FittedStep], table: Dataset, first: int = 0) -> Dataset:
        """Test rows, which have been through ``first`` steps, after the others too."""
        stages = self._stages[first:]
        for step in steps[first:]:
            # A saved run may have had its steps in another order.
            stage = stages.pop([own.spec.id for own in stages].index(step.id))
            if stage.is_on_rows and step.chooses_test_rows and not stage.learns and len(table):
                data = _every_row(table, [_own(column, table) for column in step.reads])
                with _naming(step.title):
                    table = table.take(
                        np.unique(self._rows(stage, data, context_for(0, 0)).positions)
                    )
            elif len(table):
                table = step.added_to(table)
                for name, role in stage.spec.roles.items():
                    table = table.with_role(name, role) if role == "weight" else table
        return table

    def _fit_rows(self, stage: _Stage, prepared: Prepared, context: Context) -> Prepared:
        table = prepared.table
        columns = stage.columns(table)
        data = _every_row(table, columns)
        if stage.learns:
            data = _training_rows(stage, prepared, data)
        elif table.weighting == "counts":
            counts = row_weights(table)[0]
            data = replace(data, weights=counts, counts=counts)
        rows = self._rows(stage, data, context)
        if len(rows.positions) == 0:
            raise WorkbenchError(f"No row is left. {rows.description}")
        title, text = stage.declared.title, str(rows.description)
        step = FittedStep(
            stage.spec.id, title, text, _without_texts(columns, table), None, {}, bool(columns)
        )
        if stage.learns:
            chosen = data.take(rows.positions)
            if rows.weights is not None:
                chosen = replace(chosen, weights=np.asarray(rows.weights, np.float64))
                if chosen.counts is not None and are_whole(chosen.weights):  # cases were drawn
                    chosen = replace(chosen, counts=np.minimum(chosen.counts, chosen.weights))
            return replace(
                prepared, steps=(*prepared.steps, step), training=TrainingRows.like(chosen)
            )
        kept, first = np.unique(rows.positions, return_index=True)
        if len(kept) < len(table) and self._chooses_by_target(stage, prepared):
            step = replace(step, description=f"{text} {_ALL_TESTED}", chooses_test_rows=False)
            return prepared.with_training_filter(step, kept)
        prepared = prepared.with_rows(step, kept)
        if data.counts is None or rows.weights is None:
            return prepared
        return prepared.with_counts(np.asarray(rows.weights, np.float64)[first])

    def _chooses_by_target(self, stage: _Stage, prepared: Prepared) -> bool:
        """New rows cannot be chosen so. Leaving out whole classes only narrows the question."""
        with blaming(stage.declared.title):
            if self._outcome is None or stage.declared.drops_mistakes(stage.params):
                return False
        final, names = self._outcome.table, list(stage.named_columns(prepared.table.roles) or ())
        if names == [final.target] and prepared.table.kinds[names[0]] == "nominal":
            return False
        of_target = self._outcome.origins_of(final.target)
        return any(prepared.origins_of(name) & of_target for name in names)

    def _rows(self, stage: _Stage, data: Examples, context: Context) -> Rows:
        rows = self._call(stage, data, context)
        if not isinstance(rows, Rows):
            raise WorkbenchError(f"It returned {type(rows).__name__}, not api.Rows.")
        at, weights = np.asarray(rows.positions), rows.weights
        if at.ndim != 1 or at.dtype.kind not in "iu" or np.any((at < 0) | (at >= len(data))):
            raise WorkbenchError("It returned something other than positions of rows.")
        if weights is not None and not (np.shape(weights) == at.shape and np.all(weights > 0)):
            raise WorkbenchError("It did not return a weight above 0 for each of its rows.")
        return replace(rows, positions=at)

    def _fit_columns(self, stage: _Stage, prepared: Prepared, context: Context) -> Prepared:
        table, title = prepared.table, stage.declared.title
        columns = stage.columns(table)
        every_row = replace(_every_row(table, columns).without_target(), target=None)
        data = _training_rows(stage, prepared, every_row) if stage.learns else every_row
        own = self._call(stage, data, context)
        if not isinstance(own, Step):
            raise WorkbenchError(f"It returned {type(own).__name__}, not an api.Step.")
        made = transformed(title, own, every_row)
        replaces = stage.declared.effect == "replace"
        read = [column.name for column in columns]
        taken = sorted(set(table.roles) - set(read)) if replaces else []
        names = distinct_names([*taken, *(column.name for column in made.inputs)])[0][len(taken) :]
        with blaming(title):
            sources = [[read[at] for at in s] for s in own.sources(len(columns)) or []]
            writes = dict(zip(names, sources or [read] * len(names), strict=True))
            reads = _without_texts(columns, table) if own.takes_new_labels else tuple(columns)
            step = FittedStep(stage.spec.id, title, own.describe(), reads, own, writes)
        changed = prepared.with_columns(
            step, dict(zip(names, decoded(made), strict=True)), replaces
        )
        for name, kind in stage.spec.kinds.items():
            if name in writes:
                changed = replace(changed, table=changed.table.with_kind(name, kind))
        return changed.with_roles(stage.spec.roles)

    def _call(self, stage: _Stage, data: Examples, context: Context) -> object:
        def learn(technique_id: str, rows: Examples) -> Predictor:
            technique = self._registry[technique_id]
            task = "classification" if rows.n_classes else "regression"
            if task not in technique.tasks:
                raise WorkbenchError(f"{technique.title} cannot be used for {task}.")
            model = FittedModel.fit(technique, technique.params(), rows, Context(context.rng))
            return model.estimate

        own = StepContext(context.rng, context.threads, context.listener, learn=learn)
        with blaming(stage.declared.title):
            return stage.declared.fit(data, stage.params, own)


def context_for(
    seed: int, stream: int, threads: int | None = None, listener: Listener | None = None
) -> Context:
    """Each fit has its own random stream, so results do not depend on the order of the fits."""
    rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=[stream]))
    return Context(rng, threads or available_cores(), listener)


def _without_texts(columns: Sequence[Column], table: Dataset) -> tuple[Column, ...]:
    """Columns as a model keeps them for a step that takes any label. Cells that mostly do not
    repeat are free text, or names, and a model file must not hand those on."""

    def is_text(column: Column) -> bool:
        is_varied = 2 * len(column.values) > max(len(table), 2 * _FEW_LABELS) and not column.ordered
        return is_varied or table.kinds[column.name] == "text"

    return tuple(replace(own, values=()) if is_text(own) else own for own in columns)


def _own(column: Column, table: Dataset) -> Column:
    """A column with the labels that this table has."""
    is_labels = column.is_nominal and table.kinds.get(column.name) in ("nominal", "text")
    return table.column(column.name) if is_labels else column


def _every_row(table: Dataset, columns: Sequence[Column]) -> Examples:
    cells = encode(table.frame, columns, table.conventions).by_column
    data = replace(Examples.unlabelled(cells, columns), rows=table.rows)
    if table.target is None:
        return data
    target = table.column(table.target)
    y = encode(table.frame, [target]).by_column[0]
    y = np.nan_to_num(y, nan=-1).astype(np.int64) if target.is_nominal else y
    return replace(data, y=y, target=target)


def _training_rows(stage: _Stage, prepared: Prepared, every_row: Examples) -> Examples:
    table, target = prepared.table, None
    if stage.declared.needs_target(stage.params):
        if table.target is None:
            raise WorkbenchError("It needs a target. Choose one first.")
        target = table.column(table.target)
    rows = prepared.for_training(labelled_examples(table, [], target)[0])
    cells = every_row.by_column
    if not np.array_equal(rows.rows, every_row.rows):
        cells = cells.take(np.searchsorted(every_row.rows, rows.rows), axis=1)
    return rows.with_inputs(for_learning(cells, every_row.inputs), every_row.inputs)


def _answers_written(prepared: Prepared) -> list[str]:
    """The target and the weight, if the last step made them."""
    roles = prepared.table.roles
    return [name for name in prepared.steps[-1].writes if roles[name] in ("target", "weight")]


def _check_target_is_fixed(stage: _Stage, changed: Prepared) -> None:
    """Every fold must be scored against the same answers."""
    for name in _answers_written(changed):
        role = changed.table.roles[name]
        if stage.learns:
            raise WorkbenchError(
                f"It learns from the rows, so it would give the {role}, “{name}”, other values "
                "in each fold. Give it fixed cut points or labels, or use a formula."
            )
        raise WorkbenchError(
            f"It changes the {role}, so it must come before the steps that learn from the rows."
        )


@contextmanager
def _naming(title: str) -> Iterator[None]:
    try:
        yield
    except WorkbenchError as error:
        if not str(error).startswith(title):
            error.args = (f"{title}: {error}",)
        raise
