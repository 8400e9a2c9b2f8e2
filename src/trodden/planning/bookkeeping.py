"""How results, decisions and the passing of time change the catalogue."""

from collections.abc import Mapping
from datetime import date

import msgspec

from trodden.core.catalogue import Batch, Catalogue, Receipt, Tested, slot
from trodden.planning import intake, judging, units
from trodden.planning.planner import Planner
from trodden.planning.steps import Step
from trodden.planning.units import Unit

BY_PART = ("filter", "match", "verify")
BY_DAY = ("ledger", "support")
BY_APP = ("pick", "induce", "dedup", "watch", "transfer", "total")


def begin(planner: Planner, failures: Mapping[str, int]) -> None:
    """Takes in what the request decides, and calls for the retests that are due."""
    catalogue, request, transfer = planner.catalogue, planner.request, planner.settings.transfer
    if decision := request.decision:
        others = [d for d in catalogue.decisions if d.name != decision.name and d.behaviour != decision.behaviour]
        catalogue.decisions = others if request.undo else [*others, decision]
        return
    if request.forget:
        catalogue.forgotten.marks |= request.forget.marks
        for name, values in request.forget.values.items():
            catalogue.forgotten.values.setdefault(name, set()).update(values)
    for app, tested in catalogue.tested.items():
        receipt = catalogue.done.get(slot("transfer", app))
        if not receipt or not request.covers(app):
            continue
        if transfer.environment and (planner.today - date.fromisoformat(tested.on)).days >= transfer.retest_days:
            tested.on = str(planner.today)
        reported = {behaviour: failures[behaviour] for behaviour in receipt.facts["served"] if behaviour in failures}
        limit = planner.settings.publish.failures_to_retest
        if any(count - tested.failures.get(behaviour, 0) >= limit for behaviour, count in reported.items()):
            tested.retests, tested.failures = tested.retests + 1, reported


def record(planner: Planner, unit: Unit, receipt: Receipt) -> None:
    catalogue, before = planner.catalogue, planner.catalogue.done.get(unit.slot)
    match unit:
        case units.Read():
            return _add_batch(planner, unit, receipt)
        case units.Rewrite():
            return _replace_part(planner, unit, receipt)
        case units.Join():
            _add_joined(planner, unit, receipt)
        case units.Filter() if before and before.facts["kept"] != receipt.facts["kept"]:
            unit.part.judges = []  # some that it now keeps have no verdict
        case units.Dedup():
            catalogue.tested.setdefault(unit.app, Tested(on=str(planner.today)))
        case units.Watch() if unit.subject[1] == "arrivals" and any(w["fallen"] for w in receipt.facts["agreement"]):
            catalogue.tested[unit.app].retests += 1
        case units.Transfer():
            catalogue.tested[unit.app].trials = receipt.files["trials"]
        case units.Publish():
            held = receipt.facts["held_apps"]
            kept = {app: kinds for app, kinds in unit.before.items() if app in held}
            catalogue.earned = {app: kinds for app, kinds in unit.earned.items() if app not in held} | kept
    catalogue.done[unit.slot] = msgspec.structs.replace(receipt, batch=None)
    return None


def settle(planner: Planner, finished: Step) -> None:
    """A part goes over to today's evaluators only once all of them have judged it."""
    if finished is not judging.verify:
        return
    judges = planner.versions.judges
    versions = sorted({judge.version for judge in judges})
    for part in planner.catalogue.parts:
        if part.judges != versions and planner.is_renewed(part):
            wanted = [judging.verdicts(planner, part, judge) for judge in judges]
            if all(unit and planner.is_recorded(msgspec.structs.replace(unit, again=False)) for unit in wanted):
                part.judges = versions


def prune(catalogue: Catalogue) -> None:
    """Lets go of the results for parts, days and apps that are no longer there."""
    files, days = {part.file for part in catalogue.parts}, catalogue.days

    def is_live(name: str) -> bool:
        kind, _, subject = name.partition("\t")
        if kind in BY_PART:
            return subject.partition("\t")[0] in files
        if kind in BY_DAY:
            app, _, day = subject.rpartition("\t")
            return day in days.get(app, ())
        return kind not in BY_APP or (subject.rpartition("\t")[0] if kind == "watch" else subject) in days

    catalogue.done = {name: receipt for name, receipt in catalogue.done.items() if is_live(name)}
    catalogue.tested = {app: tested for app, tested in catalogue.tested.items() if app in days}


def _add_batch(planner: Planner, unit: units.Read, receipt: Receipt) -> None:
    catalogue, batch = planner.catalogue, _own_copy(receipt)
    judged = {part.file: part.judges for part in catalogue.parts} if unit.replaces else {}
    for part in batch.parts:
        part.judges = judged.get(part.file, [])
    for part in unit.earlier:
        part.withdrawn = sorted({*part.withdrawn, *receipt.facts["withdrawn"].get(part.file, ())})
    place = next((n for n, old in enumerate(catalogue.batches) if old.id in unit.replaces), len(catalogue.batches))
    catalogue.batches = [old for old in catalogue.batches if old.id not in unit.replaces]
    catalogue.batches.insert(place, batch)
    planner.arrived.update(part.file for part in batch.parts)


def _replace_part(planner: Planner, unit: units.Rewrite, receipt: Receipt) -> None:
    catalogue, part = planner.catalogue, unit.part
    part.screened = intake.screen(unit.forgotten)
    part.privacy = intake.strictest(part.privacy, intake.masking(planner.settings.privacy))
    if not receipt.facts["changed"]:
        return
    part.file, part.rows, part.actions = receipt.files["recordings"], receipt.facts["rows"], receipt.facts["actions"]
    part.judges = []
    for batch in catalogue.batches:
        batch.parts = [part for part in batch.parts if part.rows]

    # Nothing that was derived from the old rows may outlive them, even if a later stage fails.
    planner.scrubbed.add(part.app)
    catalogue.earned.pop(part.app, None)
    derived = [slot(kind, part.app) for kind in BY_APP] + [slot(kind, part.app, part.day) for kind in BY_DAY]
    for name in (*derived, slot("watch", part.app, "arrivals"), slot("watch", part.app, "latest")):
        catalogue.done.pop(name, None)


def _add_joined(planner: Planner, unit: units.Join, receipt: Receipt) -> None:
    catalogue, batch = planner.catalogue, _own_copy(receipt)
    files = {part.file for part in batch.parts}
    for old in catalogue.batches:
        old.parts = [part for part in old.parts if old.sources or not (unit.again or part.file in files)]
        for part in old.parts:
            part.replaced = receipt.facts["replaced"].get(part.file, [])
        old.parts = [part for part in old.parts if old.sources or len(part.replaced) < part.rows]
    catalogue.batches = [kept for kept in (*catalogue.batches, batch) if kept.sources or kept.parts]
    planner.arrived |= files


def _own_copy(receipt: Receipt) -> Batch:
    return msgspec.json.decode(msgspec.json.encode(receipt.batch), type=Batch)
