"""From the text of a formula to a tree whose types are not yet known."""

import math
from collections.abc import Iterable

from workbench.errors import WorkbenchError, suggest
from workbench.learning.formulas.functions import ALIASES, COMPARISONS, NAMED
from workbench.learning.formulas.tokens import Token, mistake, tokenise
from workbench.learning.formulas.tree import Call, Constant, Field, Node, walk

LONGEST = 20_000
DEEPEST = 40

_OR, _AND, _NOT, _COMPARISON, _JOIN, _SUM, _PRODUCT, _SIGN, _POWER = range(1, 10)
_STRENGTHS = {
    "or": _OR,
    "and": _AND,
    "&": _JOIN,
    "+": _SUM,
    "-": _SUM,
    "^": _POWER,
    **dict.fromkeys((*COMPARISONS, "in", "not", "is"), _COMPARISON),
    **dict.fromkeys(("*", "/", "mod"), _PRODUCT),
}
_TOO_DEEP = f"A formula can be at most {DEEPEST} levels deep. Split it into several columns."
_STRAYS = {
    ")": "This “)” closes nothing.",
    ",": "A comma belongs only between a function's values. Write numbers like 1234.5.",
    ";": "Put commas between a function's values, and write numbers like 1234.5.",
    "%": "Write 5% as 0.05, and a remainder as a mod b.",
    "&&": "Write “and” instead of “&&”.",
    **dict.fromkeys(("|", "||"), "Write “or” between conditions, or & to join text."),
    "!": "Write “not” instead of “!”.",
}


def parse(source: str, names: Iterable[str] = ()) -> Node:
    """``names`` are the columns, in which a full-width sign is no operator."""
    if not source.strip():
        raise WorkbenchError("The formula is empty. Type one first.")
    if len(source) > LONGEST:
        raise WorkbenchError(f"A formula can be at most {LONGEST:,} characters long.")
    parser = _Parser(source, names)
    parser.accept("=")  # a habit from spreadsheets
    tree = parser.expression()
    if parser.next.kind != "end":
        raise parser.stray()
    for node, depth in walk(tree):
        if depth > DEEPEST:
            raise mistake(source, node.at, _TOO_DEEP)
    return tree


class _Parser:
    def __init__(self, source: str, names: Iterable[str]) -> None:
        self._source = source
        self._tokens = tokenise(source, names)
        self._depth = 0
        self.next = next(self._tokens)

    def accept(self, symbol: str) -> bool:
        found = self._sees(symbol)
        if found:
            self._take()
        return found

    def expression(self, above: int = 0) -> Node:
        """As much as is held together by operators stronger than ``above``."""
        self._depth += 1
        if self._depth > DEEPEST:
            raise self._mistake(self.next, _TOO_DEEP)
        left = self._operand()
        while (strength := self._next_strength()) > above:
            left = self._comparison(left) if strength == _COMPARISON else self._operation(left)
        self._depth -= 1
        return left

    def stray(self) -> WorkbenchError:
        """The error for what follows a complete value, and should not."""
        token = self.next
        if token.kind == "symbol":
            message = _STRAYS.get(token.text, f"“{token.text}” cannot stand here.")
        else:
            message = "An operator is missing, or a name with spaces needs [square brackets]."
        return self._mistake(token, message)

    def _operation(self, left: Node) -> Node:
        strength, (_, operator, at) = self._next_strength(), self._take()
        right = self.expression(strength - (operator == "^"))  # 2^3^2 is 2^(3^2)
        if operator == "-":
            operator, right = "+", _negated(right, at)
        is_chain = operator in ("+", "*", "&", "and", "or")
        if is_chain and isinstance(left, Call) and left.function == operator:
            return Call(operator, (*left.arguments, right), at=left.at)
        return Call(operator, (left, right), at=left.at)

    def _comparison(self, left: Node) -> Node:
        token = self._take()
        is_denied = token.text == "not" or (token.text == "is" and self.accept("not"))
        if token.text in COMPARISONS:
            tree = Call(token.text, (left, self.expression(_COMPARISON)), at=left.at)
        elif token.text == "is":
            if self._take().text.lower() not in ("missing", "null"):
                raise self._mistake(token, "Write “is missing”, or compare values with =.")
            tree = Call("missing", (left,), at=left.at)
        elif (token.text == "in" or self.accept("in")) and self._sees("("):
            tree = Call("in", (left, *self._values()), at=left.at)
        else:
            raise self._mistake(token, "Write a list like this: x in (1, 2), or x not in (1, 2).")
        if self._next_strength() == _COMPARISON:
            raise self._mistake(self.next, "Join comparisons with “and”: 1 < x and x < 5.")
        return Call("not", (tree,), at=left.at) if is_denied else tree

    def _operand(self) -> Node:
        kind, text, at = token = self._take()
        match kind, text:
            case "number", _:
                if math.isinf(float(text)):
                    raise self._mistake(token, "This number is too large.")
                return Constant(float(text), "number", at)
            case "text", _:
                return Constant(text, "text", at)
            case ("word", _) | ("symbol", "and" | "or" | "mod") if self._sees("("):
                return self._call(token)
            case "word" | "name", _:
                return Field(text, at=at)
            case "symbol", "true" | "false":
                return Constant(float(text == "true"), "condition", at)
            case "symbol", "not":
                return Call("not", (self.expression(_NOT),), at=at)
            case "symbol", "-":
                return _negated(self.expression(_SIGN), at)
            case "symbol", "+":
                return self.expression(_SIGN)
            case "symbol", "(":
                inner = self.expression()
                self._close(token)
                return inner
            case "unclosed", _:
                raise self._mistake(token, f"This {text[0]} is never closed.")
        hint = _STRAYS["!"] if text == "!" else "A value is missing: a column, a number or text."
        raise self._mistake(token, hint)

    def _call(self, token: Token) -> Node:
        name = ALIASES.get(token.text.lower(), token.text.lower())
        if name not in NAMED and token.kind == "word":
            hint = suggest(name, NAMED)
            if name in ("mean", "average", "median", "sum", "count", "stdev", "rank"):
                hint = "A formula sees one row at a time; add columns with +."
            raise self._mistake(token, f"There is no function “{token.text}”. {hint}")
        return Call(name, self._values(), at=token.at)

    def _values(self) -> tuple[Node, ...]:
        opening = self._take()
        values = [] if self._sees(")") else [self.expression()]
        while self.accept(","):
            values.append(self.expression())
        self._close(opening)
        return tuple(values)

    def _close(self, opening: Token) -> None:
        if self.next.kind == "end":
            raise self._mistake(opening, "This “(” is never closed.")
        if not self.accept(")"):
            raise self.stray()

    def _sees(self, symbol: str) -> bool:
        return self.next[:2] == ("symbol", symbol)

    def _next_strength(self) -> int:
        return _STRENGTHS.get(self.next.text, 0) if self.next.kind == "symbol" else 0

    def _take(self) -> Token:
        token, self.next = self.next, next(self._tokens, self.next)
        return token

    def _mistake(self, token: Token, message: str) -> WorkbenchError:
        return mistake(self._source, token.at, message)


def _negated(node: Node, at: int) -> Node:
    if isinstance(node, Constant) and node.type == "number":
        return Constant(-float(node.value), "number", at)
    return Call("negate", (node,), at=at)
