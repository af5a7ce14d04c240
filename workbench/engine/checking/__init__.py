"""The data check: what in a table would mislead a model, and how to put it right."""

from contextlib import suppress
from typing import get_args

from workbench.data.basket_layouts import is_for_association, suggest_layout
from workbench.data.dataset import Dataset
from workbench.data.examples import Examples
from workbench.engine.checking import columns, numbers, target
from workbench.engine.checking.duplicates import duplicate_rows
from workbench.engine.checking.findings import Finding, Fix, Severity
from workbench.engine.checking.redundancy import copied_inputs
from workbench.engine.models.problem import MOST_CLASSES, labelled_examples
from workbench.engine.processes.worker_process import Host
from workbench.engine.sharing.shared_data import SharedData
from workbench.errors import WorkbenchError

__all__ = ["Finding", "Fix", "check", "check_shared"]


def check(data: Dataset) -> list[Finding]:
    """The findings on the inputs and the target, most serious first. Baskets have none."""
    if not len(data) or is_for_association(data, suggest_layout(data)):
        return []
    findings = list(numbers.extreme_magnitudes(data))
    examples = _examples(data, {name for finding in findings for name in finding.columns})
    findings += [
        *(target.giveaways(examples) if examples else ()),
        *columns.identifiers(data),
        *duplicate_rows(data),
        *columns.spellings(data),
        *target.rare_classes(data),
        *columns.empty_and_constant(data),
    ]
    if examples:
        # A column that should be set aside anyway is named once.
        aside = {name for finding in findings for fix in finding.fixes for name in fix.roles}
        kept = [at for at, column in enumerate(examples.inputs) if column.name not in aside]
        if len(kept) < len(examples.inputs):
            inputs = [examples.inputs[at] for at in kept]
            examples = examples.with_inputs(examples.by_column[kept], inputs)
        findings += [
            *target.decisive_inputs(examples),
            *numbers.outliers(examples),
            *columns.many_categories(examples),
            *copied_inputs(examples),
        ]
    return sorted(findings, key=lambda finding: get_args(Severity).index(finding.severity))


def _examples(data: Dataset, unusable: set[str]) -> Examples | None:
    """The rows as a model would get them. None if there are none, which a run explains."""
    inputs = [data.column(name) for name in data.names_with("input") if name not in unusable]
    column = data.column(data.target) if data.target and data.target not in unusable else None
    if column and len(column.values) > MOST_CLASSES:
        column = None
    with suppress(WorkbenchError):
        return labelled_examples(data, inputs, column)[0]
    return None


def check_shared(host: Host, data: SharedData) -> list[Finding]:
    """The window's job. It does not propose to balance classes a second time."""
    is_balanced = any(step.id == "balance" for step in data.recipe)
    return [own for own in check(data.open()) if not (is_balanced and own.topic == "imbalance")]
