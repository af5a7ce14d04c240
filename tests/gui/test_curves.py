import numpy as np
from PySide6.QtCore import QPoint, Qt

from tests.gui.analyst import drawn_chart
from tests.support import mixed_table, write_plugin
from workbench.api.charts import ChartView, Line


def run_on(analyst, path, table, technique):
    table.to_csv(path, index=False)
    analyst.window.project.start(None)
    analyst.open(path)
    analyst.pick_technique(technique)
    analyst.run()
    analyst.wait(analyst.window.results.tabs.isVisible)
    return analyst.window.results.tabs


def picked(analyst, tab, control, text):
    analyst.view(tab)
    analyst.choose(analyst.window.results.tabs.currentWidget().controls.widgets[control], text)
    return analyst.view(tab).canvas.picture.view


def go_to(analyst, title):
    bar = analyst.window.results.tabs.tabBar()
    index = [bar.tabText(tab) for tab in range(bar.count())].index(title)
    analyst.click(bar, bar.tabRect(index).center())
    return analyst.window.results.tabs.currentWidget()


def test_curves_of_classes_and_of_numbers(analyst, tmp_path):
    run_on(analyst, tmp_path / "classes.csv", mixed_table(150), "naive-bayes")
    bar = analyst.window.results.tabs.tabBar()
    assert bar.tabRect(bar.count() - 1).right() <= bar.width()
    report = analyst.session.shown.report
    roc = analyst.view("Curves").canvas.picture.view
    assert roc.marks[0].label.endswith(f"AUC {report.metrics['auc']:.3f}")
    assert picked(analyst, "Curves", "class", "q").marks[0].label.endswith(f"{report.areas[1]:.3f}")
    for title in ("Precision-recall", "Lift", "Gains", "Calibration"):
        assert "“q”" in picked(analyst, "Curves", "curve", title).caption
    assert picked(analyst, "Learning", "metric", "Kappa").y_label == "Kappa"
    assert analyst.sees("rows would")
    assert picked(analyst, "Reliance", "metric", "AUC").marks[0].names[0] == "a"
    assert analyst.sees("Correlated inputs")
    other = next(own for own in "pr" if own != report.positive)
    analyst.choose(analyst.window.techniques.target.positive, other)
    assert f"“{other}”" in analyst.view("Reliance").canvas.picture.view.x_label
    assert f"“{other}”" in analyst.view("Curves").canvas.picture.view.caption
    assert picked(analyst, "Learning", "metric", "Recall").y_label == f"Recall of “{other}”"

    table = mixed_table(150, classes=0)
    table.loc[:4, "y"] = np.nan
    run_on(analyst, tmp_path / "numbers.csv", table, "linear")
    points = picked(analyst, "Curves", "curve", "Residuals").marks[0]
    canvas, worst = analyst.view("Curves").canvas, points.y.argmax()
    (spot,) = canvas.picture.to_widget(np.array([[points.x[worst], points.y[worst]]]))
    analyst.click(canvas, QPoint(*map(round, spot)))
    assert analyst.selected_rows() == [worst + 5]
    canvas = analyst.view("Curves").canvas
    axis = round(canvas.picture.to_widget(np.zeros((1, 2)))[0, 1])
    analyst.qtbot.mousePress(canvas, Qt.MouseButton.LeftButton, pos=QPoint(1, 1))
    analyst.qtbot.mouseRelease(
        canvas, Qt.MouseButton.LeftButton, pos=QPoint(canvas.width() - 1, axis)
    )
    dragged = set(analyst.selected_rows())
    assert set(points.items[points.y > 0.05]) <= dragged <= set(points.items[points.y > -0.05])


def test_a_slow_view_stops_and_gives_way(start, plugin_folder, tmp_path):
    hold = tmp_path / "hold"
    wait = f"time.sleep(600 * (len(data) < 30 and __import__('os').path.exists({str(hold)!r})))"
    write_plugin(plugin_folder, "stalling", wait)
    analyst = start()
    tabs = run_on(analyst, tmp_path / "rows.csv", mixed_table(150), "stalling")
    hold.touch()

    page = go_to(analyst, "Learning")
    analyst.wait(lambda: analyst.sees("Still working"))
    analyst.press("Stop", within=tabs)
    assert analyst.sees("Stopped.") and page.ticket is None

    go_to(analyst, "Curves")
    go_to(analyst, "Learning")
    assert page.ticket is not None and not analyst.sees("Stopped.")
    assert analyst.view("Reliance").isVisible() and page.ticket is None

    go_to(analyst, "Learning")
    analyst.run()
    assert len(analyst.session.runs) == 2
    hold.unlink()
    analyst.wait(analyst.window.results.tabs.isVisible)
    assert "0.500 with all" in picked(analyst, "Learning", "metric", "AUC").caption


def test_a_crowded_legend_keeps_its_figures(qtbot):
    lines = [Line(f"{'long ' * 20}: AUC 0.{k}", np.arange(2), np.arange(2)) for k in range(9)]
    figure = drawn_chart(qtbot, ChartView(lines)).canvas.figure()
    assert figure.legends[0].get_texts()[8].get_text().endswith("…: AUC 0.8")
    assert figure.legends[0].get_window_extent().x1 <= figure.bbox.x1
