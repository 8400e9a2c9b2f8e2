"""The planner: what each step wants, given what the steps before it have recorded. Work is wanted less recorded."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta

from trodden.core.catalogue import Catalogue, Part, Receipt, Source, Stage, Tested, slot
from trodden.core.hashing import digest
from trodden.core.settings import Settings
from trodden.core.settings.pipeline import PublishSettings
from trodden.core.trajectory import UNDATED
from trodden.planning import intake, units
from trodden.planning.request import Judge, Request, Versions
from trodden.planning.units import Unit

VERSION = 1  # of the bookkeeping: ledgers, picks, support and names

Step = Callable[[], Iterator[Unit]]


@dataclass
class Planner:
    catalogue: Catalogue
    request: Request
    settings: Settings
    versions: Versions
    today: date
    listed: Sequence[Source] = ()
    memories: Sequence[str] = ()  # files of the latest snapshots' workflows
    scrubbed: set[str] = field(default_factory=set)  # apps whose stored rows this run has masked or deleted
    arrived: set[str] = field(default_factory=set)  # files of the parts that this run has read

    @property
    def steps(self) -> list[Step]:
        if self.request.decision:
            return [self.publish]
        return [
            *(self.read, self.rewrite, self.join),
            self.filter,
            *(self.match, self.verify, self.ledger),
            *(self.pick, self.induce),
            self.dedup,
            *(self.watch_arrivals, self.transfer, self.watch_latest_day),
            *(self.support, self.total, self.publish),
        ]

    def is_recorded(self, unit: Unit) -> bool:
        receipt = self.catalogue.done.get(unit.slot)
        return bool(receipt and receipt.fingerprint == unit.fingerprint and not receipt.provisional and not unit.again)

    @property
    def terms(self) -> intake.Terms:
        reading, limits = self.settings.reading, {"settle_minutes", "max_megabytes", "max_expansion"}
        return intake.Terms(
            reading=digest(self.versions.readers, reading.model_dump(exclude_defaults=True, exclude=limits)),
            limits=digest(self.versions.readers, reading.model_dump(include=limits)),
            masking=intake.masking(self.settings.privacy),
        )

    def read(self) -> Iterator[Unit]:
        if self.request.stage == "ingest":
            yield from intake.old_files(self.catalogue, self.request, self.terms)
        yield from intake.new_files(self.catalogue, self.listed, self.terms)

    def rewrite(self) -> Iterator[Unit]:
        masked, forgotten = intake.masking(self.settings.privacy), self.catalogue.forgotten
        screen = intake.screen(forgotten)
        for part in self.catalogue.parts:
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

    def join(self) -> Iterator[Unit]:
        batches, again = self.catalogue.batches, self.request.stage == "ingest"
        if pieces := [part for batch in batches if batch.sources for part in batch.parts if part.linked]:
            before = self._done("join")
            joined = [part for batch in batches if not batch.sources for part in batch.parts]
            yield units.Join(
                subject=(),
                fingerprint=digest("join", [(part.file, part.withdrawn) for part in pieces]),
                again=again,
                pieces=pieces,
                joined=joined,
                groups=before.facts["groups"] if before else {},
                reading=self.terms.reading,
                forgotten=self.catalogue.forgotten,
            )

    def filter(self) -> Iterator[Unit]:
        code = digest(self.versions.filtering, self.versions.induction, self.settings.filter)
        for part in self._selected_parts():
            yield units.Filter(
                subject=(part.file,),
                fingerprint=digest("filter", code, part.file),
                why="the filter has changed" if self._done("filter", part.file) else "new recordings",
                app=part.app,
                again=self._again("filter"),
                rows=part.rows,
                part=part,
            )

    def match(self) -> Iterator[Unit]:
        for judge in self.versions.judges:
            if judge.labels:
                parts = self.catalogue.parts
                fingerprint = digest("unmatched", judge, [part.file for part in parts])
                yield units.Unmatched(subject=(judge.version,), fingerprint=fingerprint, parts=parts, judge=judge)
                for part in self._selected_parts():
                    subject, fingerprint = (part.file, judge.version), digest("match", judge, part.file)
                    yield units.Match(subject=subject, fingerprint=fingerprint, rows=part.rows, part=part, judge=judge)

    def verify(self) -> Iterator[Unit]:
        for part in self._selected_parts():
            renewed = self.is_renewed(part)
            for judge in self.versions.judges:
                if (renewed or judge.version in part.judges) and (unit := self.verdicts(part, judge)):
                    yield unit

    def is_renewed(self, part: Part) -> bool:
        """Whether today's evaluators judge the part. A night leaves judged history alone."""
        if not self.request.covers(part.app, part.day):
            return False
        decided = any((found := self._done("verify", part.file, v)) and found.facts["decided"] for v in part.judges)
        return self.request.judges_history or not decided

    def verdicts(self, part: Part, judge: Judge) -> Unit | None:
        filtered, matched = self._done("filter", part.file), self._done("match", part.file, judge.version)
        if not filtered or (judge.labels and not matched):
            return None
        labels = matched.digest if matched else ""
        late = self._done("verify", part.file, judge.version) and judge.labels
        cause = f"the evaluator {judge.name} is new or has changed" if part.judges else "new recordings"
        return units.Verify(
            subject=(part.file, judge.version),
            fingerprint=digest("verify", judge.version, labels, part.file, filtered.facts["kept"]),
            why="their labels have changed" if late else cause,
            app=part.app,
            again=self._again("verify"),
            model=judge.model,
            rows=part.rows,
            actions=part.actions,
            part=part,
            filtered=filtered.files["filtered"],
            judge=judge,
        )

    def ledger(self) -> Iterator[Unit]:
        limits = self.settings.induction.sample, self.settings.pipeline.sample_limit
        for app, days in self.catalogue.days.items():
            for day, parts in days.items():
                accounts = [self._account(part) for part in parts]
                inputs = [(a.part.file, a.part.withdrawn, a.part.replaced, a.filtered, a.verdicts) for a in accounts]
                yield units.Ledger(
                    subject=(app, day),
                    fingerprint=digest("ledger", VERSION, limits, inputs),
                    why="its verdicts, or the sample's size, have changed",
                    app=app,
                    again=self._again("verify") and self.request.covers(app, day),
                    rows=sum(part.rows for part in parts),
                    day=day,
                    accounts=accounts,
                )

    def pick(self) -> Iterator[Unit]:
        for app, ledgers in self.windows().items():
            picks = [receipt.files["picks"] for receipt in ledgers.values()]
            yield units.Pick(
                subject=(app,),
                fingerprint=digest("pick", VERSION, [receipt.facts["picks"] for receipt in ledgers.values()]),
                why="its evidence has changed",
                app=app,
                again=self._again("induce", app),
                rows=len(picks) * 100,
                picks=picks,
            )

    def induce(self) -> Iterator[Unit]:
        model = self.settings.model
        code = self.versions.induction, self.settings.induction, model and (self.versions.prompts, model.for_induction)
        for app, picked in self._results("pick"):
            yield units.Induce(
                subject=(app,),
                fingerprint=digest("induce", app, code, picked.digest),
                why="its sample, or induction's code or settings, have changed",
                app=app,
                again=self._again("induce", app),
                model=bool(model and model.inducers),
                actions=picked.facts["actions"],
                rows=picked.facts["recordings"],
                picks=picked.files["picks"],
                memory=next(iter(self.memories), None),
            )

    def dedup(self) -> Iterator[Unit]:
        for app, induced in self._results("induce"):
            yield units.Dedup(
                subject=(app,),
                fingerprint=digest("dedup", app, self.versions.induction, induced.digest),
                why="its drafts have changed",
                app=app,
                again=self._again("dedup", app),
                drafts=induced.files["drafts"],
            )

    def watch_arrivals(self) -> Iterator[Unit]:
        for app, ledgers in self.windows().items():
            days = self.catalogue.days[app] if self.arrived else {}
            parts = [part for day in ledgers for part in days.get(day, ()) if part.file in self.arrived]
            if parts and self.request.kind == "run":
                yield from self._watch(app, "arrivals", parts, ledgers)

    def transfer(self) -> Iterator[Unit]:
        settings, model = self.settings, self.settings.model
        code = self.versions.transfer, self.versions.environment, settings.induction
        rules = (
            settings.transfer.model_dump(exclude={"retest_days"}),
            model and (self.versions.prompts, model.for_transfer),
        )
        for app, merged in self._results("dedup"):
            tested, before = self.catalogue.tested.get(app, Tested()), self._done("transfer", app)
            period, again = f"{tested.on}/{tested.retests}", self._again("transfer", app)
            why = "its drafts, the environment or the tests' settings have changed"
            if before and before.provisional:
                why = "the environment was down"
            elif before and before.facts["period"] != period:
                why = "a retest is due"
            picked, induced = (self.catalogue.done[slot(kind, app)] for kind in ("pick", "induce"))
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

    def watch_latest_day(self) -> Iterator[Unit]:
        """The retest that needs no live environment. It goes by days, not arrivals, so a rebuild finds the same."""
        days = self.catalogue.days
        for app, ledgers in self.windows().items():
            dated = [day for day in ledgers if day <= str(self.today)]
            if len(dated) > 1:
                yield from self._watch(app, "latest", days[app][dated[-1]], ledgers)

    def support(self) -> Iterator[Unit]:
        windows = self.windows()
        for app, tested in self._results("transfer"):
            asked = digest(self.versions.induction, tested.facts["requests"], tested.facts["shapes"])
            for day, ledger in windows[app].items() if self._has_unsampled(app, windows[app]) else ():
                yield units.Support(
                    subject=(app, day),
                    fingerprint=digest("support", asked, ledger.digest),
                    app=app,
                    again=self._again("publish") and self.request.covers(app, day),
                    rows=ledger.facts["counts"]["read"],
                    tested=tested.files["tested"],
                    shapes=tested.facts["shapes"],
                    ledger=ledger.files["ledger"],
                )

    def total(self) -> Iterator[Unit]:
        windows = self.windows()
        for app, tested in self._results("transfer"):
            counted = [self._done("support", app, day) for day in windows[app]]
            days = [r.files["support"] for r in counted if r] if self._has_unsampled(app, windows[app]) else []
            sample = tested.files["samples"]
            fingerprint = digest("total", VERSION, days, sample)
            yield units.Total(subject=(app,), fingerprint=fingerprint, app=app, rows=1, days=days, sample=sample)

    def publish(self) -> Iterator[Unit]:
        catalogue, before, rules = self.catalogue, self._done("publish"), self.settings.publish
        if not (catalogue.batches or before):
            return
        windows, earned = self.windows(everywhere=True), catalogue.earned
        if self.request.decision and before:  # a decision changes nothing but itself, wherever it is typed
            rules = PublishSettings.model_validate(before.facts["rules"])
        else:
            earned = {app: kinds for app in catalogue.days if (kinds := self._earned(app))}
        results = {app: {kind: receipt.digest for kind, receipt in kinds.items()} for app, kinds in earned.items()}
        guarded = self.request.kind == "run" and not self.request.force and not self.scrubbed
        released = bool(before and before.facts["held_back"] and not guarded)
        yield units.Publish(
            subject=(),
            fingerprint=digest("publish", VERSION, results, catalogue.decisions, rules),
            why="the tests' results, the support or the rules of publishing have changed",
            again=self._again("publish") or released or bool(self.scrubbed),
            earned=earned,
            before=catalogue.earned,
            memories=list(self.memories),
            ledgers={app: [receipt.files["ledger"] for receipt in days.values()] for app, days in windows.items()},
            decisions=catalogue.decisions,
            rules=rules,
            guarded=guarded,
            scrubbed=sorted(self.scrubbed),
        )

    def windows(self, everywhere: bool = False) -> dict[str, dict[str, Receipt]]:
        """By app and day, the ledgers that count as evidence. A window ends at the app's own latest day."""
        apps, length = {}, self.settings.pipeline.window_days
        for app, days in self.catalogue.days.items():
            if everywhere or self.request.covers(app):
                dated, first = [day for day in days if day <= str(self.today)], date.min
                if length and dated:
                    latest = date.fromisoformat(dated[-1])
                    first = latest - timedelta(min(length, latest.toordinal()) - 1)
                ledgers = {day: self._done("ledger", app, day) for day in days if day == UNDATED or day >= str(first)}
                apps[app] = {day: receipt for day, receipt in ledgers.items() if receipt}
        return apps

    def _done(self, kind: str, *subject: str) -> Receipt | None:
        return self.catalogue.done.get(slot(kind, *subject))

    def _again(self, stage: Stage, app: str | None = None) -> bool:
        if self.request.stage != stage:
            return False
        return app is None or any(self.request.covers(app, day) for day in self.catalogue.days[app])

    def _selected_parts(self) -> list[Part]:
        return [part for part in self.catalogue.parts if self.request.covers(part.app, part.day)]

    def _results(self, kind: str) -> list[tuple[str, Receipt]]:
        return [
            (app, found) for app in self.catalogue.days if self.request.covers(app) and (found := self._done(kind, app))
        ]

    def _account(self, part: Part) -> units.Account:
        filtered = self._done("filter", part.file)
        return units.Account(part, filtered.files["filtered"] if filtered else None, self.catalogue.verdicts(part))

    def _watch(self, app: str, what: str, parts: list[Part], ledgers: dict[str, Receipt]) -> Iterator[Unit]:
        if (tested := self._done("transfer", app)) and tested.facts["served"]:
            files = [ledgers[day].files["ledger"] for day in sorted({part.day for part in parts})]
            chosen, floor = sorted(part.file for part in parts), self.settings.publish.min_agreement
            yield units.Watch(
                subject=(app, what),
                fingerprint=digest("watch", self.versions.transfer, floor, tested.digest, files, chosen),
                app=app,
                tested=tested.files["tested"],
                sample=tested.files["samples"],
                ledgers=files,
                parts=chosen,
            )

    def _has_unsampled(self, app: str, ledgers: dict[str, Receipt]) -> bool:
        passed = sum(receipt.facts["counts"].get("pass", 0) for receipt in ledgers.values())
        done = self.catalogue.done
        return bool(done[slot("transfer", app)].facts["shapes"] and passed > done[slot("pick", app)].facts["passed"])

    def _earned(self, app: str) -> dict[str, Receipt]:
        tested, latest = self._done("transfer", app), self._done("watch", app, "latest")
        current = latest if latest and tested and latest.facts["tested"] == tested.files["tested"] else None
        kinds = {"transfer": tested, "total": self._done("total", app), "watch": current}
        return {kind: receipt for kind, receipt in kinds.items() if receipt} if tested else {}
