"""A column as its different texts, so that each is examined once."""

from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.arrays import Ints
from workbench.data.cells.guards import unguarded
from workbench.data.cells.spelling import matches

_LOOSE_ACCENT = r"(?s).*[\x{300}-\x{36f}\x{3099}\x{309a}].*"  # as macOS may store é
_PROBE_SIZE = 10_000
_NEARLY_ALL = 0.9
_JUDGED_SHARE = 0.6  # nearly all of these are over half of the cells, which makes free text
_MIXER = np.uint64(0x9E3779B97F4A7C14)  # even, so that no two short texts share a key


def distinct_texts(
    cells: pa.ChunkedArray, may_repeat: bool, is_guarded: bool = False
) -> tuple[pa.Array, Ints]:
    """The different texts, tidied, and each cell's place among them.

    With ``may_repeat``, a long column whose cells nearly all differ is not searched for repeats.
    """
    if may_repeat and len(cells) > _PROBE_SIZE and not pa.types.is_dictionary(cells.type):
        for part in (cells.slice(0, _PROBE_SIZE), cells):
            spelt = pc.fill_null(part, "").cast(pa.large_string()).combine_chunks()
            texts = _tidied(spelt, is_guarded)
            judged = texts[: max(_PROBE_SIZE, int(_JUDGED_SHARE * len(texts)))]
            if fewest_distinct(judged) < _NEARLY_ALL * len(judged):
                break
        else:
            return texts, np.arange(len(texts), dtype=np.int32)
    encoded = cells.dictionary_encode().combine_chunks()
    spelt, codes = encoded.dictionary, encoded.indices
    if codes.null_count:
        codes = pc.fill_null(codes, len(spelt))
        spelt = pa.concat_arrays([spelt, pa.array([""], spelt.type)])
    texts, codes = _tidied(spelt, is_guarded), np.asarray(codes)
    if not texts.equals(spelt) or np.count_nonzero(pc.equal(texts, "")) > 1:
        merged = pc.dictionary_encode(texts)
        texts, codes = merged.dictionary, np.asarray(merged.indices)[codes]
    return texts, codes.astype(np.min_scalar_type(len(texts)))


def fewest_distinct(texts: pa.Array | pa.ChunkedArray) -> int:
    """A quick lower bound on the number of different texts, from the 8 bytes at each end."""
    texts = texts.drop_null().cast(pa.large_string())
    if isinstance(texts, pa.ChunkedArray):
        texts = texts.combine_chunks()
    if not len(texts):
        return 0
    _, offsets, characters = texts.buffers()
    bounds = np.frombuffer(offsets, np.int64)[texts.offset :][: len(texts) + 1]
    padded = b"".join([characters or b"", bytes(8)])
    words = np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))
    starts, ends = bounds[:-1], bounds[1:]
    # Shifting drops the bytes of the next text from the word of a short one.
    foreign_bits = (8 * np.maximum(8 - (ends - starts), 0)).astype(np.uint8)
    keys = (words[starts] << foreign_bits) * _MIXER
    keys += words[np.maximum(ends - 8, starts)] << foreign_bits
    keys.sort()
    return 1 + int(np.count_nonzero(keys[1:] != keys[:-1]))


def _tidied(texts: pa.Array, is_guarded: bool) -> pa.Array:
    texts = pc.utf8_trim_whitespace(unguarded(texts) if is_guarded else texts)
    if pc.any(pc.starts_with(texts, '="0')).as_py():  # how exports keep Excel from dropping zeros
        texts = pc.replace_substring_regex(texts, r'^="(\d+)"$', r"\1")
    if pc.all(pc.string_is_ascii(texts)).as_py() or not matches(texts, _LOOSE_ACCENT).any():
        return texts
    return pa.array([normalize("NFC", text) for text in texts.to_pylist()], texts.type)
