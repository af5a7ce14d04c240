"""The classifier ranks a class that is the commonest nowhere."""

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import workbench as wb


def test_a_rare_class_is_ranked_without_losing_accuracy():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(15_000, 4)), columns=list("abcd"))
    is_rare = rng.random(15_000) < 1 / (1 + np.exp(4 - 1.5 * rows.a - rows.b))
    rows["y"] = np.where(is_rare, "yes", "no")
    model, new = wb.fit("ga-classifier", rows[:5000]), rows[5000:]
    assert roc_auc_score(is_rare[5000:], model.predict_proba(new)["yes"]) > 0.78
    assert (model.predict(new).astype(str) == new.y).mean() > (new.y == "no").mean() - 0.005
