"""Filter: drops what nothing can be learned from, and notes the kind of the rest."""

from collections import Counter
from functools import partial

from trodden import filtering
from trodden.core.hashing import digest
from trodden.core.receipts import Filtered
from trodden.core.versions import version_of
from trodden.storage import recordings
from trodden.tasks.work import VERSION, Context, Unit, Units, Work


def plan(work: Work) -> Units:
    code = digest(VERSION, filtering.VERSION, version_of("induction"), work.settings.filter)
    for part in work.parts:
        why = "the filter has changed" if work.catalogue.get(Filtered, part.file) else "new recordings"
        fingerprint, compute = digest("filter", code, part.file), partial(filter_part, part.file)
        yield Unit(Filtered, (part.file,), fingerprint, compute, why, part.app, part.day, work.reruns("filter"))


def filter_part(file: str, context: Context) -> Filtered:
    from trodden.induction.sampling import shape_of, wording_of

    rows = []
    for stored in context.artifacts.stream(file, recordings.columns()):
        recording = recordings.from_row(stored)
        row = {"key": stored["key"], "id": recording.id, "app": recording.app}
        if rejection := filtering.rejection(recording, context.settings.filter):
            rows.append(row | {"reason": rejection.reason, "detail": rejection.detail, "shape": "", "wording": ""})
        else:
            kind = {"shape": digest(shape_of(recording)), "wording": wording_of(recording)}
            rows.append(row | {"reason": "", "detail": ""} | kind)
    return Filtered(
        kept=digest([row["key"] for row in rows if not row["reason"]]),
        counts=dict(Counter(row["reason"] or "kept" for row in rows)),
        files={"filtered": context.write("filtered", rows)},
    )
