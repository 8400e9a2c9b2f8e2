"""Ingest: files become masked rows."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from trodden import readers
from trodden.core.catalogue import Batch, Receipt, Source
from trodden.core.errors import TroddenError
from trodden.core.hashing import digest
from trodden.core.trajectory import Rejection, Trajectory
from trodden.planning import intake
from trodden.planning.units import Join, Read, Rewrite
from trodden.readers import joining
from trodden.readers.source import open_local
from trodden.stages.bench import Bench
from trodden.stages.parts import MARKS, Sorter, as_row, is_forgotten
from trodden.storage import recordings
from trodden.storage.artifacts import Row
from trodden.storage.blobs import StoreError
from trodden.storage.sources import hashed, is_remote


def perform(unit: Read | Rewrite | Join, bench: Bench) -> Receipt:
    match unit:
        case Read():
            return read(unit, bench)
        case Rewrite():
            return rewrite(unit, bench)
        case Join():
            return join(unit, bench)


class Stored(NamedTuple):
    part: str
    origin: str


def read(unit: Read, bench: Bench) -> Receipt:
    if lost := [source.name for source in unit.read_before if source.digest and not bench.sources.still_holds(source)]:
        raise TroddenError(
            f"{lost[0]} is gone or was overwritten, so its batch of {len(unit.sources)} files stays as it was stored. "
            "Put the file back and rerun ingest."
        )
    sorter, stored = Sorter(bench, unit.fingerprint, unit.forgotten), _stored(unit, bench)
    sources, rejections, errors = [], [], list[str]()
    withdrawn: dict[str, list[str]] = {}
    for listed in unit.sources:
        source, known = Source(listed.name, listed.size, listed.stamp), stored.pop(listed.name, {})
        keys, origins, reasons = set(), set(), Counter[str]()
        for item in _contents(source, bench, errors):
            row = item if isinstance(item, Rejection) else as_row(item, source.name)
            if isinstance(row, Rejection):
                rejections.append(msgspec.structs.asdict(row) | {"source": source.name})
                reasons[row.reason] += 1
                continue
            source.recordings += 1
            if known:
                keys.add(row["key"])
                origins.add(row["origin"])
            if row["key"] not in known:
                sorter.add(row)
        # A recording that is merely absent stays, as when a file is rotated; one that came back changed is replaced.
        for key, old in known.items():
            if old.origin in origins and key not in keys:
                withdrawn.setdefault(old.part, []).append(key)
        source.rejected = dict(reasons)
        source.stamp = "" if reasons["unsettled"] else source.stamp
        source.limits = unit.limits if reasons["too_large"] or (reasons and not source.recordings) else ""
        sources.append(source)

    files = {"rejections": bench.artifacts.write("rejections", unit.fingerprint, rejections)} if rejections else {}
    return Receipt(
        batch=Batch(unit.fingerprint, sources, sorter.written(), unit.reading, files),
        facts={"withdrawn": withdrawn, "errors": errors[:3]},
        provisional=not all(source.stamp for source in sources),
    )


def _contents(source: Source, bench: Bench, errors: list[str]) -> Iterator[Trajectory | Rejection]:
    opener = bench.sources.open if is_remote(source.name) else None
    try:
        with bench.sources.open(source.name) as stream:
            source.digest = hashed(stream, source.size)
            yield from readers.read(source.name, stream, bench.settings, opener)
    except OSError as error:
        source.digest, source.stamp = "", source.stamp if isinstance(error, PermissionError) else ""
        yield Rejection(
            source.name, "unreadable", f"It cannot be read: {error.strerror}. Check its name and permissions."
        )
    except StoreError as error:
        source.digest, source.stamp = "", ""
        errors.append(str(error))
        yield Rejection(source.name, "unreachable", str(error))


def _stored(unit: Read, bench: Bench) -> dict[str, dict[str, Stored]]:
    """By file and key, the recordings that earlier forms of these files gave."""
    stored: dict[str, dict[str, Stored]] = {source.name: {} for source in unit.sources}
    for part in unit.earlier:
        withdrawn = set(part.withdrawn)
        for row in bench.artifacts.stream(part.file, ["key", "source", "origin"]):
            if row["source"] in stored and row["key"] not in withdrawn:
                stored[row["source"]][row["key"]] = Stored(part.file, row["origin"])
    return stored


def rewrite(unit: Rewrite, bench: Bench) -> Receipt:
    part, privacy = unit.part, bench.settings.privacy
    stricter = intake.exceeds(intake.masking(privacy), part.privacy)
    changed = {row["key"] for row in bench.artifacts.stream(part.file, MARKS) if is_forgotten(row, unit.forgotten)}
    rows: list[Row] = []
    for row in bench.artifacts.stream(part.file) if changed or stricter else ():
        if not is_forgotten(row, unit.forgotten):
            if stricter:
                masked = recordings.to_row(readers.mask(recordings.from_row(row), privacy), row["source"], row["links"])
                if masked["body"] != row["body"]:
                    changed.add(row["key"])
                    row = masked
            rows.append(row)
    if not changed:
        return Receipt(facts={"changed": 0})
    bench.store.replies.forget(changed)
    return Receipt(
        files={"recordings": bench.artifacts.write("recordings", unit.fingerprint, rows)},
        facts={"changed": len(changed), "rows": len(rows), "actions": sum(row["actions"] for row in rows)},
    )


def join(unit: Join, bench: Bench) -> Receipt:
    pieces = [
        (part.file, row)
        for part in unit.pieces
        for withdrawn in [set(part.withdrawn)]
        for row in bench.artifacts.stream(part.file, ["key", "source", "links"])
        if row["links"] and row["key"] not in withdrawn
    ]
    groups = joining.groups((row["key"], row["source"], row["links"]) for _, row in pieces)
    before = {} if unit.again else unit.groups
    joined = {name: before[name] for group in groups if (name := digest(group.keys)) in before}
    standing = {key for keys in joined.values() for key in keys}

    wanted = [group for group in groups if digest(group.keys) not in joined]
    remote = any(is_remote(file) for group in wanted for file in group.files)
    sorter, unsettled = Sorter(bench, unit.fingerprint, unit.forgotten), False
    for group, whole in joining.join(wanted, bench.sources.open if remote else open_local, bench.settings):
        rows = [as_row(item, group.files[0]) for item in whole if isinstance(item, Trajectory)]
        if kept := [row for row in rows if not isinstance(row, Rejection)]:
            joined[digest(group.keys)] = [row["key"] for row in kept]
        unsettled |= any(isinstance(item, Rejection) and item.reason == "unsettled" for item in whole)
        for row in kept:
            sorter.add(row)

    used = {key for group in groups if digest(group.keys) in joined for key in group.keys}
    replaced: dict[str, list[str]] = {}
    for file, row in pieces:
        if row["key"] in used:
            replaced.setdefault(file, []).append(row["key"])
    for part in [] if unit.again else unit.joined:
        keys = [row["key"] for row in bench.artifacts.stream(part.file, ["key"])]
        replaced[part.file] = [key for key in keys if key not in standing]
    return Receipt(
        batch=Batch(unit.fingerprint, [], sorter.written(), unit.reading),
        facts={"groups": joined, "replaced": replaced},
        provisional=unsettled,
    )
