"""One widget for each kind of view."""

import importlib
import threading

from workbench.api.charts import ChartView
from workbench.api.views import RulesView, StackView, TableView, TextView, TreeView, View
from workbench.gui.views.base import ViewWidget
from workbench.gui.views.simple import RulesWidget, StackWidget, TableWidget, TextWidget
from workbench.gui.views.tree.widget import TreeWidget


def preload_charts() -> None:
    """Import the slow part of matplotlib in the background, before the first chart needs it."""
    threading.Thread(target=importlib.import_module, args=["matplotlib.figure"]).start()


def widget_for(view: View) -> ViewWidget:
    match view:
        case TreeView():
            return TreeWidget(view)
        case RulesView():
            return RulesWidget(view)
        case TableView():
            return TableWidget(view)
        case StackView():
            return StackWidget(view, [widget_for(part) for part in view.views])
        case TextView():
            return TextWidget(view)
        case ChartView():
            from workbench.gui.views.chart.widget import ChartWidget  # matplotlib is slow to import

            return ChartWidget(view)
    return TextWidget(TextView(f"A {type(view).__name__} cannot be shown."))
