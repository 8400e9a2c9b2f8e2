"""The ledger of an app and day: each distinct recording once, with what became of it."""

from collections import Counter
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from trodden.core.catalogue import Receipt
from trodden.core.verdict import Verdict, overall
from trodden.planning.sampling import Sample, sample
from trodden.planning.units import Account, Ledger
from trodden.stages.bench import Bench
from trodden.storage.artifacts import Row, checksum_of
from trodden.storage.schemas import SCHEMAS

FROM_PART = ["key", "content", "task", "body", "id", "app", "day", "instruction", "actions", "replayed"]


def account(unit: Ledger, bench: Bench) -> Receipt:
    table = _distinct(pa.concat_tables(_rows(account, bench) for account in unit.accounts))
    counts = dict(_counts(table["status"])) | {"read": len(table), "actions": pc.sum(table["actions"]).as_py() or 0}
    dropped = _counts(table["reason"])
    del dropped[""]
    picks, crowded_out = pick(table, bench)
    files = {
        "ledger": bench.artifacts.write("ledger", unit.fingerprint, table),
        "picks": bench.artifacts.write("picks", unit.fingerprint, picks),
    }
    facts = {"counts": counts, "dropped": dict(dropped), "picks": checksum_of(files["picks"])}
    return Receipt(files=files, digest=checksum_of(files["ledger"]), facts=facts | {"crowded_out": crowded_out})


def evidence(ledger: pa.Table, *statuses: str) -> pa.Table:
    """A workflow's own runs are no evidence for it."""
    return ledger.filter(pc.and_(pc.is_in(ledger["status"], pa.array(statuses)), pc.invert(ledger["replayed"])))


def pick(ledger: pa.Table, bench: Bench) -> Sample:
    usable = evidence(ledger.select([*SCHEMAS["picks"].names, "replayed"]), "pass", "fail")
    return sample(in_order(usable), bench.settings.induction.sample, bench.settings.pipeline.sample_limit)


def in_order(picks: pa.Table) -> Iterator[Row]:
    order = pc.sort_indices(picks, [(column, "ascending") for column in ("task", "content", "key")])
    for start in range(0, len(order), 2048):
        yield from picks.take(order[start : start + 2048]).to_pylist()


def _rows(account: Account, bench: Bench) -> pa.Table:
    part, verdicts = account.part, dict[str, list[Verdict]]()
    for file in account.verdicts:
        for row in bench.artifacts.stream(file, ["key", "status", "basis", "evaluator"]):
            verdicts.setdefault(row["key"], []).append(Verdict(row["status"], row["basis"], row["evaluator"]))

    table = bench.artifacts.table(part.file, FROM_PART)
    unfiltered = [{"key": "", "reason": "", "detail": "", "shape": "", "wording": ""}] * len(table)
    filtered = bench.artifacts.rows(account.filtered, list(unfiltered[0])) if account.filtered else unfiltered
    fates = [("dropped", row["detail"]) if row["reason"] else _judged(verdicts.get(row["key"], [])) for row in filtered]
    added = {
        "shape": [row["shape"] for row in filtered],
        "wording": [row.get("wording", "") for row in filtered],
        "reason": [row["reason"] for row in filtered],
        "status": [status for status, _ in fates],
        "basis": [basis for _, basis in fates],
        "part": [part.file] * len(table),
        "row": range(len(table)),
    }
    for name, values in added.items():
        table = table.append_column(name, pa.array(values, SCHEMAS["ledger"].field(name).type))
    gone = pa.array([*part.withdrawn, *part.replaced], pa.string())
    return table.filter(pc.invert(pc.is_in(table["key"], gone))) if len(gone) else table


def _judged(verdicts: list[Verdict]) -> tuple[str, str]:
    status = overall(verdicts)
    bases = sorted(f"{verdict.evaluator}: {verdict.basis}" for verdict in verdicts if verdict.status == status)
    return status, "; ".join(bases) or "not judged yet"


def _distinct(table: pa.Table) -> pa.Table:
    """Of several uploads the first counts, unless they differ in a field; then their hashes choose."""
    if pc.count_distinct(table["key"]).as_py() == len(table):
        return table
    order = pc.sort_indices(table, [("key", "ascending"), ("body", "ascending")])
    keys = table["key"].take(order).combine_chunks()
    first = pa.concat_arrays([pa.array([True]), pc.not_equal(keys[1:], keys[:-1])])
    return table.take(order.filter(first))


def _counts(column: pa.ChunkedArray) -> Counter[str]:
    return Counter({item["values"]: item["counts"] for item in pc.value_counts(column).to_pylist()})


def changes(old: pa.Table, new: pa.Table) -> pa.Table:
    """The recordings whose status differs between two ledgers of a day."""
    was = old["status"].take(pc.index_in(new["key"], old["key"].combine_chunks()))
    both = new.append_column("old", was).append_column("new", new["status"])
    return both.filter(pc.not_equal(was, new["status"])).select(SCHEMAS["flips"].names)
