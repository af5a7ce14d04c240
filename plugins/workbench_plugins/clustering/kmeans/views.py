"""The passes of a run, and the evidence for a number of clusters."""

from dataclasses import replace

import numpy as np

from workbench import api
from workbench.api.clusters import Space, cluster_name, cluster_scatter, nearest
from workbench_plugins.clustering.kmeans.model import KMeansModel
from workbench_plugins.clustering.kmeans.survey import survey


def iterations(model: KMeansModel, data: api.Examples, request: api.Request) -> api.View:
    slider = _slider(model, request, 0)
    labels, story = _pass(model, model.points(data), slider.value)
    scatter = cluster_scatter(model, data, request, labels, model.descent.centres[slider.value])
    line = api.Line("", np.arange(1, model.iterations + 1), model.descent.errors)
    errors = api.ChartView([line, api.Guide("", slider.value)], "Pass", "SSE", is_strip=True)
    return api.StackView(
        [replace(scatter, controls=[]), errors], caption=story, controls=[slider, *scatter.controls]
    )


def working(model: KMeansModel, data: api.Examples, request: api.Request) -> api.View:
    slider, points = _slider(model, request, 1), model.points(data)
    labels, story = _pass(model, points, slider.value)
    before, after = model.descent.centres[slider.value - 1 : slider.value + 1]
    names = [cluster_name(cluster) for cluster in range(len(before))]
    distances = [
        api.TableColumn(
            f"From centre {cluster}",
            np.sqrt(nearest(points, centre[None])[1]),
            help="The distance from the centre as it was before this pass, after any scaling.",
            shades=np.where(labels == cluster, -0.5, 0),
        )
        for cluster, centre in enumerate(before)
    ]
    rows = api.TableColumn("Row", data.rows + 1, "count")
    joins = api.TableColumn("Joins", [names[cluster] for cluster in labels])
    moved = [
        api.TableColumn(column.name, np.ascontiguousarray(values))
        for column, values in zip(data.inputs, model.scale.restore(after).T, strict=True)
    ]
    tables: list[api.View] = [
        api.TableView([rows, *distances, joins], items=np.arange(len(data))),
        api.TableView([api.TableColumn("New centre of", names), *moved]),
    ]
    return api.StackView(tables, caption=story, controls=[slider])


def choice_of_k(model: KMeansModel, data: api.Examples, request: api.Request) -> api.View:
    k = len(model.centres)
    if (found := model.survey) is None:
        rng = np.random.default_rng(0)
        points = Space.fit(data, model.scale.changes).completed(rng)
        found = survey(points, data, api.Context(rng), also=k)
    guides = [api.Guide(f"Suggested: {found.suggested}", found.suggested)]
    guides += [api.Guide(f"This run: {k}", k, colour=1)] * (k != found.suggested)
    clarity = api.Line("", found.ks, found.silhouettes, colour=2)
    elbow = api.Line("", found.ks, found.errors, colour=0)
    unnamed = [replace(guide, label="") for guide in guides]
    sampled = f" From a sample of {found.n_rows:,} rows." * (found.n_rows < len(data))
    return api.StackView(
        [
            api.ChartView([clarity, *guides], "Clusters", "Silhouette"),
            api.ChartView([elbow, *unnamed], "Clusters", "SSE"),
        ],
        caption=(
            "The suggestion is the fewest clusters whose silhouette is about the highest. The SSE "
            f"always falls: look for an elbow, after which more clusters gain little.{sampled}"
        ),
    )


def _slider(model: KMeansModel, request: api.Request, first: int) -> api.Slider:
    number = min(max(request.option("pass", first), first), model.iterations)
    return api.Slider("pass", "Pass", first, model.iterations, number)


def _pass(model: KMeansModel, points: api.Floats, number: int) -> tuple[api.Ints, str]:
    """The rows' clusters in a pass, and what happened in it. Pass 0 is the start."""
    if number == 0:
        which = f" of the best of {model.restarts} runs" * (model.restarts > 1)
        return np.full(len(points), -1), f"The starting centres{which}. Slide to follow them."
    history = model.descent.centres
    labels = nearest(points, history[number - 1])[0]
    if number == 1:
        story = "Each row joins the nearest centre, which moves to its rows' mean."
    elif moved := int(np.count_nonzero(labels != nearest(points, history[number - 2])[0])):
        story = f"{api.counted(moved, 'row')} changed cluster, and the centres moved."
    else:
        story = "No row changed cluster, so the run ends."
    return labels, f"SSE {api.format_number(model.descent.errors[number - 1], 6)}. {story}"
