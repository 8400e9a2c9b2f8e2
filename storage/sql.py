"""A snapshot's tables in DuckDB."""

import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from trodden.core.errors import UsageError
from trodden.storage.artifacts import table_of
from trodden.storage.folder import Folder
from trodden.storage.schemas import SCHEMAS
from trodden.storage.view import View

OFFLINE: dict[str, Any] = {"autoinstall_known_extensions": False}
STORED = "SELECT * EXCLUDE (file, file_row_number) FROM stored_{}"
VIEWS = {  # each with the stored tables that it reads
    "recordings": (
        "SELECT r.* EXCLUDE (file, file_row_number), l.status FROM stored_recordings r "
        "JOIN stored_ledger l ON l.part = r.file AND l.row = r.file_row_number",
        ("recordings", "ledger"),
    ),
    "verdicts": (
        "SELECT * EXCLUDE (file, file_row_number), file IN (SELECT file FROM counted) AS current FROM stored_verdicts",
        ("verdicts",),
    ),
    "rejections": (
        "SELECT 'ingest' AS stage, NULL::TEXT AS app, r.\"where\", reason, detail FROM stored_rejections r "
        "SEMI JOIN latest USING (file, source) "
        "UNION ALL SELECT 'filter', app, id, reason, basis FROM stored_ledger WHERE reason <> ''",
        ("rejections", "ledger"),
    ),
    **{name: (STORED.format(name), (name,)) for name in ("ledger", "drafts", "merged", "trials", "workflows", "flips")},
}
TABLES = (*VIEWS, "snapshots")


def query(view: View, sql: str) -> tuple[list[str], list[dict[str, Any]]]:
    """The names of the columns, and the rows."""
    with _connected(view, set(re.findall(r"\w+", sql.lower()))) as database:
        try:
            result = database.execute(sql)
            names = [column[0] for column in result.description or ()]
            return names, [dict(zip(names, row, strict=True)) for row in result.fetchall()]
        except duckdb.Error as error:
            raise UsageError(
                f"{error}\nThe tables are {', '.join(TABLES)}; DESCRIBE gives a table's columns."
            ) from None


@contextmanager
def _connected(view: View, words: set[str]) -> Iterator[duckdb.DuckDBPyConnection]:
    """Only the tables that the query names are fetched."""
    catalogue, snapshot = view.catalogue, view.snapshot
    named = [name for name in TABLES if name in words] or TABLES
    files = [
        file for receipt in catalogue.done.values() for file in receipt.files.values() if "/workflows/" not in file
    ]
    files += [part.file for part in catalogue.parts] + [file for b in catalogue.batches for file in b.files.values()]
    files += filter(None, [snapshot.served, snapshot.flips])
    latest = catalogue.sources
    rejecting = [
        {"file": batch.files["rejections"], "source": source.name}
        for batch in catalogue.batches
        for source in batch.sources
        if source.rejected and latest[source.name] is source
    ]
    counted = [{"file": file} for part in catalogue.parts for file in catalogue.verdicts(part)]

    with (
        tempfile.TemporaryDirectory() as scratch,
        duckdb.connect(config=OFFLINE | {"temp_directory": scratch}) as database,
    ):
        database.execute("SET TimeZone = 'UTC'; CREATE SCHEMA stored; SET search_path = 'main,stored'")
        database.register("latest", pa.Table.from_pylist(rejecting, pa.schema({"file": "string", "source": "string"})))
        database.register("counted", pa.Table.from_pylist(counted, pa.schema({"file": "string"})))
        for table in {table for name in named if name in VIEWS for table in VIEWS[name][1]}:
            _attach(database, view, table, sorted({file for file in files if table_of(file) == table}), Path(scratch))
        for name in named:
            if name in VIEWS:
                database.execute(f"CREATE VIEW {name} AS {VIEWS[name][0]}")
        if "snapshots" in named:
            database.register("snapshots", _snapshots(view))
        yield database


def _attach(database: duckdb.DuckDBPyConnection, view: View, table: str, files: list[str], scratch: Path) -> None:
    if not files:
        schema = SCHEMAS[table].append(pa.field("file", "string")).append(pa.field("file_row_number", "int64"))
        database.register(f"stored_{table}", schema.empty_table())
        return
    blobs = view.store.blobs
    root = blobs.root if isinstance(blobs, Folder) else scratch
    for file in files if root is scratch else ():
        (root / file).parent.mkdir(parents=True, exist_ok=True)
        (root / file).write_bytes(view.artifacts.verified(file))
    paths = ", ".join("'" + re.sub(r"[\[*?]", r"[\g<0>]", str(root / file)).replace("'", "''") + "'" for file in files)
    database.execute(
        f"CREATE VIEW stored.stored_{table} AS "
        f"SELECT * EXCLUDE (filename), 'tables/{table}/' || parse_filename(filename) AS file FROM "
        f"read_parquet([{paths}], filename = true, file_row_number = true, union_by_name = true, "
        "hive_partitioning = false)"
    )


def _snapshots(view: View) -> pa.Table:
    fields = ("number", "time", "kind", "pinned")
    rows = [{name: getattr(s, name) for name in fields} | {"summary": json.dumps(s.summary)} for s in view.store.log]
    return pa.Table.from_pylist(rows)
