"""Where plugins are, and which of them the user wants. Nothing here imports one."""

import importlib.util
import os
import re
import sys
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_data_path

from workbench.data.writers.atomic import replacing

DISTRIBUTION = "mining-workbench"
SAFE_MODE = "WORKBENCH_SAFE_MODE"


class Plugin(NamedTuple):
    name: str
    load: Callable[[], object]
    version: str = ""
    origin: str = ""
    is_built_in: bool = False
    distribution: str = ""


def own_folder() -> Path:
    return user_data_path(DISTRIBUTION, False) / "plugins"


def made_folder() -> Path:
    """The user's plugin folder, ready for a file."""
    own_folder().mkdir(parents=True, exist_ok=True)
    return own_folder()


def plugin_folders() -> list[Path]:
    added = os.environ.get("WORKBENCH_PLUGIN_PATH", "").split(os.pathsep)
    folders = [own_folder(), *map(Path, filter(None, added))]
    return list(dict.fromkeys(folder.resolve() for folder in folders))


def installed() -> list[Plugin]:
    """Those of packages, the built-in ones first."""
    found = []
    for point in entry_points(group="workbench"):
        package, version = (point.dist.name, point.dist.version) if point.dist else ("", "")
        is_built_in = package == DISTRIBUTION
        origin = "Built in" if is_built_in else f"The package {package}"
        name = f"{package} ({point.name})"
        found.append(Plugin(name, point.load, version, origin, is_built_in, package))
    return sorted(found, key=lambda plugin: (not plugin.is_built_in, plugin.name))


def discover() -> Iterator[Plugin]:
    """Installed plugins, then files. The first to claim a technique id keeps it."""
    yield from installed()
    seen = set()
    for folder in plugin_folders():
        for path in sorted(folder.glob("[!_.]*.py")):
            name = str(path) if path.name in seen else path.name
            yield Plugin(name, partial(import_file, path), origin=str(path))
            seen.add(path.name)


def import_file(path: Path) -> object:
    name = "workbench_user_" + re.sub(r"\W", "_", path.stem)
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    # Not through the loader, whose cache can miss an edit that is made within a second.
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module


def is_safe_mode() -> bool:
    return os.environ.get(SAFE_MODE, "") not in ("", "0")


def switched_off() -> set[str]:
    path = own_folder() / "disabled.txt"
    return set(path.read_text("utf-8", "replace").splitlines()) if path.is_file() else set()


def switch(name: str, is_on: bool) -> None:
    """The choice holds for the window, the command line and the API."""
    names = switched_off() - {name} if is_on else switched_off() | {name}
    own_folder().mkdir(parents=True, exist_ok=True)
    with replacing(own_folder() / "disabled.txt") as file:
        file.write("\n".join(sorted(names)).encode())
