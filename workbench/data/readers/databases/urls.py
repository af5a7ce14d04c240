"""Database URLs, and keeping their passwords apart."""

import os
import re
from dataclasses import dataclass, field, replace
from urllib.parse import quote, unquote, unquote_plus

from workbench.errors import WorkbenchError

_SCHEME = re.compile(r"\s*([A-Za-z][\w+]+)://")
_WEB_SCHEMES = ("http", "https", "ftp", "file", "s3")
_SETTINGS = re.compile(r"[?;](?=[\w.-]+=)")
_PLACE = re.compile(r"(?:\[[^\]]*\]|[^:/]*)(?::\d*)?(?:/.*)?")
# An ODBC connection string holds its password among the rest.
_SECRET = re.compile(r"(?i)pass|pwd|secret|token|credential|key|odbc_connect")
_NAMED_SECRET = r"(?:pass(?:word|wd)?|pwd|secret|token)[\"']?\s*(?:=|%3D)"
# Connection strings of other programs, and mistyped URLs.
_OTHER_ADDRESS = re.compile(
    rf"(?is){_NAMED_SECRET}|password[\"']?\s*:|^\W*[jo]dbc:"
    r"|^[^:]*:.*@|^\w+/[^/]+@[^/]*(?::\d|//)"  # ann:password@host, and Oracle's ann/password@host
)
_ABSOLUTE_PATH = re.compile(r"[/\\]|[A-Za-z]:[/\\]")
_MALFORMED = (
    "A database address looks like postgresql://user@host:5432/database, without “jdbc:” in "
    "front. Marks such as ? and ; in a password must be percent-encoded there."
)


def is_url(source: object) -> bool:
    """Whether this is meant as a database's address. A malformed one counts, so that it is
    refused without being repeated, as the name of a missing file would be."""
    if not isinstance(source, str | os.PathLike):
        return False
    text = str(source)
    if _has_scheme(text):
        return True
    # Even to look for a file on a share would contact its host.
    if _ABSOLUTE_PATH.match(text):
        return False
    return bool(_OTHER_ADDRESS.search(text)) and not os.path.lexists(text)


def _has_scheme(text: str) -> bool:
    scheme = _SCHEME.match(text)
    return scheme is not None and scheme.group(1).lower() not in _WEB_SCHEMES


@dataclass(frozen=True)
class Address:
    """A SQLAlchemy URL in parts. Only ``full`` gives its secrets away."""

    scheme: str
    user: str
    place: str
    settings: tuple[str, ...]
    password: str = field(repr=False)
    secret_settings: tuple[str, ...] = field(repr=False)

    @classmethod
    def of(cls, url: str) -> "Address":
        """People paste passwords unescaped, so a password runs up to the last @."""
        if not _has_scheme(url):
            raise WorkbenchError(_MALFORMED)
        scheme, _, rest = url.strip().partition("://")
        base, *query = _SETTINGS.split(rest, maxsplit=1)
        login, _, place = ("", "", base) if base.startswith("/") else base.rpartition("@")
        if not _PLACE.fullmatch(place):
            raise WorkbenchError(_MALFORMED)
        user, _, password = login.partition(":")
        settings = re.split(r"&(?=[\w.-]+=)", query[0].replace("@", "%40")) if query else []
        secret = tuple(own for own in settings if _SECRET.search(own.rpartition("=")[0]))
        plain = tuple(own for own in settings if own not in secret)
        address = cls(scheme.lower(), user, place, plain, unquote(password), secret)
        is_misplaced = "@" in place or re.search(r"[/;,]", user)
        may_leak = is_misplaced or re.search(_NAMED_SECRET, address.public, re.IGNORECASE)
        if may_leak and not (address.scheme.startswith("sqlite") and base.startswith("/")):
            raise WorkbenchError(_MALFORMED)
        return address

    @property
    def name(self) -> str:
        return self._url(self.user, ())

    @property
    def public(self) -> str:
        return self._url(self.user, self.settings)

    @property
    def full(self) -> str:
        login = f"{self.user}:{quote(self.password, safe='')}" if self.password else self.user
        return self._url(login, self.settings + self.secret_settings)

    def with_password(self, password: str) -> "Address":
        return replace(self, password=password or self.password)

    def scrubbed(self, text: str) -> str:
        """A driver's message without any secret that it repeats."""
        values = [own.partition("=")[2] for own in self.secret_settings]
        secrets = {self.password, quote(self.password, safe=""), *values}
        secrets |= {unquote_plus(value) for value in values}
        secrets |= set(re.findall(r"(?i)(?:pwd|password)=([^;\n]+)", "\n".join(secrets)))
        for secret in sorted(filter(None, secrets), key=len, reverse=True):
            text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "***", text)
        return text

    def _url(self, login: str, settings: tuple[str, ...]) -> str:
        query = "?" + "&".join(settings) if settings else ""
        return f"{self.scheme}://{login}{'@' if login else ''}{self.place}{query}"
