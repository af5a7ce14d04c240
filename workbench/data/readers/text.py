"""A text file's content as UTF-8."""

import codecs
import re
from itertools import islice
from pathlib import Path

import chardet

from workbench.errors import AmbiguityError, WorkbenchError

MOST_BYTES = 8 * 2**30
_SAMPLE_LINES = 2_000
_NON_ASCII_LINE = re.compile(rb"(?m)^[\x00-\x09\x0b-\x7f]*+[\x80-\xff].*\n?")
_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x19]")
# chardet reports the Hong Kong superset for Big5, but the files come from Windows.
_WINDOWS_CODECS = {"big5hkscs": "cp950"}
_COMMON_ENCODINGS = {
    "Western": "cp1252",
    "Central European": "cp1250",
    "Cyrillic": "cp1251",
    "Big5": "cp950",
    "GB": "gb18030",
    "Japanese": "cp932",
    "Korean": "cp949",
}


def read_utf8(path: Path, encoding: str | None, head: int | None = None) -> tuple[bytes, str]:
    """The file as UTF-8 without a byte-order mark, and the encoding that it was read in.

    With ``head``, only the whole lines in about that many bytes are read.
    """
    try:
        if path.stat().st_size > MOST_BYTES:
            raise WorkbenchError(f"The file is larger than the limit of {MOST_BYTES >> 30} GB.")
        with path.open("rb") as file:
            content = file.read() if head is None else file.read(head) + file.readline()
        if head is not None and content.startswith(codecs.BOM_UTF16_LE):
            content += b"\0" * (len(content) % 2)  # the other half of the last line's end
    except OSError as error:
        raise WorkbenchError(f"The file cannot be opened: {error.strerror}.") from error
    encoding = encoding or _detect_encoding(content)
    try:
        if encoding and not (content.isascii() and encoding == "utf-8"):
            content = content.decode(encoding).encode().removeprefix(codecs.BOM_UTF8)
    except LookupError as error:
        raise WorkbenchError(f"There is no encoding “{encoding}”.") from error
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        question = f"Line {line:,} is not valid {encoding} text. Which encoding is the file in?"
        raise AmbiguityError(question, "encoding", _COMMON_ENCODINGS) from error
    if encoding is None or _NOT_TEXT.search(content[:4096].decode(errors="ignore")):
        raise WorkbenchError("This is not a text file; it may be a picture or another format.")
    content = content.removesuffix(b"\x1a")
    if not content or content.isspace():
        raise WorkbenchError("The file is empty.")
    return content, encoding


def _detect_encoding(content: bytes) -> str | None:
    # A long ASCII stretch misleads the detector, so it sees only the other lines.
    found = () if content.isascii() else islice(_NON_ASCII_LINE.finditer(content), _SAMPLE_LINES)
    sample = b"".join(line.group() for line in found)
    name = chardet.detect(sample, prefer_superset=True, compat_names=False)["encoding"]
    return _WINDOWS_CODECS.get(name or "", name)
