"""The log of snapshots. A snapshot exists once its numbered entry has been created."""

import uuid
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, TypeVar

import msgspec

from trodden.core.errors import TroddenError
from trodden.storage.blobs import Blobs, Missing

FORMAT = 3  # of everything that is stored; a store of an earlier one always opens
RACES = 20  # lost to other runs, before giving up

T = TypeVar("T")


class Conflict(TroddenError):
    """Another run wrote that snapshot first."""


def despite_races(attempt: Callable[[], T]) -> T:
    """The loser of a race plans again, and finds most of its work already done."""
    for _ in range(RACES - 1):
        with suppress(Conflict):
            return attempt()
    return attempt()


class Snapshot(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    number: int
    time: datetime = msgspec.field(default_factory=lambda: datetime.now(UTC))
    kind: str  # the command that made it
    summary: dict[str, Any]
    catalogue: str
    memory: str  # the workflows that its recordings give
    served: str  # the same, unless a rollback holds
    pinned: int | None = None  # the snapshot that a rollback holds
    flips: str | None = None  # the verdicts that it changed
    oldest: int = 1  # earlier snapshots have expired
    token: str = msgspec.field(default_factory=lambda: uuid.uuid4().hex)  # tells a writer that an entry is its own


class _Header(msgspec.Struct):
    format: int


class Log:
    def __init__(self, blobs: Blobs, location: str) -> None:
        self.blobs, self.location = blobs, location

    def __iter__(self) -> Iterator[Snapshot]:
        return map(self.read, self.numbers())

    def numbers(self) -> list[int]:
        names = (blob.key.removeprefix("log/").removesuffix(".json") for blob in self.blobs.list("log"))
        return sorted(int(name) for name in names if name.isdecimal())

    def newest(self) -> Snapshot | None:
        numbers = self.numbers()
        return self.read(numbers[-1]) if numbers else None

    def read(self, number: int) -> Snapshot:
        try:
            data = self.blobs.get(_key(number))
            if msgspec.json.decode(data, type=_Header).format > FORMAT:
                raise TroddenError(f"The store {self.location} was written by a later Trodden. Upgrade this one.")
            return msgspec.json.decode(data, type=Snapshot)
        except Missing:
            raise TroddenError(f"{self.location} has no snapshot {number}. `trodden log` lists them.") from None
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise TroddenError(
                f"{self.location}/{_key(number)} is damaged. Restore that file; or delete it, and repeat its command."
            ) from None

    def append(self, snapshot: Snapshot) -> None:
        if not self.blobs.create(_key(snapshot.number), msgspec.json.format(msgspec.json.encode(snapshot))):
            raise Conflict(f"Other runs keep writing to {self.location} first. Run again when they have finished.")

    def redact(self, before: int, names: Collection[str]) -> None:
        """Takes all text but these names out of the earlier summaries. It is the one change ever made to an entry."""
        for snapshot in map(self.read, [number for number in self.numbers() if number < before]):
            if (summary := _redacted(snapshot.summary, names)) != snapshot.summary:
                redacted = msgspec.structs.replace(snapshot, summary=summary)
                self.blobs.put(_key(snapshot.number), msgspec.json.format(msgspec.json.encode(redacted)))


def _redacted(value: Any, names: Collection[str]) -> Any:
    if isinstance(value, list):
        return [
            item for item in value if (item.get("name", item.get("app")) if isinstance(item, dict) else item) in names
        ]
    return {key: _redacted(item, names) for key, item in value.items()} if isinstance(value, dict) else value


def _key(number: int) -> str:
    return f"log/{number:08}.json"
