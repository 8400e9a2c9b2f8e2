"""The steps from ledgers to the memory. Each gives the units that it wants, from what earlier steps recorded."""

from collections.abc import Iterator

from trodden.core.catalogue import Part, Receipt, Tested, slot
from trodden.core.hashing import digest
from trodden.core.settings.pipeline import PublishSettings
from trodden.planning import units
from trodden.planning.planner import VERSION, Planner
from trodden.planning.units import Unit


def pick(planner: Planner) -> Iterator[Unit]:
    for app, ledgers in planner.windows().items():
        picks = [receipt.files["picks"] for receipt in ledgers.values()]
        yield units.Pick(
            subject=(app,),
            fingerprint=digest("pick", VERSION, [receipt.facts["picks"] for receipt in ledgers.values()]),
            why="its evidence has changed",
            app=app,
            again=planner.again("induce", app),
            rows=len(picks) * 100,
            picks=picks,
        )


def induce(planner: Planner) -> Iterator[Unit]:
    model = planner.settings.model
    code = (
        planner.versions.induction,
        planner.settings.induction,
        model and (planner.versions.prompts, model.for_induction),
    )
    for app, picked in planner.results("pick"):
        yield units.Induce(
            subject=(app,),
            fingerprint=digest("induce", app, code, picked.digest),
            why="its sample, or induction's code or settings, have changed",
            app=app,
            again=planner.again("induce", app),
            model=bool(model and model.inducers),
            actions=picked.facts["actions"],
            rows=picked.facts["recordings"],
            picks=picked.files["picks"],
            memory=next(iter(planner.memories), None),
        )


def dedup(planner: Planner) -> Iterator[Unit]:
    for app, induced in planner.results("induce"):
        yield units.Dedup(
            subject=(app,),
            fingerprint=digest("dedup", app, planner.versions.induction, induced.digest),
            why="its drafts have changed",
            app=app,
            again=planner.again("dedup", app),
            drafts=induced.files["drafts"],
        )


def watch_arrivals(planner: Planner) -> Iterator[Unit]:
    days = planner.catalogue.days
    for app, ledgers in planner.windows().items():
        parts = [part for day in ledgers for part in days[app][day] if part.file in planner.arrived]
        if parts and planner.request.kind == "run":
            yield from _watch(planner, app, "arrivals", parts, ledgers)


def transfer(planner: Planner) -> Iterator[Unit]:
    settings, model = planner.settings, planner.settings.model
    code = planner.versions.transfer, planner.versions.environment, settings.induction
    rules = (
        settings.transfer.model_dump(exclude={"retest_days"}),
        settings.matching.model_dump(),
        model and (planner.versions.prompts, model.for_transfer),
    )
    for app, merged in planner.results("dedup"):
        tested, before = planner.catalogue.tested.get(app, Tested()), planner.done("transfer", app)
        period, again = f"{tested.on}/{tested.retests}", planner.again("transfer", app)
        why = "its drafts, the environment or the tests' settings have changed"
        if before and before.provisional:
            why = "the environment was down"
        elif before and before.facts["period"] != period:
            why = "a retest is due"
        picked, induced = (planner.catalogue.done[slot(kind, app)] for kind in ("pick", "induce"))
        yield units.Transfer(
            subject=(app,),
            fingerprint=digest("transfer", app, code, rules, period, merged.digest, induced.facts["evidence"]),
            why=why,
            app=app,
            again=again,
            model=bool(model and settings.transfer.environment),
            actions=picked.facts["actions"],
            rows=picked.facts["recordings"],
            merged=merged.files["merged"],
            sample=induced.files["samples"],
            trials="" if again else tested.trials,
            period=period,
        )


def watch_latest_day(planner: Planner) -> Iterator[Unit]:
    """The retest that needs no live environment. It goes by days, not arrivals, so a rebuild finds the same."""
    days = planner.catalogue.days
    for app, ledgers in planner.windows().items():
        dated = [day for day in ledgers if day <= str(planner.today)]
        if len(dated) > 1:
            yield from _watch(planner, app, "latest", days[app][dated[-1]], ledgers)


def support(planner: Planner) -> Iterator[Unit]:
    windows = planner.windows()
    for app, tested in planner.results("transfer"):
        requests = {found["request"] for found in tested.facts["workflows"].values()}
        for day, ledger in windows[app].items() if _has_unsampled(planner, app, windows[app]) else ():
            basis, before = digest(planner.versions.induction, ledger.digest), planner.done("support", app, day)
            again = planner.again("publish") and planner.request.covers(app, day)
            yield units.Support(
                subject=(app, day),
                fingerprint=digest("support", basis, sorted(requests)),
                app=app,
                again=again,
                rows=ledger.facts["counts"]["read"],
                tested=tested.files["tested"],
                workflows=tested.facts["workflows"],
                basis=basis,
                earlier=before if before and before.facts["basis"] == basis and not again else None,
                ledger=ledger.files["ledger"],
            )


def total(planner: Planner) -> Iterator[Unit]:
    windows = planner.windows()
    for app, tested in planner.results("transfer"):
        counted = [planner.done("support", app, day) for day in windows[app]]
        days = [r.files["support"] for r in counted if r] if _has_unsampled(planner, app, windows[app]) else []
        sample = tested.files["samples"]
        fingerprint = digest("total", VERSION, days, sample)
        yield units.Total(subject=(app,), fingerprint=fingerprint, app=app, rows=1, days=days, sample=sample)


def publish(planner: Planner) -> Iterator[Unit]:
    catalogue, before, rules = planner.catalogue, planner.done("publish"), planner.settings.publish
    if not (catalogue.batches or before):
        return
    windows, earned = planner.windows(everywhere=True), catalogue.earned
    if planner.request.decision and before:  # a decision changes nothing but itself, wherever it is typed
        rules = PublishSettings.model_validate(before.facts["rules"])
    else:
        earned = {app: kinds for app in catalogue.days if (kinds := _earned(planner, app))}
    results = {app: {kind: receipt.digest for kind, receipt in kinds.items()} for app, kinds in earned.items()}
    guarded = planner.request.kind == "run" and not planner.request.force and not planner.scrubbed
    released = bool(before and before.facts["held_back"] and not guarded)
    yield units.Publish(
        subject=(),
        fingerprint=digest("publish", VERSION, results, catalogue.decisions, rules),
        why="the tests' results, the support or the rules of publishing have changed",
        again=planner.again("publish") or released or bool(planner.scrubbed),
        earned=earned,
        before=catalogue.earned,
        memories=list(planner.memories),
        ledgers={app: [receipt.files["ledger"] for receipt in days.values()] for app, days in windows.items()},
        decisions=catalogue.decisions,
        rules=rules,
        guarded=guarded,
        scrubbed=sorted(planner.scrubbed),
    )


def _watch(planner: Planner, app: str, what: str, parts: list[Part], ledgers: dict[str, Receipt]) -> Iterator[Unit]:
    if (tested := planner.done("transfer", app)) and tested.facts["served"]:
        files = [ledgers[day].files["ledger"] for day in sorted({part.day for part in parts})]
        chosen, floor = sorted(part.file for part in parts), planner.settings.publish.min_agreement
        yield units.Watch(
            subject=(app, what),
            fingerprint=digest("watch", planner.versions.transfer, floor, tested.digest, files, chosen),
            app=app,
            tested=tested.files["tested"],
            sample=tested.files["samples"],
            ledgers=files,
            parts=chosen,
        )


def _has_unsampled(planner: Planner, app: str, ledgers: dict[str, Receipt]) -> bool:
    passed = sum(receipt.facts["counts"].get("pass", 0) for receipt in ledgers.values())
    done = planner.catalogue.done
    return bool(done[slot("transfer", app)].facts["workflows"] and passed > done[slot("pick", app)].facts["passed"])


def _earned(planner: Planner, app: str) -> dict[str, Receipt]:
    tested, latest = planner.done("transfer", app), planner.done("watch", app, "latest")
    current = latest if latest and tested and latest.facts["tested"] == tested.files["tested"] else None
    kinds = {"transfer": tested, "total": planner.done("total", app), "watch": current}
    return {kind: receipt for kind, receipt in kinds.items() if receipt} if tested else {}
