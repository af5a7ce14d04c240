"""Describing a clustering, whichever technique made it."""

from functools import cached_property

import numpy as np
import pandas as pd

from workbench.api.cluster_views import cluster_name
from workbench.api.views import TableColumn, TableView
from workbench.data.arrays import Bools, Floats, Ints
from workbench.data.columns import Column, counted, format_count, format_share
from workbench.data.examples import Examples
from workbench.errors import listed
from workbench.evaluation.cluster_profiles import Profile
from workbench.evaluation.metrics import Metric
from workbench.evaluation.report import Report
from workbench.learning.geometry import MOST_SILHOUETTE_ROWS, silhouettes

_MOST_TRAITS = 3
_LEAST_DEVIATION = 0.3  # in standard deviations
_MOST_VALUES_SHOWN = 6
# The usual reading of a mean silhouette, after Kaufman and Rousseeuw.
_SEPARATION = [(0.7, "clearly separated"), (0.5, "fairly separated"), (0.25, "weakly separated")]


class ClusterReport(Report):
    """``labels`` are the clusters of the table's ``rows``; -1 is none. ``profiles`` come in order
    of importance. ``crosstab[class, cluster]`` compares a left-out ``target`` with the clusters.

    ``null_silhouette`` is what data without clusters reaches, and real ones exceed
    ``silhouette_needed``.
    """

    rows: Ints
    labels: Ints
    sizes: Floats
    profiles: list[Profile]
    silhouette: float | None
    cluster_silhouettes: Floats
    target: Column | None
    classes: Ints
    crosstab: Floats
    null_silhouette: float | None = None
    silhouette_needed: float = -1.0

    @classmethod
    def of(
        cls,
        data: Examples,
        labels: Ints,
        points: Floats,
        target: Column | None,
        classes: Floats,
        is_missing: Bools | None = None,
    ) -> "ClusterReport":
        """``data`` is in the user's terms, ``points`` in the space where it was clustered.
        ``is_missing`` marks the points' cells that were filled in from their centres."""
        from workbench.learning.null_clusters import null_silhouette  # loads Numba

        k, weights = max(int(labels.max()) + 1, 1), data.weights
        inputs = zip(data.inputs, data.by_column, strict=True)
        profiles = [Profile.of(column, cells, labels, weights, k) for column, cells in inputs]
        profiles.sort(key=lambda profile: -round(profile.importance, 12))
        scores = silhouettes(points, labels)
        scored = ~np.isnan(scores)
        sums, counts = (np.bincount(labels[scored], (weights * w)[scored], k) for w in (scores, 1))
        mean = float(sums.sum() / counts.sum()) if scored.any() else None
        codes = np.nan_to_num(classes, nan=-1).astype(np.int64)
        both, n_classes = (codes >= 0) & (labels >= 0), len(target.values) if target else 0
        crosstab = np.bincount((codes * k + labels)[both], weights[both], n_classes * k)
        sizes = np.bincount(labels + 1, weights, k + 1)[1:].astype(np.float64)
        found = (sizes, profiles, mean, sums / np.where(counts, counts, np.nan))
        compared = (target, codes, crosstab.reshape(n_classes, k).astype(np.float64))
        report = cls("Clustering of all the rows", [], [], data.rows, labels, *found, *compared)
        if mean is not None:
            report.null_silhouette, report.silhouette_needed = null_silhouette(
                points, weights, data.n_cases, int(np.count_nonzero(sizes)), is_missing
            )
        return report

    @cached_property
    def details(self) -> dict[str, Metric]:
        sampled = len(self.rows) > MOST_SILHOUETTE_ROWS
        metrics = {
            "silhouette": Metric(
                "Silhouette",
                self.silhouette,
                "From −1 to 1: how much nearer rows are to their own cluster (a) than to the next "
                f"(b).{f' From a sample of {MOST_SILHOUETTE_ROWS:,} rows.' * sampled}",
                "the mean of (b − a) / max(a, b)",
                "",
            )
        }
        if total := self.crosstab.sum():
            agreeing = self.crosstab.max(axis=0).sum()
            metrics["purity"] = Metric(
                "Purity",
                float(agreeing / total),
                "The share of rows that have the commonest class of their cluster.",
                "rows of that class / all",
                f"{format_count(agreeing)} / {format_count(total)}",
                "share",
            )
            commonest = self.crosstab.sum(axis=1).max()
            metrics["majority_share"] = Metric(
                "Majority share",
                float(commonest / total),
                "The purity without any clusters. Only purity above this says something.",
                "rows of the commonest class / all",
                f"{format_count(commonest)} / {format_count(total)}",
                "share",
            )
        return metrics

    @property
    def metrics(self) -> dict[str, float | None]:
        return {name: metric.value for name, metric in self.details.items()}

    @property
    def importances(self) -> "pd.Series[float]":
        return pd.Series({profile.column.name: profile.importance for profile in self.profiles})

    @property
    def classes_to_clusters(self) -> pd.DataFrame | None:
        """The left-out target's classes in rows, and the clusters in columns."""
        return None if self.target is None else pd.DataFrame(self.crosstab, self.target.labels)

    @property
    def n_outside(self) -> int:
        """The number of rows in no cluster. They count in no share or average."""
        return int(np.count_nonzero(self.labels < 0))

    @property
    def headline(self) -> str:
        count = counted(int(np.count_nonzero(self.sizes)), "cluster")
        outside = f" Leaves {counted(self.n_outside, 'row')} in no cluster." * (self.n_outside > 0)
        if self.silhouette is None:
            return f"Finds {count}.{outside}"
        verdict = next(
            (text for least, text in _SEPARATION if self.silhouette > least), "overlapping"
        )
        figures = f"silhouette {self.silhouette:.2f}"
        if self.silhouette <= self.silhouette_needed:
            verdict = "hardly clearer than in data without clusters"
            figures += f" against {self.null_silhouette:.2f}"
        elif self.null_silhouette is not None:
            figures += f", against {self.null_silhouette:.2f} in data without clusters"
        top = self.profiles[0].importance
        leading = [own.column.name for own in self.profiles[:3] if own.importance >= top / 3]
        return (
            f"Finds {count}, {verdict} ({figures}), "
            f"which differ most in {listed(leading)}.{outside}"
        )

    @property
    def warnings(self) -> list[str]:
        needed = max(_SEPARATION[-1][0], self.silhouette_needed)
        if self.silhouette is None or self.silhouette > needed:
            return self.cautions
        return [
            "These clusters divide the rows, but there are no clear gaps between them.",
            *self.cautions,
        ]

    @property
    def score(self) -> str:
        return counted(int(np.count_nonzero(self.sizes)), "cluster")

    def size_text(self, cluster: int) -> str:
        size = self.sizes[cluster]
        return f"{counted(size, 'row')}, {format_share(size / (self.sizes.sum() or 1))}"

    def sentence(self, cluster: int) -> str:
        """What sets a cluster apart."""
        traits = sorted((profile.trait(cluster) for profile in self.profiles), key=lambda t: -t[0])
        least = max(_LEAST_DEVIATION, traits[0][0] / 3)
        texts = [text for strength, text in traits[:_MOST_TRAITS] if strength >= least]
        if not texts:
            return "Close to the average of all the rows." if self.sizes[cluster] else "Empty."
        return f"Has {'; '.join(texts)}."

    @property
    def sentences(self) -> list[str]:
        return [
            f"{cluster_name(k)} ({self.size_text(k)}): {self.sentence(k)}"
            for k in range(len(self.sizes))
        ]

    def rows_in(self, class_index: int | None, cluster: int | None) -> Ints:
        """The rows of one class in one cluster; None stands for all."""
        chosen = np.ones(len(self.rows), bool)
        for cells, wanted in ((self.classes, class_index), (self.labels, cluster)):
            if wanted is not None:
                chosen &= cells == wanted
        return self.rows[chosen]

    def profile_table(self) -> TableView:
        """Each cluster's averages in the inputs' own units, beside those of all the rows."""
        k = len(self.sizes)
        lines = [["Rows", *map(format_count, [self.sizes.sum(), *self.sizes])]]
        lines.append(
            ["Silhouette", *map(_two_places, [self.silhouette, *self.cluster_silhouettes])]
        )
        importances, shades = [np.nan] * 2, [np.zeros(k)] * 2
        for profile in self.profiles:
            for slot in np.argsort(-profile.overall, kind="stable")[:_MOST_VALUES_SHOWN].tolist():
                name = profile.column.name
                if profile.column.is_nominal:
                    name += f" = {profile.column.format(profile.codes[slot])}"
                values = [profile.overall[slot], *profile.means[:, slot]]
                lines.append([name, *map(profile.text, values)])
                importances.append(profile.importance)
                shades.append(profile.deviations()[:, slot] / 2)
        names, overall, *by_cluster = map(list, zip(*lines, strict=True))
        meaning = "The share of the attribute's variation that lies between the clusters."
        columns = [
            TableColumn("Attribute", names),
            TableColumn("Matters", np.round(importances, 3), "percent", meaning),
            TableColumn("Clustered rows" if self.n_outside else "All rows", overall, "figure"),
            *(
                TableColumn(
                    cluster_name(cluster), texts, "figure", shades=np.array(shades)[:, cluster]
                )
                for cluster, texts in enumerate(by_cluster)
            ),
        ]
        caption = "Means and shares. Orange is above the overall value, and blue below it."
        return TableView(columns, caption=caption)


def _two_places(value: float | None) -> str:
    return "" if value is None or np.isnan(value) else f"{value:.2f}"
