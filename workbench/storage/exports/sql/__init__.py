"""A model as one SELECT over a table."""

from collections.abc import Mapping

from workbench.api.structures import Definition, ModelRules, ModelTree, Rules, Stage, Trees
from workbench.data.columns import Column
from workbench.engine.models.fitted import FittedModel
from workbench.errors import WorkbenchError, suggest
from workbench.learning.formulas.tree import Call
from workbench.storage.exports.branching import remark
from workbench.storage.exports.program import Program, names_made, program_of, titles_of
from workbench.storage.exports.sql.cells import cell_of, label_of
from workbench.storage.exports.sql.dialects import DIALECTS, REAL
from workbench.storage.exports.sql.formulas import Writer, real
from workbench.storage.exports.sql.query import Query, Sql, quoted
from workbench.storage.exports.sql.rules import combined_rules, mean_of_rules
from workbench.storage.exports.sql.trees import equation_reached, mean_of_trees
from workbench.storage.scoring.predictions import free_names

ROW = "scored_row"


def to_sql(
    model: FittedModel,
    table: str = "data",
    schema: str | None = None,
    dialect: str = "sqlite",
    columns: Mapping[str, str] | None = None,
) -> str:
    """The rows of ``table``, numbered, with ``prediction`` and each class's probability.

    ``columns`` gives the table's name for any of the model's columns that it calls otherwise.
    """
    if dialect not in DIALECTS:
        raise WorkbenchError(f"There is no SQL dialect “{dialect}”. {suggest(dialect, DIALECTS)}")
    if not isinstance(table, str) or not table:
        raise WorkbenchError("Give the name of the table to score.")
    in_table = titles_of(model)
    if unknown := sorted((columns or {}).keys() - in_table.keys()):
        raise WorkbenchError(
            f"The model has no column “{unknown[0]}”. {suggest(unknown[0], in_table)}"
        )
    in_table |= columns or {}
    program, row = program_of(model), ROW
    while row in map(str.lower, in_table.values()):
        row += "_"
    writer = Writer(Query(row), DIALECTS[dialect])
    for column in program.sources:
        name, keeps_new = column.name, column.name in program.open_sources
        writer.values[name] = cell_of(writer, column, in_table[name], keeps_new, model.reading)
    for stage in [*program.stages, *program.deciding]:
        for name, value in zip(names_made(stage), _values(writer, stage), strict=True):
            writer.values[name] = writer.query.column(name, value)
    results = _results(writer, program)
    names = free_names(list(results), list(in_table.values()))
    names = [_shortened(name, at, writer.dialect.longest_name) for at, name in enumerate(names)]
    results = dict(zip(names, results.values(), strict=True))
    source, number = ".".join(quoted(name) for name in (schema, table) if name), quoted(row)
    steps = writer.query.steps('"numbered rows" AS t', list(results.values()))
    numbering = f"  SELECT ROW_NUMBER() OVER () AS {number}, t.* FROM {source} AS t"
    names = ["numbered rows", *(f"step {at + 1}" for at in range(len(steps)))]
    # Without MATERIALIZED, each column's formula would be copied to wherever it is used.
    named = ",\n".join(
        f"{quoted(name)} AS MATERIALIZED (\n{select}\n)"
        for name, select in zip(names, [numbering, *steps], strict=True)
    )
    added = "".join(f",\n  {own.text} AS {quoted(name)}" for name, own in results.items())
    subject = remark(program.target.name) if program.target else "clusters"
    return (
        f"/* {remark(program.title)}: predicts {subject}. For {writer.dialect.title}. */\n"
        f'WITH {named}\nSELECT t.*{added}\nFROM "numbered rows" AS t\n'
        f"JOIN {quoted(names[-1])} AS s ON s.{number} = t.{number}\nORDER BY t.{number}\n"
    )


def _shortened(name: str, number: int, longest: int | None) -> str:
    """A name that the database would cut ends in its class's number, to stay distinct."""
    if longest is None or len(name.encode()) <= longest:
        return name
    ending = f" #{number}"
    return name.encode()[: longest - len(ending)].decode(errors="ignore") + ending


def _values(writer: Writer, stage: Stage) -> list[Sql]:
    match stage:
        case Definition(formula=Call(arguments=(_, subject)), matches=Column() as column):
            return [label_of(writer, writer.formula(subject), column)]
        case Definition():
            value = writer.formula(stage.formula)
            if writer.is_extreme(stage.formula):
                writer.extreme.add(stage.name)
            # PostgreSQL would compute with a CASE of constants in decimal, not as the model does.
            is_decimal = stage.formula.type == "number" and writer.dialect.title == "PostgreSQL"
            return [writer.query.filled(REAL, value) if is_decimal else value]
        case Trees():
            return mean_of_trees(writer, stage)
        case Rules():
            return combined_rules(writer, stage)
        case ModelTree():
            return [equation_reached(writer, stage)]
        case ModelRules():
            return [mean_of_rules(writer, stage)]


def _results(writer: Writer, program: Program) -> dict[str, Sql]:
    def final(name: str, template: str = "{}") -> Sql:
        column = writer.values[name]
        return column._replace(text=template.replace("{}", f"s.{column.text}", 1))

    target, outputs = program.target, [own.name for own in program.outputs]
    if target is None or program.choice is None:
        return {"prediction": final(outputs[0], "{}" if target else "CAST({} AS INTEGER)")}
    whens = " ".join(f"WHEN {at} THEN {own}" for at, own in enumerate(_classes(writer, target)))
    pairs = zip(target.labels, outputs, strict=True)
    probabilities = {f"probability_{label}": final(name) for label, name in pairs}
    return {"prediction": final(program.choice.name, f"CASE {{}} {whens} END"), **probabilities}


def _classes(writer: Writer, target: Column) -> list[str]:
    """Each class in the type that it has in the data."""
    kinds = {type(value) for value in target.values}
    if kinds in ({bool}, {int}):
        return [label.upper() for label in target.labels]
    if kinds <= {int, float}:
        return [real(float(value)) for value in target.values]
    return [writer.text(label) for label in target.labels]
