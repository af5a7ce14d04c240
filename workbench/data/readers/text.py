"""A text file's content as UTF-8."""

import codecs
import re
from itertools import islice
from pathlib import Path

import chardet

from workbench.errors import AmbiguityError, WorkbenchError

MOST_BYTES = 8 * 2**30
_SAMPLE_LINES = 2_000
# Signs such as £, € and ° are no evidence of a language: on its own, a detector takes £ for Thai.
_ASCII_AND_SIGNS = bytes([*range(0x81), 0x85, *range(0x91, 0x98), *b"\xa0\xa3\xa5\xa9\xb0\xb2\xb5"])
_NON_ASCII_LINE = re.compile(rb"(?m)^[\x00-\x09\x0b-\x7f]*+[\x80-\xff].*\n?")
_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x19]")
# chardet reports the Hong Kong superset for Big5, but the files come from Windows.
_WINDOWS_CODECS = {"big5hkscs": "cp950"}
_UNICODE = ("utf-8", "utf-8-sig", "utf-16")
_COMMON_ENCODINGS = {
    "Western": "cp1252",
    "Central European": "cp1250",
    "Cyrillic": "cp1251",
    "Big5": "cp950",
    "GB": "gb18030",
    "Japanese": "cp932",
    "Korean": "cp949",
}


def read_utf8(
    path: Path, encoding: str | None, head: int | None = None, likely: str | None = None
) -> tuple[bytes, str]:
    """The file as UTF-8 without a byte-order mark, and the encoding that it was read in.

    With ``head``, only the whole lines in about that many bytes are read. ``likely`` narrows the
    guess to that encoding and Unicode.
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
    encoding = encoding or _detect_encoding(content, likely)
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


def _detect_encoding(content: bytes, likely: str | None) -> str | None:
    # A long ASCII stretch misleads the detector, so it sees only the other lines.
    is_ascii = content.isascii()
    has_letters = not is_ascii and content.translate(None, _ASCII_AND_SIGNS)
    found = islice(_NON_ASCII_LINE.finditer(content), _SAMPLE_LINES) if has_letters else ()
    own = None if likely is None or likely.startswith("utf") else likely
    own = {codec: name for name, codec in _WINDOWS_CODECS.items()}.get(own or "", own)
    name = chardet.detect(
        b"".join(line.group() for line in found),
        prefer_superset=True,
        compat_names=False,
        include_encodings=[*_UNICODE, own] if own else None,
        no_match_encoding=own or "cp1252",
        empty_input_encoding="utf-8" if is_ascii else own or "cp1252",
    )["encoding"]
    return _WINDOWS_CODECS.get(name or "", name)
