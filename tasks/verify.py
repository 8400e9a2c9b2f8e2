"""Verify: each evaluator's verdict on each recording that the filter kept, and each day's ledger of the outcome."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

import msgspec
import pyarrow as pa
from msgspec.structs import replace

from trodden.core.batches import Part
from trodden.core.catalogue import Catalogue
from trodden.core.errors import TroddenError
from trodden.core.hashing import digest
from trodden.core.receipts import Filtered, Ledger, Matched, Verified
from trodden.core.settings import Settings
from trodden.core.trajectory import Trajectory
from trodden.evaluators import CouldNotJudge, Evaluator, TooSlow
from trodden.filtering.sampling import sample
from trodden.storage import ledgers, recordings
from trodden.storage.artifacts import checksum_of
from trodden.storage.blobs import Damaged
from trodden.tasks.work import VERSION, Context, Judge, Unit, Units, Work
from trodden.text.words import counted

AT_ONCE = 32  # recordings before a model
TIMEOUTS = 3  # in a row, after which the evaluator is taken to hang, and the rest of the part waits too


def plan(work: Work) -> Units:
    versions = sorted({judge.version for judge in work.judges})
    for part in work.parts:
        renewed, judged = is_renewed(work, part), set[str]()
        for judge in work.judges:
            if (renewed or judge.version in part.judges) and not _holds_back(work, part, judge):
                yield from _verdicts(work, part, judge, judged)
        if renewed and sorted(judged) == versions:  # a part goes over to today's evaluators once all have judged it
            part.judges = versions
    if work.whole_days:
        yield from _ledgers(work)


def is_renewed(work: Work, part: Part) -> bool:
    """Whether today's evaluators judge the part. A night leaves judged history alone."""
    if not work.request.covers(part.app, part.day):
        return False
    filtered = work.catalogue.get(Filtered, part.file)
    earlier = filter(None, (work.catalogue.get(Verified, part.file, version) for version in part.judges))
    decided = any(own.decided and filtered and own.kept in ("", filtered.kept) for own in earlier)
    return work.request.kind == "backfill" or work.reruns("verify") or not decided


def _holds_back(work: Work, part: Part, judge: Judge) -> bool:
    """Labels that are all gone are an accident, and no verdict."""
    before = work.catalogue.get(Verified, part.file, judge.version)
    if held := bool(judge.emptied and before and before.decided and not work.request.force):
        work.report.held_apps.add(part.app)
        work.report.errors.append(
            f"Held back: the file of labels of the evaluator {judge.name} is empty, so its earlier verdicts stand. "
            "Restore the file; if it is meant, `trodden run --force`."
        )
    return held


def _verdicts(work: Work, part: Part, judge: Judge, judged: set[str]) -> Units:
    """Adds the evaluator to `judged`, if its verdicts on the part are then up to date."""
    catalogue, subject = work.catalogue, (part.file, judge.version)
    if judge.labels:
        fingerprint = digest("match", judge, part.file)
        yield Unit(Matched, subject, fingerprint, partial(match, part, judge), app=part.app, day=part.day)
    filtered, matched = catalogue.get(Filtered, part.file), catalogue.get(Matched, *subject)
    if not filtered or (judge.labels and not matched):
        return
    why = f"the evaluator {judge.name} is new or has changed" if part.judges else "new recordings"
    if before := catalogue.get(Verified, *subject):
        why = "some could not be judged" if before.provisional else "their labels have changed" if matched else why
    fingerprint = digest("verify", judge.version, matched.digest if matched else "", part.file, filtered.kept)
    compute, again, size = partial(verify, part, filtered, judge), work.reruns("verify"), (part.rows, part.actions)
    yield Unit(Verified, subject, fingerprint, compute, why, part.app, part.day, again, judge.model, size, judge.name)
    if (after := catalogue.get(Verified, *subject)) and after.fingerprint == fingerprint:
        judged.add(judge.version)


def _ledgers(work: Work) -> Units:
    catalogue, limits = work.catalogue, (work.settings.induction.sample, work.settings.pipeline.sample_limit)
    for app, days in catalogue.days.items():
        for day, parts in days.items():
            inputs = [(p.file, p.withdrawn, p.replaced, _filtered(catalogue, p), catalogue.verdicts(p)) for p in parts]
            fingerprint, compute = (
                digest("ledger", VERSION, limits, inputs, *_unjudged(work.settings)),
                partial(ledger, parts, catalogue),
            )
            why = "its verdicts, or the sample's size, have changed"
            again = work.reruns("verify") and work.request.covers(app, day)
            yield Unit(Ledger, (app, day), fingerprint, compute, why, app, day, again)


def match(part: Part, judge: Judge, context: Context) -> Matched:
    return Matched(digest=context.evaluator(judge.version).inputs(label_keys([part], context)))


def label_keys(parts: Iterable[Part], context: Context) -> Iterator[tuple[str, str | None, dict[str, Any]]]:
    for part in parts:
        for row in context.artifacts.stream(part.file, ["id", "task_id", "fields"]):
            yield row["id"], row["task_id"], msgspec.json.decode(row["fields"])


def verify(part: Part, filtered: Filtered, judge: Judge, context: Context) -> Verified:
    evaluator, artifacts = context.evaluator(judge.version), context.artifacts
    kept = {row["key"] for row in artifacts.stream(filtered.files["filtered"], ["key", "reason"]) if not row["reason"]}
    columns = recordings.columns(pages=evaluator.reads_pages, media=evaluator.reads_pages)
    stored = (recordings.from_row(row) for row in artifacts.stream(part.file, columns) if row["key"] in kept)
    common = {"app": part.app, "day": part.day, "evaluator": evaluator.name, "version": evaluator.version}
    rows = [common | row for row in _judged(evaluator, stored, AT_ONCE if judge.model else 1, context)]
    counts, errors = Counter(row["status"] for row in rows), []
    if unjudged := [row for row in rows if row["status"] == ledgers.UNJUDGED]:
        errors = [
            f"{evaluator.name} could not judge {counted(len(unjudged), 'recording')} of {part.day}, such as "
            f"{unjudged[0]['id']}: {unjudged[0]['basis']}. Earlier verdicts stand, and the next run tries again."
        ]
        if len(unjudged) == len(rows):
            raise TroddenError(errors[0])
    files, decided = {"verdicts": context.write("verdicts", rows)}, bool(counts["pass"] or counts["fail"])
    return Verified(decided, filtered.kept, dict(counts), files=files, errors=errors)


def _judged(
    evaluator: Evaluator, stored: Iterator[Trajectory], at_once: int, context: Context
) -> Iterator[dict[str, str]]:
    timeouts = 0
    while some := list(islice(stored, at_once)):
        names = [{"key": recording.ids.key, "id": recording.id} for recording in some]
        try:
            if timeouts >= TIMEOUTS:
                raise TooSlow("it timed out on the recordings before")
            said = [(str(verdict.status), verdict.basis) for verdict in context.verdicts(evaluator, some)]
            timeouts = 0
        except CouldNotJudge as error:
            if some[1:]:  # so that it holds back no other; the model's replies so far are stored
                yield from _judged(evaluator, iter(some), 1, context)
                continue
            said = [(ledgers.UNJUDGED, str(error))] * len(some)
            timeouts = timeouts + 1 if isinstance(error, TooSlow) else 0
        yield from (
            name | {"status": status, "basis": basis} for name, (status, basis) in zip(names, said, strict=True)
        )


def ledger(parts: list[Part], catalogue: Catalogue, context: Context) -> Ledger:
    tables = [ledgers.of_part(context.artifacts, p, _filtered(catalogue, p), catalogue.verdicts(p)) for p in parts]
    table, settings, earlier = ledgers.distinct(pa.concat_tables(tables)), context.settings, dict[str, str]()
    if waiting := ledgers.having(table, "status", [ledgers.UNJUDGED])["key"].to_pylist():
        earlier = _published_statuses(parts[0], waiting, context)
        table = ledgers.meanwhile(table, earlier)
    usable = ledgers.in_order(ledgers.evidence(table, "pass", "fail", *_unjudged(settings)))
    picks, crowded_out = sample(usable, settings.induction.sample, settings.pipeline.sample_limit)
    files = {"ledger": context.write("ledger", table), "picks": context.write("picks", picks)}
    counts, dropped = ledgers.counts(table)
    receipt = Ledger(counts, dropped, checksum_of(files["picks"]), crowded_out, files=files)
    return replace(receipt, digest=checksum_of(files["ledger"]), provisional=bool(earlier))


def _published_statuses(part: Part, keys: list[str], context: Context) -> dict[str, str]:
    """An outage is no verdict. Keys outlast the rewriting of a part, so this holds during `forget` too."""
    with suppress(Damaged):
        if day := context.published.get(Ledger, part.app, part.day):
            rows = ledgers.having(context.artifacts.table(day.files["ledger"], ["key", "status"]), "key", keys)
            return {row["key"]: row["status"] for row in rows.to_pylist() if row["status"] in ("pass", "fail")}
    return {}


def _unjudged(settings: Settings) -> list[str]:
    """The status of the recordings that are sampled for guides alone."""
    return ["unknown"] * settings.induction.unjudged


def _filtered(catalogue: Catalogue, part: Part) -> str | None:
    return filtered.files["filtered"] if (filtered := catalogue.get(Filtered, part.file)) else None
