"""Ingest: files become masked rows."""

from trodden import readers
from trodden.core.catalogue import Batch, Receipt
from trodden.core.hashing import digest
from trodden.core.trajectory import Rejection, Trajectory
from trodden.planning import intake
from trodden.planning.units import Join, Read, Rewrite
from trodden.readers import joining
from trodden.readers.source import open_local
from trodden.stages.bench import Bench
from trodden.stages.intake import Intake
from trodden.stages.parts import MARKS, Sorter, as_row, is_forgotten
from trodden.storage import recordings
from trodden.storage.artifacts import Row
from trodden.storage.sources import is_remote


def perform(unit: Read | Rewrite | Join, bench: Bench) -> Receipt:
    match unit:
        case Read():
            return Intake(unit, bench).read()
        case Rewrite():
            return rewrite(unit, bench)
        case Join():
            return join(unit, bench)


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
