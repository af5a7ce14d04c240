"""Where the open data came from, so that it can be read again."""

from dataclasses import field, replace
from pathlib import Path
from typing import Any

from workbench.data.columns import Role
from workbench.data.readers.databases.urls import Address, is_url
from workbench.data.records import Record

_UNKNOWN = (-1, -1)


class Origin(Record):
    """A file, with its size and time of change, or a database's URL without its password.

    ``parts`` are its sheets or tables. ``roles`` are those that were suggested on reading it, so
    any other role is the user's choice.
    """

    path: str
    options: dict[str, Any]
    stamp: tuple[int, int] | None
    parts: list[str] = field(default_factory=list)
    roles: dict[str, Role] = field(default_factory=dict)

    @classmethod
    def of(cls, source: str, options: dict[str, Any]) -> "Origin":
        if is_url(source):
            return cls(Address.of(source).public, options, None)
        status = Path(source).stat() if Path(source).is_file() else None
        return cls(source, options, (status.st_size, status.st_mtime_ns) if status else None)

    @property
    def is_file(self) -> bool:
        return self.stamp is not None

    @property
    def name(self) -> str:
        is_address = not self.is_file and is_url(self.path)
        return Address.of(self.path).name if is_address else Path(self.path).name

    @property
    def is_unchanged(self) -> bool:
        return self.stamp not in (None, _UNKNOWN) and self.stamp == self.of(self.path, {}).stamp

    def restored(self) -> "Origin":
        """As it comes from a project. Even to look at a file on a share would contact its host."""
        is_remote = is_url(self.path) or self.path.replace("\\", "/").startswith(("//", "/??/"))
        return replace(self, stamp=_UNKNOWN) if self.is_file and is_remote else self
