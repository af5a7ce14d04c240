"""The quick way for the commonest columns: numbers or dates that a plain cast can read."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.arrays import Array, Floats
from workbench.data.cells.dates import ISO
from workbench.data.cells.missing import MISSING
from workbench.data.cells.numbers import LEAST_PHONE, MAYBE_THOUSANDS, looks_like_code
from workbench.data.cells.spelling import Conventions, matches

_PROBE_SIZE = 200


class PlainNumbers:
    """A column that is cast a block at a time, for as long as no cell needs a closer look.

    ``mark`` is its decimal mark, and ``is_proven`` says that it can be no thousands mark.
    """

    def __init__(
        self, conventions: Conventions, allows_codes: bool = False, likely_rows: int = 0
    ) -> None:
        self._conventions = conventions
        self._allows_codes = allows_codes
        # One array a column: unlike many small parts, its memory goes back to the system at once.
        self._room = self.values = np.empty(0)
        self._likely_rows = likely_rows
        self._has_numbers = False
        self.null_count = 0
        self.mark: str | None = None
        self.is_proven = False
        self._is_padded = False
        self._has_exponents = False
        self._gaps: set[str] = set()

    def __len__(self) -> int:
        return len(self.values)

    @property
    def markers(self) -> set[str]:
        return self._gaps - {""}

    @property
    def is_settled(self) -> bool:
        """False for a column of nothing but words such as None, which may be categories."""
        return self._has_numbers or not self.markers

    def extend(self, block: pa.ChunkedArray) -> bool:
        """Add cells. After a False the column is not plain, and this object is of no more use."""
        cells = block.chunk(0) if block.num_chunks == 1 else block.combine_chunks()
        if pa.types.is_dictionary(cells.type):
            cells = cells.dictionary_decode()
        self.null_count += cells.null_count
        if self._conventions.missing:
            cells = _without(cells, self._conventions.missing)
        # A failing cast is slow, so what stood in its way before is taken out first.
        cells = pc.utf8_trim_whitespace(cells) if self._is_padded else cells
        cells = _without(cells, list(self._gaps)) if self._gaps else cells
        values = self._cast(cells)
        if values is None and (len(self) or not _starts_with_word(cells)):
            trimmed = pc.utf8_trim_whitespace(cells)
            self._is_padded = self._is_padded or not trimmed.equals(cells)
            cells = self._without_markers(trimmed)
            values = self._cast(cells)
        if values is None or (not self._allows_codes and self._has_codes(cells, values)):
            return False
        self._has_numbers = self._has_numbers or cells.null_count < len(cells)
        start, end = len(self), len(self) + len(values)
        if end > len(self._room):
            self._room = np.empty(max(end, 2 * start, self._likely_rows))
            self._room[:start] = self.values
        self._room[start:end] = values
        self.values = self._room[:end]
        return True

    def replace(self, values: Floats) -> None:
        self._room = self.values = values

    def _without_markers(self, cells: pa.Array) -> pa.Array:
        is_word = pc.invert(pc.ascii_is_decimal(pc.utf8_slice_codeunits(cells, -1)))
        words = pc.unique(cells.filter(is_word))
        markers = words.filter(matches(words, MISSING)).to_pylist()
        self._gaps.update(markers)
        return _without(cells, markers) if markers else cells

    def _cast(self, cells: pa.Array) -> Floats | None:
        characters = bytes(cells.buffers()[2] or b"")
        self._has_exponents = b"E" in characters
        marks = [mark for mark in ".," if mark.encode() in characters]
        if len(marks) > 1 or (marks and self.mark not in (None, marks[0])):
            return None
        plain = cells
        if marks == [","]:
            codes = np.frombuffer(characters, np.uint8)
            pointed = codes + (codes == ord(",")).view(np.uint8) * np.uint8(ord(".") - ord(","))
            buffers = [*cells.buffers()[:2], pa.py_buffer(pointed)]
            plain = pa.Array.from_buffers(cells.type, len(cells), buffers, offset=cells.offset)
        try:
            if not len(self):
                pc.cast(plain.slice(0, _PROBE_SIZE), pa.float64())
            values: Floats = pc.cast(plain, pa.float64()).to_numpy(zero_copy_only=False)
        except pa.ArrowInvalid:
            return None
        if np.count_nonzero(np.isnan(values)) > cells.null_count:
            return None  # "nan" is a marker
        return values if not marks or self._is_decimal_mark(marks[0], cells) else None

    def _has_codes(self, cells: pa.Array, values: Floats) -> bool:
        _, offsets, characters = cells.buffers()
        if cells.null_count == len(cells):
            return False
        offset_type = np.int64 if pa.types.is_large_string(cells.type) else np.int32
        bounds: Array = np.frombuffer(offsets, offset_type)
        starts = bounds[cells.offset : cells.offset + len(cells) + 1]
        first = np.frombuffer(characters, np.uint8).take(starts[:-1], mode="clip")
        is_large = values >= (10 if self._has_exponents else 1e15)
        odd = np.flatnonzero((first == ord("0")) | (first == ord("+")) | is_large)
        own = values[odd]
        odd = odd[(own >= 1) | (own == np.floor(own))]
        first, values, lengths = first[odd], values[odd], starts[odd + 1] - starts[odd]
        is_whole = values == np.floor(values)
        if (values[(first == ord("+")) & is_whole] >= LEAST_PHONE).any():
            return True
        suspect = odd[((first == ord("0")) & (lengths > 1)) | (is_large[odd] & is_whole)]
        return bool(len(suspect) and looks_like_code(cells.take(suspect)).any())

    def _is_decimal_mark(self, mark: str, cells: pa.Array) -> bool:
        if not self.is_proven:
            texts = (text.as_py() or "" for text in cells.slice(0, _PROBE_SIZE))
            first = next((text for text in texts if mark in text), None)
            self.is_proven = first is not None and not re.fullmatch(MAYBE_THOUSANDS, first)
        if not self.is_proven:
            marked = cells.filter(pc.match_substring(cells, mark)).slice(0, _PROBE_SIZE)
            self.is_proven = not matches(marked, MAYBE_THOUSANDS).all()
        self.mark = mark
        if self._conventions.decimal:
            return mark == self._conventions.decimal
        return self.is_proven or mark == self._conventions.usual_decimal


def _starts_with_word(cells: pa.Array) -> bool:
    """Whether the first cells hold one that rules out numbers, so that the rest need no look."""
    first = pc.utf8_trim_whitespace(cells.slice(0, _PROBE_SIZE).drop_null())
    return not matches(first, f"(?s)[^A-Za-z].*|(?i:inf|nan).*|{MISSING}").all()


def _without(cells: pa.Array, markers: Sequence[str]) -> pa.Array:
    is_marker = pc.is_in(cells, pa.array(markers, cells.type))
    # ``if_else`` would keep the markers' bytes, where a dot would pass for a decimal mark.
    return cells.take(pa.array(np.arange(len(cells)), mask=np.asarray(is_marker)))


def joined(columns: Sequence[PlainNumbers]) -> Floats:
    """The columns as the rows of one block. Their own memory is freed on the way."""
    block = np.empty((len(columns), len(columns[0]) if columns else 0))

    def fill(column: PlainNumbers, cells: Floats) -> None:
        cells[:] = column.values
        column.replace(cells)

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        list(pool.map(fill, columns, block))
    return block


def plain_moments(cells: pa.ChunkedArray) -> Array | None:
    """A column of nothing but ISO dates and times, as datetime64."""
    probe = cells.slice(0, _PROBE_SIZE).drop_null()
    if not len(probe) or not matches(probe, ISO).all():
        return None
    try:
        moments: Array = cells.cast(pa.timestamp("us")).to_numpy()
    except pa.ArrowInvalid:
        return None
    return None if (moments < np.datetime64("0001")).any() else moments
