"""Sorts recordings into parts, by app and day, holding a bounded number of them."""

from collections.abc import Callable
from typing import Any

from trodden.core.batches import Part
from trodden.core.catalogue import Forgotten
from trodden.storage import recordings
from trodden.storage.artifacts import Row
from trodden.storage.forgetting import is_forgotten

HELD_BYTES = 24 << 20
ROW_BYTES = 1500  # of Python's own, beside the row's text


class PartWriter:
    def __init__(self, write: Callable[[list[Row]], str], privacy: dict[str, Any], forgotten: Forgotten) -> None:
        self._write, self._privacy, self._forgotten = write, privacy, forgotten
        self._held: dict[tuple[str, str], list[Row]] = {}
        self._bytes = 0
        self._parts: dict[str, Part] = {}

    def add(self, row: Row) -> None:
        if not is_forgotten(row, self._forgotten):
            self._held.setdefault((row["app"], row["day"]), []).append(row)
            self._bytes += recordings.size_of(row) + ROW_BYTES
            if self._bytes >= HELD_BYTES:
                self.written()

    def written(self) -> list[Part]:
        while self._held:
            (app, day), rows = self._held.popitem()
            rows.sort(key=lambda row: row["task"])  # the sample has the lowest, so it lies in few row groups
            file, actions = self._write(rows), sum(row["actions"] for row in rows)
            linked = any(row["links"] for row in rows)
            self._parts[file] = Part(file, app, day, len(rows), actions, self._privacy, self._forgotten.digest, linked)
        self._bytes = 0
        return list(self._parts.values())
