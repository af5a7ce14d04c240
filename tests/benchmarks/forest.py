"""The random forest against scikit-learn's: python -m tests.benchmarks.forest [ROWS [TREES]]"""

import sys

from sklearn.ensemble import RandomForestClassifier

import workbench as wb
from tests.benchmarks.tables import noisy_numbers
from tests.benchmarks.timing import best_times, report
from workbench.learning.threads import available_cores

PEER = "scikit-learn"


def compare(rows, trees, repeats):
    """Both draw four inputs per node and grow to single rows. Ours also scores and ranks inputs."""
    frame = noisy_numbers(2 * rows)
    data, unseen = wb.load(frame[:rows], target="y"), wb.load(frame[rows:], target="y")
    x, y = frame.drop(columns="y").to_numpy(), frame.y.astype(str).to_numpy()
    codes = frame.y.cat.codes.to_numpy()
    theirs = RandomForestClassifier(trees, max_features=4, n_jobs=available_cores(), random_state=0)
    ours = {}
    fitting = {
        PEER: lambda: theirs.fit(x[:rows], codes[:rows]),
        "Forest": lambda: ours.update(
            model=wb.fit("forest", data, trees=trees, inputs_per_split=4)
        ),
    }
    predicting = {
        PEER: lambda: theirs.predict(x[rows:]),
        "Forest": lambda: ours["model"].predict(unseen),
    }
    seconds = best_times(fitting, repeats), best_times(predicting, repeats)
    accuracy = theirs.score(x[rows:], codes[rows:]), (predicting["Forest"]() == y[rows:]).mean()
    return *seconds, accuracy


if __name__ == "__main__":
    trees = int(sys.argv[2]) if sys.argv[2:] else 100
    compare(500, 2, repeats=1)
    for rows in [int(sys.argv[1])] if sys.argv[1:] else [1_000, 20_000, 100_000]:
        fitting, predicting, accuracy = compare(rows, trees, repeats=3 if rows <= 5_000 else 1)
        title = f"{rows:,} rows × 20 numeric columns, {trees} trees, {available_cores()} threads"
        report(title, fitting, PEER)
        report("Predicting as many new rows", predicting, PEER)
        print(f"  Accuracy on them: {PEER} {accuracy[0]:.2%}, forest {accuracy[1]:.2%}")
