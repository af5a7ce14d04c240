"""Copying the helpers that an exported module uses, so that it depends on nothing."""

import ast
import inspect
import re
from functools import cache

from workbench.data import columns
from workbench.learning.formulas import operations
from workbench.storage.exports.python import runtime

# The runtime comes last, and so replaces those functions of the others that need NumPy.
_MODULES = (columns, operations, runtime)
_QUOTED = re.compile(r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|#.*""")
_IMPORTS = {
    "math": "import math",
    "operator": "import operator",
    "re": "import re",
    **{name: f"from datetime import {name}" for name in ("datetime", "timedelta", "timezone")},
    "Decimal": "from decimal import Decimal",
    **{name: f"from functools import {name}" for name in ("cache", "reduce")},
    "normalize": "from unicodedata import normalize",
    **{name: f"from operator import {name}" for name in ("add", "mul")},
}


def helpers_for(code: str) -> tuple[list[str], list[str]]:
    """The imports and the definitions that some code needs."""
    names = set(re.findall(r"(?<![\w.])[A-Za-z_]\w*", _QUOTED.sub("", code)))
    helpers = _helpers()
    waiting = list(names & helpers.keys())
    while waiting:
        added = helpers[waiting.pop()][1] - names
        names |= added
        waiting += added & helpers.keys()
    imports = [line for name, line in _IMPORTS.items() if name in names]
    return imports, [source for name, (source, _) in helpers.items() if name in names]


@cache
def _helpers() -> dict[str, tuple[str, set[str]]]:
    """Each definition without its annotations, and the outer names that it uses."""
    helpers = {}
    for module in _MODULES:
        for node in ast.parse(inspect.getsource(module)).body:
            if isinstance(node, ast.FunctionDef):
                name, node.returns = node.name, None
            elif isinstance(node, ast.Assign):
                name = ast.unparse(node.targets[0])
            else:
                continue
            local = set()
            for part in ast.walk(node):
                if isinstance(part, ast.arg):
                    part.annotation = None
                    local.add(part.arg)
                elif isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
                    local.add(part.id)
            used = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
            helpers[name] = ast.unparse(node), used - local
    return helpers
