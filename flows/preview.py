"""What a run or a backfill would do. Neither writes to the store."""

import tempfile
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from trodden.core.catalogue import STAGES, Source
from trodden.core.settings import Settings
from trodden.core.trajectory import Trajectory
from trodden.flows.driver import Driver, Progress
from trodden.flows.snapshots import flips
from trodden.flows.survey import Survey
from trodden.planning import bookkeeping, units
from trodden.planning.planner import Planner
from trodden.planning.publishing import is_served
from trodden.planning.request import Request
from trodden.planning.staleness import stale
from trodden.planning.steps import FILTER, VERIFY, steps
from trodden.planning.units import Unit
from trodden.stages.bench import Bench, Result
from trodden.storage import Store
from trodden.storage.artifacts import Row
from trodden.storage.folder import Folder
from trodden.storage.overlay import Overlay
from trodden.storage.sources import Sources
from trodden.tasks.job import Job

PEEKED_FILES, PEEKED_RECORDINGS = 20, 2000  # to guess how much the new files hold
LISTED_FLIPS = 1000


def plan(request: Request, store: Store, settings: Settings) -> dict[str, Any]:
    """A stage `follows` if it has work only in case an earlier stage's result comes out changed."""
    survey, bench = Survey(store, settings, request), Bench(store, settings)
    head = store.log.newest()
    planner = survey.planner(head)
    stages: dict[str, Any] = {stage: {"computed": 0, "reused": 0, "why": [], "tokens": 0} for stage in STAGES}
    stages["ingest"]["reused"] = sum(bool(batch.sources) for batch in planner.catalogue.batches)
    pending: list[Unit] = []
    for step in steps(planner.request):
        for unit in list(step(planner)):
            if planner.is_recorded(unit) or _is_at_hand(unit, planner, bench):
                stages[unit.stage]["reused"] += unit.counted
            elif unit.counted or not pending or pending[-1].stage == unit.stage:
                pending.append(unit)
        bookkeeping.settle(planner, step)

    for unit in pending:
        stages[unit.stage]["computed"] += unit.counted
        if unit.why and unit.why not in stages[unit.stage]["why"] and (unit.counted or unit is pending[0]):
            stages[unit.stage]["why"].append(unit.why)
    first = min((STAGES.index(unit.stage) for unit in pending), default=len(STAGES))
    for number, stage in enumerate(STAGES):
        stages[stage]["follows"] = number >= first and not stages[stage]["computed"]
    files = [source for unit in pending if isinstance(unit, units.Read) for source in unit.sources]
    if settings.model:
        _estimate_tokens(stages, pending, files, planner)
    return {
        "snapshot": head.number if head else 0,
        "files": {"listed": len(survey.listed), "to_read": len(files), "bytes": sum(file.size for file in files)},
        "stages": stages,
        "stale": [item._asdict() for item in stale(planner)],
        "notes": survey.notes,
    }


def dry_run(request: Request, store: Store, settings: Settings, progress: Progress | None = None) -> dict[str, Any]:
    """Judges the selection again in a scratch folder, to see which verdicts would flip and what rests on them."""
    head = store.snapshot()
    result = plan(request, store, settings)
    result["stale"] = [item._asdict() for item in stale(Survey(store, settings, Request("rerun")).planner(head))]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Store(Overlay(Folder(Path(folder)), store.blobs), store.location)
        driver, bench = Driver(scratch, settings, request, progress), Bench(scratch, settings)
        unasked = Result(postponed="A dry run asks no model, so it cannot tell which of a model's verdicts would flip.")

        def execute(jobs: list[Job]) -> Any:
            return ((job, [unasked if unit.model else bench.perform(unit) for unit in job.units]) for job in jobs)

        planner = driver.survey.planner(head)
        for step in FILTER + VERIFY:
            driver.advance(planner, step, execute)
        flipped, withdrawn, counts = list[Row](), set[str](), Counter[str]()
        for table in flips(scratch, store.read_catalogue(head), planner.catalogue):
            for row in table.to_pylist():
                counts[f"{row['old']} to {row['new']}"] += 1
                withdrawn |= {row["key"]} if row["old"] == "pass" else set()
                flipped += [row] if len(flipped) < LISTED_FLIPS else []
    return result | {
        "flips": counts.total(),
        "directions": dict(counts),
        "flipped": flipped,
        "workflows": _resting_on(withdrawn, store),
        "notes": list(dict.fromkeys([*result["notes"], *driver.tally.notes])),
        "errors": driver.tally.errors,
    }


def _resting_on(keys: set[str], store: Store) -> list[dict[str, Any]]:
    served = [entry for entry in store.entries(store.snapshot().number) if is_served(entry)]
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


def _is_at_hand(unit: Unit, planner: Planner, bench: Bench) -> bool:
    """Takes in what a killed run finished, and what can be had from the labels without writing anything."""
    receipt = bench.store.read_receipt(unit.fingerprint) if unit.resumable and not unit.again else None
    if isinstance(unit, units.Match | units.Unmatched):
        receipt = bench.perform(unit).receipt
    if receipt:
        bookkeeping.record(planner, unit, receipt)
    return receipt is not None


def _estimate_tokens(stages: dict[str, Any], pending: Sequence[Unit], files: list[Source], planner: Planner) -> None:
    from trodden.llm import estimate

    settings, catalogue = planner.settings, planner.catalogue
    assert settings.model
    apps = _peek(files, settings)
    judges = sum(judge.model for judge in planner.versions.judges)
    stages["verify"]["tokens"] = judges * sum(estimate("verify", settings.model, *counts) for counts in apps.values())
    for unit in pending:
        if unit.model and unit.stage == "verify":
            stages["verify"]["tokens"] += estimate("verify", settings.model, unit.rows, unit.actions)
    woken = {unit.app for unit in pending if unit.app} | apps.keys()
    for stage in ("induce", "transfer") if settings.transfer.environment else ("induce",):
        for app in woken if stages[stage]["follows"] else [u.app for u in pending if u.stage == stage and u.counted]:
            parts, (rows, actions) = [part for part in catalogue.parts if part.app == app], apps.get(app, (0, 0))
            totals = rows + sum(part.rows for part in parts), actions + sum(part.actions for part in parts)
            stages[stage]["tokens"] += estimate(stage, settings.model, *totals)


def _peek(files: list[Source], settings: Settings) -> dict[str, tuple[int, int]]:
    """By app, about how many recordings and actions these files hold."""
    from trodden import readers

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
