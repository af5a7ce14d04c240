"""The container of model and project files: a zip of JSON and arrays, with a manifest."""

import hashlib
import io
import json
import math
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from workbench.data.arrays import Array
from workbench.data.readers.limits import check_size
from workbench.data.records import DamagedError, Packed
from workbench.data.writers.atomic import discard_drafts, replacing
from workbench.engine.plugins.discovery import DISTRIBUTION
from workbench.errors import WorkbenchError

_SAMPLE_BYTES = 2**16
MOST_JSON_BYTES = 2**29
_MANIFEST = "manifest.json"
_MOST_MANIFEST_BYTES = 2**26
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)


@dataclass(frozen=True)
class Format:
    """``version`` is the one that is written, and the newest that can be read."""

    noun: str
    version: int

    @property
    def name(self) -> str:
        return f"{DISTRIBUTION} {self.noun}"


class ChangedError(WorkbenchError):
    """The file that was to be replaced is no longer the revision that was expected."""


def write_archive(
    path: Path,
    form: Format,
    parts: Mapping[str, Packed],
    about: Mapping[str, Any],
    replaces: str = "",
) -> str:
    """Replace ``path`` in one step, and give its revision. ``about`` goes in the manifest, to be
    read without a plugin. With ``replaces``, a file of any other revision is left as it is."""
    digests = {}
    with suppress(OSError):
        discard_drafts(path)
    with (
        replacing(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped,
    ):
        for name, packed in parts.items():
            for member, content in _members(name, packed):
                digests[member] = hashlib.sha256(content).hexdigest()
                zipped.writestr(member, content, _method_for(content))
        manifest = {
            "format": form.name,
            "version": form.version,
            "written_by": version(DISTRIBUTION),
        }
        zipped.writestr(_MANIFEST, json.dumps({**manifest, **about, "sha256": digests}, indent=1))
        # What could not be opened again must not replace a file that can.
        _check_sizes(zipped, file.tell())
        # Last, so that a save which another window made meanwhile is noticed too.
        if replaces and path.exists() and _revision_at(path) != replaces:
            raise ChangedError(f"{path.name} has been changed by something else.")
        return _revision(zipped)


def _revision(zipped: zipfile.ZipFile) -> str:
    """It follows the content alone: backup and sync programs change a file's times."""
    members = [(member.filename, member.CRC) for member in zipped.infolist()]
    return hashlib.sha256(repr(members).encode()).hexdigest()


def _revision_at(path: Path) -> str:
    with suppress(*_ZIP_FAULTS, ValueError), zipfile.ZipFile(path) as zipped:
        return _revision(zipped)
    return ""


def _method_for(content: bytes) -> int:
    """Measurements hardly shrink, and trying would take most of the time."""
    sample = memoryview(content)[len(content) // 2 :][:_SAMPLE_BYTES]
    is_dense = len(zlib.compress(sample, 1)) > 0.9 * _SAMPLE_BYTES
    return zipfile.ZIP_STORED if is_dense else zipfile.ZIP_DEFLATED


def _members(name: str, packed: Packed) -> Iterator[tuple[str, bytes]]:
    yield f"{name}.json", packed.text.encode()
    for number, array in enumerate(packed.arrays):
        content = io.BytesIO()
        np.lib.format.write_array(content, array, (1, 0), allow_pickle=False)
        yield f"{name}/{number}.npy", content.getvalue()


def _check_sizes(zipped: zipfile.ZipFile, size: int) -> None:
    check_size(sum(member.file_size for member in zipped.infolist()), size)
    for member in zipped.infolist():
        limit = _MOST_MANIFEST_BYTES if member.filename == _MANIFEST else MOST_JSON_BYTES
        if member.filename.endswith(".json") and member.file_size > limit:
            raise WorkbenchError(f"Its {member.filename} is over the limit of {limit >> 20} MB.")


class Archive:
    """An open file. Each part is checked against its digests as it is read."""

    def __init__(self, zipped: zipfile.ZipFile, form: Format) -> None:
        self._zipped, self.revision = zipped, _revision(zipped)
        manifest = json.loads(zipped.read(_MANIFEST)) if _MANIFEST in zipped.namelist() else {}
        named = str(manifest.get("format")) if isinstance(manifest, dict) else ""
        if named != form.name:
            noun = named.removeprefix(f"{DISTRIBUTION} ")
            other = (
                f"It is a {noun} file" if noun in ("model", "project") else "It is some other zip"
            )
            raise WorkbenchError(f"{other}, not a {form.noun} file.")
        self.manifest: dict[str, Any] = manifest
        self.version = manifest["version"]
        if type(self.version) is not int or self.version < 1:
            raise DamagedError("it has no format version")
        if self.version > form.version:
            raise WorkbenchError(
                f"It was saved by a newer release, in format version {self.version}; this one "
                f"reads up to version {form.version}. Update the workbench to open it."
            )
        self._digests: dict[str, str] = dict(manifest["sha256"])

    def __contains__(self, name: str) -> bool:
        return f"{name}.json" in self._digests

    def __getitem__(self, name: str) -> Packed:
        text = self._read(f"{name}.json").decode()
        arrays: list[Array] = []
        while (member := f"{name}/{len(arrays)}.npy") in self._digests:
            arrays.append(_array(self._read(member)))
        return Packed(text, arrays)

    def _read(self, member: str) -> bytes:
        content = self._zipped.read(member)
        if hashlib.sha256(content).hexdigest() != self._digests[member]:
            raise DamagedError(f"{member} has been changed since it was saved")
        return content


def _array(content: bytes) -> Array:
    """The header is checked first: NumPy would reserve whatever memory it asks for."""
    file = io.BytesIO(content)
    np.lib.format.read_magic(file)
    shape, is_by_column, dtype = np.lib.format.read_array_header_1_0(file)
    if dtype.kind not in "biufU" or math.prod(shape) * dtype.itemsize != len(content) - file.tell():
        raise DamagedError("an array is not what its header says")
    cells = np.frombuffer(content, dtype, math.prod(shape), file.tell())
    return cells.reshape(shape, order="F" if is_by_column else "C").astype(dtype.newbyteorder("="))


@contextmanager
def open_archive(path: Path, form: Format) -> Iterator[Archive]:
    """Whatever goes wrong inside the block becomes an error that names the file."""
    try:
        with path.open("rb") as file:
            if file.read(2) != b"PK":
                raise WorkbenchError(f"It is not a {form.noun} file.")
            try:
                with zipfile.ZipFile(file) as zipped:
                    _check_sizes(zipped, path.stat().st_size)
                    yield Archive(zipped, form)
            except (*_ZIP_FAULTS, OSError):
                raise DamagedError("it is cut short, or its contents have been changed") from None
            except (ValueError, LookupError, TypeError, AttributeError, SyntaxError) as error:
                raise DamagedError(f"its contents make no sense ({error!r:.100})") from None
    except OSError as error:
        raise WorkbenchError(f"{path.name} cannot be opened: {error.strerror}.") from None
    except WorkbenchError as error:
        raise WorkbenchError(f"{path.name}: {error}") from None
