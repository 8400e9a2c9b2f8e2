"""Reads a table of labels as people save it: CSV, JSON Lines or Parquet, packed or not, in any encoding of Unicode."""

import io
import json
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from trodden.readers import is_clutter
from trodden.readers.files import tables, unpacking
from trodden.readers.files.records import records
from trodden.readers.files.tables import column_name
from trodden.readers.problems import Unreadable, too_deep
from trodden.readers.values import loads

__all__ = ["column_name", "rows"]

Row = dict[str, Any]
MAX_MEGABYTES = 1024


def rows(path: Path, key: str) -> Iterator[tuple[int, Row | Unreadable]]:
    """Each row with its line. `key` is a column that the header is known by."""
    budget = unpacking.Budget(ratio=500)
    with path.open("rb") as stream:
        content = _unpacked(unpacking.chunks_of(stream.read), budget)
    if content.startswith(tables.PARQUET):
        found = tables.parquet(io.BytesIO(content), budget)
    elif (text := _decoded(content)).lstrip()[:1] in ("{", "["):
        return _json(text)
    else:
        head = text[:100_000].encode()
        layout = tables.layout(head, {key}) or (max(tables.DELIMITERS, key=text.partition("\n")[0].count), 0)
        found = tables.delimited(head, iter([text.encode(), b"\n"]), *layout, MAX_MEGABYTES)  # often typed by hand
    return ((line, row if isinstance(row, Unreadable) else _named(row)) for line, row in found)


def _unpacked(chunks: unpacking.Chunks, budget: unpacking.Budget) -> bytes:
    content = _whole(unpacking.decompressed(budget.earning(chunks), budget)[1])
    if not content.startswith(unpacking.ZIP):
        return content
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        names = [name for name in archive.namelist() if name[-1] != "/" and not any(map(is_clutter, name.split("/")))]
        if len(names) != 1:
            raise Unreadable("It is a spreadsheet, or an archive of several files. Save it as CSV.")
        return _whole(budget.spending(unpacking.chunks_of(archive.open(names[0]).read)))
    except unpacking.DAMAGE:
        raise Unreadable("The zip archive is damaged or encrypted. Unpack it first.") from None


def _whole(chunks: unpacking.Chunks) -> bytes:
    content = bytearray()
    for chunk in chunks:
        content += chunk
        if len(content) > MAX_MEGABYTES << 20:
            raise Unreadable(f"It is larger than {MAX_MEGABYTES} MB. Keep only the key and the label.")
    return bytes(content)


def _decoded(content: bytes) -> str:
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise Unreadable(f"Line {line} is not UTF-8. Save the file as UTF-8.") from None


def _named(row: dict[str, Any]) -> Row:
    return {column_name(name): value for name, value in row.items()}


def _json(text: str) -> Iterator[tuple[int, Row | Unreadable]]:
    for line, content, _ in records(iter([text.encode()]), MAX_MEGABYTES):
        try:
            value = loads(content) if isinstance(content, bytes) else content
        except Unreadable as error:
            value = error
        except RecursionError:
            value = too_deep()
        if isinstance(value, dict):
            yield line, _named(value)
        else:
            yield line, value if isinstance(value, Unreadable) else Unreadable("It is not an object. Write one a line.")
