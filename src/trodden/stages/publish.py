"""Publish: support is counted, and the tested workflows become the next memory."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from trodden.core.catalogue import Receipt
from trodden.core.evidence import Entry
from trodden.core.hashing import digest
from trodden.planning import publishing
from trodden.planning.naming import key_of
from trodden.planning.units import Earned, Publish, Support, Total
from trodden.stages.bench import Bench
from trodden.stages.ledger import evidence
from trodden.storage.blobs import Damaged


def perform(unit: Support | Total | Publish, bench: Bench) -> Receipt:
    match unit:
        case Support():
            return support(unit, bench)
        case Total():
            return total(unit, bench)
        case Publish():
            return publish(unit, bench)


def support(unit: Support, bench: Bench) -> Receipt:
    from trodden.induction import supports

    columns = ["content", "instruction", "shape", "status", "replayed"]
    passed, tables = evidence(bench.artifacts.table(unit.ledger, columns), "pass"), {}
    if unit.earlier:
        earlier = bench.artifacts.table(unit.earlier.files["support"])
        tables = {name: earlier.filter(pc.equal(earlier["request"], name)) for name in unit.earlier.facts["requests"]}
    for entry in bench.store.read_entries(unit.tested):
        wanted = unit.workflows[entry.workflow.behaviour]
        if wanted["request"] not in tables:
            alike = passed.filter(pc.is_in(passed["shape"], pa.array(wanted["shapes"], pa.string())))
            texts = pc.unique(alike["instruction"])
            answered = texts.filter(pa.array((supports(entry.workflow, text.as_py()) for text in texts), pa.bool_()))
            contents = pc.unique(alike["content"].filter(pc.is_in(alike["instruction"], answered)))
            tables[wanted["request"]] = pa.table(
                {"request": pa.repeat(wanted["request"], len(contents)), "content": contents}
            )
    requests = sorted({wanted["request"] for wanted in unit.workflows.values()})
    file = bench.artifacts.write(
        "support", unit.fingerprint, pa.concat_tables(tables[name] for name in requests).combine_chunks()
    )
    return Receipt(files={"support": file}, facts={"basis": unit.basis, "requests": requests})


def total(unit: Total, bench: Bench) -> Receipt:
    counts = {}
    if unit.days:
        sampled = evidence(bench.artifacts.table(unit.sample, ["content", "status", "replayed"]), "pass")["content"]
        found = pa.concat_tables(map(bench.artifacts.table, unit.days))
        for request in pc.unique(found["request"]).to_pylist():
            contents = pc.unique(found["content"].filter(pc.equal(found["request"], request)))
            counts[request] = len(contents) - pc.sum(pc.is_in(contents, sampled.combine_chunks())).as_py()
    return Receipt(digest=digest(counts), facts={"beyond_sample": counts})


def publish(unit: Publish, bench: Bench) -> Receipt:
    before = _memory(unit.memories, bench)

    def compose(earned: Earned) -> list[Entry]:
        entries = [entry for kinds in earned.values() for entry in _earned(kinds, bench)]
        standing = _standing(before, entries, unit, bench)
        return publishing.compose(entries, before, unit.decisions, unit.rules, standing, unit.scrubbed)

    memory = compose(unit.earned)
    held = publishing.held_apps(before, memory, unit.rules) if unit.guarded else set()
    served = {entry.workflow.name for entry in memory if publishing.is_served(entry)}
    spared = [e.workflow.name for e in before if e.workflow.app in held and publishing.is_served(e)]
    if held:
        memory = compose(unit.earned | {app: unit.before[app] for app in held if app in unit.before})
    facts = {
        "rules": unit.rules.model_dump(),
        "held_apps": sorted(held),
        "held_back": [name for name in spared if name not in served],
    }
    return Receipt(files={"workflows": bench.store.write_entries("workflows", unit.fingerprint, memory)}, facts=facts)


def _memory(files: Sequence[str], bench: Bench) -> list[Entry]:
    for file in files:
        with suppress(Damaged):
            return bench.store.read_entries(file)
    return []


def _earned(results: dict[str, Receipt], bench: Bench) -> Iterator[Entry]:
    more = results["total"].facts["beyond_sample"] if "total" in results else {}
    watched = results["watch"].facts["agreement"] if "watch" in results else []
    fallen = {row["behaviour"]: row for row in watched if row["fallen"]}
    for entry in bench.store.read_entries(results["transfer"].files["tested"]):
        behaviour = entry.workflow.behaviour
        entry = entry.but(
            support=entry.support + more.get(results["transfer"].facts["workflows"][behaviour]["request"], 0)
        )
        if entry.level == "hint" and (row := fallen.get(behaviour)):
            reason = (
                "it agrees with only {agreeing} of {applicable} recordings of the latest day, far fewer than before"
            )
            entry = entry.but(level="candidate", reason=reason.format(**row))
        yield entry


def _standing(before: Sequence[Entry], entries: Sequence[Entry], unit: Publish, bench: Bench) -> set[str]:
    """Which sources of the workflows that have gone still count as successes."""
    present, sources, standing = set(map(key_of, entries)), dict[str, set[str]](), set[str]()
    for entry in before:
        if entry.level != "revoked" and key_of(entry) not in present:
            sources.setdefault(entry.workflow.app, set()).update(entry.sources)
    for app, keys in sources.items():
        for file in unit.ledgers.get(app, ()):
            passed = evidence(bench.artifacts.table(file, ["key", "status", "replayed"]), "pass")["key"]
            standing.update(passed.filter(pc.is_in(passed, pa.array(keys, pa.string()))).to_pylist())
    return standing
