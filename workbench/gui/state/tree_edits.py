"""The runs that editing a tree asks for, and what is said about them."""

from dataclasses import replace

from workbench.engine.models.tree_editing import TreeEdit, why_not
from workbench.engine.running.spec import RunSpec
from workbench.engine.sharing.run_result import RunResult
from workbench.evaluation.comparison.entries import metric_of
from workbench.evaluation.results import Evaluation
from workbench.evaluation.validation import Validation
from workbench.learning.trees.structure import EditKind, Tree

_DONE = {"prune": "Pruned", "split": "Split", "grow": "Grown"}
WEAR = "Many edits guided by this score wear it out: confirm the final tree on new rows."


def first_spec(spec: RunSpec, hold_out: bool) -> RunSpec:
    """The start of editing. A run by groups or by time holds out a third in the same way."""
    validation = spec.validation
    if not hold_out:
        validation = Validation("training")
    elif validation.method in ("groups", "time"):
        validation = replace(validation, folds=3 if validation.method == "groups" else 2)
    elif validation.method not in ("split", "test-file"):
        validation = Validation("split", independent=validation.independent)
    return replace(spec, validation=validation, edits=[])


def obstacle(
    run: RunResult, tree: Tree, kind: EditKind, node: int | None, column: str | None
) -> str:
    """Why an edit cannot be made now; empty if it can."""
    if kind not in run.edit_kinds:
        return "This technique's trees can only be pruned."
    if node is None:
        return "Select a node in the tree first."
    if reason := why_not(kind, tree, node):
        return f"Not for this node. {reason}"
    if kind == "split" and column is None:
        return "Open the Working tab, and select the row of the attribute to split on."
    return ""


def standing(run: RunResult, earlier: RunResult | None = None) -> str:
    """The score of an edited run, and how it moved if the run replaces an ``earlier`` one."""
    method, edits, score = run.spec.validation.method, run.spec.edits or [], _score(run)
    rows = {"training": "training rows (optimistic)", "test-file": "the test file"}
    where = f"on {rows.get(method, 'held-out rows')}"
    if earlier is None:
        return f"{score} {where}"
    done = _DONE[edits[-1].kind] if len(edits) > len(earlier.spec.edits or []) else "Undone"
    before = _score(earlier)
    return f"{done}: {f'still {score}' if before == score else f'{before} → {score}'} {where}"


def _score(run: RunResult) -> str:
    """Accuracy would reward pruning a rare class away."""
    if isinstance(report := run.report, Evaluation) and metric_of(report) == "auc":
        return f"AUC {report.details['auc'].text}"
    return report.score


def describe(edit: TreeEdit) -> str:
    return f"{edit.kind} node {edit.node}" + (f" on {edit.column}" if edit.column else "")
