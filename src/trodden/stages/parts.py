"""Sorts recordings into parts, by app and day, holding a bounded number of them."""

from typing import Any

import msgspec

from trodden.core.catalogue import Forgotten, Part
from trodden.core.hashing import digest
from trodden.core.trajectory import Rejection, Trajectory
from trodden.planning import intake
from trodden.readers import joining
from trodden.stages.bench import Bench
from trodden.storage import recordings
from trodden.storage.artifacts import Row

HELD_BYTES = 24 << 20
ROW_BYTES = 1500  # of Python's own, beside the row's text
MARKS = ["key", "content", "origin", "links", "fields"]  # the columns by which a forgotten recording is known


def value_mark(value: Any) -> str:
    return digest((value if isinstance(value, str) else msgspec.json.encode(value).decode()).strip())


def is_forgotten(row: Row, forgotten: Forgotten) -> bool:
    if forgotten.marks and not forgotten.marks.isdisjoint((row["content"], row["origin"], *row["links"])):
        return True
    fields = msgspec.json.decode(row["fields"]) if forgotten.values else {}
    return any(name in fields and value_mark(fields[name]) in values for name, values in forgotten.values.items())


def as_row(recording: Trajectory, source: str) -> Row | Rejection:
    try:
        return recordings.to_row(recording, source, joining.links(recording))
    except (TypeError, ValueError, RecursionError, OverflowError) as error:
        detail = f"A value in it cannot be stored as JSON ({type(error).__name__}). Mend the recording, or its reader."
        return Rejection(source, "unreadable", detail)


class Sorter:
    def __init__(self, bench: Bench, fingerprint: str, forgotten: Forgotten) -> None:
        self._bench, self._fingerprint, self._forgotten = bench, fingerprint, forgotten
        self._held: dict[tuple[str, str], list[Row]] = {}
        self._bytes = 0
        self._parts: list[Part] = []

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
            part = Part(
                file=self._bench.artifacts.write("recordings", self._fingerprint, rows),
                app=app,
                day=day,
                rows=len(rows),
                actions=sum(row["actions"] for row in rows),
                privacy=intake.masking(self._bench.settings.privacy),
                screened=intake.screen(self._forgotten),
                linked=any(row["links"] for row in rows),
            )
            self._parts.append(part)
        self._bytes = 0
        return list({part.file: part for part in self._parts}.values())
