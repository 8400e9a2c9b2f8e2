"""Immutable Parquet files, named by the fingerprint of the work that made them and the hash of their bytes."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from trodden.storage.blobs import Blobs, Damaged, Missing
from trodden.storage.schemas import SCHEMAS

Row = dict[str, Any]
GROUP_BYTES = 1 << 21  # small, so that a sample is read without the rest


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def checksum_of(key: str) -> str:
    """What the checksum of a file must be, by its name."""
    return PurePosixPath(key).name.partition(".")[0].rpartition("-")[2]


def table_of(key: str) -> str:
    return key.split("/")[1]


class Artifacts:
    def __init__(self, blobs: Blobs) -> None:
        self.blobs = blobs

    def write(self, table: str, fingerprint: str, rows: Sequence[Mapping[str, Any]] | pa.Table) -> str:
        schema = SCHEMAS[table]
        content = rows.select(schema.names) if isinstance(rows, pa.Table) else pa.Table.from_pylist(rows, schema)
        sink = pa.BufferOutputStream()
        pq.write_table(
            content,
            sink,
            row_group_size=max(1, len(content) * GROUP_BYTES // max(content.nbytes, 1)),
            compression="zstd",
            use_dictionary=False,
            write_statistics=False,
            write_page_checksum=True,
        )
        data = sink.getvalue().to_pybytes()
        key = f"tables/{table}/{fingerprint}-{checksum(data)}.parquet"
        self.blobs.put(key, data)
        return key

    def verified(self, key: str) -> bytes:
        with _damage(key):
            data = self.blobs.get(key)
        if checksum(data) != checksum_of(key):
            raise Damaged(key)
        return data

    def table(self, key: str, columns: Sequence[str] | None = None) -> pa.Table:
        with self._file(key) as file:
            return file.read(columns, use_threads=False)

    def rows(self, key: str, columns: Sequence[str] | None = None) -> list[Row]:
        return list(self.stream(key, columns))

    def stream(self, key: str, columns: Sequence[str] | None = None) -> Iterator[Row]:
        """The rows, holding few of them at a time."""
        with self._file(key) as file:
            for group in range(file.num_row_groups):
                yield from file.read_row_group(group, columns, use_threads=False).to_pylist()

    def take(self, key: str, numbers: Sequence[int], columns: Sequence[str] | None = None) -> Iterator[Row]:
        """The rows with these numbers, in the file's order."""
        with self._file(key) as file:
            start = 0
            for group in range(file.num_row_groups):
                end = start + file.metadata.row_group(group).num_rows
                if wanted := sorted(number - start for number in numbers if start <= number < end):
                    rows = file.read_row_group(group, columns, use_threads=False)
                    yield from (rows.slice(number, 1).to_pylist()[0] for number in wanted)
                start = end

    @contextmanager
    def _file(self, key: str) -> Iterator[pq.ParquetFile]:
        """Recordings are large and read in part, so their pages' checksums stand in for the whole file's."""
        in_part = table_of(key) == "recordings"
        with _damage(key), self.blobs.open(key) if in_part else pa.BufferReader(self.verified(key)) as source:
            yield pq.ParquetFile(source, page_checksum_verification=True, pre_buffer=False)


@contextmanager
def _damage(key: str) -> Iterator[None]:
    try:
        yield
    except (Missing, OSError, pa.ArrowException, UnicodeDecodeError):
        raise Damaged(key) from None
