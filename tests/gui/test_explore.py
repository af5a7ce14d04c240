import time

import numpy as np
import pandas as pd
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QRubberBand

from workbench.gui.views.chart.canvas import ChartCanvas
from workbench_resources import SAMPLES


def hold_up(host):
    time.sleep(60)


class Explorer:
    def __init__(self, analyst):
        self.analyst, self.rows = analyst, analyst.window.explore.rows
        self.tabs = analyst.window.explore.tabs

    def click_tab(self, tabs, title):
        index = [tabs.tabText(tab) for tab in range(tabs.count())].index(title)
        self.analyst.click(tabs.tabBar(), tabs.tabBar().tabRect(index).center())

    def go(self, title):
        self.click_tab(self.tabs, title)
        return self.arrive(title)

    def arrive(self, title):
        self.analyst.wait(lambda: self.tabs.tabText(self.tabs.currentIndex()) == title)
        page = self.tabs.currentWidget()
        self.analyst.wait(lambda: page.shown is page.wanted)
        self.analyst.qtbot.wait(1)
        self.analyst.wait(lambda: all(c.is_current for c in page.widget.findChildren(ChartCanvas)))
        return page.widget

    def pick(self, name):
        return self.tabs.currentWidget().controls.widgets[name]

    def point(self, chart, x, y):
        return QPoint(*map(round, chart.canvas.picture.to_widget(np.array([[x, y]]))[0]))

    def click(self, chart, x, y):
        self.analyst.click(chart.canvas, self.point(chart, x, y))

    def drag(self, chart, start, end):
        qtbot, left = self.analyst.qtbot, Qt.MouseButton.LeftButton
        qtbot.mousePress(chart.canvas, left, pos=self.point(chart, *start))
        qtbot.mouseRelease(chart.canvas, left, pos=self.point(chart, *end))

    def lists(self, wanted):
        self.analyst.wait(self.rows.isVisible)
        return self.rows.table.source.items.tolist() == np.flatnonzero(wanted).tolist()


def test_exploring_a_file_by_clicks(analyst, tmp_path):
    rng = np.random.default_rng(0)
    label = rng.choice(["<b>no</b>", "yes"], 300)
    frame = pd.DataFrame(
        {
            "$5_a$": rng.integers(0, 5, 300),
            "age": rng.uniform(20, 30, 300).round(1) + 20 * (label == "yes"),
            "shop": rng.choice(["north", "south"], 300),
            "class": label,
        }
    )
    frame.to_csv(tmp_path / "shops.csv", index=False)
    analyst.session.open(tmp_path / "shops.csv", target="class")
    analyst.wait(lambda: analyst.session.data)
    user = Explorer(analyst)
    assert not any(page.shown or page.ticket for page in user.tabs.pages)

    user.click_tab(analyst.window.centre, "Explore")
    profiles = user.arrive("Profiles").table
    names = [profiles.model().index(line, 0).data() for line in range(4)]
    assert names[:2] == ["class", "age"]
    analyst.click_cell(profiles, names.index("$5_a$"))
    user.click(user.arrive("Histogram"), 3, 10)
    assert user.lists(frame["$5_a$"] == 3) and analyst.sees("$5_a$: 3")

    user.click(user.go("Scatter matrix"), 1, 0)
    chart = user.arrive("Scatter")
    assert (user.pick("X").currentText(), user.pick("Y").currentText()) == ("$5_a$", "age")
    user.drag(chart, (0.5, 35), (2.5, 51))
    assert user.lists(frame["$5_a$"].between(1, 2) & (frame.age > 35))
    outline = chart.findChild(QRubberBand)
    assert outline.isVisible()
    analyst.press("Hide the rows")
    assert not outline.isVisible()

    user.click(user.go("Box plots"), 45, 1)
    assert user.lists(label == "yes")

    analyst.click_cell(user.go("Cross-table").table, 1, 2)
    assert user.lists((frame.shop == "south") & (label == "yes")) and analyst.sees("Cramér's V")

    user.click(user.go("Correlations"), 0, 1)
    user.arrive("Scatter")
    assert (user.pick("X").currentText(), user.pick("Y").currentText()) == ("age", "$5_a$")

    user.go("Histogram")
    analyst.choose(user.pick("Column"), "shop")
    user.click(user.arrive("Histogram"), 20, 0)
    assert user.lists(frame.shop == "north")

    analyst.session.document.change_column("$5_a$", role="target")
    analyst.wait(lambda: analyst.session.data.target.name == "$5_a$")
    user.arrive("Histogram")
    assert [user.pick(name).currentText() for name in ("Column", "Colour")] == ["shop", "$5_a$"]
    assert not user.rows.isVisible()

    jobs = analyst.session.jobs
    slow = jobs.submit(jobs.viewer, hold_up)
    user.click_tab(user.tabs, "Box plots")
    analyst.wait(lambda: analyst.sees("Still working"))
    analyst.press("Stop", within=user.tabs)
    assert analyst.sees("Stopped.") and user.tabs.currentWidget().ticket is None
    slow.stop()
    user.go("Histogram")

    analyst.session.open(SAMPLES[0].path, target=SAMPLES[0].target)
    analyst.settle()
    user.click_tab(analyst.window.centre, "Explore")
    assert user.arrive("Histogram").canvas.picture is not None
    assert user.pick("Column").currentText() in analyst.session.data.columns


def test_a_table_of_counts_is_explored_as_its_cases(analyst, tmp_path):
    (tmp_path / "counts.csv").write_text("sex,admit,n\nm,yes,30\nm,no,10\nf,yes,0\nf,no,25\n")
    analyst.session.open(tmp_path / "counts.csv", target="admit")
    analyst.wait(lambda: analyst.session.data)
    analyst.session.document.change_column("n", role="weight")
    analyst.wait(lambda: analyst.session.seen.weighting == "counts")
    user = Explorer(analyst)
    user.click_tab(analyst.window.centre, "Explore")
    table = user.go("Cross-table").table
    assert table.model().index(2, 3).data() == "65"
    analyst.click_cell(table, 2)
    assert user.lists([True, True, False, True])
