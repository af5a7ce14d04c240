"""CSV and other delimited text."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import pyarrow as pa

from workbench.data.cells.plain import PlainNumbers
from workbench.data.columns import Note
from workbench.data.readers.ahead import Crew
from workbench.data.readers.delimited_stream import DelimitedStream
from workbench.data.readers.limits import check_shape
from workbench.data.readers.table import RawTable, ReadOptions
from workbench.data.readers.text import CHUNK_BYTES, count_lines

_CHUNK_BYTES_PER_COLUMN = 20_000  # each block costs some time for each column
_NO_DELIMITER = "No delimiter was found, so each line is one cell."


def read_delimited(path: Path, options: ReadOptions) -> RawTable:
    stream = DelimitedStream(path, options)
    start, text, delimiter = stream.start, stream.text.file, stream.text.delimiter
    width = len(start.titles)

    def blocks() -> Iterator[pa.Table]:
        size = min(max(CHUNK_BYTES, width * _CHUNK_BYTES_PER_COLUMN), 2**28)
        rows = 0
        for block in stream.blocks(size, crew):
            rows += len(block)
            check_shape(rows, width)
            options.progress(text.share_read, f"Reading: {rows:,} rows")
            yield block

    conventions = options.conventions(stream.usual_decimal, delimiter)
    line_bytes = max(len(text.start) / max(count_lines(text.start), 1), width)
    plain = partial(
        PlainNumbers, conventions, likely_rows=int(1.1 * path.stat().st_size / line_bytes)
    )
    numbers = {
        position: plain()
        for position, title in enumerate(start.titles)
        if title.strip()
        and start.declared.kinds.get(position, "numeric") == "numeric"
        and options.may_be_numeric(" ".join(title.split()))
        # A column whose name is made up cannot be looked up before it has that name.
        and (not options.kinds or start.titles.count(title) == 1)
    }
    if not start.has_header and not options.kinds and options.other_kind is None:
        numbers = {position: plain() for position in range(width)}
    with Crew() as crew:
        columns = _gather(blocks, width, numbers, crew)
    pa.default_memory_pool().release_unused()
    table = start.table(columns, [cells.null_count == len(cells) for cells in columns])
    names = list(table.columns)
    if len(names) == 1 and len(names[0].split()) > 1 and len(stream.head[-1].cells[0].split()) > 1:
        table.notes.append(Note(_NO_DELIMITER, fix_reading={"delimiter": " "}))
    table.notes += stream.notes
    table.reading |= {"encoding": text.encoding, "delimiter": delimiter}
    table.usual_decimal = stream.usual_decimal
    return table


def _gather(
    blocks: Callable[[], Iterator[pa.Table]],
    width: int,
    numbers: dict[int, PlainNumbers],
    crew: Crew,
) -> list[PlainNumbers | pa.ChunkedArray]:
    """Whole columns. Plain numbers are cast block by block, as their text would fill the memory;
    the few columns that stop being plain after the first block are read a second time."""
    texts: dict[int, list[pa.Array]] = {}
    repetitive: set[int] = set()

    def add(is_first: bool, block: pa.Table, n: int) -> None:
        cells = block.column(n)
        if n in numbers and not numbers[n].extend(cells):
            del numbers[n]
        if is_first and n not in numbers:
            encoded = cells.dictionary_encode()
            if 2 * len(encoded.unique()) < len(block):
                repetitive.add(n)
            texts[n] = (encoded if n in repetitive else cells).chunks
        elif n in texts:
            texts[n] += (cells.dictionary_encode() if n in repetitive else cells).chunks

    adding: Iterable[object] = ()
    for index, block in enumerate(blocks()):
        list(adding)
        adding = crew.share(partial(add, index == 0, block), list(range(width)))
    list(adding)
    numbers = {position: own for position, own in numbers.items() if own.is_settled}
    late: dict[int, list[pa.Array]] = {
        n: [] for n in range(width) if n not in texts and n not in numbers
    }
    for block in blocks() if late else ():
        for position, chunks in late.items():
            chunks += block.column(position).chunks
    texts |= late
    return [numbers[n] if n in numbers else pa.chunked_array(texts[n]) for n in range(width)]
