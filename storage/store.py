"""A store: artifacts, the receipts of the work that made them, and the log of snapshots that refer to them."""

from __future__ import annotations

import gzip
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from trodden.core.catalogue import Catalogue, Result
from trodden.core.errors import TroddenError, UsageError
from trodden.core.evidence import Draft, Entry
from trodden.core.receipts import AnyReceipt, Receipt
from trodden.storage import feedback, migration
from trodden.storage.artifacts import Artifacts, Row, checksum
from trodden.storage.blobs import Blobs, Damaged, Missing
from trodden.storage.folder import Folder
from trodden.storage.log import FORMAT, Log, Snapshot

if TYPE_CHECKING:
    from trodden.storage.view import View

COPY = ".copy"  # the catalogue is the one thing that no rerun could make again, so it is written twice

_receipt: msgspec.json.Decoder[Receipt] = msgspec.json.Decoder(AnyReceipt)


class Store:
    def __init__(self, blobs: Blobs, location: str) -> None:
        self.blobs, self.location = blobs, location
        self.log = Log(blobs, location)
        self.artifacts = Artifacts(blobs)
        self.replies = feedback.Replies(blobs)
        self._last_read: tuple[str, list[Row]] = "", []

    @classmethod
    def open(cls, location: str | os.PathLike[str] | Store) -> Store:
        """Nothing is created until something is written."""
        if isinstance(location, Store):
            return location
        name = os.fspath(location)
        if name.startswith("s3://"):
            from trodden.storage.bucket import Bucket  # boto3 is slow to import

            return cls(Bucket(name), name.rstrip("/"))
        if "://" in name:
            raise UsageError(f"A store cannot be at {name}. Give a folder, or s3://bucket/prefix.")
        folder = Path(name).expanduser().absolute()
        if os.path.isfile(folder):  # noqa: PTH113 (it never raises)
            raise UsageError(f"The store {name} is a file. Give a folder, or s3://bucket/prefix.")
        return cls(Folder(folder), str(folder))

    def snapshot(self, number: int | None = None) -> Snapshot:
        """That snapshot, or the newest, provided that its artifacts can still be read."""
        newest = self.log.newest()
        if newest is None:
            raise TroddenError(f"There is no memory at {self.location}. Run `trodden run FOLDER`, or give --store.")
        snapshot = newest if number is None else self.log.read(number)
        if snapshot.number < newest.oldest and snapshot.number != newest.pinned:
            raise TroddenError(
                f"Snapshot {number} was deleted by gc, forget or stricter masking. Use {newest.oldest} or a later one."
            )
        return snapshot

    def memory(self, snapshot: int | None = None, columns: Sequence[str] | None = None) -> tuple[int, list[Row]]:
        """The number and the rows of the table `workflows`, of that snapshot or of the one that is served."""
        found = self.snapshot(snapshot)
        if snapshot is None:
            return found.pinned or found.number, self.artifacts.rows(found.served, columns)
        return found.number, self.artifacts.rows(found.memory, columns)

    def entries(self, snapshot: int | None = None) -> list[Entry]:
        """The workflows of every level."""
        return [Entry.model_validate_json(row["entry"]) for row in self.memory(snapshot, ["entry"])[1]]

    def view(self, snapshot: int | None = None) -> View:
        from trodden.storage.view import View

        return View(self, self.snapshot(snapshot))

    def add_outcome(self, behaviour: str, status: Result) -> None:
        feedback.add_outcome(self.blobs, behaviour, status)

    def outcomes(self) -> list[feedback.Reported]:
        return feedback.outcomes(self.blobs)

    def read_entries(self, key: str) -> list[Entry]:
        return [Entry.model_validate_json(row["entry"]) for row in self.artifacts.stream(key, ["entry"])]

    def first_readable(self, memories: Iterable[str], app: str | None = None) -> list[Entry]:
        """The workflows of the first of these files that is whole."""
        for key in memories:
            with suppress(Damaged):
                if self._last_read[0] != key:  # each app asks for its share of the same file
                    self._last_read = key, self.artifacts.rows(key, ["app", "entry"])
                rows = self._last_read[1]
                return [Entry.model_validate_json(row["entry"]) for row in rows if app in (None, row["app"])]
        return []

    def read_drafts(self, key: str) -> list[Draft]:
        return [Draft.model_validate_json(row["draft"]) for row in self.artifacts.stream(key, ["draft"])]

    def write_drafts(self, table: str, fingerprint: str, drafts: Iterable[Draft]) -> str:
        rows = [
            {"app": best.app, "behaviour": best.behaviour, "draft": draft.model_dump_json()}
            for draft in drafts
            for best in [draft.explanations[0].workflow]
        ]
        return self.artifacts.write(table, fingerprint, rows)

    def write_entries(self, table: str, fingerprint: str, entries: Iterable[Entry]) -> str:
        rows = [
            {
                "name": entry.workflow.name,
                "app": entry.workflow.app,
                "behaviour": entry.workflow.behaviour,
                "entry": entry.model_dump_json(),
                **entry.model_dump(include={"level", "aliases", "support", "reason"}),
            }
            for entry in entries
        ]
        return self.artifacts.write(table, fingerprint, rows)

    def read_catalogue(self, snapshot: Snapshot | None) -> Catalogue:
        if snapshot is None:
            return Catalogue(format=FORMAT)
        for key in (snapshot.catalogue, snapshot.catalogue + COPY):
            with suppress(Damaged):
                return migration.catalogue_in(gzip.decompress(self.artifacts.verified(key)))
        raise TroddenError(
            f"{self.location}/{snapshot.catalogue} and its copy are damaged. "
            "Restore one of them, or run the pipeline on the source files with a new --store."
        )

    def write_catalogue(self, catalogue: Catalogue) -> str:
        data = gzip.compress(msgspec.json.encode(catalogue, order="deterministic"), 1, mtime=0)
        key = f"catalogues/{checksum(data)}.json.gz"
        self.blobs.put(key, data)
        self.blobs.put(key + COPY, data)
        return key

    def read_receipt(self, fingerprint: str) -> Receipt | None:
        """Work that is done, though perhaps in no snapshot: its run was killed, or lost a race."""
        try:
            return _receipt.decode(self.blobs.get(f"receipts/{fingerprint}.json"))
        except (Missing, msgspec.DecodeError, UnicodeDecodeError):
            return None

    def write_receipt(self, receipt: Receipt) -> None:
        self.blobs.put(f"receipts/{receipt.fingerprint}.json", msgspec.json.encode(receipt))

    def publish(self, entries: Iterable[Entry], kind: str = "publish") -> Snapshot:
        """Serves these workflows as they are, without the pipeline: for benchmarks and tests of what reads a store."""
        newest, memory = self.log.newest(), self.write_entries("workflows", "given", entries)
        snapshot = Snapshot(
            number=newest.number + 1 if newest else 1,
            kind=kind,
            summary={},
            catalogue=self.write_catalogue(self.read_catalogue(newest)),
            memory=memory,
            served=memory,
        )
        self.log.append(snapshot)
        return snapshot
