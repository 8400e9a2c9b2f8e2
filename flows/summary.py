"""The summary of a run: what the store holds, what was computed, and what changed in the memory."""

from collections import Counter
from collections.abc import Iterator, Set
from contextlib import suppress
from typing import Any

import msgspec

from trodden.core.catalogue import Catalogue
from trodden.core.evidence import at_least
from trodden.core.guide import PREFIX
from trodden.core.hashing import digest
from trodden.core.receipts import STAGES, Merged, Published, Sampled, Transferred, Unmatched
from trodden.readers import unread
from trodden.readers.masking import levels
from trodden.storage import Snapshot, Store, view
from trodden.storage.artifacts import Row
from trodden.storage.blobs import Damaged
from trodden.tasks.ingest import reading_version
from trodden.tasks.verify import is_renewed
from trodden.tasks.work import Report, Work
from trodden.text.words import counted

Summary = dict[str, Any]

NO_VERDICT = (
    "No recording has a verdict, so nothing was learned. Give each a `reward` (1 is a success), or add to trodden.toml "
    'an [[evaluators]] table of kind "rules", "python", "labels" or "model". `trodden init` writes an example of each.'
)
ONLY_GUIDES = (
    "No recording passed, so there are only guides, from those without a verdict. Workflows need an evaluator."
)
NO_SUCCESS = "No recording passed, so nothing was learned. `trodden why ID` gives the basis of a recording's verdict."


def describe(
    store: Store, before: Snapshot | None, now: Snapshot | None, catalogue: Catalogue, report: Report
) -> Summary:
    """What the summary of every snapshot has, a rollback's too."""
    rows = earlier_rows = _rows(store, now, report)
    served = {row["name"]: row for row in rows if at_least(row["level"], "hint")}
    if not (before and now and before.served == now.served):
        earlier_rows = []
        with suppress(Damaged):
            earlier_rows = _rows(store, before)
    earlier = {row["name"]: row for row in earlier_rows if at_least(row["level"], "hint")}
    guides = {name for row in rows if row["level"] == "guide" for name in (row["name"], *row["aliases"])}
    resolving = {*served, *(alias for row in served.values() for alias in row["aliases"])}
    by_behaviour = {row["behaviour"]: {"name": row["name"], "app": row["app"]} for row in rows}

    def acts(row: Row) -> tuple[str, str, str]:
        return row["app"], row["behaviour"], row["level"]

    apps, lost = view.tally(catalogue), view.losses(catalogue)
    counts, merged = (
        sum(apps.values(), Counter[str]()),
        list(filter(None, (catalogue.get(Merged, app) for app in apps))),
    )
    ranks, published = (
        Counter(row["level"] for row in rows if not row["behaviour"].startswith(PREFIX)),
        catalogue.get(Published),
    )
    held = {
        *(published.held_back if published else ()),
        *(n for n, row in served.items() if row["app"] in report.held_apps),
    }
    agreement = [
        by_behaviour[r.behaviour] | msgspec.structs.asdict(r) for r in report.agreement if r.behaviour in by_behaviour
    ]
    for row in served.values():
        apps.setdefault(row["app"], Counter())["served"] += 1
    for row in agreement:
        apps[row["app"]].update(agreeing=row["agreeing"], applicable=row["applicable"])
    return {
        "snapshot": now.number if now else 0,
        "pinned": now.pinned if now else None,
        "memory_digest": digest(sorted(map(acts, served.values()))),
        "trajectories": {
            "read": counts["read"],
            "actions": counts["actions"],
            "verified": counts["pass"],
            "failed": counts["fail"],
            "unknown": counts["unknown"],
            "rejected": dict(sorted((lost["ingest"] + lost["filter"]).items())),
        },
        "stages": _stages(report, catalogue),
        "workflows": {
            "induced": sum(receipt.drafts for receipt in merged),
            "served": len(served),
            "callable": ranks["callable"],
            "hints": ranks["hint"],
            "candidates": ranks["candidate"],
            "guides": sum(row["level"] == "guide" for row in rows),
            "added": sorted(served.keys() - earlier.keys()),
            "changed": sorted(name for name, row in served.items() if acts(earlier.get(name, row)) != acts(row)),
            "revoked": sorted(earlier.keys() - resolving),
            "revoked_guides": sorted({row["name"] for row in earlier_rows if row["level"] == "guide"} - guides),
            "held_back": sorted(held),
        },
        "dedup": dict(sum((Counter(receipt.verdicts) for receipt in merged), Counter[str]())),
        "apps": [_app(app, own, catalogue.get(Transferred, app)) for app, own in apps.items()],
        "agreement": sorted(agreement, key=lambda row: (row["app"], row["name"])),
        "flips": 0,
        "stale": [],
        "notes": [],
        "errors": [],
    }


def summarise(store: Store, before: Snapshot | None, now: Snapshot | None, work: Work) -> Summary:
    summary = describe(store, before, now, work.catalogue, work.report)
    summary["stale"] = stale(work)
    summary["notes"] = list(dict.fromkeys((*work.report.notes, *_warnings(store, now, work), *_notes(summary, work))))
    summary["errors"] = list(dict.fromkeys((*work.report.distinct_errors(), *_errors(work))))[:20]
    return summary


def stale(work: Work, previewed: bool = False) -> list[dict[str, Any]]:
    """What in the store does not follow from today's settings, and what would bring it up to date."""
    if work.request.decision:
        return []
    catalogue, judges = work.catalogue, {judge.version: judge.name for judge in work.judges}
    judged = [p for p in catalogue.parts if p.judges and set(p.judges) != set(judges) and not is_renewed(work, p)]
    changed = sorted({name for part in judged for version, name in judges.items() if version not in part.judges})
    cause = f"{', '.join(changed)} is new or has changed" if changed else "one has been removed"
    reading, level = reading_version(work.settings), levels.level_of(work.settings.privacy)
    needs_files = "That needs their source files: `trodden rerun ingest`."
    misread = [part for batch in catalogue.batches if batch.reading != reading for part in batch.parts]
    masked = [part for part in catalogue.parts if levels.looser(level, part.privacy)]
    remedy = "`trodden backfill` judges them again" + "; --dry-run shows what would flip" * (not previewed)
    found = [
        ("verify", judged, f"their verdicts are of earlier evaluators ({cause}). {remedy}."),
        ("ingest", misread, f"the readers or their settings have changed since they were read. {needs_files}"),
        ("ingest", masked, f"they were masked more strictly than the settings now ask. {needs_files}"),
    ]
    return [
        {"stage": stage, "recordings": sum(p.rows for p in parts), "why": why} for stage, parts, why in found if parts
    ]


def _stages(report: Report, catalogue: Catalogue) -> Summary:
    units: dict[str, Set[tuple[str, str]]] = {
        "computed": report.computed,
        "reused": report.reused(catalogue),
        "failed": report.failed,
        "postponed": report.postponed,
    }
    counts = {fate: Counter(stage for stage, _ in own) for fate, own in units.items()}
    return {
        stage: {fate: own[stage] for fate, own in counts.items()}
        | {"seconds": round(float(report.seconds[stage]), 3), "tokens": report.tokens[stage]}
        for stage in STAGES
    }


def _app(app: str, counts: Counter[str], tested: Transferred | None) -> Row:
    own = {"app": app, "read": counts["read"], "verified": counts["pass"], "failed": counts["fail"]}
    return (
        own
        | {name: counts[name] for name in ("served", "agreeing", "applicable")}
        | (tested.held_out if tested else {})
    )


def _rows(store: Store, snapshot: Snapshot | None, report: Report | None = None) -> list[Row]:
    columns = ["name", "app", "level", "behaviour", "aliases"]
    try:
        return store.artifacts.rows(snapshot.served, columns) if snapshot else []
    except Damaged as error:
        if report is None:
            raise
        report.errors.append(str(error))
        return []


def _warnings(store: Store, now: Snapshot | None, work: Work) -> Iterator[str]:
    """Of the files that this run was given, the first few that were read only in part."""
    known = work.catalogue.sources
    if now and any(unread.REASON in known[source.name].rejected for source in work.listed if source.name in known):
        with suppress(Damaged):
            rows = view.View(store, now).rejections(each=3)
            yield from (f"{row['where']}: {row['detail']}" for row in rows if row["reason"] == unread.REASON)


def _notes(summary: Summary, work: Work) -> Iterator[str]:
    counts, report = summary["trajectories"], work.report
    for file in work.written:
        if not (tested := work.catalogue.get(Transferred, app := file.workflows[0].app)):
            yield f'{file.file} was not tested: the store has no recordings of the app "{app}". Add some.'
        elif remark := tested.written.get(file.file):
            yield f"{file.file} {remark}"
    if not counts["verified"] and not (report.failed or report.postponed) and (counts["failed"] or counts["unknown"]):
        if summary["workflows"]["guides"]:
            yield ONLY_GUIDES
        else:
            yield NO_SUCCESS if counts["failed"] else NO_VERDICT
    for app in work.apps:
        if (sampled := work.catalogue.get(Sampled, app)) and (left := sampled.crowded_out):
            yield f"{app}: the sample's limit left out {counted(left, 'recording')}. Raise pipeline.sample_limit."
    for judge in work.judges:
        if (found := work.catalogue.get(Unmatched, judge.version)) and found.count:
            first = f", such as {', '.join(found.first)}" if found.first else ""
            yield f"No recording matches {counted(found.count, 'label')} of {judge.name}{first}. Check `key` and `on`."
    if summary["pinned"]:
        yield f"A rollback holds: snapshot {summary['pinned']} is served. `trodden rollback --release` ends that."


def _errors(work: Work) -> Iterator[str]:
    if work.request.kind != "run":
        return
    if (published := work.catalogue.get(Published)) and (held := published.held_back):
        yield (
            f"Held back: this run would withdraw {counted(len(held), 'workflow')}, more than publish.max_withdrawn "
            "allows, so they are still served. Look for a broken evaluator or environment; if it is meant, "
            "`trodden run --force`."
        )
    known = work.catalogue.sources
    read = [known[source.name] for source in work.listed if source.name in known]
    quiet = not any(set(source.rejected) - {"unsettled"} for source in read) and (read or work.catalogue.parts)
    if not any(source.recordings for source in read) and not quiet and not work.report.errors:
        where = ", ".join(work.request.places(work.settings)[:3])
        yield f"Nothing in {where} was readable as a recording. `trodden inspect PATH` shows how a file is understood."
