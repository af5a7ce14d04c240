"""A window's folder of working files, and removing those of windows that have ended."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile

_PREFIX = "mining-workbench-scratch-"
_LOCK = "window.lock"


def scratch_prefix() -> str:
    return f"{_PREFIX}{os.getpid()}-"


def lock_of(folder: Path) -> QLockFile:
    lock = QLockFile(str(folder / _LOCK))
    lock.setStaleLockTime(0)  # only the death of its process frees it
    return lock


def remove_abandoned(parent: Path) -> None:
    for folder in parent.glob(f"{_PREFIX}*"):
        with suppress(OSError):  # it is another user's
            if not folder.is_symlink() and _is_abandoned(folder):
                shutil.rmtree(folder, ignore_errors=True)


def _is_abandoned(folder: Path) -> bool:
    """The lock is the better witness: after a restart, another program may have the process id."""
    if (folder / _LOCK).exists():
        lock = lock_of(folder)
        is_free = lock.tryLock(0)
        lock.unlock()  # Windows cannot delete an open file
        return is_free
    import psutil

    owner = folder.name.removeprefix(_PREFIX).partition("-")[0]
    return owner.isdecimal() and not psutil.pid_exists(int(owner))
