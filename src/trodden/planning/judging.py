"""The steps from files to ledgers. Each gives the units that it wants, from what the steps before have recorded."""

from collections.abc import Iterator

from trodden.core.catalogue import Part
from trodden.core.hashing import digest
from trodden.planning import intake, units
from trodden.planning.planner import VERSION, Planner
from trodden.planning.request import Judge
from trodden.planning.units import Unit


def read(planner: Planner) -> Iterator[Unit]:
    if planner.request.stage == "ingest":
        yield from intake.old_files(planner.catalogue, planner.request, planner.terms)
    yield from intake.new_files(planner.catalogue, planner.listed, planner.terms)


def rewrite(planner: Planner) -> Iterator[Unit]:
    masked, forgotten = intake.masking(planner.settings.privacy), planner.catalogue.forgotten
    screen = intake.screen(forgotten)
    for part in planner.catalogue.parts:
        if (stricter := intake.exceeds(masked, part.privacy)) or part.screened != screen:
            yield units.Rewrite(
                subject=(part.file,),
                fingerprint=digest("rewrite", part.file, part.privacy, masked, screen),
                why="masking is stricter" if stricter else "recordings were forgotten",
                app=part.app,
                rows=part.rows,
                part=part,
                forgotten=forgotten,
            )


def join(planner: Planner) -> Iterator[Unit]:
    batches, again = planner.catalogue.batches, planner.request.stage == "ingest"
    if pieces := [part for batch in batches if batch.sources for part in batch.parts if part.linked]:
        before = planner.done("join")
        joined = [part for batch in batches if not batch.sources for part in batch.parts]
        yield units.Join(
            subject=(),
            fingerprint=digest("join", [(part.file, part.withdrawn) for part in pieces]),
            again=again,
            pieces=pieces,
            joined=joined,
            groups=before.facts["groups"] if before else {},
            reading=planner.terms.reading,
            forgotten=planner.catalogue.forgotten,
        )


def filter(planner: Planner) -> Iterator[Unit]:
    code = digest(VERSION, planner.versions.filtering, planner.versions.induction, planner.settings.filter)
    for part in planner.selected_parts():
        yield units.Filter(
            subject=(part.file,),
            fingerprint=digest("filter", code, part.file),
            why="the filter has changed" if planner.done("filter", part.file) else "new recordings",
            app=part.app,
            again=planner.again("filter"),
            rows=part.rows,
            part=part,
        )


def match(planner: Planner) -> Iterator[Unit]:
    for judge in planner.versions.judges:
        if judge.labels:
            parts = planner.catalogue.parts
            fingerprint = digest("unmatched", judge, [part.file for part in parts])
            yield units.Unmatched(subject=(judge.version,), fingerprint=fingerprint, parts=parts, judge=judge)
            for part in planner.selected_parts():
                subject, fingerprint = (part.file, judge.version), digest("match", judge, part.file)
                yield units.Match(subject=subject, fingerprint=fingerprint, rows=part.rows, part=part, judge=judge)


def verify(planner: Planner) -> Iterator[Unit]:
    for part in planner.selected_parts():
        renewed = planner.is_renewed(part)
        for judge in planner.versions.judges:
            if (renewed or judge.version in part.judges) and (unit := verdicts(planner, part, judge)):
                yield unit


def verdicts(planner: Planner, part: Part, judge: Judge) -> Unit | None:
    filtered, matched = planner.done("filter", part.file), planner.done("match", part.file, judge.version)
    if not filtered or (judge.labels and not matched):
        return None
    labels = matched.digest if matched else ""
    late = planner.done("verify", part.file, judge.version) and judge.labels
    cause = f"the evaluator {judge.name} is new or has changed" if part.judges else "new recordings"
    return units.Verify(
        subject=(part.file, judge.version),
        fingerprint=digest("verify", judge.version, labels, part.file, filtered.facts["kept"]),
        why="their labels have changed" if late else cause,
        app=part.app,
        again=planner.again("verify"),
        model=judge.model,
        rows=part.rows,
        actions=part.actions,
        part=part,
        filtered=filtered.files["filtered"],
        judge=judge,
    )


def ledger(planner: Planner) -> Iterator[Unit]:
    limits = planner.settings.induction.sample, planner.settings.pipeline.sample_limit
    for app, days in planner.catalogue.days.items():
        for day, parts in days.items():
            accounts = [_account(planner, part) for part in parts]
            inputs = [(a.part.file, a.part.withdrawn, a.part.replaced, a.filtered, a.verdicts) for a in accounts]
            yield units.Ledger(
                subject=(app, day),
                fingerprint=digest("ledger", VERSION, limits, inputs),
                why="its verdicts, or the sample's size, have changed",
                app=app,
                again=planner.again("verify") and planner.request.covers(app, day),
                rows=sum(part.rows for part in parts),
                day=day,
                accounts=accounts,
            )


def _account(planner: Planner, part: Part) -> units.Account:
    filtered = planner.done("filter", part.file)
    return units.Account(part, filtered.files["filtered"] if filtered else None, planner.catalogue.verdicts(part))
