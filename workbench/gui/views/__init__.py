"""One widget for each kind of view."""

from workbench.api.association import AssociationView
from workbench.api.charts import ChartView
from workbench.api.views import ImageView, RulesView, StackView, TableView, TextView, TreeView, View
from workbench.gui.views.association import AssociationWidget
from workbench.gui.views.base import ViewWidget
from workbench.gui.views.chart.widget import ChartWidget
from workbench.gui.views.image import ImageWidget
from workbench.gui.views.simple import RulesWidget, StackWidget, TableWidget, TextWidget
from workbench.gui.views.tree.widget import TreeWidget


def widget_for(view: View) -> ViewWidget:
    match view:
        case TreeView():
            return TreeWidget(view)
        case RulesView():
            return RulesWidget(view)
        case AssociationView(rules=rules):
            return AssociationWidget(view) if rules else TextWidget(TextView("There are no rules."))
        case TableView():
            return TableWidget(view)
        case StackView():
            return StackWidget(view, [widget_for(part) for part in view.views])
        case TextView():
            return TextWidget(view)
        case ChartView():
            return ChartWidget(view)
        case ImageView():
            return ImageWidget(view)
    return TextWidget(TextView(f"A {type(view).__name__} cannot be shown."))
