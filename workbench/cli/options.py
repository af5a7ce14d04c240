"""Options that several commands share. Each group is the signature of a function."""

from pathlib import Path
from typing import Annotated, Any

import typer

Texts = list[str] | None
_SPEC = "'KIND; NAME=VALUE; …'"


def option(flag: str, help_: str, metavar: str | None = None) -> Any:
    return typer.Option(*flag.split(), metavar=metavar, help=help_, show_default=False)


Json = Annotated[bool, option("--json", "Print JSON.")]
Technique = Annotated[str, option("--technique -t", "A technique's id.", "ID")]
Techniques = Annotated[Texts, option("--technique -t", "Can be repeated.", "ID")]
Metric = Annotated[str | None, option("--metric", "By default, one that suits the target.")]
RankBy = Annotated[
    str | None, option("--rank-by", "By default, one that suits the target.", "METRIC")
]
Exact = Annotated[bool, option("--exact", "In a CSV, leave text that looks like a formula alone.")]
Read = Annotated[
    Texts,
    option(
        "--read",
        "Set a reader option: encoding, delimiter, header_row, decimal, date_order, missing, "
        "sheet, table or query.",
        "OPTION=VALUE",
    ),
]
Report = Annotated[Path | None, option("--report", "Also write a report: .html or .pdf.")]
Scheduler = Annotated[
    str | None, option("--scheduler", "Work on the Dask cluster at this address.", "ADDRESS")
]
ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A .wbm file.")]


def source(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A data file, or a database's URL.")],
) -> None: ...


def reading(
    target: Annotated[str | None, option("--target", "The column to predict.", "COLUMN")] = None,
    kinds: Annotated[
        Texts, option("--kind", "numeric, nominal, date or text.", "COLUMN=KIND")
    ] = None,
    roles: Annotated[
        Texts, option("--role", "input, id, weight or ignored.", "COLUMN=ROLE")
    ] = None,
    weights: Annotated[
        str | None, option("--weights", "What the weights are: counts or sampling.", "MEANING")
    ] = None,
    read: Read = None,
) -> None: ...


def recipe(
    steps: Annotated[
        Texts, option("--step", "Add a step, such as 'select; keep=10'.", _SPEC)
    ] = None,
    seed: Annotated[int, option("--seed", "The seed of all random choices.")] = 0,
) -> None: ...


def learning(
    settings: Annotated[
        Texts, option("--set", "Set a parameter; ID.NAME names one technique's.", "NAME=VALUE")
    ] = None,
    positive: Annotated[str | None, option("--positive", "The class of interest.", "CLASS")] = None,
    tune: Annotated[
        str | None, option("--tune", "Tune: grid, or such as 'random; most=30; k=1 50'.", _SPEC)
    ] = None,
    decision: Annotated[
        str | None,
        option("--decision", "A rule: f1, or such as 'recall; accuracy=99%'.", _SPEC),
    ] = None,
    edits: Annotated[
        Texts, option("--edit", "Edit a tree, such as 'prune; node=3', or 'none'.", _SPEC)
    ] = None,
) -> None: ...


def testing(
    folds: Annotated[
        int | None, option("--folds", "Cross-validation folds; 10 by default.")
    ] = None,
    repeats: Annotated[int, option("--repeats", "Repeat it with new folds.")] = 1,
    group: Annotated[str | None, option("--group", "Never split its groups.", "COLUMN")] = None,
    time: Annotated[str | None, option("--time", "Predict forward in it.", "COLUMN")] = None,
    leave_one_out: Annotated[bool, option("--leave-one-out", "A fold for each row.")] = False,
    bootstrap: Annotated[int | None, option("--bootstrap", "This many samples.")] = None,
    split: Annotated[float | None, option("--split", "Train on this share, such as 0.66.")] = None,
    test: Annotated[Path | None, option("--test", "Test on the rows of this file.")] = None,
    on_training: Annotated[
        bool, option("--on-training", "Test on the training rows (optimistic).")
    ] = False,
    independent: Annotated[
        bool, option("--independent", "Ignore groups, copies and order in time: random folds.")
    ] = False,
    scheduler: Scheduler = None,
) -> None: ...


def baskets(
    layout: Annotated[
        str | None, option("--layout", "Of baskets: lines, flags, pairs or table.")
    ] = None,
    order: Annotated[str | None, option("--order", "With pairs: the order.", "COLUMN")] = None,
    item: Annotated[str | None, option("--item", "With pairs: the item.", "COLUMN")] = None,
) -> None: ...


DATA = (source, reading)
RUN = (recipe, learning, testing)
