"""kNN against scikit-learn's: python -m tests.benchmarks.knn [ROWS]"""

import sys

from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import workbench as wb
from tests.benchmarks.tables import noisy_numbers
from tests.benchmarks.timing import best_times, report


def contenders(rows, columns):
    """Both sides scale, fit and predict, as each leaves some of the work until prediction."""
    frame = noisy_numbers(rows + rows // 5)
    frame = frame[[*frame.columns[:columns], "y"]]
    data, new = wb.load(frame[:rows], target="y"), wb.load(frame[rows:])
    x, y = frame.drop(columns="y").to_numpy(), frame.y.cat.codes.to_numpy()
    peer = make_pipeline(StandardScaler(), KNeighborsClassifier(n_jobs=-1))
    return {
        "scikit-learn": lambda: peer.fit(x[:rows], y[:rows]).predict_proba(x[rows:]),
        "kNN": lambda: wb.fit("knn", data).predict_proba(new),
    }


if __name__ == "__main__":
    rows = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
    best_times(contenders(500, 20), repeats=1)
    for columns in (20, 8, 3):
        title = f"Learn {rows:,} rows × {columns} numeric columns, and predict {rows // 5:,}"
        report(title, best_times(contenders(rows, columns)), "scikit-learn")
    data = wb.load(noisy_numbers(rows), target="y")
    seconds = best_times({"kNN": lambda: wb.evaluate("knn", data)}, repeats=1)
    report(f"Ten-fold validation of {rows:,} rows × 20 columns", seconds, "kNN")
