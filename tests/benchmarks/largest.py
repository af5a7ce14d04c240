"""Unpruned CART on a very large table, and its memory: python -m tests.benchmarks.largest [ROWS]

The peak is that of the whole process, with the table, which is read from a Parquet file.
"""

import multiprocessing
import sys
import tempfile
import threading
import time
from pathlib import Path

import psutil

import workbench as wb
from tests.benchmarks.suite.api_jobs import VARIANTS
from tests.benchmarks.tables import noisy_numbers

COLUMNS = 20


def write(path, rows):
    noisy_numbers(rows, COLUMNS).to_parquet(path, compression=None, use_dictionary=["y"])


def watched(action):
    """The action's result, its seconds, and the process's bytes before it and at its peak."""
    process, ended = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch():
        while not ended.wait(0.01):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    started = time.perf_counter()
    result = action()
    ended.set()
    return result, time.perf_counter() - started, sizes[0], max(sizes)


if __name__ == "__main__":
    rows = int(sys.argv[1]) if sys.argv[1:] else 10_000_000
    technique, params = VARIANTS["cart-unpruned"]
    params = params | {"calibrate": False}
    wb.fit(technique, wb.load(noisy_numbers(200, COLUMNS), "y"), **params)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.parquet"
        writer = multiprocessing.get_context("spawn").Process(target=write, args=(path, rows))
        writer.start()
        writer.join()
        data, *reading = watched(lambda: wb.load(path, "y"))
    model, *fitting = watched(lambda: wb.fit(technique, data, **params))
    cells = rows * COLUMNS
    print(f"{rows:,} × {COLUMNS}, a table of {8 * cells / 1e9:.2f} GB: {model.summary}")
    for stage, (seconds, before, peak) in {"read": reading, "fit": fitting}.items():
        print(
            f"{stage:<5}{seconds:6.1f} s, peak {peak / 1e9:.2f} GB = {peak / (8 * cells):.2f}× the "
            f"table, a rise of {(peak - before) / cells:.1f} bytes per cell"
        )
