"""The commands that describe, prepare, fit and evaluate. Each returns the text to print."""

from pathlib import Path
from typing import Any

from workbench.api.association import AssociationView
from workbench.api.technique import Request
from workbench.cli import text
from workbench.cli.arguments import Arguments
from workbench.data.columns import counted
from workbench.data.dataset import Dataset
from workbench.data.profile import profile_columns
from workbench.data.writers import protect, save
from workbench.engine.checking import check
from workbench.engine.library import choose_layout, start
from workbench.engine.models.row_weights import row_weights
from workbench.engine.plugins.current import registry
from workbench.engine.recipes.recipe import Recipe
from workbench.engine.tasks.showing import ShownModel
from workbench.evaluation.comparison.entries import Entry
from workbench.evaluation.comparison.leaderboard import Leaderboard
from workbench.evaluation.results import Evaluation
from workbench.storage.models import save_model


def techniques(given: Arguments) -> str:
    catalogue, technique = registry().catalogue(), given["technique"]
    infos = catalogue.techniques
    if technique is not None:
        infos = [info for info in infos if info.id == registry()[technique].id]
    disabled = [f"Disabled: {name}. {reason}" for name, reason in catalogue.disabled.items()]
    if given["as_json"]:
        for line in disabled:
            print(line, flush=True)  # a worker's output goes to standard error
        return text.as_json(infos)
    if technique is not None:
        return text.technique(infos[0])
    rows = [[info.id, info.title, ", ".join(info.tasks), info.summary] for info in infos]
    return "\n".join([text.table([["Id", "Title", "Tasks", "Summary"], *rows]), *disabled])


def describe(given: Arguments) -> str:
    data = given.data()
    columns = [
        {"name": name, "kind": data.kinds[name], "role": data.roles[name]}
        | {"missing": profile.missing, "values": profile.summary}
        for name, profile in profile_columns(data).items()
    ]
    notes, findings = [note.text for note in data.notes], [own.text for own in check(data)]
    notes += row_weights(data)[1]
    if given["as_json"]:
        suggested = {"target": data.target, "positive": data.suggested_positive()}
        return text.as_json(
            {"rows": len(data), "columns": columns, **suggested, "reading": data.reading}
            | {"notes": notes, "findings": findings}
        )
    rows = [[str(value) for value in column.values()] for column in columns]
    table = text.table([["Column", "Kind", "Role", "Missing", "Values"], *rows])
    heading = f"{data.name}: {len(data):,} rows, {len(columns):,} columns"
    checked = "\n".join(f"Check: {finding}" for finding in findings)
    return text.paragraphs(heading, table, "\n".join(_target_note(data) + notes), checked)


def steps(given: Arguments) -> str:
    infos, step = registry().catalogue().steps, given["step"]
    if step is not None:
        infos = [info for info in infos if info.id == registry().step(step).id]
    if given["as_json"]:
        return text.as_json(infos)
    if step is not None:
        return text.technique(infos[0])
    return text.table([["Id", "Title", "Summary"], *([i.id, i.title, i.summary] for i in infos)])


def prepare(given: Arguments) -> str:
    steps, data, output = given.steps(), given.data(), given["output"]
    prepared, parts = Recipe(steps, registry(), data).apply(data, given["seed"]), []
    for step in prepared.steps:
        view = registry().step(step.id).view(step.step) if step.step else None
        parts += [step.description, text.view(view) if view else ""]
    table = prepared.filtered
    size = f"{counted(len(table), 'row')} and {counted(len(table.roles), 'column')}"
    if output is None:
        return text.paragraphs(*parts, f"The table has {size}; --output saves it.")
    notes = save(table, output, exact=given["exact"], source=given["file"])
    return text.paragraphs(*parts, "\n".join([f"Saved {size} to {output}.", *notes]))


def _target_note(data: Dataset) -> list[str]:
    if not data.target_is_suggested:
        return []
    return [f"“{data.target}” is the suggested target; --target chooses another."]


def fit(given: Arguments) -> str:
    data, order, item = given.data(), given["order"], given["item"]
    layout = choose_layout(
        data, given["layout"] or ("pairs" if order or item else None), order, item
    )
    fitting = start(given["technique"], data, layout=layout, **given.run(given["technique"]))
    model, chosen = fitting.model, fitting.technique
    if given["output"]:
        protect(Path(given["file"]), given["output"], "the file that the data came from")
        save_model(model, given["output"])
    given.write_report([fitting])
    report = None if model.target else fitting.report
    advice = [own.text for own in model.advice]
    first = ShownModel(fitting).render(0, Request())
    if given["as_json"]:
        about = {"technique": chosen.id, "params": model.params, "summary": model.summary}
        found: dict[str, Any] = (
            text.plain(report) if report else {"target": model.target and model.target.name}
        )
        if isinstance(first, AssociationView):
            found["first_rules"] = text.records(first.rules.frame().head(text.MOST_LINES))
        found |= {"tuned": model.tuned.params} if model.tuned else {}
        return text.as_json(about | found | {"advice": advice, "notes": model.notes})
    shown = text.view(first)
    ending = [shown, *(f"Warning: {own}" for own in advice), text.summary(model.summary)]
    if report is not None:
        return text.paragraphs(text.report(chosen.title, report), *ending)
    heading = f"{chosen.title} model of {model.target and model.target.name}"
    return text.paragraphs(heading, *ending, "\n".join(_target_note(data) + model.notes))


def evaluate(given: Arguments) -> str:
    data, ids = given.data(), given["technique_ids"]
    runs = [start(own, data, **given.run(own, ids)) for own in ids]
    results = [(run.technique, run.report) for run in runs]
    given.write_report(runs)
    if given["as_json"]:
        return text.as_json([{"technique": own.id} | text.plain(result) for own, result in results])
    reports = [text.report(own.title, result) for own, result in results]
    is_predicted = any(isinstance(result, Evaluation) for _, result in results)
    if is_predicted and len(runs) > 1:
        entries = [Entry(own.title, r, own.id) for own, r in results if isinstance(r, Evaluation)]
        reports.append(
            f"{Leaderboard(entries).headline} `workbench compare` has the whole ranking."
        )
    return text.paragraphs(*reports, *_target_note(data) * is_predicted)
