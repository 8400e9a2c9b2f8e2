"""Verify: each evaluator's verdict on each recording that the filter kept."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import msgspec

from trodden.core.catalogue import Part, Receipt
from trodden.core.trajectory import Trajectory
from trodden.core.verdict import Verdict
from trodden.evaluators import BROKEN, Evaluator
from trodden.planning.units import Ledger, Match, Unmatched, Verify
from trodden.stages import ledger
from trodden.stages.bench import Bench
from trodden.storage import recordings

AT_ONCE = 32  # recordings in memory, and before a model


def perform(unit: Verify | Match | Unmatched | Ledger, bench: Bench) -> Receipt:
    match unit:
        case Verify():
            return verify(unit, bench)
        case Match():
            return Receipt(digest=bench.evaluator(unit.judge.version).inputs(label_keys([unit.part], bench)))
        case Unmatched():
            keys = bench.evaluator(unit.judge.version).unmatched(label_keys(unit.parts, bench))
            return Receipt(facts={"count": len(keys), "first": keys[:5]})
        case Ledger():
            return ledger.account(unit, bench)


def verify(unit: Verify, bench: Bench) -> Receipt:
    evaluator, part = bench.evaluator(unit.judge.version), unit.part
    kept = {row["key"] for row in bench.artifacts.stream(unit.filtered, ["key", "reason"]) if not row["reason"]}
    columns = recordings.columns(pages=evaluator.reads_pages, media=evaluator.reads_pages)
    stored = (recordings.from_row(row) for row in bench.artifacts.stream(part.file, columns) if row["key"] in kept)
    common = {"app": part.app, "day": part.day, "evaluator": evaluator.name, "version": evaluator.version}
    rows = []
    while some := list(islice(stored, AT_ONCE)):
        names = [{"key": recording.ids.key, "id": recording.id} for recording in some]
        for name, verdict in zip(names, judged(evaluator, some, bench), strict=True):
            rows.append(common | name | {"status": verdict.status, "basis": verdict.basis})
    broken = [f"{evaluator.name} failed {row['id']}, as {row['basis']}" for row in rows if BROKEN in row["basis"]]
    return Receipt(
        files={"verdicts": bench.artifacts.write("verdicts", unit.fingerprint, rows)},
        facts={"decided": any(row["status"] != "unknown" for row in rows), "broken": broken[:1]},
    )


def judged(evaluator: Evaluator, some: Sequence[Trajectory], bench: Bench) -> list[Verdict]:
    """A model is asked about several recordings at once."""
    return list(evaluator.verdicts(some, bench.model) if hasattr(evaluator, "verdicts") else map(evaluator, some))


def label_keys(parts: Iterable[Part], bench: Bench) -> Iterator[tuple[str, str | None, dict[str, Any]]]:
    for part in parts:
        for row in bench.artifacts.stream(part.file, ["id", "task_id", "fields"]):
            yield row["id"], row["task_id"], msgspec.json.decode(row["fields"])
