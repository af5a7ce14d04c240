"""Reported scores beside the true ones, in simulated situations that tend to mislead.

python -m tests.benchmarks.honesty [TRIALS] [SITUATION …]

The truth is the score, on many new rows, of the model that a user would fit on the same table.
"""

import sys

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import workbench as wb

NEW = 20_000


def signal(rng, rows, strength=1.5, offset=0.0):
    frame = pd.DataFrame(rng.normal(size=(rows, 4)), columns=list("abcd"))
    is_yes = rng.logistic(size=rows) < offset + strength * frame.a
    return frame.assign(y=np.where(is_yes, "yes", "no"))


def independent(rng):
    return signal(rng, 600), signal(rng, NEW), {}


def weak_rare_class(rng):
    return signal(rng, 600, 0.3, -2.5), signal(rng, NEW, 0.3, -2.5), {}


def customers(rng):
    def visits(count):
        frame = signal(rng, count).iloc[np.arange(3 * count) // 3].reset_index(drop=True)
        frame[list("abcd")] += rng.normal(0, 0.05, (3 * count, 4))
        return frame.assign(customer_id=[f"C{row // 3}" for row in range(3 * count)])

    return visits(300), visits(NEW // 3), {}


def copies(rng):
    return pd.concat([signal(rng, 400)] * 2), signal(rng, NEW), {}


def copies_in_test_file(rng):
    rows = signal(rng, 600)
    return rows, signal(rng, NEW), {"test": pd.concat([rows[:250], signal(rng, 300)])}


def row_counter(rng):
    rows = signal(rng, 600).sort_values("y").assign(record=np.arange(1001, 1601))
    return rows, signal(rng, NEW).assign(record=np.arange(NEW) + 1601), {}


def series(rng, memory=0.97):
    """The next period is as long as those that are tested, so its own score is noisy."""
    shocks = rng.normal(size=(1200, 5))
    frame = pd.DataFrame(shocks, columns=list("abcdy")).ewm(alpha=1 - memory).mean()[-1100:]
    frame["y"] += 0.5 * frame.a
    frame.insert(0, "date", pd.date_range("2020-01-01", periods=len(frame)))
    return frame[:1000], frame[1000:], {}


def counts(rng):
    def coarse(rows):
        frame = signal(rng, rows)
        return frame[list("ab")].round().clip(-1, 1).assign(y=frame.y)

    tallied = coarse(2000).value_counts().rename("w").reset_index()
    return wb.load(tallied, "y", roles={"w": "weight"}), coarse(NEW), {}


def sampling_weights(rng):
    rows = signal(rng, 600).assign(w=np.ceil(2000 * rng.lognormal(0, 1, 600)))
    return wb.load(rows, "y", roles={"w": "weight"}), signal(rng, NEW), {}


def homes(rng, rows):
    frame = signal(rng, rows)
    return frame.assign(y=np.exp(12 + 0.5 * frame.a + rng.normal(0, 0.5, rows)))


def skewed_price(rng):
    return homes(rng, 600), homes(rng, 10 * NEW), {}


def filter_on_price(rng):
    steps = [wb.step("filter", formula="y < 300000")]
    return homes(rng, 600), homes(rng, 10 * NEW), {"steps": steps}


SITUATIONS = [
    (independent, "logistic", "accuracy"),
    (independent, "logistic", "auc"),
    (weak_rare_class, "c45", "auc"),
    (customers, "knn", "accuracy"),
    (copies, "knn", "accuracy"),
    (copies_in_test_file, "knn", "accuracy"),
    (row_counter, "c45", "accuracy"),
    (series, "knn", "rmse"),
    (counts, "c45", "accuracy"),
    (sampling_weights, "c45", "accuracy"),
    (skewed_price, "linear", "rmse"),
    (skewed_price, "linear", "r2"),
    (filter_on_price, "linear", "rmse"),
]


def true_score(model, new, metric):
    if metric == "auc":
        return roc_auc_score(new.y == "yes", model.predict_proba(new)["yes"])
    predicted = model.predict(new).to_numpy()
    if metric == "accuracy":
        return np.mean(predicted == new.y)
    squared = np.mean((predicted - new.y) ** 2)
    return squared**0.5 if metric == "rmse" else 1 - squared / new.y.var()


def trial(situation, technique, metric, seed):
    data, new, options = situation(np.random.default_rng(seed))
    run = wb.start(technique, wb.load(data, "y"), **options)
    reported = run.report.metrics[metric]
    interval = run.report.interval(metric) or (reported, reported)
    return reported, true_score(run.model, new, metric), *interval


def main(trials="100", *names):
    print(f"{'Situation':22}{'Technique':10}{'Metric':10}{'Reported':>10}{'True':>10}  Coverage")
    for situation, technique, metric in SITUATIONS:
        if names and situation.__name__ not in names:
            continue
        found = [trial(situation, technique, metric, seed) for seed in range(int(trials))]
        reported, true, low, high = np.transpose(found)
        if situation is series:  # an interval is for the error of periods in general
            reported, true = (np.sqrt(np.mean(own**2, keepdims=True)) for own in (reported, true))
        coverage = np.mean((low - 1e-9 <= true) & (true <= high + 1e-9))
        figures = "".join(
            f"{own.mean():10,.{0 if own.mean() > 99 else 3}f}" for own in (reported, true)
        )
        print(
            f"{situation.__name__:22}{technique:10}{metric:10}{figures}{coverage:10.0%}", flush=True
        )
    tosses = (signal(np.random.default_rng(seed), 300, 0) for seed in range(int(trials)))
    claimed = np.mean([not wb.evaluate("naive-bayes", own).warnings for own in tosses])
    print(f"Coin-toss tables that look like a finding: {claimed:.0%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
