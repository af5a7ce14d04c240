"""Clearing away what a task leaves behind when its process is killed."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def remove_folders(host: object, folders: list[Path]) -> None:
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)


def kill_children(pid: int) -> None:
    """Such as the process that draws a report, or any that a plugin has started."""
    import psutil

    with suppress(psutil.Error):
        for child in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                child.kill()


def remove_files(folder: Path | None, arguments: Iterable[object]) -> None:
    """Remove working files, and the drafts beside any path among a task's arguments."""
    if folder is not None:
        shutil.rmtree(folder, ignore_errors=True)
    for own in arguments:
        if isinstance(own, dict):
            remove_files(None, own.values())
        elif isinstance(own, Path):
            from workbench.data.writers.atomic import discard_drafts

            with suppress(OSError):
                discard_drafts(own)
