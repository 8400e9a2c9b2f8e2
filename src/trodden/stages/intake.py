"""Reads a batch of files, some of which may have been read before in an earlier form."""

from collections.abc import Iterator
from functools import cached_property
from typing import BinaryIO, NamedTuple

import msgspec

from trodden import readers
from trodden.core.catalogue import Batch, Receipt, Source
from trodden.core.errors import TroddenError
from trodden.core.trajectory import Rejection
from trodden.planning.units import Read
from trodden.stages import tails
from trodden.stages.bench import Bench
from trodden.stages.parts import Sorter, as_row
from trodden.storage.artifacts import Row
from trodden.storage.sources import Unreachable, hashed, is_remote


class Stored(NamedTuple):
    part: str
    origin: str


class Intake:
    def __init__(self, unit: Read, bench: Bench) -> None:
        self.unit, self.bench = unit, bench
        self.sorter = Sorter(bench, unit.fingerprint, unit.forgotten)
        self.rejections: list[Row] = []
        self.withdrawn: dict[str, list[str]] = {}  # keys, by part
        self.errors: list[str] = []

    def read(self) -> Receipt:
        unit, holds = self.unit, self.bench.sources.still_holds
        if lost := next((source for source in unit.read_before if source.digest and not holds(source)), None):
            raise TroddenError(
                f"{lost.name} is gone or was overwritten, so its batch of {len(unit.sources)} files stays as it was "
                "stored. Put the file back and rerun ingest."
            )
        sources = [self._file(Source(listed.name, listed.size, listed.stamp)) for listed in unit.sources]
        batch = Batch(unit.fingerprint, sources, self.sorter.written(), unit.reading)
        if self.rejections:
            batch.files = {"rejections": self.bench.artifacts.write("rejections", unit.fingerprint, self.rejections)}
        facts = {"withdrawn": self.withdrawn, "errors": self.errors[:3]}
        return Receipt(batch=batch, facts=facts, provisional=not all(source.stamp for source in sources))

    def _file(self, source: Source) -> Source:
        """A source that is left without a stamp is read again by the next run."""
        try:
            with self.bench.sources.open(source.name) as stream:
                source.digest = hashed(stream, source.size)
                if self._take(source, stream):
                    source.read_to = tails.whole_lines(stream, source)
        except OSError as error:
            source.digest, source.stamp = "", source.stamp if isinstance(error, PermissionError) else ""
            cause = f"It cannot be read: {error.strerror}. Check its name and permissions."
            self._reject(source, Rejection(source.name, "unreadable", cause))
        except Unreachable as error:
            source.digest, source.stamp = "", ""
            self.errors.append(str(error))
            self._reject(source, Rejection(source.name, "unreachable", str(error)))
        if "unsettled" in source.rejected:
            source.stamp = ""
        if "too_large" in source.rejected or (source.rejected and not source.recordings):
            source.limits = self.unit.limits
        return source

    def _take(self, source: Source, stream: BinaryIO) -> bool:
        """Stores what is new in the file, and says whether each of its recordings stands alone."""
        before = self.unit.before.get(source.name)
        tail = tails.after(stream, before) if before and source.size > before.size else None
        source.recordings = before.recordings if before and tail else 0
        known = self._stored[source.name] if before and not tail else {}
        keys, origins, alone = set(), set(), True
        for row in self._rows(source, tail or stream):
            source.recordings += 1
            alone = alone and tails.stands_alone(row)
            if known:
                keys.add(row["key"])
                origins.add(row["origin"])
            if row["key"] not in known:
                self.sorter.add(row)
        # A recording that is merely absent stays, as when a file is rotated; one that came back changed is replaced.
        for key, old in known.items():
            if old.origin in origins and key not in keys:
                self.withdrawn.setdefault(old.part, []).append(key)
        return alone

    def _rows(self, source: Source, stream: BinaryIO) -> Iterator[Row]:
        opener = self.bench.sources.open if is_remote(source.name) else None
        for item in readers.read(source.name, stream, self.bench.settings, opener):
            row = item if isinstance(item, Rejection) else as_row(item, source.name)
            if isinstance(row, Rejection):
                self._reject(source, row)
            else:
                yield row

    def _reject(self, source: Source, rejection: Rejection) -> None:
        self.rejections.append(msgspec.structs.asdict(rejection) | {"source": source.name})
        source.rejected[rejection.reason] = source.rejected.get(rejection.reason, 0) + 1

    @cached_property
    def _stored(self) -> dict[str, dict[str, Stored]]:
        """By file and key, the recordings that earlier forms of these files gave."""
        stored: dict[str, dict[str, Stored]] = {name: {} for name in self.unit.before}
        for part in self.unit.earlier:
            withdrawn = set(part.withdrawn)
            for row in self.bench.artifacts.stream(part.file, ["key", "source", "origin"]):
                if row["source"] in stored and row["key"] not in withdrawn:
                    stored[row["source"]][row["key"]] = Stored(part.file, row["origin"])
        return stored
