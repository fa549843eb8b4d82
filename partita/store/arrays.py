"""Levels and artifacts as text and bytes. Nothing is pickled."""

import io
import json
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from partita.core.experiment.values import as_json
from partita.core.numerics.arrays import Floats

_COMPRESSED_FROM_BYTES = 1024


def encode_levels(series: Sequence[Floats]) -> list[str]:
    """A JSON array of each. JSON has no word for infinity, but a huge number is read as that."""
    if not series:
        return []
    import pyarrow as pa
    import pyarrow.compute as pc

    # Arrow spells numbers several times quicker than `json` does, and without holding the GIL.
    numbers, text = np.concatenate(series, dtype=np.float64), pa.large_string()
    words = pa.array(numbers, from_pandas=True).cast(text).fill_null("null")
    if np.isinf(numbers).any():
        words = pc.replace_substring(words, "inf", "9e999")
    lists = pa.LargeListArray.from_arrays(np.cumsum([0, *map(len, series)]), words)
    return [f"[{joined}]" for joined in pc.binary_join(lists, pa.scalar(",", text)).to_pylist()]


def decode_levels(text: str) -> Floats:
    return np.array(json.loads(text, parse_int=float), np.float64)


def encode_artifact(value: Any) -> tuple[str, bytes]:
    """The name of the format, and the content."""
    if not isinstance(value, np.ndarray) or value.dtype.hasobject:
        return "json", json.dumps(as_json(value), default=str).encode()
    buffer = io.BytesIO()
    np.save(buffer, value, allow_pickle=False)
    if value.nbytes < _COMPRESSED_FROM_BYTES:
        return "npy", buffer.getvalue()
    return "npy+zlib", zlib.compress(buffer.getbuffer(), 1)


def decode_artifact(format: str, content: bytes) -> Any:
    if format == "json":
        return json.loads(content)
    plain = zlib.decompress(content) if format == "npy+zlib" else content
    return np.load(io.BytesIO(plain), allow_pickle=False)
