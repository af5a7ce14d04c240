"""Response times of the window: python -m tests.benchmarks.window [PART...]

The parts are first, repeated, stopping, shapes, million and rules; without any, all are run.
"""

import gc
import os
import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import psutil
from PySide6.QtCore import Qt

import workbench as wb
from tests.benchmarks.suite.fronts import is_settled, opened_window, pause, until
from tests.benchmarks.suite.shapes import SHAPES
from tests.benchmarks.tables import noisy_numbers
from workbench.evaluation.validation import Validation
from workbench.gui import theme


def timed(window, title, action, is_done=lambda: True):
    """An action's time until its result is painted, and the longest stall of the event loop."""
    started = time.perf_counter()
    stall = until(lambda: is_done() and is_settled(window), action)
    seconds = time.perf_counter() - started
    if title:
        stall = max(stall, pause(0.1))
        print(f"{title:<56}{seconds:8.3f} s   longest stall {1000 * stall:4.0f} ms")
    return seconds


def open_table(window, folder, name, frame):
    wb.save(frame.round(4), path := folder / f"{name}.csv")
    title = f"Open {name}, {len(frame):,} × {frame.shape[1]:,}"
    window.project.start(None)
    timed(window, title, lambda: window.session.open(path, target="y"))


def visit(window, title, tabs, skipped=lambda index: False):
    def each():
        for index in range(tabs.count()):
            if not skipped(index):
                stall = until(partial(is_settled, window), partial(tabs.setCurrentIndex, index))
                yield stall, tabs.tabText(index)

    stall, name = max(each())
    print(f"{title:<69}longest stall {1000 * stall:4.0f} ms ({name})")


def frames(title, widget, steps):
    seconds = []
    for step in steps:
        started = time.perf_counter()
        step()
        widget.repaint()
        seconds.append(time.perf_counter() - started)
    median, worst = 1000 * np.median(seconds), 1000 * max(seconds)
    print(f"{title:<56}{median:7.0f} ms a frame, worst {worst:.0f} ms")


def first(window, folder):
    """With an empty kernel cache, and Run pressed as soon as the file is open."""
    session, texts = window.session, {}
    session.activity_changed.connect(
        lambda: session.running and texts.setdefault(session.running.progress.text)
    )
    open_table(window, folder, "numbers", noisy_numbers(1_000))
    timed(window, "C4.5, the first tree", session.run)
    print(f"  The status bar said: {'; '.join(texts)}")


def repeated(window, folder):
    def megabytes():
        gc.collect()
        own = psutil.Process()
        return np.array([each.memory_info().rss for each in (own, *own.children())]) / 2**20

    session = window.session
    open_table(window, folder, "numbers", noisy_numbers(1_000))
    for _ in range(10):
        timed(window, "", session.run)
    before, seconds = megabytes(), [timed(window, "", session.run) for _ in range(200)]
    middle, worst = 1000 * statistics.median(seconds), 1000 * max(seconds)
    print(f"200 runs of C4.5, 10 folds: median {middle:.0f} ms, worst {worst:.0f} ms")
    grown = megabytes() - before
    print(f"  The window grew by {grown[0]:.1f} MB, its workers by {grown[1:].sum():.1f} MB")
    timed(window, "One more run", session.run)
    visit(window, "Every page", window.centre)


def stopping(window, folder):
    session = window.session
    open_table(window, folder, "numbers", noisy_numbers(200_000))
    for title, start in {
        "Stop a run": session.run,
        "Stop saving": partial(session.document.save, folder / "saved.xlsx"),
    }.items():
        files = {*folder.iterdir(), *session.jobs.scratch.rglob("*")}
        pause(0.4, start)
        timed(window, title, session.stop, session.activity.ticket.job.future.done)
        left = {*folder.iterdir(), *session.jobs.scratch.rglob("*")} - files
        print(f"  {len(left)} files are left")


def look_around(window, folder):
    session = window.session
    timed(window, "  C4.5", session.run)
    tabs, run = window.results.tabs, session.shown
    canvas = tabs.pages[0].widget.canvas
    timed(window, f"  Unfold all {len(canvas.tree):,} nodes", canvas.unfold_all)
    frames("  Zoom from the whole tree to single nodes", canvas, [lambda: canvas.zoom(1.2)] * 60)
    visit(window, "  Its tabs", tabs, lambda index: run.tabs[index].slow)
    other = next(own for own in run.report.target.labels if own != run.report.positive)
    timed(window, "  Another positive class", partial(session.choose, positive=other))
    for choice in ("dark", "light"):
        timed(window, f"  The {choice} theme", partial(theme.apply, choice))
    visit(window, "  Every page", window.centre)
    window.centre.setCurrentWidget(window.explore)
    visit(window, "  Explore", window.explore.tabs)
    timed(window, "  Save the project", partial(window.project.save, folder / "work.wbp"))
    timed(window, "  Open it", partial(window.project.open, folder / "work.wbp"))
    session.remove_shown()


def shapes(window, folder):
    for name in ("wide", "classes", "category"):
        open_table(window, folder, name, SHAPES[name](25_000))
        look_around(window, folder)


def million(window, folder):
    session, table = window.session, window.data_page.table
    open_table(window, folder, "numbers", noisy_numbers(1_000_000))
    jumps = (partial(table.verticalScrollBar().setValue, row) for row in range(0, 10**6, 20_000))
    frames("  Scroll the table", table.viewport(), jumps)
    rows = window.data_page.rows
    timed(window, "  Sort it", partial(rows.sort, "x1"), lambda: not rows.is_busy)
    session.choose(validation=Validation("training"))
    look_around(window, folder)
    session.choose(goal="cluster", params={"kmeans": {"k": 10, "restarts": 1}})
    timed(window, "  k-means, k 10, with its description", session.run)


def rules(window, folder):
    bought = np.random.default_rng(0).random((2_000, 16)) < 0.9
    lines = (",".join(f"item{k}" for k in np.flatnonzero(own)) for own in bought)
    (folder / "baskets.csv").write_text("\n".join(lines))
    session = window.session
    window.project.start(None)
    timed(window, "Open 2,000 baskets", lambda: session.open(folder / "baskets.csv"))
    session.choose(params={"apriori": {"min_support": 0.3, "min_confidence": 0.0, "max_length": 7}})
    timed(window, "  Apriori", session.run)
    widget, count = window.results.tabs.pages[0].widget, session.shown.summary["rules"]
    sort = partial(widget.table.sortByColumn, 6, Qt.SortOrder.DescendingOrder)
    for title, action in {
        f"  Sort {count:,} rules": sort,
        "  Filter them by item, with the pause for typing": partial(widget.search.setText, "item3"),
    }.items():
        source = widget.table.source
        timed(window, title, action, lambda own=source, old=source.items: own.items is not old)


def main(names):
    parts = {own.__name__: own for own in (first, repeated, stopping, shapes, million, rules)}
    for name in names or parts:
        with tempfile.TemporaryDirectory() as folder:
            cache = {"WORKBENCH_CACHE": folder} if name == "first" else {}
            with mock.patch.dict(os.environ, cache):
                window = opened_window(Path(folder))
                parts[name](window, Path(folder))
                window.close_unasked()
                window.deleteLater()
        del window
        pause(0.1)
        gc.collect()  # or the next part would pay for this window


if __name__ == "__main__":
    main(sys.argv[1:])
