"""Giving a parsed formula its types, with every conversion made explicit."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from workbench.data.columns import Column, counted, label_of
from workbench.errors import WorkbenchError, suggest
from workbench.learning.formulas import building
from workbench.learning.formulas.dates import read_local_date
from workbench.learning.formulas.functions import COMPARISONS, FUNCTIONS
from workbench.learning.formulas.operations import read_number, read_truth, respell
from workbench.learning.formulas.parsing import parse
from workbench.learning.formulas.tokens import mistake, spell_name, spell_text
from workbench.learning.formulas.tree import Call, Constant, Field, Node, Type

_NOUNS = {"number": "a number", "text": "text", "date": "a date", "condition": "a condition"}
_CONVERSIONS = {
    ("number", "text"): "text",
    ("date", "text"): "write_date",
    ("condition", "text"): "write_truth",
    ("condition", "number"): "count_truth",
    ("text", "number"): "number",
    ("text", "date"): "read_local_date",
    ("text", "condition"): "read_truth",
}
_READERS = {"number": read_number, "date": read_local_date, "condition": read_truth}
_ADVICE = {
    "number": "Text is joined with &, and number(…) makes text that is no number missing.",
    "date": 'Write a date in quotes, year first: "2024-01-31".',
    "condition": "Compare it with something, using =, < or >.",
}
_MOST_LABELS_SEARCHED = 2_000


def check(
    source: str, columns: Sequence[Column], gives: Type | None = None, labels: bool = False
) -> Node:
    """The typed tree of a formula. With ``labels``, one that its column lacks is a mistake."""
    checker = _Checker(source, columns, labels)
    tree = checker.typed(parse(source, (column.name for column in columns)))
    return checker.converted(tree, gives) if gives else tree


class _Checker:
    def __init__(self, source: str, columns: Sequence[Column], checks_labels: bool) -> None:
        self._source = source
        self._columns = {column.name: column for column in columns}
        self._checks_labels = checks_labels
        self._labels = cache(lambda name: dict.fromkeys(self._columns[name].labels))

    def typed(self, node: Node) -> Node:
        if isinstance(node, Constant):
            return node
        if isinstance(node, Field):
            if node.name not in self._columns:
                raise self._mistake(node, f"There is no column “{node.name}”. {self._hint(node)}")
            return replace(node, type=building.field(self._columns[node.name]).type)
        if node.function == "+":
            return self._sum(node)
        arguments = [self.typed(argument) for argument in node.arguments]
        if node.function in ("number", "text", "date") and len(arguments) == 1:
            return self._cast(node, arguments[0])
        self._count(node)
        if node.function in COMPARISONS or node.function == "in":
            arguments = self._compared(node, arguments)
        function = FUNCTIONS[node.function]
        slots = function.slots(len(arguments))
        pairs = list(zip(arguments, slots, strict=True))
        alike = self._common_type(node, [own for own, slot in pairs if slot == "alike"])
        taken = (self.converted(own, alike if slot == "alike" else slot) for own, slot in pairs)
        gives = alike if function.gives == "alike" else function.gives
        return Call("&" if node.function == "concat" else node.function, (*taken,), gives, node.at)

    def converted(self, node: Node, wanted: Type) -> Node:
        """A value as another type, where that loses nothing."""
        if wanted in (node.type, "unknown"):
            return node
        problem = f"{_subject(node)} is {_NOUNS[node.type]}, but {_NOUNS[wanted]} is needed."
        if node.type == "text":
            read = _READERS[wanted]
            if isinstance(node, Constant) and (value := read(str(node.value))) is not None:
                return Constant(value, wanted, node.at)
            if isinstance(node, Field):
                odd = next((own for own in self._labels(node.name) if read(own) is None), None)
                if odd is None:
                    return _conversion(node, wanted)
                problem = f"“{node.name}” holds “{odd[:40]}”, but {_NOUNS[wanted]} is needed."
        elif (node.type, wanted) in _CONVERSIONS:
            return _conversion(node, wanted)
        advice = _ADVICE["date" if node.type == "date" and wanted == "number" else wanted]
        raise self._mistake(node, f"{problem} {advice}")

    def _cast(self, call: Call, value: Node) -> Node:
        wanted = FUNCTIONS[call.function].gives
        assert wanted != "alike"
        if value.type == wanted == "date":
            return Call("whole_day", (value,), "date", call.at)
        if value.type == "text" != wanted and not isinstance(value, Constant):
            return _conversion(value, wanted)
        return self.converted(value, wanted)

    def _count(self, call: Call) -> None:
        function, count = FUNCTIONS[call.function], len(call.arguments)
        most = len(function.takes)
        least = most - function.optional
        if call.function == "in" and count < least:
            raise self._mistake(call, "The list after “in” is empty.")
        if count < least or (count > most and not function.repeats):
            start = "at least " if function.repeats else f"{least} or " * (least < most)
            usage = f": {function.usage}" * bool(function.usage)
            raise self._mistake(
                call, f"{call.function} takes {start}{counted(most, 'value')}{usage}."
            )

    def _sum(self, call: Call) -> Node:
        """Days can be added to a date, and one date taken from another."""
        terms, dates = [], 0
        for term in call.arguments:
            taken_away = (
                term.arguments if isinstance(term, Call) and term.function == "negate" else ()
            )
            value = self.typed(taken_away[0] if taken_away else term)
            if value.type == "date" or _spells_date(value):
                value = self.converted(value, "date")
                dates += -1 if taken_away else 1
            else:
                value = self.converted(value, "number")
            terms.append(Call("negate", (value,), "number", term.at) if taken_away else value)
        if dates not in (0, 1):
            raise self._mistake(call, "You can add days to a date, or subtract two dates.")
        return Call("+", tuple(terms), "date" if dates else "number", call.at)

    def _common_type(self, call: Call, values: Sequence[Node]) -> Type:
        types = {value.type for value in values}
        is_choice = call.function in ("if", "coalesce")
        if is_choice and any(own.type == "text" and not _spells_date(own) for own in values):
            # coalesce(age, "unknown") would silently turn a column of numbers into labels.
            if all(own.type == "text" or isinstance(own, Constant) for own in values):
                return "text"
            if types != {"text"}:
                raise self._mistake(
                    call,
                    f"The results of {call.function} mix text with other values. "
                    "Put text(…) around those, if you want labels.",
                )
        order: tuple[Type, ...] = ("date", "number", "condition")
        return next((own for own in order if own in types), "text")

    def _compared(self, call: Call, values: list[Node]) -> list[Node]:
        """The two sides, or a value and its list, with labels made fit to compare."""
        for item in values[1:] if call.function == "in" else ():
            if not isinstance(item, Constant):
                raise self._mistake(item, "A list holds only numbers, and text in quotes.")
        is_turned = len(values) == 2 and isinstance(values[0], Constant)
        subject, *others = values[::-1] if is_turned else values
        constants = [own for own in others if isinstance(own, Constant)]
        if call.function not in ("=", "!=", "in"):
            return self._in_label_order(call, values)
        types = {own.type for own in constants}
        if subject.type != "text" or not types or not types <= {"text", "number"}:
            return values
        has_numbers = "number" in types
        spell = respell if has_numbers else str
        spelt = [Constant(spell(label_of(own.value)), "text", own.at) for own in constants]
        self._require_labels(subject, spelt, has_numbers)
        return [Call("respell", (subject,), "text", subject.at) if has_numbers else subject, *spelt]

    def _in_label_order(self, call: Call, values: list[Node]) -> list[Node]:
        """Ordered labels, such as months, are less or greater by that order, not the alphabet's."""
        fields = [own for own in values if isinstance(own, Field)]
        ordered = [own for own in fields if self._columns[own.name].ordered]
        if not ordered or any(own.type != "text" for own in values):
            return values
        labels = self._labels(ordered[0].name)
        for other in fields:
            if not self._labels(other.name).keys() <= labels.keys():
                raise self._mistake(call, "These columns have different labels, so no one order.")
        self._require_labels(ordered[0], [own for own in values if isinstance(own, Constant)])
        order = [Constant(label, "text") for label in labels]
        return [Call("position", (own, *order), "number", own.at) for own in values]

    def _require_labels(
        self, subject: Node, constants: Sequence[Constant], as_numbers: bool = False
    ) -> None:
        if not self._checks_labels or not isinstance(subject, Field):
            return
        labels = self._labels(subject.name)
        known = set(map(respell, labels)) if as_numbers else labels
        for constant in constants:
            if (label := str(constant.value)) not in known:
                hint = suggest(label, labels) if len(labels) <= _MOST_LABELS_SEARCHED else ""
                if label in ("", "?"):
                    hint = f"For empty cells, write missing({spell_name(subject.name)})."
                raise self._mistake(constant, f"“{subject.name}” is never “{label}”. {hint}")

    def _hint(self, field: Field) -> str:
        rest = self._source[field.at :]
        for name in sorted(self._columns, key=len, reverse=True):
            if rest.startswith(name) and len(name) > len(field.name):
                return f"Write {spell_name(name)}, with the brackets."
        if any(field.name in column.values for column in self._columns.values()):
            return f"A label goes in quotes: {spell_text(field.name)}."
        return suggest(field.name, self._columns)

    def _mistake(self, node: Node, message: str) -> WorkbenchError:
        return mistake(self._source, node.at, message)


def _conversion(node: Node, wanted: Type) -> Node:
    return Call(_CONVERSIONS[node.type, wanted], (node,), wanted, node.at)


def _spells_date(node: Node) -> bool:
    text = str(node.value) if isinstance(node, Constant) else ""
    return "-" in text and read_local_date(text) is not None


def _subject(node: Node) -> str:
    if isinstance(node, Constant) and node.type == "text":
        return f"“{str(node.value)[:40]}”"
    return f"“{node.name}”" if isinstance(node, Field) else "This"
