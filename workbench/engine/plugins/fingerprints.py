"""Digests of source code, which tell whether two machines run the same plugin."""

import ast
import hashlib
import site
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from importlib.metadata import files
from importlib.util import find_spec
from pathlib import Path

_BUILT_IN = ("workbench", "workbench_plugins")


def plugin_fingerprint(module: object, distribution: str) -> str:
    """Covers the plugin's whole package, and the modules that it imports from the same
    distribution or from outside the installed libraries."""
    entry = getattr(module, "__name__", "").partition(".")[0]
    installed = files(distribution) if distribution else None
    own = {entry, *(path.parts[0].removesuffix(".py") for path in installed or ())}
    sources: dict[str, bytes] = {}
    waiting, seen = [entry], {entry, *_BUILT_IN, *sys.stdlib_module_names}
    while waiting:
        name = waiting.pop()
        found = _sources(name, () if name in own else _library_folders())
        imported = {name for code in found.values() for name in _imports(code)} - seen
        sources |= found
        seen |= imported
        waiting += imported
    return _digest(sources)


@cache
def workbench_fingerprint() -> str:
    """Covers the built-in plugins, and the host's code that every plugin runs on."""
    return _digest({path: code for name in _BUILT_IN for path, code in _sources(name).items()})


def _library_folders() -> list[str]:
    return [*site.getsitepackages(), site.getusersitepackages()]


def _sources(name: str, skipped: Collection[str] = ()) -> dict[str, bytes]:
    """The Python files of a top-level module or package, by their paths within it."""
    try:
        spec = find_spec(name)
    except (ImportError, ValueError):
        spec = None
    places = (spec.submodule_search_locations or [spec.origin or ""]) if spec else []
    return {
        f"{name}/{path.relative_to(place).as_posix()}": path.read_bytes()
        for place in map(Path, filter(None, places))
        if not any(place.is_relative_to(folder) for folder in skipped)
        for path in (place.rglob("*.py") if place.is_dir() else [place])
        if path.suffix == ".py" and path.is_file()
    }


def _imports(code: bytes) -> Iterator[str]:
    """Also those within functions, which have not run yet."""
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(code)):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module.partition(".")[0]


def _digest(sources: dict[str, bytes]) -> str:
    """Line endings do not count, as they differ between systems."""
    digest = hashlib.sha256()
    for path, code in sorted(sources.items()):
        digest.update(b"\n".join([path.encode(), *code.splitlines(), b"\0"]))
    return digest.hexdigest()
