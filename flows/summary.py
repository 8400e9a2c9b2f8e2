"""The summary of a run: what the store holds, what was computed, and what changed in the memory."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from trodden.core.catalogue import STAGES, Catalogue, Receipt, slot
from trodden.core.evidence import at_least
from trodden.core.hashing import digest
from trodden.flows.survey import Survey
from trodden.planning import units
from trodden.planning.planner import Planner
from trodden.planning.staleness import stale
from trodden.planning.units import Unit
from trodden.stages.bench import Result
from trodden.storage import Snapshot, Store, view
from trodden.storage.artifacts import Row
from trodden.storage.blobs import Damaged

Summary = dict[str, Any]

NO_VERDICT = (
    "No recording has a verdict, so nothing was learned. Give each a `reward` (1 is a success), or add to trodden.toml "
    'an [[evaluators]] table of kind "rules", "python", "labels" or "model". `trodden init` writes an example of each.'
)
NO_SUCCESS = "No recording passed, so nothing was learned. `trodden why ID` gives the basis of a recording's verdict."


class Tally:
    """What one run has done. Computed work counts across the races that it lost."""

    def __init__(self) -> None:
        self.computed: dict[str, set[str]] = defaultdict(set)
        self.seconds: dict[str, float] = defaultdict(float)
        self.tokens: Counter[str] = Counter()
        self.restart()

    def restart(self) -> None:
        self.wanted: dict[str, set[str]] = defaultdict(set)
        self.slots: set[str] = set()
        self.failed: Counter[str] = Counter()
        self.postponed: Counter[str] = Counter()
        self.undone: set[str] = set()
        self.errors: list[str] = []
        self.notes: list[str] = []
        self.agreement: list[Row] = []
        self._broken: set[str] = set()

    def want(self, wanted: Iterable[Unit]) -> None:
        for unit in wanted:
            self.slots.add(unit.slot)
            if unit.counted:
                self.wanted[unit.stage].add(unit.fingerprint)

    def count(self, unit: Unit, result: Result) -> None:
        self.tokens[unit.stage] += result.tokens
        if result.receipt and unit.counted:
            self.computed[unit.stage].add(unit.fingerprint)
        elif not result.receipt:
            self.undone.add(unit.fingerprint)
            (self.postponed if result.postponed else self.failed)[unit.stage] += 1
            (self.errors if result.error else self.notes).append(result.error or result.postponed)

    def note(self, unit: Unit, receipt: Receipt) -> None:
        self.errors += receipt.facts.get("errors", ())
        if isinstance(unit, units.Verify) and receipt.facts["broken"] and unit.judge.name not in self._broken:
            self._broken.add(unit.judge.name)
            self.notes.append(f"{receipt.facts['broken'][0]}. Mend it, then `trodden backfill`.")
        if isinstance(unit, units.Watch) and unit.subject[1] == "arrivals":
            self.agreement += [row for row in receipt.facts["agreement"] if row["applicable"]]
        if isinstance(unit, units.Transfer) and receipt.provisional:
            cause = receipt.facts["outage"].rstrip(".")
            self.notes.append(f"Could not test live: {cause}. Nothing was demoted, and the next run tries again.")

    def stages(self, catalogue: Catalogue) -> Summary:
        self.wanted["ingest"] |= {batch.id for batch in catalogue.batches if batch.sources}
        return {
            stage: {
                "computed": len(self.computed[stage]),
                "reused": len(self.wanted[stage] - self.computed[stage] - self.undone),
                "failed": self.failed[stage],
                "postponed": self.postponed[stage],
                "seconds": round(self.seconds[stage], 3),
                "tokens": self.tokens[stage],
            }
            for stage in STAGES
        }


def describe(
    store: Store, before: Snapshot | None, now: Snapshot | None, catalogue: Catalogue, tally: Tally
) -> Summary:
    """What the summary of every snapshot has, a rollback's too."""
    rows, earlier = _rows(store, now, tally), {}
    served = {row["name"]: row for row in rows if at_least(row["level"], "hint")}
    if before and now and before.served == now.served:
        earlier = served
    elif before:
        with suppress(Damaged):
            earlier = {row["name"]: row for row in _rows(store, before) if at_least(row["level"], "hint")}
    resolving = {*served, *(alias for row in served.values() for alias in row["aliases"])}
    by_behaviour = {row["behaviour"]: {"name": row["name"], "app": row["app"]} for row in rows}

    def acts(row: Row) -> tuple[str, str, str]:
        return row["app"], row["behaviour"], row["level"]

    counts, lost = sum(view.tally(catalogue).values(), Counter[str]()), view.losses(catalogue)
    levels, published = Counter(row["level"] for row in rows), catalogue.done.get(slot("publish"))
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
        "stages": tally.stages(catalogue),
        "workflows": {
            "induced": sum(r.facts["drafts"] for r in catalogue.done.values() if "merged" in r.files),
            "served": len(served),
            "callable": levels["callable"],
            "hints": levels["hint"],
            "candidates": levels["candidate"],
            "added": sorted(served.keys() - earlier.keys()),
            "changed": sorted(name for name, row in served.items() if acts(earlier.get(name, row)) != acts(row)),
            "revoked": sorted(earlier.keys() - resolving),
            "held_back": published.facts["held_back"] if published else [],
        },
        "agreement": [by_behaviour[r["behaviour"]] | r for r in tally.agreement if r["behaviour"] in by_behaviour],
        "flips": 0,
        "stale": [],
        "notes": [],
        "errors": [],
    }


def summarise(
    store: Store, before: Snapshot | None, now: Snapshot | None, planner: Planner, tally: Tally, survey: Survey
) -> Summary:
    summary = describe(store, before, now, planner.catalogue, tally)
    summary["stale"] = [item._asdict() for item in stale(planner)]
    summary["notes"] = list(dict.fromkeys((*tally.notes, *survey.notes, *_notes(summary, planner, tally))))
    summary["errors"] = list(dict.fromkeys((*tally.errors, *_errors(summary, planner, survey, tally))))[:20]
    return summary


def as_markdown(summary: Summary) -> str:
    from trodden.flows.funnel import funnel

    keys = ("computed", "reused", "failed", "seconds", "tokens")
    rows = [(stage, *(str(counts[key]) for key in keys)) for stage, counts in summary["stages"].items()]
    table = "\n".join(f"| {' | '.join(row)} |" for row in [("stage", *keys), ("---",) * 6, *rows])
    text = "\n".join(f"    {line}" for line in funnel(summary).splitlines())  # a code block, so names stay text
    return f"# Snapshot {summary['snapshot']}\n\n{text}\n\n{table}\n"


def _rows(store: Store, snapshot: Snapshot | None, tally: Tally | None = None) -> list[Row]:
    try:
        return (
            store.artifacts.rows(snapshot.served, ["name", "app", "level", "behaviour", "aliases"]) if snapshot else []
        )
    except Damaged as error:
        if tally is None:
            raise
        tally.errors.append(str(error))
        return []


def _notes(summary: Summary, planner: Planner, tally: Tally) -> Iterable[str]:
    counts = summary["trajectories"]
    if not counts["verified"] and not (tally.failed or tally.postponed) and (counts["failed"] or counts["unknown"]):
        yield NO_SUCCESS if counts["failed"] else NO_VERDICT
    for app, days in planner.windows().items():
        samples = filter(None, [*days.values(), planner.done("pick", app)])
        if left := sum(receipt.facts.get("crowded_out", 0) for receipt in samples):
            yield f"{app}: the sample's limit left out {left:,} recordings. Raise pipeline.sample_limit to read them."
    for judge in planner.versions.judges:
        if (found := planner.catalogue.done.get(slot("unmatched", judge.version))) and found.facts["count"]:
            count, first = found.facts["count"], ", ".join(found.facts["first"])
            yield f"{count:,} labels of {judge.name} match no recording, such as {first}. Check its `key` and `on`."
    if summary["pinned"]:
        yield f"A rollback holds: snapshot {summary['pinned']} is served. `trodden rollback --release` ends that."


def _errors(summary: Summary, planner: Planner, survey: Survey, tally: Tally) -> Iterable[str]:
    if planner.request.kind != "run":
        return
    if held := summary["workflows"]["held_back"]:
        yield (
            f"Held back: this run would withdraw {len(held)} workflows, more than publish.max_withdrawn allows, "
            "so they are still served. Look for a broken evaluator or environment; if it is meant, "
            "`trodden run --force`."
        )
    known = planner.catalogue.sources
    read = [known[source.name] for source in survey.listed if source.name in known]
    quiet = not any(set(source.rejected) - {"unsettled"} for source in read) and (read or planner.catalogue.parts)
    if not any(source.recordings for source in read) and not quiet and not tally.failed["ingest"]:
        where = ", ".join(survey.paths[:3])
        yield f"Nothing in {where} was readable as a recording. `trodden inspect PATH` shows how a file is understood."
