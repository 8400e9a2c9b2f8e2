"""Filter: drops what nothing can be learned from, and notes the shape of the rest."""

from trodden import filtering
from trodden.core.catalogue import Receipt
from trodden.core.hashing import digest
from trodden.induction.sampling import shape_of, wording_of
from trodden.planning.units import Filter
from trodden.stages.bench import Bench
from trodden.storage import recordings


def perform(unit: Filter, bench: Bench) -> Receipt:
    rows = []
    for stored in bench.artifacts.stream(unit.part.file, recordings.columns()):
        recording = recordings.from_row(stored)
        row = {"key": stored["key"], "id": recording.id, "app": recording.app}
        if rejection := filtering.rejection(recording, bench.settings.filter):
            rows.append(row | {"reason": rejection.reason, "detail": rejection.detail, "shape": "", "wording": ""})
        else:
            kind = {"shape": digest(shape_of(recording)), "wording": wording_of(recording)}
            rows.append(row | {"reason": "", "detail": ""} | kind)
    return Receipt(
        files={"filtered": bench.artifacts.write("filtered", unit.fingerprint, rows)},
        facts={"kept": digest([row["key"] for row in rows if not row["reason"]])},
    )
