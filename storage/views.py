"""A snapshot's tables as SQL for DuckDB. `views/latest.sql` has them for the newest one."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

import pyarrow as pa

from trodden.core.catalogue import Catalogue
from trodden.core.receipts import STAGES
from trodden.storage.artifacts import table_of
from trodden.storage.blobs import Missing
from trodden.storage.log import Snapshot
from trodden.storage.schemas import SCHEMAS
from trodden.storage.store import Store

LATEST = "views/latest.sql"
PLAIN = ("ledger", "drafts", "merged", "dedup", "trials", "workflows", "flips")
_TYPES = {"string": "TEXT", "large_string": "TEXT", "int64": "BIGINT", "double": "DOUBLE", "bool": "BOOLEAN"}


def _numbers(source: str, kind: str = "BIGINT", **paths: str) -> str:
    return ", ".join(f"({source} ->> '$.{path}')::{kind} AS \"{name}\"" for name, path in paths.items())


def _total(field: str) -> str:
    return " + ".join(f"coalesce((summary ->> '$.stages.{stage}.{field}')::DOUBLE, 0)" for stage in STAGES)


_SIZES = {name: f"trajectories.{name}" for name in ("read", "actions", "verified", "failed", "unknown")}
_SIZES |= {name: f"workflows.{name}" for name in ("served", "callable")} | {"flips": "flips"}
_CHANGES = (
    f"json_array_length(summary, '$.workflows.{n}') AS {n}" for n in ("added", "changed", "revoked", "held_back")
)
_APP = ("read", "verified", "failed", "served", "agreeing", "applicable", "right", "stopped", "wrong")
VIEWS = {
    "recordings": "SELECT r.* EXCLUDE (file, file_row_number), l.status FROM stored.recordings r "
    "JOIN stored.ledger l ON l.part = r.file AND l.row = r.file_row_number",
    "verdicts": "SELECT * EXCLUDE (file, file_row_number), file IN (FROM stored.counted) AS current "
    "FROM stored.verdicts",
    "rejections": "SELECT 'ingest' AS stage, NULL::TEXT AS app, r.\"where\", reason, detail FROM stored.rejections r "
    "SEMI JOIN stored.latest USING (file, source) "
    "UNION ALL SELECT 'filter', app, id, reason, basis FROM stored.ledger WHERE reason <> ''",
    **{name: f"SELECT * EXCLUDE (file, file_row_number) FROM stored.{name}" for name in PLAIN},
    "snapshots": "SELECT number, time, kind, pinned, summary::TEXT AS summary FROM stored.log",
    "nights": f"SELECT number AS snapshot, time, kind, {_numbers('summary', **_SIZES)}, {', '.join(_CHANGES)}, "
    f"json_array_length(summary, '$.errors') AS errors, ({_total('tokens')})::BIGINT AS tokens, "
    f"{_total('seconds')} AS seconds, "
    f"{_numbers('summary', 'DOUBLE', **{f'{stage}_seconds': f'stages.{stage}.seconds' for stage in STAGES})} "
    "FROM stored.log",
    "app_nights": f"SELECT snapshot, time, own ->> 'app' AS app, {_numbers('own', **{name: name for name in _APP})}, "
    "agreeing / nullif(applicable, 0) AS agreement "
    "FROM (SELECT number AS snapshot, time, unnest(summary -> '$.apps[*]') AS own FROM stored.log)",
}


def refresh(store: Store) -> None:
    """Of runs that race here, the last to write sees the newest snapshot."""
    while snapshot := store.log.newest():
        head = f"-- The tables of snapshot {snapshot.number}. In the store's folder: duckdb -init {LATEST}\n"
        with suppress(Missing), store.blobs.open(LATEST) as file:
            if file.readline() == head.encode():
                return
        here = f"EXISTS (FROM glob({quoted(snapshot.catalogue)}))"
        root = f"SET VARIABLE store = CASE WHEN {here} THEN '.' ELSE {quoted(unglobbed(store.location))} END"
        tables = statements(snapshot, store.read_catalogue(snapshot), list(VIEWS))
        store.blobs.put(LATEST, (head + "".join(f"{line};\n" for line in (root, *tables))).encode())


def statements(
    snapshot: Snapshot, catalogue: Catalogue, names: list[str], fetch: Callable[[list[str]], None] | None = None
) -> Iterator[str]:
    """They find the files under the variable `store`. `fetch` is told of the artifacts that each one reads."""
    files = {
        file for receipt in catalogue.done.values() for file in receipt.files.values() if "/workflows/" not in file
    }
    files |= {part.file for part in catalogue.parts} | {file for b in catalogue.batches for file in b.files.values()}
    files |= set(filter(None, [snapshot.served, snapshot.flips]))
    yield "CREATE SCHEMA IF NOT EXISTS stored"
    for table in sorted({table for name in names for table in re.findall(r"stored\.(\w+)", VIEWS[name])}):
        own = sorted(file for file in files if table_of(file) == table)
        if fetch and own:
            fetch(own)
        yield f"CREATE OR REPLACE VIEW stored.{table} AS {_stored(table, own, snapshot, catalogue)}"
    yield from (f"CREATE OR REPLACE VIEW {name} AS {VIEWS[name]}" for name in names)


def _stored(table: str, files: list[str], snapshot: Snapshot, catalogue: Catalogue) -> str:
    if table == "log":
        columns = "{number: 'BIGINT', time: 'TIMESTAMPTZ', kind: 'TEXT', pinned: 'BIGINT', summary: 'JSON'}"
        options = f"format = 'unstructured', columns = {columns}, hive_partitioning = false"
        return f"FROM read_json(getvariable('store') || '/log/*.json', {options}) WHERE number <= {snapshot.number}"
    if table == "counted":
        return f"SELECT unnest({_listed([file for part in catalogue.parts for file in catalogue.verdicts(part)])})"
    if table == "latest":
        latest = catalogue.sources
        pairs = [
            (b.files["rejections"], s.name)
            for b in catalogue.batches
            for s in b.sources
            if s.rejected and latest[s.name] is s
        ]
        own, sources = _listed([file for file, _ in pairs]), _listed([source for _, source in pairs])
        return f"SELECT unnest({own}) AS file, unnest({sources}) AS source"
    nulls = ", ".join(f'NULL::{_type(field.type)} AS "{field.name}"' for field in SCHEMAS[table])
    empty = f"SELECT {nulls}, NULL::TEXT AS file, NULL::BIGINT AS file_row_number WHERE false"
    return empty + bool(files) * (
        f" UNION ALL BY NAME SELECT * EXCLUDE (filename), 'tables/{table}/' || parse_filename(filename) AS file "
        f"FROM read_parquet([getvariable('store') || '/' || file FOR file IN {_listed(files)}], filename = true, "
        "file_row_number = true, union_by_name = true, hive_partitioning = false)"
    )


def _type(kind: pa.DataType) -> str:
    if pa.types.is_map(kind):
        return f"MAP(TEXT, {_TYPES.get(str(kind.item_type), 'BLOB')})"
    return "TEXT[]" if pa.types.is_list(kind) else _TYPES.get(str(kind), "TIMESTAMPTZ")


def _listed(texts: list[str]) -> str:
    return "[" + ",".join(f"\n  {quoted(text)}" for text in texts) + "]::TEXT[]"


def quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def unglobbed(path: str) -> str:
    return re.sub(r"[\[*?]", r"[\g<0>]", path)
