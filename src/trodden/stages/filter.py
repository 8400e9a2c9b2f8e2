"""Filter: drops what nothing can be learned from, and notes the shape of the rest."""

from trodden import filtering, induction
from trodden.core.catalogue import Receipt
from trodden.core.hashing import digest
from trodden.planning.units import Filter
from trodden.stages.bench import Bench
from trodden.storage import recordings


def perform(unit: Filter, bench: Bench) -> Receipt:
    rows = []
    for stored in bench.artifacts.stream(unit.part.file, recordings.columns()):
        recording = recordings.from_row(stored)
        row = {"key": stored["key"], "id": recording.id, "app": recording.app}
        if rejection := filtering.rejection(recording, bench.settings.filter):
            rows.append(row | {"reason": rejection.reason, "detail": rejection.detail, "shape": ""})
        else:
            rows.append(row | {"reason": "", "detail": "", "shape": digest(induction.shape_of(recording))})
    return Receipt(
        files={"filtered": bench.artifacts.write("filtered", unit.fingerprint, rows)},
        facts={"kept": digest([row["key"] for row in rows if not row["reason"]])},
    )
