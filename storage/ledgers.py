"""The ledger of an app and day: each distinct recording once, with what became of it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from trodden.core.batches import Part
from trodden.core.verdict import Verdict, overall
from trodden.storage.artifacts import Artifacts, Row
from trodden.storage.schemas import SCHEMAS

UNJUDGED = "error"  # in the table of verdicts, where the evaluator failed
FROM_PART = ["key", "content", "task", "body", "id", "app", "day", "instruction", "actions", "replayed"]


def _statuses(artifacts: Artifacts, verdicts: Iterable[str]) -> dict[str, tuple[str, str]]:
    """By key, each recording's status and its basis. None passes while an evaluator could not judge it."""
    said: dict[str, list[Verdict]] = {}
    for file in verdicts:
        for row in artifacts.stream(file, ["key", "status", "basis", "evaluator"]):
            said.setdefault(row["key"], []).append(Verdict(row["status"], row["basis"], row["evaluator"]))

    def fate(own: list[Verdict]) -> tuple[str, str]:
        status: str = overall(own)
        if status != "fail" and any(verdict.status == UNJUDGED for verdict in own):
            status = UNJUDGED
        bases = sorted(f"{verdict.evaluator}: {verdict.basis}" for verdict in own if verdict.status == status)
        return status, "could not judge: " * (status == UNJUDGED) + "; ".join(bases)

    return {key: fate(own) for key, own in said.items()}


def of_part(artifacts: Artifacts, part: Part, filtered: str | None, verdicts: Iterable[str]) -> pa.Table:
    table, judged = artifacts.table(part.file, FROM_PART), _statuses(artifacts, verdicts)
    columns = ("shape", "wording", "reason")
    rows = artifacts.rows(filtered, ["key", "detail", *columns]) if filtered else [{"key": ""}] * len(table)
    fates = [
        ("dropped", row["detail"]) if row.get("reason") else judged.get(row["key"], (UNJUDGED, "not judged yet"))
        for row in rows
    ]
    added = {name: [row.get(name, "") for row in rows] for name in columns} | {
        "status": [status for status, _ in fates],
        "basis": [basis for _, basis in fates],
        "part": [part.file] * len(table),
        "row": list(range(len(table))),
    }
    for name, values in added.items():
        table = table.append_column(name, pa.array(values, SCHEMAS["ledger"].field(name).type))
    gone = pa.array([*part.withdrawn, *part.replaced], pa.string())
    return table.filter(pc.invert(pc.is_in(table["key"], gone))) if len(gone) else table


def meanwhile(table: pa.Table, earlier: Mapping[str, str]) -> pa.Table:
    """A recording that waits for a verdict has the status that it had before, or else is unknown."""
    rows = table.select(["key", "status", "basis"]).to_pylist()
    for row in (row for row in rows if row["status"] == UNJUDGED):
        row["status"] = earlier.get(row["key"], "unknown")
        row["basis"] = "the earlier verdict stands; " * (row["key"] in earlier) + row["basis"]
    for name in ("status", "basis"):
        table = table.drop_columns(name).append_column(name, pa.array([row[name] for row in rows], pa.string()))
    return table


def distinct(table: pa.Table) -> pa.Table:
    """Of several uploads the first counts, unless they differ in a field; then their hashes choose."""
    if pc.count_distinct(table["key"]).as_py() == len(table):
        return table
    order = pc.sort_indices(table, [("key", "ascending"), ("body", "ascending")])
    keys = table["key"].take(order).combine_chunks()
    first = pa.concat_arrays([pa.array([True]), pc.not_equal(keys[1:], keys[:-1])])
    return table.take(order.filter(first))


def counts(ledger: pa.Table) -> tuple[dict[str, int], dict[str, int]]:
    """The recordings by status, with all those `read` and their `actions`; and the dropped by reason."""
    by_status, by_reason = (
        {item["values"]: item["counts"] for item in pc.value_counts(ledger[column]).to_pylist() if item["values"]}
        for column in ("status", "reason")
    )
    return by_status | {"read": len(ledger), "actions": pc.sum(ledger["actions"]).as_py() or 0}, by_reason


def having(table: pa.Table, column: str, values: Iterable[str]) -> pa.Table:
    return table.filter(pc.is_in(table[column], pa.array(values, pa.string())))


def evidence(ledger: pa.Table, *wanted: str) -> pa.Table:
    """The recordings of these statuses, less a workflow's own runs, which are no evidence for it."""
    return having(ledger.filter(pc.invert(ledger["replayed"])), "status", wanted)


def in_order(table: pa.Table) -> Iterator[Row]:
    """Rows of the table `picks`, by the hash of their task."""
    picks = table.select(SCHEMAS["picks"].names)
    order = pc.sort_indices(picks, [(column, "ascending") for column in ("task", "content", "key")])
    for start in range(0, len(order), 2048):
        yield from picks.take(order[start : start + 2048]).to_pylist()


def fetch(artifacts: Artifacts, picks: Iterable[Row], columns: Sequence[str]) -> Iterator[Row]:
    """The stored rows that the picks point to, each with its status."""
    parts: dict[str, dict[int, str]] = {}
    for picked in picks:
        parts.setdefault(picked["part"], {})[picked["row"]] = picked["status"]
    for part, own in parts.items():
        numbers = sorted(own)
        for number, row in zip(numbers, artifacts.take(part, numbers, columns), strict=True):
            yield row | {"status": own[number]}


def changes(old: pa.Table, new: pa.Table) -> pa.Table:
    """The recordings whose status differs between two ledgers of a day."""
    was = old["status"].take(pc.index_in(new["key"], old["key"].combine_chunks()))
    both = new.append_column("old", was).append_column("new", new["status"])
    return both.filter(pc.not_equal(was, new["status"])).select(SCHEMAS["flips"].names)
