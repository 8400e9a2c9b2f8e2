"""Induce: an app's sample becomes drafts."""

from collections import UserDict
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

import pyarrow as pa

from trodden.core.hashing import digest
from trodden.core.receipts import Induced, Ledger, Sampled
from trodden.core.versions import version_of
from trodden.filtering.sampling import sample
from trodden.publishing.composing import is_served
from trodden.storage import ledgers, recordings
from trodden.storage.artifacts import checksum_of
from trodden.storage.blobs import Damaged
from trodden.storage.schemas import SCHEMAS
from trodden.tasks.work import VERSION, Context, Unit, Units, Work, prompts_version


def plan(work: Work) -> Units:
    model, windows = work.settings.model, work.windows()
    code = version_of("induction"), work.settings.induction, model and (prompts_version(), model.for_induction)
    for app in work.apps:
        days, again = windows[app].values(), work.reruns("induce", app)
        fingerprint, compute = (
            digest("pick", VERSION, [(day.picks, day.crowded_out) for day in days]),
            partial(pick, list(days)),
        )
        yield Unit(Sampled, (app,), fingerprint, compute, "its evidence has changed", app, again=again)

        if sampled := work.catalogue.get(Sampled, app):
            fingerprint, draft = digest("induce", app, code, sampled.digest), partial(induce, app, sampled, work)
            why = "its sample, or induction's code or settings, have changed"
            asks, size = bool(model and model.inducers), (sampled.recordings, sampled.actions)
            yield Unit(Induced, (app,), fingerprint, draft, why, app, again=again, model=asks, size=size)


def pick(days: list[Ledger], context: Context) -> Sampled:
    """Merges the days' samples."""
    tables = [SCHEMAS["picks"].empty_table(), *(context.artifacts.table(day.files["picks"]) for day in days)]
    limits = context.settings.induction.sample, context.settings.pipeline.sample_limit
    rows, crowded_out = sample(ledgers.in_order(pa.concat_tables(tables)), *limits)
    return Sampled(
        recordings=len(rows),
        actions=sum(row["actions"] for row in rows),
        passed=sum(row["status"] == "pass" for row in rows),
        crowded_out=crowded_out + sum(day.crowded_out for day in days),
        files={"picks": context.write("picks", rows)},
        digest=digest([(row["key"], row["body"], row["status"]) for row in rows]),
    )


def induce(app: str, sampled: Sampled, work: Work, context: Context) -> Induced:
    from trodden import induction
    from trodden.induction import guides

    settings, model = context.settings, context.settings.model
    columns = [name for name in SCHEMAS["recordings"].names if name != "media" or (model and model.inducers)]
    stored = ledgers.fetch(context.artifacts, context.artifacts.rows(sampled.files["picks"]), columns)
    rows = sorted(stored, key=lambda row: (row["task"], row["key"]))
    files = {"samples": context.write("samples", rows)}  # stored whole, so that the tests read what induction read
    successes, failures, unjudged = (
        [recordings.from_row(row) for row in rows if row["status"] == status] for status in ("pass", "fail", "unknown")
    )
    evidence = digest([(row["key"], row["body"], row["status"]) for row in rows])
    del rows

    known, errors, code = _Known(), list[str](), digest(version_of("induction"), settings.induction)
    if (before := work.catalogue.get(Induced, app)) and before.code == code and work.request.kind != "rerun":
        with suppress(Damaged):  # they can be searched for again
            known.earlier = {row["key"]: row["result"] for row in context.artifacts.stream(before.files["known"])}
    drafts = induction.induce(app, successes, failures, settings.induction, known, errors.append) if successes else []
    files["known"] = context.write("known", [{"key": key, "result": known[key]} for key in sorted(known)])
    if model and model.inducers and successes:
        from trodden.induction.models import propose

        memory = context.store.first_readable(work.memories, app) if "memory" in model.evidence else []
        served = [entry.workflow for entry in memory if is_served(entry)]
        drafts = [*drafts, *propose(app, successes, failures, drafts, settings, context.model, served, errors.append)]
    try:
        drafts += guides.induce(app, successes, failures, settings.induction, unjudged)
    except Exception as error:  # its text may quote a recording
        errors.append(f"Induction of the guides of {app} failed with {type(error).__name__}. Its workflows went on.")
    files["drafts"] = context.store.write_drafts("drafts", context.fingerprint, drafts)
    return Induced(len(drafts), evidence, code, files=files, digest=checksum_of(files["drafts"]), errors=errors)


class _Known(UserDict[str, str]):
    """The results of induction's searches. Of an earlier night's, it keeps only those that are asked for again."""

    earlier: Mapping[str, str] = {}

    def __missing__(self, key: str) -> str:
        return self.data.setdefault(key, self.earlier[key])

    def __contains__(self, key: object) -> bool:
        return key in self.data or key in self.earlier
