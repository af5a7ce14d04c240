"""The ``workbench`` command. The window and its workers start without loading the parser."""

import os
import sys
from pathlib import Path


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["--safe-mode"]:
        os.environ["WORKBENCH_SAFE_MODE"] = "1"
        del arguments[0]
    if not arguments or (len(arguments) == 1 and _is_file(arguments[0])):
        from workbench.gui.app import run_window

        sys.exit(run_window(arguments[0] if arguments else None))
    from workbench.cli.parsing import app

    for stream in (sys.stdout, sys.stderr):
        # A Windows pipe's code page cannot hold every label.
        stream.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    app(arguments, prog_name="workbench")


def window() -> None:
    """The window alone. Started by this, it has no console beside it on Windows."""
    from workbench.gui.app import run_window

    sys.exit(run_window(sys.argv[1] if len(sys.argv) > 1 else None))


def _is_file(argument: str) -> bool:
    """As opposed to a command, an option, or a misspelt command."""
    if argument.startswith("-"):
        return False
    if "://" in argument or Path(argument).suffix:
        return True
    from workbench.cli.parsing import app
    from workbench.data.readers.databases.urls import is_url

    commands = ["plugin", *(command.name for command in app.registered_commands)]
    return argument not in commands and (is_url(argument) or Path(argument).exists())


def __getattr__(name: str) -> object:
    if name != "app":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from workbench.cli.parsing import app

    return app
