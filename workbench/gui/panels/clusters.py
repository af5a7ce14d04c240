"""The description of a clustering, shared by every technique that makes one."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QLayout, QProgressBar

from workbench.api.cluster_views import cluster_name
from workbench.data.columns import counted
from workbench.evaluation.clusters import ClusterReport
from workbench.gui import theme
from workbench.gui.panels.crosstab import Crosstab, Side
from workbench.gui.panels.report import ReportPanel
from workbench.gui.widgets.basics import STRETCH, button, column, label, row, tip

_MOST_CLUSTERS_DESCRIBED = 30
_MOST_ATTRIBUTES = 6


class ClusterPanel(ReportPanel):
    """``column_wanted`` asks for the clusters as a column, and says whether to explain them."""

    column_wanted = Signal(bool)

    def __init__(self, report: ClusterReport) -> None:
        super().__init__()
        self._report = report
        self.matrix: Crosstab | None = None
        explain = button("Explain with a tree", partial(self.column_wanted.emit, True), "small")
        explain.setToolTip(
            tip("Add the clusters as the target, and grow a tree that predicts them.")
        )
        add = button("Add as column", partial(self.column_wanted.emit, False), "small")
        self.box.addLayout(row(explain, add, STRETCH))
        for cluster in range(min(len(report.sizes), _MOST_CLUSTERS_DESCRIBED)):
            self._add_cluster(cluster)
        if len(report.sizes) > _MOST_CLUSTERS_DESCRIBED:
            self.box.addWidget(
                label("The Profiles tab has the other clusters.", "muted", wrap=True)
            )
        if report.n_outside:
            self.box.addLayout(self._heading(-1, counted(report.n_outside, "row")))
        self._add_importances()
        self.add_section("Quality")
        self.add_metrics(report.details.items())
        if report.target is not None:
            self.add_section(f"Classes of “{report.target.name}” by cluster")
            clusters = Side([str(k) for k in range(len(report.sizes))], "in cluster {}")
            classes = Side(report.target.labels, "of class “{}”")
            self.matrix = Crosstab(report.crosstab, classes, clusters, is_confusion=False)
            self.matrix.cell_chosen.connect(self._list_rows)
            self.box.addWidget(self.matrix)
        self.finish(report)

    def _add_cluster(self, cluster: int) -> None:
        heading = self._heading(cluster, self._report.size_text(cluster))
        self.box.addLayout(column(heading, label(self._report.sentence(cluster), wrap=True), gap=0))

    def _heading(self, cluster: int, size: str) -> QLayout:
        swatch, name, colour = label(), cluster_name(cluster), theme.swatch(cluster)
        if cluster < 0:
            colour.fill(theme.ICON_COLOUR)
        swatch.setPixmap(colour)
        link = button(name, partial(self._list_rows, None, cluster, name), "link")
        link.setToolTip("List its rows")
        return row(swatch, link, STRETCH, label(size, "muted"))

    def _add_importances(self) -> None:
        self.add_section("Attributes that matter most")
        grid = QGridLayout()
        grid.setVerticalSpacing(3)
        for line, profile in enumerate(self._report.profiles[:_MOST_ATTRIBUTES]):
            bar = QProgressBar(textVisible=False, value=round(100 * profile.importance))
            bar.setFixedWidth(90)
            bar.setToolTip(tip("The share of its variation that lies between the clusters."))
            name = label(profile.column.name, wrap=True)
            for position, widget in enumerate((name, bar, label(f"{profile.importance:.0%}"))):
                grid.addWidget(widget, line, position)
        grid.setColumnStretch(0, 1)
        self.box.addLayout(grid)

    def _list_rows(self, class_index: int | None, cluster: int | None, description: str) -> None:
        self.rows_chosen.emit(self._report.rows_in(class_index, cluster), description)
