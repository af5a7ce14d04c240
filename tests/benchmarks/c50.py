"""C5.0-style against R's C50: python -m tests.benchmarks.c50 [ROWS] [tree|rules|boosted]..."""

import sys
from functools import partial

import workbench as wb
from tests.benchmarks.peers import r_seconds
from tests.benchmarks.tables import noisy_numbers
from tests.benchmarks.timing import best_times, report

VARIANTS = {
    "tree": ({}, "C5.0(x, y)"),
    "rules": ({"rules": True}, "C5.0(x, y, rules=TRUE)"),
    "boosted": ({"trials": 10}, "C5.0(x, y, trials=10)"),
}

if __name__ == "__main__":
    rows = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
    frame = noisy_numbers(rows)
    data = wb.load(frame, target="y")
    wb.fit("c50", wb.load(noisy_numbers(500), target="y"), rules=True, trials=3)
    for name in sys.argv[2:] or ["tree"]:
        params, in_r = VARIANTS[name]
        ours = {"C5.0-style": partial(wb.fit, "c50", data, calibrate=False, **params)}
        seconds = {"R's C50": r_seconds(frame, "C50", in_r)}
        seconds |= best_times(ours, repeats=3 if name == "tree" else 1)
        report(f"{name}: {rows:,} rows × 20 numeric columns, three classes", seconds, "R's C50")
