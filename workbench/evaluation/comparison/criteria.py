"""The metrics that runs can be ranked by, and which of them is the default."""

from dataclasses import replace

from workbench.data.arrays import Floats
from workbench.errors import WorkbenchError
from workbench.evaluation import metrics
from workbench.evaluation.classification import ClassEvaluation
from workbench.evaluation.results import Evaluation
from workbench.evaluation.rule import Rule, Ruling

COST_METRICS = {"mean_cost": "Mean cost", "total_cost": "Total cost"}
TITLES = metrics.TITLES | COST_METRICS
LOWER_IS_BETTER = metrics.LOWER_IS_BETTER | set(COST_METRICS)
NO_COSTS = "Cost needs a run with costs: give one a least-cost decision rule."


def costs_of(evaluation: Evaluation | None) -> Floats | None:
    return evaluation.costs if isinstance(evaluation, ClassEvaluation) else None


def with_costs(evaluation: ClassEvaluation, costs: Floats) -> ClassEvaluation:
    """The same decisions, scored under a cost matrix that need not have made them."""
    return replace(
        evaluation, ruling=replace(evaluation.ruling or Ruling(Rule(), "", []), costs=costs)
    )


def ranking_metric(evaluation: Evaluation, wanted: str | None = None) -> str:
    """The ``wanted`` metric if it applies. By default it is the cost where there are costs, and
    else AUC for two classes, accuracy for more, and RMSE for numbers."""
    if not isinstance(evaluation, ClassEvaluation):
        return metrics.metric_for(wanted, evaluation.actual, 0, 0)
    if wanted in COST_METRICS:
        if evaluation.costs is None:
            raise WorkbenchError(NO_COSTS)
        return wanted
    if wanted is not None:
        return metrics.metric_for(wanted, evaluation.actual, len(evaluation.matrix), 0)
    if evaluation.costs is not None:
        return "mean_cost"
    has_two_classes = (evaluation.matrix.sum(axis=1) > 0).sum() == 2
    return "auc" if has_two_classes and evaluation.metrics["auc"] is not None else "accuracy"
