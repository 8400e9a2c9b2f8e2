"""Induce: an app's sample becomes drafts."""

from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa

from trodden import induction
from trodden.core.catalogue import Receipt
from trodden.core.hashing import digest
from trodden.core.workflow import Workflow
from trodden.planning.publishing import is_served
from trodden.planning.sampling import sample
from trodden.planning.units import Induce, Pick
from trodden.stages.bench import Bench
from trodden.stages.ledger import in_order
from trodden.storage import recordings
from trodden.storage.artifacts import Row, checksum_of
from trodden.storage.schemas import SCHEMAS


def perform(unit: Pick | Induce, bench: Bench) -> Receipt:
    return pick(unit, bench) if isinstance(unit, Pick) else induce(unit, bench)


def pick(unit: Pick, bench: Bench) -> Receipt:
    days = pa.concat_tables([SCHEMAS["picks"].empty_table(), *map(bench.artifacts.table, unit.picks)])
    rows, crowded_out = sample(in_order(days), bench.settings.induction.sample, bench.settings.pipeline.sample_limit)
    return Receipt(
        files={"picks": bench.artifacts.write("picks", unit.fingerprint, rows)},
        digest=digest([(row["key"], row["body"], row["status"]) for row in rows]),
        facts={
            "recordings": len(rows),
            "crowded_out": crowded_out,
            "actions": sum(row["actions"] for row in rows),
            "passed": sum(row["status"] == "pass" for row in rows),
        },
    )


def induce(unit: Induce, bench: Bench) -> Receipt:
    settings = bench.settings
    columns = [name for name in SCHEMAS["recordings"].names if name != "media" or unit.model]
    rows = sorted(fetch(bench.artifacts.rows(unit.picks), columns, bench), key=lambda row: (row["task"], row["key"]))
    # The sample is stored whole, so that the tests read just what induction read.
    files = {"samples": bench.artifacts.write("samples", unit.fingerprint, rows)}
    successes, failures = ([recordings.from_row(row) for row in rows if row["status"] == s] for s in ("pass", "fail"))
    evidence = [(row["key"], row["body"], row["status"]) for row in rows]
    del rows

    drafts = induction.induce(unit.app, successes, failures, settings.induction) if successes else []
    if unit.model and successes:
        from trodden.induction.models import propose

        drafts = [*drafts, *propose(unit.app, successes, failures, drafts, settings, bench.model, _memory(unit, bench))]
    files["drafts"] = bench.write_drafts("drafts", unit, drafts)
    facts = {"drafts": len(drafts), "evidence": digest(evidence)}
    return Receipt(files=files, digest=checksum_of(files["drafts"]), facts=facts)


def fetch(picks: Iterable[Row], columns: Sequence[str], bench: Bench) -> Iterator[Row]:
    """The stored rows that the picks point to, each with its verdict."""
    parts: dict[str, dict[int, str]] = {}
    for picked in picks:
        parts.setdefault(picked["part"], {})[picked["row"]] = picked["status"]
    for part, statuses in parts.items():
        numbers = sorted(statuses)
        for number, row in zip(numbers, bench.artifacts.take(part, numbers, columns), strict=True):
            yield row | {"status": statuses[number]}


def _memory(unit: Induce, bench: Bench) -> list[Workflow]:
    if not (unit.memory and bench.settings.model and "memory" in bench.settings.model.evidence):
        return []
    entries = bench.store.read_entries(unit.memory)
    return [entry.workflow for entry in entries if entry.workflow.app == unit.app and is_served(entry)]
