"""JSON plus arrays: the one form in which models, views and results leave a process."""

import dataclasses
import importlib
import json
import math
import re
import reprlib
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO, ClassVar, dataclass_transform

import numpy as np

from workbench.data.arrays import Array
from workbench.errors import WorkbenchError

_PROGRAM = re.compile(r"__main__|^workbench\.(gui|cli)")
_RECORD_TYPES: dict[str, type["Record"]] = {}


class DamagedError(WorkbenchError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"The file is damaged: {cause}.")


@dataclass_transform(eq_default=False, field_specifiers=(dataclasses.field,))
class Record:
    """A dataclass that can be packed.

    Its attributes may hold None, numbers, text, NumPy arrays, other records, and lists, tuples
    and dicts of these. When its fields change, raise ``state_version`` and write ``upgrade``, so
    that saved files still open.
    """

    state_version: ClassVar[int] = 1

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.__doc__ = cls.__doc__ or cls.__name__  # or dataclass makes one up, slowly
        dataclasses.dataclass(cls, eq=False, repr=False)
        _RECORD_TYPES[_type_name(cls)] = cls

    def stored_fields(self) -> dict[str, Any]:
        """What is stored: every attribute but the cached properties."""
        kind = type(self)
        return {
            name: part
            for name, part in vars(self).items()
            if not isinstance(getattr(kind, name, None), cached_property)
        }

    @classmethod
    def upgrade(cls, fields: dict[str, Any], version: int) -> dict[str, Any]:
        """Today's fields, from those of an earlier ``state_version``."""
        raise WorkbenchError(f"This release of {cls.__module__} cannot read what an older saved.")

    def verify(self) -> None:
        """Raise ValueError if the fields, which have come from a file, do not fit together.

        Compiled code does not check its indices, so whatever reaches it must be checked here.
        """

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={reprlib.repr(value)}" for name, value in vars(self).items())
        return f"{type(self).__name__}({fields})"


def _type_name(cls: type) -> str:
    return f"{cls.__module__}:{cls.__qualname__}"


class Packed(Record):
    """A value as JSON text, with its arrays beside it."""

    text: str
    arrays: list[Array]

    def write(self, path: Path) -> None:
        np.savez(path, *self.arrays, text=np.frombuffer(self.text.encode(), np.uint8))

    @classmethod
    def read(cls, path: Path | BinaryIO) -> "Packed":
        with np.load(path, allow_pickle=False) as file:
            arrays = [file[f"arr_{index}"] for index in range(len(file.files) - 1)]
            return cls(file["text"].tobytes().decode(), arrays)


def pack(value: object) -> Packed:
    """Turn ``value`` into JSON plus arrays, or say which part of it cannot be."""
    arrays: list[Array] = []
    places: dict[int, int] = {}

    def encode(item: object) -> object:
        match item:
            case float() if not math.isfinite(item):
                return {"float": str(item)}
            case None | str() | bool() | int() | float():
                return item
            case np.ndarray() if item.dtype.kind in "biufU":
                if id(item) not in places:
                    places[id(item)] = len(arrays)
                    arrays.append(np.asarray(item))
                return {"array": places[id(item)]}
            case np.bool_() | np.integer() | np.floating():
                return encode(item.item())
            case list():
                return [encode(part) for part in item]
            case tuple():
                return {"tuple": [encode(part) for part in item]}
            case dict():
                return {"dict": [[encode(key), encode(part)] for key, part in item.items()]}
            case Record():
                fields = {name: encode(part) for name, part in item.stored_fields().items()}
                version = {"version": item.state_version} if item.state_version != 1 else {}
                return {"record": _type_name(type(item)), **version, "fields": fields}
        raise WorkbenchError(
            f"A value of type {type(item).__name__} cannot be stored. Models and views may hold "
            "numbers, text, NumPy arrays of numbers, records, and lists, tuples and dicts of these."
        )

    return Packed(json.dumps(encode(value)), arrays)


def unpack(packed: Packed, *trusted_packages: str) -> Any:
    """Rebuild a packed value.

    Only records are ever created. A record's module is imported on demand only where it lies in
    the host or in ``trusted_packages``.
    """

    def decode(item: dict[str, Any]) -> object:
        match item:
            case {"array": int(index)}:
                return packed.arrays[index]
            case {"tuple": list(parts)}:
                return tuple(parts)
            case {"dict": list(pairs)}:
                return dict(pairs)
            case {"float": "nan" | "inf" | "-inf" as name}:
                return float(name)
        raise DamagedError("it holds a value of no known kind")

    def build(item: Any) -> Any:
        if isinstance(item, list):
            return [build(part) for part in item]
        if not isinstance(item, dict):
            return item
        if "record" not in item:
            return decode({key: build(part) for key, part in item.items()})
        kind, version = _record_type(item["record"], trusted_packages), item.get("version", 1)
        if version > kind.state_version:
            raise WorkbenchError(f"It was saved by a newer release of {kind.__module__}.")
        fields = {name: build(part) for name, part in item["fields"].items()}
        record = object.__new__(kind)
        vars(record).update(
            kind.upgrade(fields, version) if version < kind.state_version else fields
        )
        return record

    return build(json.loads(packed.text))


def _record_type(name: str, trusted_packages: tuple[str, ...]) -> type[Record]:
    module = name.partition(":")[0]
    is_trusted = module.partition(".")[0] in ("workbench", *trusted_packages)
    if name not in _RECORD_TYPES and is_trusted and not _PROGRAM.search(module):
        with suppress(ImportError):
            importlib.import_module(module)
    if name not in _RECORD_TYPES:
        raise WorkbenchError(f"The stored data needs {name}, which is not available here.")
    return _RECORD_TYPES[name]
