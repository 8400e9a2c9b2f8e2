"""Transfer: drafts are tested on changed tasks, and tested workflows are compared with later recordings."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

import pyarrow as pa

from trodden.core.batches import Part
from trodden.core.catalogue import Tested
from trodden.core.evidence import WRITTEN, Entry, TestResult
from trodden.core.hashing import digest
from trodden.core.receipts import Agreement, Claim, Compared, Induced, Ledger, Merged, Sampled, Transferred
from trodden.core.trajectory import Trajectory
from trodden.core.versions import version_of
from trodden.core.workflow import UseTool
from trodden.publishing.composing import is_served
from trodden.storage import ledgers, recordings
from trodden.storage.artifacts import Row, checksum_of
from trodden.storage.blobs import Damaged
from trodden.tasks.work import Context, Unit, Units, Work, prompts_version
from trodden.text.words import first_few

if TYPE_CHECKING:
    from trodden.editing.files import Written

COMPARED = 100  # recordings on each side of a comparison, at most
FEWEST = 5  # that a workflow applies to, for their agreement to mean anything


def plan(work: Work) -> Units:
    days, windows = work.catalogue.days, work.windows()
    for app in work.apps:
        if not (merged := work.catalogue.get(Merged, app)):
            continue
        tested, window = work.catalogue.tested.setdefault(app, Tested(on=str(work.today))), windows[app]
        arrived = [part for day in window for part in days[app][day] if part.file in work.arrived]
        for unit in _comparison(work, app, "arrivals", arrived if work.request.kind == "run" else [], window):
            yield unit
            if unit.result:
                work.report.agreement += [row for row in unit.result.agreement if row.applicable]
                tested.retests += any(row.fallen for row in unit.result.agreement)

        yield from _tests(work, app, merged, tested)

        # The retest that needs no live environment. It goes by days, not arrivals, so a rebuild finds the same.
        if len(dated := [day for day in window if day <= str(work.today)]) > 1:
            yield from _comparison(work, app, "latest", days[app][dated[-1]], window)


def call_for_retests(work: Work, failures: Mapping[str, int]) -> None:
    """By age, and by the failures that callers have reported for each behaviour."""
    settings, limit = work.settings.transfer, work.settings.publish.failures_to_retest
    for app, tested in work.catalogue.tested.items():
        if (receipt := work.catalogue.get(Transferred, app)) and work.request.covers(app):
            if settings.environment and (work.today - date.fromisoformat(tested.on)).days >= settings.retest_days:
                tested.on = str(work.today)
            reported = {behaviour: failures[behaviour] for behaviour in receipt.served if behaviour in failures}
            if any(count - tested.failures.get(behaviour, 0) >= limit for behaviour, count in reported.items()):
                tested.retests, tested.failures = tested.retests + 1, reported


def _code() -> tuple[object, ...]:
    """A test's result depends on how a request is matched and how a workflow is run, too."""
    return tuple(map(version_of, ("transfer", "runtime", "matching")))


def _tests(work: Work, app: str, merged: Merged, tested: Tested) -> Units:
    catalogue, settings, model = work.catalogue, work.settings, work.settings.model
    sampled, induced = catalogue.get(Sampled, app), catalogue.get(Induced, app)
    if not (sampled and induced):
        return
    period, again = f"{tested.on}/{tested.retests}", work.reruns("transfer", app)
    why = "its drafts, its written workflows, the environment, or the tests' code or settings have changed"
    if before := catalogue.get(Transferred, app):
        why = (
            "the environment was down" if before.provisional else why if before.period == period else "a retest is due"
        )
    rules = settings.transfer.model_dump(exclude={"retest_days", "timeout"}), settings.induction, settings.matching
    prompts = model and (prompts_version(), model.for_transfer)
    written = [file for file in work.written if file.workflows[0].app == app]
    inputs = merged.digest, induced.evidence, *(file.digest for file in written)
    fingerprint = digest("transfer", app, _code(), work.environment, rules, prompts, period, *inputs)
    compute = partial(examine, app, merged, written, induced.files["samples"], "" if again else tested.trials, period)
    asks, size = bool(model and settings.transfer.environment), (sampled.recordings, sampled.actions)
    yield (unit := Unit(Transferred, (app,), fingerprint, compute, why, app, again=again, model=asks, size=size))
    if unit.result:
        tested.trials = unit.result.files["trials"]
        if cause := unit.result.outage.rstrip("."):
            work.report.notes.append(
                f"Could not test live: {cause}. Nothing was demoted, and the next run tries again."
            )


def _comparison(
    work: Work, app: str, what: str, parts: list[Part], window: dict[str, Ledger]
) -> Iterator[Unit[Compared]]:
    if parts and (tested := work.catalogue.get(Transferred, app)) and tested.served:
        files = [window[day].files["ledger"] for day in sorted({part.day for part in parts})]
        chosen, floor = sorted(part.file for part in parts), work.settings.publish.min_agreement
        fingerprint = digest("watch", _code(), floor, tested.files["tested"], files, chosen)
        yield Unit(Compared, (app, what), fingerprint, partial(compare, tested, files, chosen), app=app)


def examine(
    app: str, merged: Merged, written: "list[Written]", samples: str, trials: str, period: str, context: Context
) -> Transferred:
    from trodden import transfer
    from trodden.induction import guides, shape_of

    settings, drafts, known = (
        context.settings,
        context.store.read_drafts(merged.files["merged"]),
        _known(trials, context),
    )
    judged = list(_sample(samples, context)) if drafts or written else []
    sample = {recording.ids.key: recording for _, recording in judged}
    failed = [recording.ids.key for status, recording in judged if status == "fail"]
    stamp = f"{period} {digest(_code())}"  # live trials of an earlier runtime or matcher are made again
    verified = {recording.ids.key: recording for status, recording in judged if status != "unknown"}
    programs = [draft for draft in drafts if not draft.is_guide]
    if written:
        from trodden.editing.drafting import with_written
        from trodden.induction.models.app import App

        good, bad = ([recording for status, recording in judged if status == side] for side in ("pass", "fail"))
        programs = with_written(programs, written, App(app, good, bad, settings.induction))
    examined = transfer.examine(app, programs, verified, settings, known, stamp, failed)
    if settings.model and settings.transfer.environment:
        from trodden.agent.gate import examine_with_agent

        examined = examine_with_agent(app, examined, settings, context.model, known, stamp, verified.values())

    entries = sorted(examined.entries, key=lambda entry: entry.workflow.behaviour)
    down = [test for entry in entries for test in entry.tests if test.kind == "live" and test.result == "untested"]
    made = (known if down else {}) | {trial.key: trial for trial in examined.trials if trial.result != "untested"}
    rows = [{"app": app, "key": key, "trial": made[key].model_dump_json()} for key in sorted(made)]
    advice = guides.examine([draft for draft in drafts if draft.is_guide], sample, failed, settings.induction)
    tested = context.store.write_entries("tested", context.fingerprint, [*entries, *advice])
    shapes = {key: digest(shape_of(recording)) for key, recording in sample.items()}
    return Transferred(
        workflows={entry.workflow.behaviour: _claim(entry, shapes) for entry in entries},
        served=[entry.workflow.behaviour for entry in entries if is_served(entry)],
        held_out=examined.held_out,
        written={e.origin.removeprefix(WRITTEN): _remark(e, verified.values()) for e in entries if e.is_written},
        period=period,
        outage=down[0].detail if down else "",
        files={"tested": tested, "trials": context.write("trials", rows), "samples": samples},
        digest=checksum_of(tested),
        provisional=bool(down),
    )


def _remark(entry: Entry, sample: Collection[Trajectory]) -> str:
    """What the author of a written workflow should know. It quotes no recording, since summaries outlive `forget`."""
    from trodden.induction.models.cases import cases_of

    workflow = entry.workflow
    if not is_served(entry):
        called = {step.name for recording in sample for step in recording.steps}
        unknown = sorted({step.tool for step in workflow.parts(UseTool)} - called)
        slip = f" No recording calls {first_few(unknown)}." * bool(unknown)
        return f"did not pass. {entry.reason}{slip} `trodden ls --all` lists it, and `trodden approve` would serve it."
    unseen = [f'"{each}"' for each in workflow.wordings if not any(cases_of(workflow.but(wordings=(each,)), [*sample]))]
    return f"is served, but no recording tests that these ask for it: {first_few(unseen, 3)}" if unseen else ""


def _claim(entry: Entry, shapes: Mapping[str, str]) -> Claim:
    own = sorted({shapes[key] for key in (*entry.sources, *entry.held_out)})
    return Claim(own, digest(own, entry.workflow.model_dump(include={"wordings", "keywords"})))


def _known(trials: str, context: Context) -> dict[str, TestResult]:
    with suppress(Damaged):  # they can be run again
        rows = context.artifacts.rows(trials) if trials else []
        return {row["key"]: TestResult.model_validate_json(row["trial"]) for row in rows}
    return {}


def _sample(file: str, context: Context) -> Iterator[tuple[str, Trajectory]]:
    for row in context.artifacts.stream(file, [*recordings.columns(), "status"]):
        yield row["status"], recordings.from_row(row)


def compare(tested: Transferred, days: list[str], parts: list[str], context: Context) -> Compared:
    """How well the served workflows agree with the successes in these parts."""
    from trodden import transfer

    entries = context.store.read_entries(tested.files["tested"])
    library = {entry.workflow.behaviour: entry.workflow for entry in entries}
    served = [entry.workflow for entry in entries if is_served(entry)]

    def agreement(successes: Sequence[Trajectory]) -> dict[str, tuple[int, int]]:
        return dict(transfer.agreement(served, successes, library, context.settings.induction))

    passed = ledgers.evidence(pa.concat_tables(map(context.artifacts.table, days)), "pass")
    later, picks = ledgers.having(passed, "part", parts), dict[str, Row]()
    for row in ledgers.in_order(later):
        picks.setdefault(row["content"], row)
        if len(picks) == COMPARED:
            break
    now = agreement(
        list(map(recordings.from_row, ledgers.fetch(context.artifacts, picks.values(), recordings.columns())))
    )

    # Some procedures never agreed with many recordings, so the measure is how well they did before.
    floor, then = context.settings.publish.min_agreement, {}
    low = {behaviour for behaviour, (agreeing, of) in now.items() if of >= FEWEST and agreeing < floor * of}
    if low:
        keys, sample = set(later["key"].to_pylist()), _sample(tested.files["samples"], context)
        earlier = (found for status, found in sample if status == "pass" and found.ids.key not in keys)
        then = agreement(list(islice(earlier, COMPARED)))
    rows = []
    for behaviour, (agreeing, of) in sorted(now.items()):
        agreed, applied = then.get(behaviour, (0, 0))
        rows.append(Agreement(behaviour, agreeing, of, behaviour in low and agreeing * applied < floor * agreed * of))
    return Compared(rows, tested.files["tested"], digest=digest([row for row in rows if row.fallen]))
