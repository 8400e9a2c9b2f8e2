"""Transfer: drafts are tested on changed tasks, and tested workflows are compared with later recordings."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from trodden import transfer
from trodden.core.catalogue import Receipt
from trodden.core.evidence import Entry, TestResult
from trodden.core.hashing import digest
from trodden.core.trajectory import Trajectory
from trodden.induction import shape_of
from trodden.planning.publishing import is_served
from trodden.planning.units import Transfer, Watch
from trodden.stages.bench import Bench
from trodden.stages.induce import fetch
from trodden.stages.ledger import evidence, in_order
from trodden.storage import recordings
from trodden.storage.artifacts import Row, checksum_of
from trodden.storage.blobs import Damaged

WATCHED = 100  # recordings on each side of a comparison, at most
FEWEST = 5  # that a workflow applies to, for their agreement to mean anything


def perform(unit: Transfer | Watch, bench: Bench) -> Receipt:
    return examine(unit, bench) if isinstance(unit, Transfer) else watch(unit, bench)


def examine(unit: Transfer, bench: Bench) -> Receipt:
    drafts, known = bench.read_drafts(unit.merged), _trials(unit, bench)
    sample = {recording.ids.key: recording for _, recording in bench.sample(unit.sample)} if drafts else {}
    examined = transfer.examine(unit.app, drafts, sample, bench.settings, known, unit.period)
    if unit.model:
        from trodden.agent.gate import examine_with_agent

        examined = examine_with_agent(unit.app, examined, bench.settings, bench.model, known, unit.period)

    entries = sorted(examined.entries, key=lambda entry: entry.workflow.behaviour)
    down = [test for entry in entries for test in entry.tests if test.kind == "live" and test.result == "untested"]
    trials = (known if down else {}) | {trial.key: trial for trial in examined.trials if trial.result != "untested"}
    rows = [{"app": unit.app, "key": key, "trial": trials[key].model_dump_json()} for key in sorted(trials)]
    files = {
        "tested": bench.store.write_entries("tested", unit.fingerprint, entries),
        "trials": bench.artifacts.write("trials", unit.fingerprint, rows),
        "samples": unit.sample,
    }
    shapes = {key: digest(shape_of(recording)) for key, recording in sample.items()}
    facts = {
        "workflows": {entry.workflow.behaviour: _request(entry, shapes) for entry in entries},
        "period": unit.period,
        "served": [entry.workflow.behaviour for entry in entries if is_served(entry)],
        "outage": down[0].detail if down else "",
    }
    return Receipt(files=files, digest=checksum_of(files["tested"]), facts=facts, provisional=bool(down))


def _request(entry: Entry, shapes: Mapping[str, str]) -> dict[str, Any]:
    """What a recording must have, to count as support."""
    own = sorted({shapes[key] for key in (*entry.sources, *entry.held_out)})
    return {"shapes": own, "request": digest(own, entry.workflow.model_dump(include={"wordings", "keywords"}))}


def _trials(unit: Transfer, bench: Bench) -> dict[str, TestResult]:
    with suppress(Damaged):  # they can be run again
        rows = bench.artifacts.rows(unit.trials) if unit.trials else []
        return {row["key"]: TestResult.model_validate_json(row["trial"]) for row in rows}
    return {}


def watch(unit: Watch, bench: Bench) -> Receipt:
    entries = bench.store.read_entries(unit.tested)
    library = {entry.workflow.behaviour: entry.workflow for entry in entries}
    served = [entry.workflow for entry in entries if is_served(entry)]

    def agreement(successes: Sequence[Trajectory]) -> dict[str, tuple[int, int]]:
        return dict(transfer.agreement(served, successes, library))

    passed = evidence(pa.concat_tables(map(bench.artifacts.table, unit.ledgers)), "pass")
    later = passed.filter(pc.is_in(passed["part"], pa.array(unit.parts)))
    picks: dict[str, Row] = {}
    for row in in_order(later):
        picks.setdefault(row["content"], row)
        if len(picks) == WATCHED:
            break
    now = agreement([recordings.from_row(row) for row in fetch(picks.values(), recordings.columns(), bench)])

    # Some procedures never agreed with many recordings, so the measure is how well they did before.
    floor, then = bench.settings.publish.min_agreement, {}
    low = {behaviour for behaviour, (agreeing, of) in now.items() if of >= FEWEST and agreeing < floor * of}
    if low:
        keys = set(later["key"].to_pylist())
        earlier = [
            found for status, found in bench.sample(unit.sample) if status == "pass" and found.ids.key not in keys
        ]
        then = agreement(earlier[:WATCHED])
    rows = []
    for behaviour, (agreeing, of) in sorted(now.items()):
        agreed, applied = then.get(behaviour, (0, 0))
        fallen = behaviour in low and agreeing * applied < floor * agreed * of
        rows.append({"behaviour": behaviour, "agreeing": agreeing, "applicable": of, "fallen": fallen})
    return Receipt(
        digest=digest([row for row in rows if row["fallen"]]), facts={"agreement": rows, "tested": unit.tested}
    )
