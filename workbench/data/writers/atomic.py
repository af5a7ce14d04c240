"""Writing a file so that it is either whole or as it was."""

import errno
import glob
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from workbench.errors import WorkbenchError

_HELD = (errno.EACCES, errno.EBUSY, errno.ETXTBSY)  # Windows' sharing violation is the first


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A temporary file beside ``path``, which takes its place if the block ends without error."""
    target = path.resolve()  # a link stays a link
    draft = target.with_name(f"{_draft_prefix(target)}.{uuid.uuid4().hex[:8]}.part")
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise WorkbenchError(f"{path.name} cannot be saved: it is read-only.")
        with draft.open("x+b") as file:
            if target.is_file():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        try:
            draft.replace(target)
        except OSError as error:
            # The folder took the draft, so it is the file itself that is held.
            if error.errno not in _HELD or not target.is_file():
                raise
            raise WorkbenchError(
                f"{path.name} cannot be saved: another program, such as Excel, has it open. "
                "Close it there and try again, or choose another name."
            ) from None
    except OSError as error:
        raise WorkbenchError(f"{path.name} cannot be saved: {error.strerror or error}.") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def discard_drafts(path: Path) -> None:
    """Remove what a process left behind when it was killed while writing ``path``."""
    target = path.resolve()
    for draft in target.parent.glob(f"{glob.escape(_draft_prefix(target))}.{'?' * 8}.part"):
        draft.unlink(missing_ok=True)


def _draft_prefix(target: Path) -> str:
    return f".{target.name[:60]}"  # the whole name must stay within the system's limit
