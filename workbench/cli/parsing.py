"""The commands and their options. This module only parses; others do the work, in a worker."""

from collections.abc import Callable
from concurrent.futures import wait
from importlib import import_module
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.cli.options import (
    DATA,
    RUN,
    Exact,
    Json,
    Metric,
    ModelFile,
    RankBy,
    Read,
    Report,
    Scheduler,
    Technique,
    Techniques,
    Texts,
    baskets,
    option,
    reading,
    recipe,
    source,
)
from workbench.errors import WorkbenchError, WorkerError

app = typer.Typer(
    help="A data-mining workbench. Without a command, it opens the window: workbench [FILE]. "
    "With --safe-mode first, only the built-in plugins load.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
plugin = typer.Typer(help="Write, check and manage plugins.", rich_markup_mode=None)
app.add_typer(plugin, name="plugin")


def _command(
    module: str, *groups: Callable[..., None], under: typer.Typer = app
) -> Callable[[Callable[..., None]], None]:
    """Declare a command, with its own options and those of some groups. The function of the same
    name in ``module`` does its work."""

    def declare(own: Callable[..., None]) -> None:
        def call(**options: Any) -> None:
            _run(module, own.__name__, options)

        parameters = [
            parameter.replace(kind=Parameter.KEYWORD_ONLY)
            for function in (own, *groups)
            for parameter in signature(function).parameters.values()
        ]
        call.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        under.command(own.__name__.rstrip("_"), help=own.__doc__)(call)

    return declare


@_command("commands")
def techniques(
    technique: Annotated[str | None, typer.Argument(metavar="[ID]")] = None, as_json: Json = False
) -> None:
    """List the techniques, or describe one with its parameters."""


@_command("commands")
def steps(
    step: Annotated[str | None, typer.Argument(metavar="[ID]")] = None, as_json: Json = False
) -> None:
    """List the preparation steps, or describe one with its parameters."""


@_command("commands", *DATA)
def describe(as_json: Json = False) -> None:
    """Show how a file is read: its columns, kinds and roles, and what may mislead."""


@_command("commands", *DATA, recipe)
def prepare(
    output: Annotated[
        Path | None, option("--output -o", "Save as .csv, .tsv, .xlsx, .arff or .parquet.")
    ] = None,
    exact: Exact = False,
) -> None:
    """Put a file through steps, if any, and save it in any format."""


@_command("commands", *DATA, *RUN, baskets)
def fit(
    technique: Technique,
    output: Annotated[Path | None, option("--output -o", "Save the model, as a .wbm file.")] = None,
    report: Report = None,
    as_json: Json = False,
) -> None:
    """Fit a technique to all the rows, and show the model."""


@_command("commands", *DATA, *RUN)
def evaluate(
    technique_ids: Annotated[list[str], option("--technique -t", "Can be repeated.", "ID")],
    report: Report = None,
    as_json: Json = False,
) -> None:
    """Score techniques on rows that they did not learn from."""


@_command("assessing", *DATA, *RUN)
def compare(
    technique_ids: Techniques = None,
    rank_by: RankBy = None,
    floor: Annotated[
        str | None, option("--floor", "Rank only the runs that reach this.", "METRIC=VALUE")
    ] = None,
    against: Annotated[
        str | None, option("--against", "Judge against this id or 'baseline', not the leader.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Rank techniques on the same folds; without -t, all that suit the target."""


@_command("assessing", reading, *RUN)
def experiment(
    files: Annotated[list[str], typer.Argument(metavar="FILE...")],
    technique_ids: Techniques = None,
    rank_by: RankBy = None,
    as_json: Json = False,
) -> None:
    """Rank techniques across several files."""


@_command("assessing", *DATA, *RUN)
def curve(
    technique: Technique,
    kind: Annotated[
        str,
        option(
            "--of",
            "roc, precision-recall, lift, gains, calibration, predicted, residuals or learning.",
        ),
    ] = "roc",
    metric: Metric = None,
    as_json: Json = False,
) -> None:
    """Print the points of a curve as CSV."""


@_command("assessing", *DATA, *RUN)
def importance(technique: Technique, metric: Metric = None, as_json: Json = False) -> None:
    """Show how much a model relies on each input, on held-out rows."""


@_command("assessing", *DATA, *RUN)
def explain(
    technique: Technique, row: Annotated[int, option("--row", "Counted from 1.")] = 1
) -> None:
    """Show why a model predicts what it does for a row."""


@_command("using", source)
def predict(
    model: ModelFile,
    output: Annotated[
        Path, option("--output -o", "Where to write: .csv, .csv.gz, .tsv, .xlsx or .parquet.")
    ],
    reasons: Annotated[bool, option("--reasons", "Add the rule that fired.")] = False,
    rename: Annotated[
        Texts, option("--rename", "Use a column under another name.", "ITS=MODEL'S")
    ] = None,
    accept: Annotated[
        Texts, option("--accept", "Score although nearly all of this column is unusable.", "COLUMN")
    ] = None,
    mark: Annotated[
        str, option("--mark", "Add the column out_of_range: auto (if needed), always or never.")
    ] = "auto",
    exact: Exact = False,
    read: Read = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Write a file's rows with a saved model's predictions beside them.

    FILE can also be a folder of Parquet files; --output is then a new folder.
    """


@_command("using")
def export(
    model: ModelFile,
    to: Annotated[str, option("--to", "sql, python, pmml, dot or rules.")],
    table: Annotated[str | None, option("--table", "For SQL: the table to select from.")] = None,
    schema: Annotated[str | None, option("--schema", "For SQL: the table's schema.")] = None,
    dialect: Annotated[
        str | None, option("--dialect", "For SQL: sqlite (default) or postgresql.")
    ] = None,
    rename: Annotated[
        Texts, option("--rename", "For SQL: use a column under another name.", "ITS=MODEL'S")
    ] = None,
    output: Annotated[Path | None, option("--output -o", "A file, in place of printing.")] = None,
) -> None:
    """Translate a saved model for another program."""


@_command("using")
def run(
    project: Annotated[Path, typer.Argument(metavar="PROJECT", help="A .wbp file.")],
    data: Annotated[str | None, option("--data", "New data in place of its own.", "FILE")] = None,
    read: Read = None,
    report: Report = None,
    as_json: Json = False,
) -> None:
    """Run a project's runs again, without a window."""


@_command("plugins", under=plugin)
def new(
    name: Annotated[
        Path, typer.Argument(metavar="NAME", help="The folder, and the technique's id.")
    ],
    task: Annotated[
        str, option("--task", "classification (default), regression, clustering or association.")
    ] = "classification",
) -> None:
    """Start a plugin: an installable, typed and tested package."""


@_command("plugins", under=plugin)
def check(
    path: Annotated[
        Path, typer.Argument(metavar="PATH", help="A .py file, or a package's folder.")
    ],
) -> None:
    """Test that a plugin keeps the contract."""


@_command("plugins", under=plugin)
def list_(as_json: Json = False) -> None:
    """List the plugins with their status, and the plugin folder."""


@_command("plugins", under=plugin)
def enable(name: Annotated[str, typer.Argument(metavar="NAME")]) -> None:
    """Switch a plugin on."""


@_command("plugins", under=plugin)
def disable(name: Annotated[str, typer.Argument(metavar="NAME")]) -> None:
    """Switch a plugin off."""


def _run(module: str, command: str, options: dict[str, Any]) -> None:
    """Run a command in a worker, where a broken plugin can be survived and named."""
    from workbench.engine.processes.worker import Worker

    worker = Worker()
    try:
        answer = worker.submit(_in_worker, module, command, options).future
        while not answer.done():
            wait([answer], 0.2)  # on Windows, Ctrl+C cannot interrupt a wait
        typer.echo(answer.result())
    except WorkbenchError as error:
        details = error.details if isinstance(error, WorkerError) else ""
        typer.echo(f"{details}Error: {error}", err=True)
        raise typer.Exit(1) from None
    finally:
        worker.close()


def _in_worker(host: object, module: str, command: str, options: dict[str, Any]) -> str:
    from workbench.cli.arguments import Arguments

    return str(getattr(import_module(f"{__package__}.{module}"), command)(Arguments(options)))
