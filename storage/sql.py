"""A snapshot's tables in DuckDB."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from trodden.core.errors import UsageError
from trodden.storage import views
from trodden.storage.folder import Folder
from trodden.storage.view import View

OFFLINE: dict[str, Any] = {"autoinstall_known_extensions": False}
TABLES = tuple(views.VIEWS)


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
    named, blobs = [name for name in TABLES if name in words] or list(TABLES), view.store.blobs
    with (
        tempfile.TemporaryDirectory() as scratch,
        duckdb.connect(config=OFFLINE | {"temp_directory": scratch}) as database,
    ):
        root = blobs.root if isinstance(blobs, Folder) else Path(scratch)

        def fetch(files: list[str]) -> None:
            for file in () if isinstance(blobs, Folder) else files:
                (root / file).parent.mkdir(parents=True, exist_ok=True)
                (root / file).write_bytes(blobs.get(file) if file.startswith("log/") else view.artifacts.verified(file))

        if any("stored.log" in views.VIEWS[name] for name in named):
            fetch([blob.key for blob in blobs.list("log")])
        database.execute(f"SET TimeZone = 'UTC'; SET VARIABLE store = {views.quoted(views.unglobbed(str(root)))}")
        for statement in views.statements(view.snapshot, view.catalogue, named, fetch):
            database.execute(statement)
        yield database
