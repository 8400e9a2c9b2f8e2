"""Finds damaged artifacts, and deletes those that no snapshot needs."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

from trodden.core.errors import TroddenError
from trodden.storage.artifacts import table_of
from trodden.storage.blobs import Damaged, StoreError
from trodden.storage.log import Snapshot
from trodden.storage.store import COPY, Store

MADE_BY = {
    "ingest": ("recordings", "rejections"),
    "filter": ("filtered",),
    "verify": ("verdicts", "ledger", "picks"),
    "induce": ("samples", "drafts", "known"),
    "dedup": ("merged", "dedup"),
    "transfer": ("tested", "trials"),
}
COLLECTED = ("receipts", "tables", "catalogues", "reports", "staging")  # receipts first: they vouch for the rest


class Fault(NamedTuple):
    file: str
    remedy: str


def files_of(store: Store, snapshot: Snapshot) -> set[str]:
    own = {snapshot.catalogue, snapshot.catalogue + COPY, snapshot.memory, snapshot.served, snapshot.flips or ""}
    return (own - {""}) | store.read_catalogue(snapshot).files


def check(store: Store) -> tuple[int, list[Fault]]:
    """How many files the newest snapshot and the log consist of, and which of them are not as they were written."""
    snapshot = store.snapshot()
    catalogue, files = store.read_catalogue(snapshot), sorted(files_of(store, snapshot))
    # Some tables are written by two stages, or passed on by a later one.
    stages = {
        receipt.files["picks"]: "induce"
        for receipt in catalogue.done.values()
        if "ledger" not in receipt.files and "picks" in receipt.files
    }
    induced = {receipt.files["samples"] for receipt in catalogue.done.values() if "drafts" in receipt.files}

    def fault(file: str) -> Fault | None:
        with suppress(Damaged):
            store.artifacts.verified(file)
            return None
        table = table_of(file)
        stage = stages.get(file) or next((stage for stage, tables in MADE_BY.items() if table in tables), "publish")
        if table == "samples" and file not in induced:
            stage = "transfer"
        if snapshot.pinned and file == snapshot.served != snapshot.memory:
            return Fault(file, "trodden rollback --release")
        return Fault(file, f"trodden rerun {stage}")

    with ThreadPoolExecutor(8) as pool:
        faults = [found for found in pool.map(fault, files) if found]
    return len(files) + snapshot.number, [*faults, *_log_faults(store, snapshot)]


def _log_faults(store: Store, newest: Snapshot) -> Iterator[Fault]:
    for number in range(1, newest.number):
        try:
            store.log.read(number)
        except StoreError:
            raise
        except TroddenError:
            yield Fault(f"log/{number:08}.json", "restore it from a backup; only the history needs it")


def sweep(store: Store, dry_run: bool = False, oldest: int | None = None) -> tuple[int, int]:
    """Deletes what only expired snapshots or unfinished runs left, and gives its count and bytes.

    The caller must hold the collector's lease.
    """
    newest = store.snapshot()
    numbers = {*range(oldest or newest.oldest, newest.number + 1), *filter(None, [newest.pinned])}
    needed = {f"reports/{number}.html" for number in numbers}
    for number in numbers:
        needed |= files_of(store, store.log.read(number))
    count = size = 0
    for folder in COLLECTED:
        spare = [blob for blob in store.blobs.list(folder) if blob.key not in needed]
        count, size = count + len(spare), size + sum(blob.size for blob in spare)
        with ThreadPoolExecutor(16) as pool:
            list(pool.map(store.blobs.delete, [] if dry_run else [blob.key for blob in spare]))
    return count, size
