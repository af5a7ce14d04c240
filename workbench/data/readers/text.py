"""A text file's content as UTF-8, whether or not it is packed with gzip."""

import codecs
import gzip
import json
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import numpy as np
from chardetng_py import EncodingDetector

from workbench.data.readers.limits import check_size
from workbench.errors import AmbiguityError, WorkbenchError

CHUNK_BYTES = 2**22
_LONGEST_LINE_BYTES = 2**26
_MOST_GZIP_RATIO = 1032  # the best that its method can do
_BYTES_OF_EVIDENCE = 20_000  # that are not ASCII
_START_BYTES, _HEAD_BYTES = 4096, 2**20
_ASCII_AND_SIGNS = bytes(range(128)) + "€£°²³µ…‘’“”•–—\xa0".encode("cp1252")
_CONTROLS = bytes([*range(0x09), *range(0x0E, 0x1A)])
_STRAY_CONTROLS = 8
# The detector gives the web's names, which stand for these supersets.
_CODECS = {"Big5": "cp950", "GBK": "gb18030", "Shift_JIS": "cp932", "windows-874": "cp874"}
_COMMON_ENCODINGS = {
    "Western": "cp1252",
    "Central European": "cp1250",
    "Cyrillic": "cp1251",
    "Big5": "cp950",
    "GB": "gb18030",
    "Japanese": "cp932",
    "Korean": "cp949",
}


class TextFile:
    """A file that can be read many times, a part at a time.

    ``likely`` narrows the guess of its encoding to that one and Unicode. Only a file whose
    content ``is_held`` in memory has a limit on its size.
    """

    def __init__(
        self, path: Path, encoding: str | None, likely: str | None = None, is_held: bool = True
    ) -> None:
        self.path, self._is_held = path, is_held
        self.share_read = 0.0
        # The standard library knows byte-order marks and UTF-16; the detector does not.
        unicode = json.detect_encoding(next(self._stored(_START_BYTES), b""))
        self._encoding = encoding or (None if unicode == "utf-8" else unicode)
        self._likely = None if (likely or "utf").startswith("utf") else likely
        try:
            b" ".decode(self.encoding, "ignore")
        except (LookupError, ValueError) as error:
            raise WorkbenchError(f"There is no encoding “{encoding}”.") from error
        self.start = next(self.chunks(_HEAD_BYTES), b"")
        _check_is_text(self.start)
        if not self.start.strip() and not any(chunk.strip() for chunk in self.chunks()):
            raise WorkbenchError("The file is empty.")

    @property
    def encoding(self) -> str:
        """Nothing is guessed until the reading meets a byte that is not ASCII."""
        return self._encoding or "utf-8"

    def content(self) -> bytes:
        return b"".join(self.chunks())

    def chunks(self, size: int = CHUNK_BYTES) -> Iterator[bytes]:
        """Whole lines, about ``size`` bytes at a time, without a byte-order mark."""
        parts = self._as_utf8(size)
        pending = next(parts, b"").removeprefix(codecs.BOM_UTF8)
        for part in parts:
            # A last \r may be the first half of a line's end.
            end = pending.rfind(b"\n") + 1 or pending.rfind(b"\r", 0, -1) + 1
            if end:
                yield pending[:end]
            elif len(pending) > _LONGEST_LINE_BYTES:
                limit = _LONGEST_LINE_BYTES >> 20
                raise WorkbenchError(f"A line is longer than the limit of {limit} MB.")
            pending = pending[end:] + part
        yield pending.removesuffix(b"\x1a")

    def _as_utf8(self, size: int) -> Iterator[bytes]:
        decoder = None
        index = 0
        try:
            for part in self._stored(size):
                if self._encoding is None and not part.isascii():
                    self._encoding = self._detect_encoding(part)
                if self._encoding is None:
                    yield part
                else:
                    decoder = decoder or codecs.getincrementaldecoder(self._encoding)()
                    decoded = decoder.decode(part)
                    yield part if self._encoding == "utf-8" else decoded.encode()
                index += 1
            if decoder:
                decoder.decode(b"", final=True)
        except UnicodeError as error:
            line = 1 + sum(map(count_lines, islice(self._stored(size), index)))
            if isinstance(error, UnicodeDecodeError):
                line += count_lines(error.object[: error.start])
            question = (
                f"Line {line:,} is not valid {self.encoding} text. Which encoding is the file in?"
            )
            raise AmbiguityError(question, "encoding", _COMMON_ENCODINGS) from error

    def _stored(self, size: int) -> Iterator[bytes]:
        total, unpacked = self.path.stat().st_size, 0
        with self.path.open("rb") as file:
            is_packed = file.peek(2)[:2] == b"\x1f\x8b"
            if is_packed:
                # The last bytes declare the size, unless the file is cut short.
                file.seek(max(total - 4, 0))
                declared = int.from_bytes(file.read(), "little")
                declared *= declared <= _MOST_GZIP_RATIO * total
                check_size(declared, total, self._is_held)
                file.seek(0)
            stream = gzip.GzipFile(fileobj=file) if is_packed else file
            try:
                while (
                    part := stream.read(size) + stream.readline(size)
                    if is_packed
                    else _lines(file, size)
                ):
                    unpacked += len(part)
                    check_size(unpacked, total, self._is_held)
                    self.share_read = file.tell() / max(total, file.tell())
                    yield part
            except (gzip.BadGzipFile, EOFError, zlib.error) as error:
                raise WorkbenchError("The gzip file is damaged or cut short.") from error

    def _detect_encoding(self, content: bytes) -> str:
        _check_is_text(content)
        # UTF-8 shows itself. A stray byte in it is asked about, as no other encoding would fit.
        text = content.decode(errors="ignore")
        n_invalid = len(content) - len(text.encode())
        if 10 * n_invalid < len(text) - len(text.encode("ascii", "ignore")):
            return "utf-8"
        if self._likely:
            return self._likely
        # Signs alone show no language: the detector takes £ for the Polish Ł, and µg for Chinese.
        if not content.translate(None, _ASCII_AND_SIGNS):
            return "cp1252"
        detector = EncodingDetector()
        end = np.flatnonzero(np.frombuffer(content, np.uint8) > 127)[:_BYTES_OF_EVIDENCE][-1]
        detector.feed(content[: end + _START_BYTES], last=False)
        name = detector.guess(tld=None, allow_utf8=True)
        return codecs.lookup(_CODECS.get(name, name)).name


def _lines(file: BinaryIO, size: int) -> bytes:
    """As ``read`` and then ``readline`` would give, without joining the two."""
    start = file.tell()
    file.seek(start + size)
    rest = len(file.readline(size))
    file.seek(start)
    return file.read(size + rest)


def _check_is_text(content: bytes) -> None:
    start = content[:_START_BYTES]
    if len(start) - len(start.translate(None, _CONTROLS)) > max(_STRAY_CONTROLS, len(start) / 50):
        raise WorkbenchError("This is not a text file; it may be a picture or another format.")


def count_lines(content: bytes) -> int:
    """How many line ends there are, of any system's kind."""
    codes = np.frombuffer(content, np.uint8)
    ends = codes == ord("\n")
    if b"\r" in content:
        returns = codes == ord("\r")
        ends[1:] &= ~returns[:-1]
        ends |= returns
    return int(np.count_nonzero(ends))
