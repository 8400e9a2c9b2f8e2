"""Ends a run: one conditional write makes its work the next snapshot."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import pyarrow as pa

from trodden.core.catalogue import Catalogue
from trodden.core.hashing import digest
from trodden.core.receipts import Ledger, Published
from trodden.flows.summary import Summary, summarise
from trodden.publishing import composing
from trodden.storage import Snapshot, Store, ledgers, view, views
from trodden.storage.artifacts import Row
from trodden.storage.blobs import Damaged
from trodden.tasks.work import Work

SHOWN = 5  # of the rejections that are new


def commit(store: Store, head: Snapshot | None, work: Work) -> Summary:
    catalogue, before = work.catalogue, store.read_catalogue(head)
    if catalogue == before and not work.report.computed:  # another run did it all, or all of it failed
        return summarise(store, head, head, work)

    number, published = head.number + 1 if head else 1, catalogue.get(Published)
    memory = published.files["workflows"] if published else store.write_entries("workflows", "none", [])
    pinned = head.pinned if head and not work.scrubbed else None
    if head and head.pinned and not pinned:
        work.report.notes.append(
            f"The rollback to snapshot {head.pinned} has ended, since that held data that is now deleted."
        )
    flipped = list(flips(store, before, catalogue))
    snapshot = Snapshot(
        number=number,
        kind=work.request.kind,
        summary={},
        catalogue=store.write_catalogue(catalogue),
        memory=memory,
        served=served_under(store, pinned, catalogue) if pinned else memory,
        pinned=pinned,
        flips=store.artifacts.write("flips", digest(number), pa.concat_tables(flipped)) if flipped else None,
        oldest=head.oldest if head and not work.scrubbed else number,
    )
    ending = {"flips": sum(map(len, flipped)), "deleted": bool(work.scrubbed)}
    summary = snapshot.summary = summarise(store, head, snapshot, work) | ending
    if work.scrubbed:  # the names of what has gone may hold what had to go
        snapshot.summary = summary | {"workflows": summary["workflows"] | {"revoked": []}}
    store.log.append(snapshot)
    if work.scrubbed:
        rows = store.artifacts.rows(memory, ["name", "aliases"])
        store.log.redact(number, {*catalogue.days, *(name for row in rows for name in (row["name"], *row["aliases"]))})
    views.refresh(store)
    rejections = list(islice(_new_rejections(store, before, catalogue), SHOWN))
    return summary | {"rejections": rejections, "notes": summary["notes"] + report(store, number)}


def served_under(store: Store, pinned: int, catalogue: Catalogue) -> str:
    """A rollback does not bring back what a person has blocked."""
    memory = store.log.read(pinned).memory
    if not any(decision.kind == "block" for decision in catalogue.decisions):
        return memory
    entries = composing.under_blocks(store.read_entries(memory), catalogue.decisions)
    return store.write_entries("workflows", digest(memory, catalogue.decisions), entries)


def report(store: Store, number: int) -> list[str]:
    """Leaves the snapshot's report in the store. The snapshot stands without it, so a failure is only noted."""
    try:
        from trodden.serving.report import page

        store.blobs.put(f"reports/{number}.html", page(store, number).encode())
    except Exception as error:
        return [f"The report was not stored ({type(error).__name__}: {error}). `trodden report FILE` writes it."]
    return []


def flips(store: Store, before: Catalogue, after: Catalogue) -> Iterator[pa.Table]:
    """For each day that was judged again, the recordings whose status changed."""
    had = {part.file: before.verdicts(part) for part in before.parts if part.judges}
    again = {(p.app, p.day) for p in after.parts if p.file in had and had[p.file] != after.verdicts(p)}
    for app, day, receipt in view.ledgers(after) if again else ():
        if (app, day) in again and (old := before.get(Ledger, app, day)):
            with suppress(Damaged):
                if len(changed := ledgers.changes(*(store.artifacts.table(r.files["ledger"]) for r in (old, receipt)))):
                    yield changed


def _new_rejections(store: Store, before: Catalogue, after: Catalogue) -> Iterator[Row]:
    old = {batch.id for batch in before.batches}
    for batch in after.batches:
        if batch.id not in old and batch.files:
            with suppress(Damaged):
                yield from store.artifacts.stream(batch.files["rejections"], ["where", "reason", "detail"])
