"""Scores on the reference tables' fixed folds: python -m tests.benchmarks.accuracy ID [JSON]"""

import json
import sys

import workbench as wb
from tests.support import LARGER_TABLES, REGRESSION_TABLES, answers, reference_scores

if __name__ == "__main__":
    technique, params = sys.argv[1], json.loads(sys.argv[2]) if sys.argv[2:] else {}
    (tasks,) = [info.tasks for info in wb.techniques() if info.id == technique]
    if "classification" in tasks:
        scores = reference_scores(technique, LARGER_TABLES, "accuracy", **params)
        print(f"Mean accuracy {scores.mean():.2%}:", scores.round(3).tolist())
    if "regression" in tasks:
        baselines = [answers(name)["cv"]["baseline"]["rmse"] for name in REGRESSION_TABLES]
        scores = reference_scores(technique, REGRESSION_TABLES, "rmse", **params) / baselines
        print(f"Mean RMSE over the baseline's {scores.mean():.3f}:", scores.round(3).tolist())
