"""What a run or a backfill would do. Neither writes to the store."""

import tempfile
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from trodden import readers
from trodden.core.batches import Source
from trodden.core.evidence import at_least
from trodden.core.receipts import STAGES, Matched, Unmatched
from trodden.core.settings import Settings
from trodden.core.trajectory import Trajectory
from trodden.flows.driver import Driver
from trodden.flows.graph import Progress
from trodden.flows.pipeline import FILTER, VERIFY, in_order
from trodden.flows.snapshots import flips
from trodden.flows.summary import stale
from trodden.storage import Store
from trodden.storage.artifacts import Row
from trodden.storage.folder import Folder
from trodden.storage.overlay import Overlay
from trodden.storage.sources import Sources
from trodden.tasks import ingest
from trodden.tasks.work import Context, Request, Unit, Work

PEEKED_FILES, PEEKED_RECORDINGS = 20, 2000  # to guess how much the new files hold
LISTED_FLIPS = 1000
UNASKED = "A dry run asks no model, so it cannot tell which of a model's verdicts would flip."


def plan(request: Request, store: Store, settings: Settings) -> dict[str, Any]:
    """A stage `follows` if it has work only in case an earlier stage's result comes out changed."""
    driver, context, head = Driver(store, settings, request), Context(store, settings), store.log.newest()
    work, pending = driver.start(head, refuses=False), list[Unit[Any]]()
    for unit in (unit for task in in_order(request) for unit in work.missing(task.plan)):
        # What a killed run finished is at hand, as is what can be had from the labels without writing anything.
        if unit.kind in (Matched, Unmatched):
            work.perform(unit, context)
        elif unit.kind.resumable and not unit.again:
            work.record(unit, store.read_receipt(unit.fingerprint))
        if not unit.result and (unit.kind.counted or not pending or pending[-1].kind.stage == unit.kind.stage):
            pending.append(unit)

    to_do = {(unit.kind.stage, unit.fingerprint) for unit in pending}
    reused = Counter(stage for stage, _ in work.report.reused(work.catalogue) - to_do)
    stages: dict[str, Any] = {
        stage: {"computed": 0, "reused": reused[stage], "why": [], "tokens": 0} for stage in STAGES
    }
    for unit in pending:
        own = stages[unit.kind.stage]
        own["computed"] += unit.kind.counted
        if unit.why and unit.why not in own["why"] and (unit.kind.counted or unit is pending[0]):
            own["why"].append(unit.why)
    first = min((STAGES.index(unit.kind.stage) for unit in pending), default=len(STAGES))
    for number, stage in enumerate(STAGES):
        stages[stage]["follows"] = number >= first and not stages[stage]["computed"]
    files = ingest.unread(work)
    if settings.model:
        _estimate_tokens(stages, pending, files, work)
    return {
        "snapshot": head.number if head else 0,
        "files": {"listed": len(work.listed), "to_read": len(files), "bytes": sum(file.size for file in files)},
        "stages": stages,
        "stale": stale(work),
        "notes": [*driver.notes, *work.report.errors],
    }


def dry_run(request: Request, store: Store, settings: Settings, progress: Progress | None = None) -> dict[str, Any]:
    """Judges the selection again in a scratch folder, to see which verdicts would flip and what rests on them."""
    head = store.snapshot()
    result = plan(request, store, settings)
    result["stale"] = stale(Driver(store, settings, Request("rerun")).start(head), previewed=True)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Store(Overlay(Folder(Path(folder)), store.blobs), store.location)
        work, context = Driver(scratch, settings, request).start(head), Context(scratch, settings)
        for task in (FILTER, VERIFY):
            if progress:
                progress(task.stage, 0, 1)
            for unit in work.missing(task.plan):
                work.report.notes.append(UNASKED) if unit.model else work.perform(unit, context)
            if progress:
                progress(task.stage, 1, 1)
        flipped, withdrawn, counts = list[Row](), set[str](), Counter[str]()
        for table in flips(scratch, store.read_catalogue(head), work.catalogue):
            for row in table.to_pylist():
                counts[f"{row['old']} to {row['new']}"] += 1
                withdrawn |= {row["key"]} if row["old"] == "pass" else set()
                flipped += [row] if len(flipped) < LISTED_FLIPS else []
    resting = _resting_on(withdrawn, store)
    return result | {
        "flips": counts.total(),
        "directions": dict(counts),
        "flipped": flipped,
        "workflows": [each for each in resting if each["level"] != "guide"],
        "guides": [each for each in resting if each["level"] == "guide"],
        "notes": list(dict.fromkeys([*result["notes"], *work.report.notes])),
        "errors": work.report.distinct_errors(),
    }


def _resting_on(keys: set[str], store: Store) -> list[dict[str, Any]]:
    served = [entry for entry in store.entries(store.snapshot().number) if at_least(entry.level, "guide")]
    resting = {}
    for entry in served:
        evidence = {*entry.sources, *entry.held_out}
        if lost := len(evidence & keys):
            resting[entry.workflow.behaviour] = entry, f"{lost} of its {len(evidence)} recordings would no longer pass"
    while callers := [e for e in served if e.workflow.behaviour not in resting and e.workflow.calls & resting.keys()]:
        for entry in callers:
            called = resting[min(entry.workflow.calls & resting.keys())][0]
            resting[entry.workflow.behaviour] = entry, f"it calls {called.workflow.name}"
    return [
        {"name": e.workflow.name, "app": e.workflow.app, "level": e.level, "why": why} for e, why in resting.values()
    ]


def _estimate_tokens(stages: dict[str, Any], pending: Sequence[Unit[Any]], files: list[Source], work: Work) -> None:
    from trodden.llm import estimate

    settings, catalogue = work.settings, work.catalogue
    assert settings.model
    apps = _peek(files, settings)
    judges = sum(judge.model for judge in work.judges)
    stages["verify"]["tokens"] = judges * sum(estimate("verify", settings.model, *counts) for counts in apps.values())
    for unit in pending:
        if unit.model and unit.kind.stage == "verify":
            stages["verify"]["tokens"] += estimate("verify", settings.model, *unit.size)
    woken = {unit.app for unit in pending if unit.app} | apps.keys()
    for stage in ("induce", "transfer") if settings.transfer.environment else ("induce",):
        for app in (
            woken if stages[stage]["follows"] else [u.app for u in pending if u.kind.stage == stage and u.kind.counted]
        ):
            parts, (rows, actions) = [part for part in catalogue.parts if part.app == app], apps.get(app, (0, 0))
            totals = rows + sum(part.rows for part in parts), actions + sum(part.actions for part in parts)
            stages[stage]["tokens"] += estimate(stage, settings.model, *totals)


def _peek(files: list[Source], settings: Settings) -> dict[str, tuple[int, int]]:
    """By app, about how many recordings and actions these files hold."""
    sources, peeked = Sources(), 0
    rows, actions = Counter[str](), Counter[str]()
    for file in files[:: max(1, len(files) // PEEKED_FILES)]:
        with suppress(OSError), sources.open(file.name) as stream:
            for item in islice(readers.read(file.name, stream, settings), PEEKED_RECORDINGS):
                if isinstance(item, Trajectory):
                    rows[item.app] += 1
                    actions[item.app] += len(item.steps)
            peeked += stream.tell()
    scale = max(1, sum(file.size for file in files) / max(peeked, 1))
    return {app: (round(rows[app] * scale), round(actions[app] * scale)) for app in rows}
