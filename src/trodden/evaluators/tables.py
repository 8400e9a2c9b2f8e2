"""Reads a table of labels as people save it: CSV, JSON Lines or Parquet, packed or not, in any encoding of Unicode."""

import csv
import io
import json
import re
import zipfile
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from trodden.readers import is_clutter
from trodden.readers.files import unpacking
from trodden.readers.files.records import records
from trodden.readers.problems import Unreadable, too_deep
from trodden.readers.values import loads

Row = dict[str, Any]
MAX_MEGABYTES = 1024
_DELIMITERS = ",;\t|"
_TITLE_LINES = 20  # that may stand above the header


@lru_cache(maxsize=1024)
def column_name(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name).strip("_").lower()


def rows(path: Path, key: str) -> Iterator[tuple[int, Row | Unreadable]]:
    """Each row with its line. `key` is a column that the header is known by."""
    with path.open("rb") as stream:
        content = _unpacked(unpacking.chunks_of(stream.read))
    if content.startswith(b"PAR1"):
        return _parquet(content)
    text = _decoded(content)
    return _json(text) if text.lstrip()[:1] in ("{", "[") else _delimited(text, key)


def _unpacked(chunks: unpacking.Chunks) -> bytes:
    budget = unpacking.Budget(ratio=500)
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


def _parquet(content: bytes) -> Iterator[tuple[int, Row]]:
    import pyarrow
    import pyarrow.parquet

    try:
        table = pyarrow.parquet.ParquetFile(io.BytesIO(content)).read()
    except (pyarrow.ArrowException, OSError):
        raise Unreadable("The Parquet file is damaged or cut short. Write it again.") from None
    return enumerate((_named(row) for batch in table.to_batches(10_000) for row in batch.to_pylist()), 1)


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


def _delimited(text: str, key: str) -> Iterator[tuple[int, Row | Unreadable]]:
    delimiter, above = _layout(text, key)
    reader = csv.reader(
        islice(io.StringIO(text, newline=None), above, None), delimiter=delimiter, skipinitialspace=True
    )
    try:
        header = [column_name(cell) for cell in next(reader, [])]
        for cells in reader:
            if any(map(str.strip, cells[len(header) :])):
                yield (
                    above + reader.line_num,
                    Unreadable(f"It has more cells than the header. Quote any {delimiter!r}."),
                )
            elif any(map(str.strip, cells)) and [column_name(cell) for cell in cells] != header:
                row = {name: cell for name, cell in zip(header, cells + [""] * len(header), strict=False) if name}
                yield above + reader.line_num, row
    except csv.Error:
        raise Unreadable(f"A cell near line {above + reader.line_num} never ends. Close its quote.") from None


def _layout(text: str, key: str) -> tuple[str, int]:
    """The delimiter, and how many lines stand above the header."""
    lines = text[:100_000].replace("\r\n", "\n").replace("\r", "\n").split("\n")[:_TITLE_LINES]
    for above, line in enumerate(lines):
        for delimiter in sorted(_DELIMITERS, key=line.count, reverse=True):
            if delimiter in line and key in map(column_name, line.split(delimiter)):
                return delimiter, above
    return max(_DELIMITERS, key=lines[0].count), 0
