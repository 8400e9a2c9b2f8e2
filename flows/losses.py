"""What a run does about artifacts that are lost and cannot be computed again."""

from collections.abc import Collection, Iterable

from trodden.core.batches import Source
from trodden.core.receipts import Joined, Supported, Verified
from trodden.storage import Store
from trodden.storage.artifacts import table_of
from trodden.storage.blobs import Damaged
from trodden.storage.sources import Sources
from trodden.tasks.work import Work
from trodden.text.words import counted


def lost_parts(store: Store, damaged: Iterable[str]) -> set[str]:
    return {file for file in damaged if table_of(file) == "recordings" and not _is_whole(store, file)}


def write_off(work: Work, lost: Collection[str]) -> None:
    """Takes these parts out of the catalogue, and has their source files read again where those are still there."""
    catalogue, latest, listed = work.catalogue, work.catalogue.sources, {source.name: source for source in work.listed}
    for batch in catalogue.batches:
        for part in (part for part in batch.parts if part.file in lost):
            work.report.errors.append(
                f"The artifact {part.file} is lost, with {counted(part.rows, 'recording')} of {part.app}, {part.day}. "
                "Those that are still in their source files were read again; the memory goes on without the others."
            )
            catalogue.done.pop(Joined.slot(), None)
            for source in (latest[name] for name in batch.names):
                if source.name in listed or Sources().still_holds(source):
                    listed.setdefault(source.name, Source(source.name, source.size, source.stamp))
                    source.stamp, source.read_to = "", 0
        batch.parts = [part for part in batch.parts if part.file not in lost]
    work.listed = list(listed.values())


def drop_damaged_history(store: Store, work: Work) -> None:
    """Results that no stage wants any more, such as a former evaluator's verdicts."""
    catalogue = work.catalogue
    counting = {file for part in catalogue.parts for file in catalogue.verdicts(part)}
    for name, receipt in list(catalogue.done.items()):
        if isinstance(receipt, Verified | Supported):
            if not all(file in counting or _is_whole(store, file) for file in receipt.files.values()):
                del catalogue.done[name]


def _is_whole(store: Store, file: str) -> bool:
    try:
        return bool(store.artifacts.verified(file))
    except Damaged:
        return False
