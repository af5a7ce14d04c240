"""A model as a Python module that needs nothing but the standard library."""

from collections.abc import Callable, Iterable, Sequence

from workbench.api.structures import Definition, ModelRules, ModelTree, Rules, Stage, Trees
from workbench.data.columns import Column, Value
from workbench.data.readers.table import UTC_TIMES
from workbench.engine.models.fitted import FittedModel
from workbench.learning.conditions import merged
from workbench.learning.formulas.tree import Call, Field
from workbench.learning.trees.structure import Tree
from workbench.storage.exports.branching import cases_at, remark, splits_in_order, undecided_at
from workbench.storage.exports.program import Program, names_made, program_of
from workbench.storage.exports.python.formulas import expression, literal, set_of, test_of, value_of
from workbench.storage.exports.python.helpers import helpers_for

_FOR_CLASSES = '''\
def predict(row: dict):
    """The predicted class."""
    return CLASSES[int(_choose(_compute(row)))]


def predict_proba(row: dict) -> dict:
    """The probability of each class."""
    x = _compute(row)
    return dict(zip(CLASSES, [{}]))'''
_FOR_NUMBERS = '''\
def predict(row: dict) -> {0}:
    """The predicted {1}."""
    x = _compute(row)
    return {0}({2})'''


def to_python(model: FittedModel) -> str:
    """A module with ``predict(row)`` and, for classes, ``predict_proba(row)``."""
    program, module = program_of(model), _Module()
    target, outputs = program.target, ", ".join(map(expression, program.outputs))
    reading = [_reading(column, program, UTC_TIMES in model.reading) for column in program.sources]
    steps = [
        "row, x = by_name(row), {}",
        *reading,
        *map(module.statement, program.stages),
        "return x",
    ]
    computing = [_function("_compute(row)", steps)]
    if target and program.choice:
        choosing = [
            *map(module.statement, program.deciding),
            f"return {expression(program.choice)}",
        ]
        computing.append(_function("_choose(x)", choosing))
        classes = f"CLASSES = [{', '.join(map(_class, target.values))}]"
        public = [classes, _FOR_CLASSES.format(outputs)]
    else:
        kind = ("float", "number") if target else ("int", "cluster, counting from 0")
        public = [_FOR_NUMBERS.format(*kind, outputs)]
    code = "\n\n\n".join([*public, *computing, *module.functions])
    imports, helpers = helpers_for(code)
    head = (
        f'"""{remark(program.title)}: predicts {remark(target.name) if target else "clusters"}.\n\n'
        "A row is a dict of cells by column name. None, NaN, an empty text and an absent key are "
        'missing.\n"""'
    )
    return "\n\n\n".join(["\n\n".join([head, "\n".join(imports)]), code, *helpers]) + "\n"


def _class(value: Value) -> str:
    return repr(value) if type(value) in (bool, int) else literal(value)


def _reading(column: Column, program: Program, utc_times: bool) -> str:
    name = literal(column.name)
    if column.kind == "date" and utc_times:
        return f"x[{name}] = date_in(row, {name}, read_date)"
    if not column.is_nominal:
        return f"x[{name}] = {'date' if column.kind == 'date' else 'number'}_in(row, {name})"
    keeps_new = ", keeps_new=True" * (column.name in program.open_sources)
    return f"x[{name}] = label_in(row.get({name}), {set_of(column.labels)}{keeps_new})"


def _function(signature: str, lines: Iterable[str]) -> str:
    return "\n    ".join([f"def {signature}:", *lines])


def _tuple(items: Iterable[str]) -> str:
    listed = list(items)
    return f"({', '.join(listed)}{',' * (len(listed) == 1)})"


class _Module:
    """Gathers the ``functions`` for trees and rules, while stages become statements."""

    def __init__(self) -> None:
        self.functions: list[str] = []
        self._count = 0

    def statement(self, stage: Stage) -> str:
        names = ", ".join(map(value_of, names_made(stage)))
        match stage:
            case Definition(formula=Call(arguments=(_, subject)), matches=Column() as column):
                return f"{names} = label_in({expression(subject)}, {set_of(column.labels)})"
            case Definition():
                return f"{names} = {expression(stage.formula)}"
            case Trees():
                roots = []
                for tree, estimates in zip(stage.trees, stage.estimates, strict=True):
                    results = [_tuple(map(literal, own)) for own in estimates.tolist()]
                    roots.append(self._tree(tree, stage.fields, results.__getitem__))
                if len(roots) == 1:
                    return f"[{names}] = descend({roots[0]}, x, {len(stage.names)})"
                return f"[{names}] = mean_of_trees([{', '.join(roots)}], x, {len(stage.names)})"
            case ModelTree(equations=own):
                root = self._tree(stage.tree, stage.fields, lambda at: f"({expression(own[at])},)")
                return f"[{names}] = descend({root}, x, 1)"
            case Rules():
                results = [_tuple(map(literal, own)) for own in stage.estimates.tolist()]
                found, size = self._rules(stage, results), len(stage.names)
                combined = {
                    "first": f"next({found}, [0.0] * {size})",
                    "nearest": f"nearest_rule({found}, {size})",
                    "sum": f"combined(operator.add, {found}, {size})",
                    "max": f"combined(max, {found}, {size})",
                }
                return f"[{names}] = {combined[stage.combining]}"
            case ModelRules():
                return (
                    f"{names} = mean_of({self._rules(stage, [*map(expression, stage.equations)])})"
                )

    def _tree(self, tree: Tree, fields: Sequence[Field], result: Callable[[int], str]) -> str:
        """A function for each split, so that nothing is nested however deep the tree is."""
        self._count += 1

        def onward(node: int) -> str:
            return result(node) if tree.is_leaf[node] else f"_tree_{self._count}_node_{node}"

        def returning(node: int) -> str:
            outcome = f"  # {remark(tree.outcome_label(node))}" if tree.is_leaf[node] else ""
            return f"return {onward(node)}{outcome * tree.target.is_nominal}"

        for node in splits_in_order(tree):
            lines = []
            for own, child in cases_at(tree, node):
                test = test_of(own, tree.inputs[own.column], fields[own.column].name)
                lines += [f"if {test}:", f"    {returning(child)}"]
            sharing = undecided_at(tree, node)
            if len(sharing) > 1:
                parts = ", ".join(f"({literal(tree.weight[c])}, {onward(c)})" for c in sharing)
                lines.append(f"return [{literal(tree.weight[node])}, {parts}]  # a blend")
            else:
                lines.append(returning(sharing[0]) if sharing else f"return {result(node)}")
            self.functions.append(_function(f"{onward(node)}(x)", lines))
        return onward(0)

    def _rules(self, stage: Rules | ModelRules, results: Sequence[str]) -> str:
        self._count += 1
        rules, lines = stage.rules, []
        is_nearest = isinstance(stage, Rules) and stage.combining == "nearest"
        for rule, result in enumerate(results):
            tests = [
                test_of(own, rules.inputs[own.column], stage.fields[own.column].name)
                for own in (merged if is_nearest else list)(rules.conditions_of(rule))
            ]
            outcome = f"  # {remark(rules.outcome_label(rule))}" * rules.target.is_nominal
            if is_nearest:
                lines.append(f"yield [{', '.join(tests)}], {result}{outcome}")
            else:
                lines += [f"if {' and '.join(tests) or True}:", f"    yield {result}{outcome}"]
        self.functions.append(_function(f"_rules_{self._count}(x)", lines or ["yield from ()"]))
        return f"_rules_{self._count}(x)"
