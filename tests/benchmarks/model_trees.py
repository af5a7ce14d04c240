"""Against Weka and R: python -m tests.benchmarks.model_trees [m5|cubist] [ROWS]"""

import sys

import workbench as wb
from tests.benchmarks.peers import r_seconds, weka_seconds
from tests.benchmarks.tables import noisy_numbers
from tests.benchmarks.timing import best_times, report

RIVALS = {
    "m5": (100_000, "Weka M5P", lambda frame: weka_seconds(frame, "weka.classifiers.trees.M5P")),
    "cubist": (20_000, "R Cubist", lambda frame: r_seconds(frame, "Cubist", "cubist(x, y)")),
}


def compare(technique, rows=None):
    usual_rows, peer, peer_seconds = RIVALS[technique]
    frame = noisy_numbers(int(rows or usual_rows), classes=0)
    data = wb.load(frame, target="y")
    seconds = best_times({technique: lambda: wb.fit(technique, data)})
    title = f"{len(frame):,} rows × 20 numeric columns, numeric target"
    report(title, {peer: peer_seconds(frame)} | seconds, peer)


if __name__ == "__main__":
    for technique in sys.argv[1:2] or RIVALS:
        compare(technique, *sys.argv[2:])
