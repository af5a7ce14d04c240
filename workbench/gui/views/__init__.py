"""One widget for each kind of view."""

from workbench.api.views import ChartView, RulesView, TableView, TextView, TreeView, View
from workbench.gui.views.base import ViewWidget
from workbench.gui.views.simple import RulesWidget, TableWidget, TextWidget
from workbench.gui.views.tree.widget import TreeWidget


def widget_for(view: View) -> ViewWidget:
    match view:
        case TreeView():
            return TreeWidget(view)
        case RulesView():
            return RulesWidget(view)
        case TableView():
            return TableWidget(view)
        case TextView():
            return TextWidget(view)
        case ChartView():
            from workbench.gui.views.chart import ChartWidget  # matplotlib is slow to import

            return ChartWidget(view)
    return TextWidget(TextView(f"A {type(view).__name__} cannot be shown."))
