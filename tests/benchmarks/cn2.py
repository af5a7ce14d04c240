"""CN2 against Orange's, then on a large table: python -m tests.benchmarks.cn2 [ROWS [LARGE]]"""

import sys
from functools import partial

import workbench as wb
from tests.benchmarks.peers import orange_seconds
from tests.benchmarks.tables import noisy_numbers
from tests.benchmarks.timing import best_times, report

PEER = "Orange CN2Learner"
LIKE_ORANGE = {
    "quality": "entropy",
    "beam_width": 10,
    "max_conditions": 5,
    "significance": None,
    "check_conditions": False,
    "min_coverage": 1,
    "thresholds": 10_000,
}


def fits(frame, settings):
    data = wb.load(frame, target="y")
    return {
        name: partial(wb.fit, "cn2", data, calibrate=False, **params)
        for name, params in settings.items()
    }


if __name__ == "__main__":
    rows = int(sys.argv[1]) if sys.argv[1:] else 500
    large = int(sys.argv[2]) if sys.argv[2:] else 100_000
    frame = noisy_numbers(rows)
    seconds = best_times(fits(frame, {"Orange's settings": LIKE_ORANGE, "Our defaults": {}}), 5)
    seconds[PEER] = orange_seconds(frame, "Orange.classification.CN2Learner()")
    report(f"{rows:,} rows × 20 columns", seconds, PEER)
    modes = {"Ordered": {}, "Unordered": {"ordered": False}}
    report(
        f"{large:,} rows × 20 columns", best_times(fits(noisy_numbers(large), modes), 1), "Ordered"
    )
