"""The commands that use a saved model or project. Each returns the text to print."""

from pathlib import Path

from workbench.cli import text
from workbench.cli.arguments import Arguments
from workbench.errors import WorkbenchError, suggest
from workbench.storage.exporting import export_to_file
from workbench.storage.exports import FORMATS
from workbench.storage.exports.rule_tables import rules_frame
from workbench.storage.models import load_model
from workbench.storage.replaying import replay
from workbench.storage.scoring import score
from workbench.storage.scoring.folders import score_folder

_MARKS = {"auto": None, "always": True, "never": False}


def predict(given: Arguments) -> str:
    if (mark := given["mark"]) not in _MARKS:
        raise WorkbenchError(f"--mark is auto, always or never, not “{mark}”.")
    how = {"reasons": given["reasons"], "exact": given["exact"], "rename": given.pairs("rename")}
    how |= {"accept": given["accept"] or (), "mark": _MARKS[mark]}
    paths, how = (given["model"], given["file"], given["output"]), how | given.reading()
    if Path(given["file"]).is_dir():
        scored = score_folder(*paths, scheduler=given["scheduler"], **how)
    elif given["scheduler"]:
        raise WorkbenchError("A cluster scores a folder of Parquet files, not a single file.")
    else:
        scored = score(*paths, **how)
    if given["as_json"]:
        return text.as_json(scored)
    return f"{scored} Saved {given['output']}."


def export(given: Arguments) -> str:
    model, to, output = load_model(given["model"]), given["to"], given["output"]
    if to not in (formats := (*FORMATS, "rules")):
        raise WorkbenchError(f"There is no export format “{to}”. {suggest(to, formats)}")
    options = {name: given[name] for name in ("table", "schema", "dialect") if given[name]}
    if rename := given.pairs("rename"):
        options["columns"] = {wanted: own for own, wanted in rename.items()}
    if options and to != "sql":
        raise WorkbenchError("--table, --schema, --dialect and --rename are only for --to sql.")
    if output is not None:
        notes = export_to_file(model, to, output, str(given["model"]), **options)
        return " ".join([f"Saved {output}.", *notes])
    if to == "rules":
        return rules_frame(model).to_string(index=False)
    return model.export(to, **options).rstrip("\n")


def run(given: Arguments) -> str:
    replayed = replay(given["project"], given["data"], **given.reading())
    runs = [own.run for own in replayed if own.run is not None]
    if runs:
        given.write_report(runs)
    parts = []
    for own in replayed:
        stored = (
            "The same as when it was saved." if own.is_same else f"When saved: {own.stored_score}."
        )
        outcome = f"{own.run.report.headline} {stored}" if own.run else f"Failed. {own.failure}"
        parts.append(f"{own.title}: {outcome}")
    if len(runs) < len(replayed):
        raise WorkbenchError(
            "\n".join([f"{len(replayed) - len(runs)} of the runs failed.", *parts])
        )
    if given["report"] and not runs:
        raise WorkbenchError("The project has no runs to report on.")
    if given["as_json"]:
        return text.as_json(
            [
                {"technique": own.spec.technique, "is_same": earlier.is_same}
                | text.plain(own.report)
                for own, earlier in zip(runs, replayed, strict=True)
            ]
        )
    return "\n".join(parts) or "The project has no runs."
