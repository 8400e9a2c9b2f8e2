"""What people do to a store between nights: roll back, block, approve, try, forget, and collect garbage."""

import difflib
from collections.abc import Callable, Collection, Mapping
from datetime import UTC, datetime
from typing import Any, Literal

import msgspec

from trodden.core.catalogue import Decision, Forgotten, Result
from trodden.core.errors import TroddenError, UsageError
from trodden.core.evidence import Entry
from trodden.core.fields import mark_of
from trodden.core.settings import Settings
from trodden.core.workflow import Workflow
from trodden.flows import snapshots
from trodden.flows.driver import Driver
from trodden.flows.graph import InProcess
from trodden.flows.summary import Summary, describe
from trodden.storage import Snapshot, Store, forgetting, leases, upkeep, views
from trodden.storage.log import despite_races
from trodden.tasks.work import Report, Request
from trodden.text.words import PSEUDONYM


def rollback(store: Store, number: int | None) -> Summary:
    """Serves that snapshot until further notice; with None, the newest memory again."""

    def changes(head: Snapshot) -> dict[str, Any]:
        if number is None:
            return {"pinned": None, "served": head.memory}
        store.artifacts.verified(store.snapshot(number).memory)
        return {"pinned": number, "served": snapshots.served_under(store, number, store.read_catalogue(head))}

    store.snapshot()
    with leases.writing(store.blobs):
        return _amend(store, "rollback", changes)


def decide(store: Store, kind: Literal["block", "approve"], name: str, reason: str = "", undo: bool = False) -> Summary:
    head = store.snapshot()
    entry = named([*(store.entries() if head.pinned and kind == "block" else ()), *store.entries(head.number)], name)
    workflow, known = entry.workflow, {entry.workflow.name, *entry.aliases}
    decisions = [each for each in store.read_catalogue(head).decisions if each.kind != "try"]
    earlier = next(
        (d for d in decisions if d.name in known or d.behaviour in (workflow.behaviour, *entry.merged)), None
    )
    if undo and not (earlier and earlier.kind == kind):
        raise UsageError(
            f"There is no {kind} of {workflow.name} to undo. `trodden why {workflow.name}` gives its state."
        )
    if kind == "approve" and not undo and entry.level == "revoked":
        remedy = (
            f"Run `trodden block {workflow.name} --undo` first." if earlier else "Only a candidate can be approved."
        )
        raise UsageError(f"{workflow.name} is revoked: {entry.reason}. {remedy}")
    decision = earlier if undo else Decision(kind, workflow.name, workflow.behaviour, reason, _now())
    with leases.writing(store.blobs):
        return Driver(store, Settings(), Request(kind, decision=decision, undo=undo)).drive(InProcess())


def add_trial(store: Store, workflow: Workflow, result: Result | None, values: str = "") -> Summary:
    """With no result, it takes the workflow's trials back."""
    trial = Decision("try", workflow.name, workflow.behaviour, "", _now(), result or "stopped", values)
    with leases.writing(store.blobs):
        return Driver(store, Settings(), Request("try", decision=trial, undo=result is None)).drive(InProcess())


def _now() -> str:
    return datetime.now(UTC).isoformat()


def named(entries: list[Entry], name: str) -> Entry:
    for entry in entries:
        if name == entry.workflow.name or name in entry.aliases:
            return entry
    close = difflib.get_close_matches(name, [entry.workflow.name for entry in entries], n=1)
    remedy = f'Did you mean "{close[0]}"?' if close else "`trodden ls --all` lists them."
    raise TroddenError(f'There is no workflow "{name}". {remedy}')


def to_forget(
    store: Store, ids: Collection[str], fields: Mapping[str, Collection[str]], app: str | None = None
) -> tuple[Forgotten, int]:
    """The marks of the recordings that have one of these ids or values, and how many they are."""
    if pseudonym := next((value for values in fields.values() for value in values if PSEUDONYM.fullmatch(value)), None):
        raise UsageError(f"{pseudonym} stands for another value in each recording. Give the value as it was recorded.")
    by_value = Forgotten(values={name: set(map(mark_of, values)) for name, values in fields.items()})
    marks, keys, unknown = set(), set(), set(ids)
    for part in store.view().catalogue.parts:
        for row in store.artifacts.stream(part.file, ["id", *forgetting.COLUMNS]) if app in (None, part.app) else ():
            if row["id"] in ids or row["key"] in ids or forgetting.is_forgotten(row, by_value):
                marks |= {row["content"], row["origin"], *row["links"]}
                keys.add(row["key"])
                unknown -= {row["id"], row["key"]}
    if unknown or not keys:
        what = f"the id {', '.join(sorted(unknown))}" if unknown else "that value"
        raise TroddenError(
            f"No recording has {what}, so nothing was forgotten. "
            'Look for the recordings with `trodden sql "SELECT id, fields FROM recordings"`.'
        )
    return Forgotten(marks, {} if app else by_value.values), len(keys)


def collect(store: Store, keep: int | None, patience: float = 0, dry_run: bool = False) -> dict[str, int]:
    """Lets all but the latest snapshots expire, and deletes what none of the rest needs."""
    store.snapshot()
    with leases.collecting(store.blobs, patience):
        head = store.snapshot()
        oldest = max(head.oldest, head.number - keep + 1) if keep else head.oldest
        if oldest > head.oldest and not dry_run:
            _amend(store, "gc", lambda head: {"oldest": oldest})
        files, size = upkeep.sweep(store, dry_run, oldest)
    return {"deleted": files, "bytes": size, "oldest": oldest}


def erase(store: Store, patience: float) -> list[str]:
    """Deletes what the expired snapshots hold of forgotten or newly masked rows. Notes what it cannot reach."""
    collect(store, keep=None, patience=patience)
    notes = [
        "Outside the store, the source files are left, as are exported skills and reports. If runs were shown on a "
        "Prefect server, its database has the names of apps and workflows: remove them with `prefect flow-run delete "
        "ID` and `prefect artifact delete trodden-funnel`. The store keeps the paths of the files that it has read."
    ]
    if (versioned := getattr(store.blobs, "keeps_versions", bool)()) is not False:
        notes.append(
            f"The bucket {'keeps' if versioned else 'may keep'} earlier versions of the deleted objects. Remove those "
            f"under {store.location} with a lifecycle rule for noncurrent versions (NoncurrentVersionExpiration)."
        )
    return notes


def _amend(store: Store, kind: str, changes: Callable[[Snapshot], dict[str, Any]]) -> Summary:
    """A snapshot that differs from the newest only in what is served or kept."""

    def attempt() -> Summary:
        head = store.snapshot()
        kept = {name: getattr(head, name) for name in ("catalogue", "memory", "served", "pinned", "oldest")}
        snapshot = Snapshot(number=head.number + 1, kind=kind, summary={}, **kept | changes(head))
        summary = describe(store, head, snapshot, store.read_catalogue(head), Report())
        store.log.append(msgspec.structs.replace(snapshot, summary=summary))
        views.refresh(store)
        return summary

    return despite_races(attempt)
