"""Every technique, step, view and file format, through the Python API."""

from functools import partial

import workbench as wb
from workbench.api.technique import Request
from workbench.engine.plugins.current import registry
from workbench.engine.tasks.showing import ShownModel
from workbench.storage.models import PortableModel

# Settings that do the same job as a peer, or that a technique cannot be timed without.
VARIANTS = {
    "cart-unpruned": ("cart", {"prune": "none", "surrogates": 0, "min_leaf": 2}),
    "c50-rules": ("c50", {"rules": True}),
    "c50-boosted": ("c50", {"trials": 10}),
    "kmeans-8": ("kmeans", {"k": 8, "restarts": 1, "max_iterations": 30}),
}
STEPS = {
    "formula": {"name": "new", "formula": "missing(x0) or missing(x1)"},
    "filter": {"formula": "not missing(x0)"},
}
MOST_PREDICTED = 100_000
EXPORTS = ("sql", "python", "pmml", "dot")


def technique(technique_id, params, tasks, make, timed, folder):
    frame = make(0 if tasks[0] == "regression" else 3)
    predicts = tasks[0] in ("classification", "regression")
    frame = frame if predicts else frame.drop(columns="y")
    data, new = wb.load(frame, "y" if predicts else None), wb.load(frame[:MOST_PREDICTED])

    # Peers neither calibrate nor guard against many categories, so that is timed apart.
    fields = registry()[technique_id].params.model_fields
    if raw := {name: False for name in ("calibrate", "encode_categories") if name in fields}:
        timed("fit with defaults", partial(wb.fit, technique_id, data, **params))
        params = params | raw

    def fitted():
        run = wb.start(technique_id, data, **params)
        return run, PortableModel(**vars(run.model))

    if (outcome := timed("fit", fitted)) is None:
        return
    run, model = outcome
    if tasks[0] != "association":
        timed("predict", lambda: model.predict(new))
    shown = ShownModel(run)
    for tab, renderer in enumerate(shown.model_renderers):
        if not renderer.slow and shown.renderers[tab] is renderer:
            timed(f"view {renderer.title}", partial(shown.render, tab, Request()), once=True)
    timed("save", lambda: model.save(folder / "model.wbm"))
    timed("load", lambda: wb.load_model(folder / "model.wbm"))
    for to in EXPORTS:
        timed(f"export {to}", partial(model.export, to), once=True)
    if predicts and 5 * timed.seconds["fit"] > timed.limit:
        timed.skip("10 folds")
    elif predicts:
        timed("10 folds", lambda: wb.evaluate(technique_id, data, **params))


def step(step_id, make, timed, folder):
    frame = make()
    if step_id == "date-parts":
        frame["when"] = (frame.index * 977).to_numpy().astype("datetime64[s]")
    data = wb.load(frame, "y")
    timed("apply", lambda: wb.prepare(data, [wb.step(step_id, **STEPS.get(step_id, {}))]))


def file_format(suffix, make, timed, folder):
    data, path = wb.load(make(), "y"), folder / f"table.{suffix}"
    if timed("write", lambda: wb.save(data, path)) is not None:
        timed("read", lambda: wb.load(path))


def check(make, timed, folder):
    data = wb.load(make(), "y")
    timed("check", lambda: wb.check(data))


def jobs():
    tasks = {info.id: info.tasks for info in wb.techniques()}
    settings = {name: (name, {}) for name in tasks} | VARIANTS
    return {
        **{name: partial(technique, *own, tasks[own[0]]) for name, own in sorted(settings.items())},
        **{f"step-{own.id}": partial(step, own.id) for own in registry().catalogue().steps},
        **{f"file-{own}": partial(file_format, own) for own in ("csv", "parquet", "arff", "xlsx")},
        "check": check,
    }
