"""CART and C4.5 against scikit-learn's tree: python -m tests.benchmarks.trees [ROWS]"""

import sys

from sklearn.tree import DecisionTreeClassifier

import workbench as wb
from tests.benchmarks.tables import noisy_numbers
from tests.benchmarks.timing import best_times, report


def contenders(frame):
    data = wb.load(frame, target="y")
    x, y = frame.drop(columns="y").to_numpy(), frame.y.cat.codes.to_numpy()
    return {
        "scikit-learn": lambda: DecisionTreeClassifier(min_samples_leaf=2).fit(x, y),
        "CART, unpruned, no surrogates": lambda: wb.fit(
            "cart", data, prune="none", surrogates=0, min_leaf=2
        ),
        "C4.5, defaults": lambda: wb.fit("c45", data),
        "CART, defaults (eleven trees)": lambda: wb.fit("cart", data),
    }


if __name__ == "__main__":
    rows = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
    best_times(contenders(noisy_numbers(500)), repeats=1)
    seconds = best_times(contenders(noisy_numbers(rows)), repeats=3 if rows <= 200_000 else 1)
    report(f"{rows:,} rows × 20 numeric columns, three classes", seconds, "scikit-learn")
