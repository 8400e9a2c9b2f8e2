"""Publish: support is counted for each app, and the tested workflows of all become the next memory."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace

from trodden.core.catalogue import Earned
from trodden.core.evidence import Entry
from trodden.core.hashing import digest
from trodden.core.receipts import Compared, Ledger, Published, Sampled, Supported, Totalled, Transferred, Unmatched
from trodden.core.settings.pipeline import PublishSettings
from trodden.core.versions import version_of
from trodden.publishing import composing
from trodden.publishing.composing import is_served
from trodden.publishing.naming import key_of
from trodden.storage import ledgers
from trodden.tasks.verify import label_keys
from trodden.tasks.work import VERSION, Context, Judge, Unit, Units, Work


def plan_support(work: Work) -> Units:
    """Support is counted apart from the sample, so that it can grow without waking induction."""
    catalogue, windows = work.catalogue, work.windows()
    for app in work.apps:
        if not (tested := _with_unsampled(work, app, windows[app])):
            continue
        requests, days = sorted({claim.request for claim in tested.workflows.values()}), []
        for day, ledger in windows[app].items():
            basis, before = digest(version_of("induction"), ledger.digest), catalogue.get(Supported, app, day)
            again = work.reruns("publish") and work.request.covers(app, day)
            earlier = before if before and before.basis == basis and not again else None
            compute = partial(support, tested, ledger, basis, earlier)
            yield Unit(Supported, (app, day), digest("support", basis, requests), compute, "", app, day, again)
            days += [after.files["support"]] if (after := catalogue.get(Supported, app, day)) else []
        sample = tested.files["samples"]
        yield Unit(Totalled, (app,), digest("total", VERSION, days, sample), partial(total, days, sample), app=app)


def plan(work: Work) -> Units:
    catalogue, request, rules = work.catalogue, work.request, work.settings.publish
    if not ((before := catalogue.get(Published)) or catalogue.batches):
        return
    for judge in (judge for judge in work.judges if judge.labels):
        fingerprint = digest("unmatched", judge, catalogue.forgotten.digest, [part.file for part in catalogue.parts])
        yield Unit(Unmatched, (judge.version,), fingerprint, partial(unmatched, judge, work))

    if request.decision and before:  # a decision changes nothing but itself, wherever it is typed
        earned, rules = catalogue.earned, PublishSettings.model_validate(before.rules)
    else:
        earned = {app: own for app, window in work.windows().items() if (own := _earned(work, app, window))}
    results = {app: [receipt.digest for receipt in own.receipts] for app, own in earned.items()}
    guarded = request.kind == "run" and not request.force and not work.scrubbed
    again = work.reruns("publish") or bool(work.scrubbed or (before and before.held_back and not guarded))
    fingerprint, compute = (
        digest("publish", VERSION, results, catalogue.decisions, rules),
        partial(publish, earned, rules, guarded, work),
    )
    why = "the tests' results, the support or the rules of publishing have changed"
    yield (unit := Unit(Published, (), fingerprint, compute, why, again=again))
    if unit.result:
        if names := unit.result.decided:
            catalogue.decisions = [replace(d, name=name) for d, name in zip(catalogue.decisions, names, strict=True)]
        held = unit.result.held_apps
        kept = {app: own for app, own in catalogue.earned.items() if app in held}
        catalogue.earned = {app: own for app, own in earned.items() if app not in held} | kept


def _with_unsampled(work: Work, app: str, window: dict[str, Ledger]) -> Transferred | None:
    tested, sampled = work.catalogue.get(Transferred, app), work.catalogue.get(Sampled, app)
    passed = sum(ledger.counts.get("pass", 0) for ledger in window.values())
    return tested if tested and tested.workflows and sampled and passed > sampled.passed else None


def _earned(work: Work, app: str, window: dict[str, Ledger]) -> Earned | None:
    if not (tested := work.catalogue.get(Transferred, app)):
        return None
    latest = work.catalogue.get(Compared, app, "latest")
    totalled = work.catalogue.get(Totalled, app) if _with_unsampled(work, app, window) else None
    return Earned(tested, totalled, latest if latest and latest.tested == tested.files["tested"] else None)


def unmatched(judge: Judge, work: Work, context: Context) -> Unmatched:
    keys = context.evaluator(judge.version).unmatched(label_keys(work.catalogue.parts, context))
    return Unmatched(len(keys), [] if work.catalogue.forgotten.digest else keys[:5])  # a key may name the forgotten


def support(tested: Transferred, ledger: Ledger, basis: str, earlier: Supported | None, context: Context) -> Supported:
    """Finds which of a day's successes have the request of a workflow, and the shape of one of its sources."""
    from trodden import induction

    columns, tables = ["content", "instruction", "shape", "status", "replayed"], {}
    passed = ledgers.evidence(context.artifacts.table(ledger.files["ledger"], columns), "pass")
    if earlier:  # most of its requests are still wanted
        found = context.artifacts.table(earlier.files["support"])
        tables = {request: ledgers.having(found, "request", [request]) for request in earlier.requests}
    for entry in context.store.read_entries(tested.files["tested"]):
        if (claim := tested.workflows.get(entry.workflow.behaviour)) and claim.request not in tables:
            alike = ledgers.having(passed, "shape", claim.shapes)
            texts = [
                text for text in pc.unique(alike["instruction"]).to_pylist() if induction.supports(entry.workflow, text)
            ]
            contents = pc.unique(ledgers.having(alike, "instruction", texts)["content"])
            tables[claim.request] = pa.table({"request": pa.repeat(claim.request, len(contents)), "content": contents})
    requests = sorted({claim.request for claim in tested.workflows.values()})
    file = context.write("support", pa.concat_tables(tables[request] for request in requests).combine_chunks())
    return Supported(basis, requests, files={"support": file})


def total(days: list[str], sample: str, context: Context) -> Totalled:
    """Counts them over the days, without copies and without the sample."""
    sampled = ledgers.evidence(context.artifacts.table(sample, ["content", "status", "replayed"]), "pass")["content"]
    found, counts = pa.concat_tables(map(context.artifacts.table, days)), {}
    for request in pc.unique(found["request"]).to_pylist():
        contents = pc.unique(ledgers.having(found, "request", [request])["content"])
        counts[request] = len(contents) - pc.sum(pc.is_in(contents, sampled.combine_chunks())).as_py()
    return Totalled(counts, digest=digest(counts))


def publish(
    earned: dict[str, Earned], rules: PublishSettings, guarded: bool, work: Work, context: Context
) -> Published:
    before, last = context.store.first_readable(work.memories), work.catalogue.earned

    def compose(apps: dict[str, Earned]) -> list[Entry]:
        entries = [entry for own in apps.values() for entry in _entries(own, context)]
        standing = _standing(before, entries, work, context)
        return composing.compose(entries, before, work.catalogue.decisions, rules, standing, work.scrubbed)

    memory = compose(earned)
    held = composing.held_apps(before, memory, rules) if guarded else set()
    served = {entry.workflow.name for entry in memory if is_served(entry)}
    spared = [
        e.workflow.name for e in before if e.workflow.app in held and is_served(e) and e.workflow.name not in served
    ]
    if held:
        memory = compose(earned | {app: last[app] for app in held if app in last})
    file = context.store.write_entries("workflows", context.fingerprint, memory)
    levels = Counter[str](entry.level for entry in memory)
    decided = composing.names_decided(work.catalogue.decisions, memory) if work.scrubbed else []
    return Published(rules.model_dump(), sorted(held), spared, dict(levels), decided, files={"workflows": file})


def _entries(earned: Earned, context: Context) -> Iterator[Entry]:
    more = earned.total.beyond_sample if earned.total else {}
    fallen = {row.behaviour: row for row in earned.watch.agreement if row.fallen} if earned.watch else {}
    behaviours = context.artifacts.table(earned.transfer.files["tested"], ["behaviour"])["behaviour"].to_pylist()
    for behaviour, entry in zip(behaviours, context.store.read_entries(earned.transfer.files["tested"]), strict=True):
        if claim := earned.transfer.workflows.get(behaviour):  # a guide has none: its counts are of the sample
            entry = entry.but(support=entry.support + more.get(claim.request, 0))
        if entry.level == "hint" and (row := fallen.get(behaviour)):
            share = f"{row.agreeing} of {row.applicable}"
            reason = f"it agrees with only {share} recordings of the latest day, far fewer than before"
            entry = entry.but(level="candidate", reason=reason)
        yield entry


def _standing(before: Sequence[Entry], entries: Sequence[Entry], work: Work, context: Context) -> set[str]:
    """Which sources of the workflows that have gone still count as successes."""
    present, sources, standing = set(map(key_of, entries)), dict[str, set[str]](), set[str]()
    for entry in before:
        if entry.level != "revoked" and key_of(entry) not in present:
            sources.setdefault(entry.workflow.app, set()).update(entry.sources)
    for app, window in work.windows().items():
        for ledger in window.values() if app in sources else ():
            passed = ledgers.evidence(
                context.artifacts.table(ledger.files["ledger"], ["key", "status", "replayed"]), "pass"
            )
            standing.update(ledgers.having(passed, "key", sources[app])["key"].to_pylist())
    return standing
