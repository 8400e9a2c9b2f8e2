"""Reads the rows of CSV and Parquet, as a stream."""

import csv
import re
from collections.abc import Collection, Iterator
from datetime import date, time
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from typing import IO, Any

from trodden.readers.files.records import REMARKS, split_lines
from trodden.readers.files.unpacking import Budget, Chunks
from trodden.readers.problems import Unreadable, too_large
from trodden.readers.values import Json
from trodden.safety.secrets import masked

Rows = Iterator[tuple[int, Json | Unreadable]]  # each with its line, or in Parquet its number

PARQUET = b"PAR1"
DELIMITERS = ",;\t|"
_TITLE_LINES = 20  # that may stand above the header
_BATCH = 64  # rows; one may be a whole conversation
_ESCAPED = re.compile(rb'"\[?\{\\"\w')  # Spark puts a backslash before a quote, where others double it
_BINARY_ID = re.compile(r"(.*_)?(trace|span|parent)_?id")  # OpenTelemetry's are 16 or 8 bytes, and no text


@lru_cache(maxsize=1024)
def column_name(name: str) -> str:
    """`Trace ID`, `TRACE_ID` and `traceId` are one name."""
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", "_", name).strip("_").lower()


def layout(head: bytes, known: Collection[str]) -> tuple[str, int] | None:
    """The delimiter, and how many lines stand above the header. That has a known column, as a title may too."""
    alone = None
    for above, line in enumerate(head.splitlines()[:_TITLE_LINES]):
        if (text := line.decode(errors="replace")).lstrip()[:1] in ("{", "["):
            break
        for delimiter in sorted(DELIMITERS, key=text.count, reverse=True):
            names = [name for cell in text.split(delimiter) if (name := column_name(cell))]
            if any(name in known for name in names):
                if names[1:] and "{" not in text:
                    return delimiter, above
                alone = alone or (None if names[1:] else (delimiter, above))
    return alone


def delimited(head: bytes, chunks: Chunks, delimiter: str, above: int, megabytes: int) -> Rows:
    last = ""

    def lines() -> Iterator[str]:
        nonlocal last
        for text in islice(_lines(chunks, megabytes), above, None):
            yield (last := text)

    escape = "\\" if _ESCAPED.search(head) else None
    reader = csv.reader(lines(), delimiter=delimiter, escapechar=escape, skipinitialspace=True, strict=True)
    header: list[str] = []
    while True:
        line, usual = above + reader.line_num + 1, csv.field_size_limit(megabytes << 20)
        try:
            cells = next(reader, None)
        except csv.Error:
            error = Unreadable(f"A cell near line {line} never ends, or has a stray quote. Close or double its quote.")
            if not header:
                raise error from None
            yield line, error
            continue
        finally:
            csv.field_size_limit(usual)  # the limit is the whole process's
        if cells is None:
            return
        if not header:
            header = [cell.strip() for cell in cells]
        elif _is_filler(header, cells):
            continue
        elif len(cells) < len(header) and not last.endswith("\n"):
            remedy = "If the file is still being written, the next run reads the rest; otherwise end it with a newline."
            yield line, Unreadable(f"The last row is cut short. {remedy}")
        else:
            yield line, _row(header, cells, delimiter)


def _is_filler(header: list[str], cells: list[str]) -> bool:
    """An empty row, a remark, or the header of a file that was joined on."""
    texts = [cell.strip().lstrip("\ufeff") for cell in cells]
    is_remark = len(cells) == 1 < len(header) and texts[0].encode(errors="surrogateescape").startswith(REMARKS)
    return not any(texts) or is_remark or texts == header


def _lines(chunks: Chunks, megabytes: int) -> Iterator[str]:
    """Each ends in a newline, but for a last one that has none. What is not UTF-8 is left for its row to reject."""
    for content in split_lines(chunks, megabytes << 20, keep_ends=True):
        if content is None:
            raise too_large(megabytes)
        for line in content.splitlines(keepends=True):
            yield line.rstrip(b"\r\n").decode(errors="surrogateescape") + "\n" * line.endswith((b"\r", b"\n"))


def _row(header: list[str], cells: list[str], delimiter: str) -> Json | Unreadable:
    if any(map(str.strip, cells[len(header) :])):
        return Unreadable(f"It has more cells than the header. Quote any {delimiter!r}.")
    try:
        "".join(header + cells).encode()
    except UnicodeEncodeError:
        return Unreadable("It is not UTF-8. Save the file as UTF-8.")
    row: Json = {}
    for name, cell in zip(header, cells + [""] * len(header), strict=False):
        if name and cell and row.get(name, cell) not in ("", cell):
            return Unreadable("Two of its columns have one name, and differ. Rename one.")
        row[name] = cell or row.get(name, "")
    row.pop("", None)  # the index that pandas writes
    return row


def parquet(file: IO[bytes], budget: Budget) -> Rows:
    import pyarrow
    import pyarrow.parquet

    try:
        table, number = pyarrow.parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False), 0
        budget.check(sum(table.metadata.row_group(at).total_byte_size for at in range(table.num_row_groups)))
        schema = pyarrow.schema(map(_in_microseconds, table.schema_arrow))
        for batch in table.iter_batches(_BATCH, use_threads=False):
            budget.spend(batch.nbytes)
            batch.validate(full=True)
            for row in batch.cast(schema, safe=False).to_pylist():
                yield (number := number + 1), _plain_row(row)
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError, KeyError, RecursionError):
        raise Unreadable("The Parquet file is damaged or cut short. Write it again.") from None


def _in_microseconds(field: Any) -> Any:
    """Python's times have no nanoseconds."""
    import pyarrow

    kind = field.type
    if pyarrow.types.is_timestamp(kind):
        return field.with_type(pyarrow.timestamp("us", kind.tz and "UTC"))
    if pyarrow.types.is_struct(kind):
        return field.with_type(pyarrow.struct(map(_in_microseconds, kind)))
    if pyarrow.types.is_list(kind) or pyarrow.types.is_large_list(kind):
        return field.with_type(pyarrow.large_list(_in_microseconds(kind.value_field)))
    return field


def _plain_row(row: Json) -> Json | Unreadable:
    for name, value in row.items():
        try:
            row[name] = _plain(value, name)
        except UnicodeDecodeError:
            return Unreadable(f"Column {masked(name)[:80]} holds bytes that are not UTF-8. Export it without them.")
    return row


def _plain(value: Any, name: str = "") -> Any:
    """As JSON has it. A struct has the members of every row, so those that are null were never there."""
    if isinstance(value, dict):
        return {key: plain for key, item in value.items() if (plain := _plain(item, key)) is not None}
    if isinstance(value, list):
        is_map = value and isinstance(value[0], tuple)
        return {str(_plain(key)): _plain(item) for key, item in value} if is_map else list(map(_plain, value))
    if isinstance(value, bytes):
        return value.hex() if len(value) in (8, 16) and _BINARY_ID.fullmatch(column_name(name)) else value.decode()
    if isinstance(value, float | Decimal):
        return float(value) if abs(float(value)) < float("inf") else None
    if isinstance(value, date | time):
        return value.isoformat()
    return value if value is None or isinstance(value, str | int) else str(value)
