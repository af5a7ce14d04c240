"""Working files that outlast a cleaning of the temporary folder."""

import io
from pathlib import Path
from weakref import WeakValueDictionary

import pyarrow as pa

from workbench.data.records import Packed
from workbench.data.writers.atomic import replacing


class HeldFile:
    """A working file, mapped into memory. Its content can be read for as long as this object
    lives, even if the file is deleted, and also in a worker that the object is sent to."""

    def __init__(self, path: Path, content: pa.Buffer | None = None) -> None:
        self.path, self.content = path, content_of(path) if content is None else content
        _held[path] = self

    def __reduce__(self) -> tuple[object, ...]:
        return HeldFile, (self.path, self.content)

    def put_back(self) -> None:
        self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with replacing(self.path) as file:
            file.write(memoryview(self.content))


_held = WeakValueDictionary[Path, HeldFile]()


def is_readable(path: Path) -> bool:
    return path in _held or path.exists()


def content_of(path: Path) -> pa.Buffer:
    if (held := _held.get(path)) is not None:
        return held.content
    with pa.memory_map(str(path)) as file:  # the mapping outlives the file descriptor
        return file.read_buffer()


def read_packed(path: Path) -> Packed:
    return Packed.read(io.BytesIO(content_of(path)))
