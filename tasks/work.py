"""What all stages share. Work to do is what a stage wants, less what the catalogue has recorded.

A stage is a generator of units. It is resumed once its unit is done, so each step plans from the results before it.
"""

from __future__ import annotations

import os
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

import msgspec
from msgspec.structs import replace

from trodden.core.batches import Part, Source
from trodden.core.catalogue import Catalogue, Decision, Forgotten
from trodden.core.errors import TroddenError
from trodden.core.receipts import Agreement, Ledger, Receipt, Stage
from trodden.core.settings import Settings
from trodden.core.trajectory import UNDATED, Trajectory
from trodden.core.verdict import Verdict
from trodden.safety.secrets import masked
from trodden.storage import Store
from trodden.storage.blobs import Damaged, StoreError
from trodden.text.words import counted, first_few

if TYPE_CHECKING:
    from trodden.editing.files import Written
    from trodden.evaluators import Evaluator
    from trodden.llm import Model

VERSION = 2  # of the bookkeeping: ledgers, samples, support and names

R = TypeVar("R", bound=Receipt)
Units = Iterator["Unit[Any]"]
Plan = Callable[["Work"], Units]


class Request(msgspec.Struct, frozen=True):
    """Nightly runs, reruns and backfills are one operation with different selections."""

    kind: Literal["run", "rerun", "backfill", "forget", "block", "approve", "try"] = "run"
    paths: tuple[str, ...] = ()
    stage: Stage | None = None  # to compute again
    app: str | None = None
    since: date | None = None
    until: date | None = None  # inclusive
    force: bool = False  # publish though a guard would hold back
    forget: Forgotten | None = None
    decision: Decision | None = None
    undo: bool = False  # takes the decision back

    @property
    def reads_files(self) -> bool:
        return self.kind == "run" or self.stage == "ingest"

    def places(self, settings: Settings) -> list[str]:
        return list(self.paths or map(settings.locate, settings.sources))

    def covers(self, app: str, day: str | None = None) -> bool:
        if self.app not in (None, app):
            return False
        if day is None or not (self.since or self.until):
            return True
        return day != UNDATED and str(self.since or date.min) <= day <= str(self.until or date.max)


class Judge(msgspec.Struct, frozen=True):
    """An evaluator, as far as planning needs to know it."""

    name: str
    version: str
    labels: str = ""  # a hash of the file that it joins
    emptied: bool = False  # that file holds no label
    model: bool = False


@dataclass
class Unit(Generic[R]):
    kind: type[R]
    subject: tuple[str, ...]
    fingerprint: str  # of the code's version, the settings that it reads, and its inputs
    compute: Callable[[Context], R]
    why: str = ""
    app: str = ""
    day: str = ""
    again: bool = False  # computed even if it is recorded
    model: bool = False  # it spends tokens
    size: tuple[int, int] = (0, 0)  # the recordings and actions that it shows the model
    evaluator: str = ""  # its name, where the unit is one's verdicts
    result: R | None = None  # once this run has computed it

    @property
    def key(self) -> str:
        return self.kind.slot(*self.subject, self.fingerprint)


@dataclass
class Report:
    """What a task, or a whole run, has done. Units are counted by their stage and fingerprint."""

    wanted: set[tuple[Stage, str]] = field(default_factory=set)
    computed: set[tuple[Stage, str]] = field(default_factory=set)
    failed: set[tuple[Stage, str]] = field(default_factory=set)
    postponed: set[tuple[Stage, str]] = field(default_factory=set)
    seconds: Counter[str] = field(default_factory=Counter)
    tokens: Counter[str] = field(default_factory=Counter)
    log: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    unjudged: set[tuple[str, str, str, str]] = field(default_factory=set)  # an evaluator, app, day and error
    notes: list[str] = field(default_factory=list)
    agreement: list[Agreement] = field(default_factory=list)
    held_apps: set[str] = field(default_factory=set)
    damaged: set[str] = field(default_factory=set)  # files
    outage: str = ""  # of the model's server, which is waited for only once

    def add(self, other: Report) -> None:
        for name, theirs in vars(other).items():
            if isinstance(ours := getattr(self, name), set | Counter):
                ours.update(theirs)
            elif name != "log":
                setattr(self, name, ours + theirs if isinstance(ours, list) else ours or theirs)

    def reused(self, catalogue: Catalogue | None = None) -> set[tuple[Stage, str]]:
        """Files that have been read are not planned again, so only a catalogue knows their batches."""
        read = [batch.id for batch in catalogue.batches if batch.sources] if catalogue else []
        return self.wanted.union(("ingest", name) for name in read) - self.computed - self.failed - self.postponed

    def distinct_errors(self) -> list[str]:
        """An evaluator that is down fails on every day of every app, and is told of once."""
        told = []
        for _, group in groupby(sorted(self.unjudged), itemgetter(0)):
            (_, app, day, error), *others = group
            more = sorted({other[1:3] for other in others} - {(app, day)})
            apps = first_few(list(dict(more)))
            told.append(error + f" It also failed on {counted(len(more), 'other day')}, of {apps}." * bool(more))
        folded = {error for *_, error in self.unjudged}
        return [*(error for error in dict.fromkeys(self.errors) if error not in folded), *told]


class Work(msgspec.Struct):
    """What a task takes and returns: references to a share of the store, and what the run is asked to do. No rows."""

    request: Request
    settings: Settings
    catalogue: Catalogue
    today: date
    judges: tuple[Judge, ...] = ()
    environment: str = ""  # its version
    written: Sequence[Written] = ()  # the workflows that people wrote
    memories: Sequence[str] = ()  # files of the latest snapshots' workflows, the latest first
    listed: Sequence[Source] = ()
    assigned: Sequence[Unit[Any]] = ()  # units that were planned for this task
    label: str = ""  # which share it is, for the task's name
    whole_days: bool = True  # false for a share of a large day
    arrived: set[str] = set()  # files of the parts that this run has read
    scrubbed: set[str] = set()  # apps whose stored rows this run has masked or deleted
    results: dict[str, Receipt | None] = {}  # by their keys, the units that this run has tried
    report: Report = msgspec.field(default_factory=Report)

    def joined(self, *shares: Work) -> Work:
        """A copy that may be changed, with what became of its shares."""
        return replace(
            self,
            catalogue=self.catalogue.with_shares(share.catalogue for share in shares),
            arrived=set(self.arrived),
            scrubbed=set(self.scrubbed),
            results={key: result for work in (self, *shares) for key, result in work.results.items()},
            report=Report(),
        )

    def share(self, catalogue: Catalogue, **changes: Any) -> Work:
        arrived = self.arrived.intersection(part.file for part in catalogue.parts)
        return replace(self, catalogue=catalogue, arrived=arrived, listed=(), results={}, **changes)

    @property
    def parts(self) -> list[Part]:
        return [part for part in self.catalogue.parts if self.request.covers(part.app, part.day)]

    @property
    def apps(self) -> list[str]:
        return sorted(app for app in {part.app for part in self.catalogue.parts} if self.request.covers(app))

    def reruns(self, stage: Stage, app: str | None = None) -> bool:
        return self.request.stage == stage and (app is None or any(part.app == app for part in self.parts))

    def windows(self) -> dict[str, dict[str, Ledger]]:
        """By app and day, the ledgers that count as evidence. A window ends at the app's own latest day."""
        apps, length = {}, self.settings.pipeline.window_days
        for app, days in self.catalogue.days.items():
            dated, first = [day for day in days if day <= str(self.today)], date.min
            if length and dated:
                latest = date.fromisoformat(dated[-1])
                first = latest - timedelta(min(length, latest.toordinal()) - 1)
            ledgers = {day: self.catalogue.get(Ledger, app, day) for day in days if day == UNDATED or day >= str(first)}
            apps[app] = {day: ledger for day, ledger in ledgers.items() if ledger}
        return apps

    def missing(self, plan: Plan) -> Units:
        for unit in plan(self):
            if unit.kind.counted:
                self.report.wanted.add((unit.kind.stage, unit.fingerprint))
            done = self.catalogue.done.get(unit.kind.slot(*unit.subject))
            if unit.key in self.results:
                self.record(unit, self.results[unit.key])
            elif unit.again or not done or done.fingerprint != unit.fingerprint or done.provisional:
                yield unit

    def record(self, unit: Unit[Any], receipt: Any) -> None:
        self.results[unit.key] = unit.result = receipt
        if receipt and receipt.of != "files":
            self.catalogue.done[receipt.slot(*unit.subject)] = receipt

    def fail(self, unit: Unit[Any], cause: str) -> None:
        self.report.failed.add((unit.kind.stage, unit.fingerprint))
        self.report.errors.append(error := f"{unit.kind.stage}{unit.app and ' of '}{unit.app} failed: {cause}")
        if unit.evaluator:
            self.report.unjudged.add((unit.evaluator, unit.app, unit.day, error))

    def perform(self, unit: Unit[Any], context: Context) -> None:
        """Whatever goes wrong with one unit leaves the others alone. Only a failure of the store is raised."""
        report, stage, began, spent = self.report, unit.kind.stage, time.perf_counter(), context.tokens
        # A run that was killed, or lost a race, may have done it.
        receipt = context.store.read_receipt(unit.fingerprint) if unit.kind.resumable and not unit.again else None
        try:
            receipt = receipt or self._computed(unit, context)
        except StoreError:
            raise
        except (Exception, SystemExit) as error:
            self._explain(unit, error)
        self.record(unit, receipt)
        report.seconds[stage] += time.perf_counter() - began  # type: ignore[assignment]
        report.tokens[stage] += context.tokens - spent
        if receipt and str(receipt):
            report.log.append(f"{unit.day}{unit.day and ': '}{receipt}" + (unit.why and f" (why: {unit.why})"))

    def _computed(self, unit: Unit[R], context: Context) -> R | None:
        if unit.model and self.report.outage:
            self.report.postponed.add((unit.kind.stage, unit.fingerprint))
            return None
        context.fingerprint = unit.fingerprint
        receipt = unit.compute(context)
        receipt.fingerprint, receipt.provisional = unit.fingerprint, receipt.provisional or bool(receipt.errors)
        if receipt.resumable and not receipt.provisional:
            context.store.write_receipt(receipt)
        for error in receipt.errors:
            self.fail(unit, error)
        if receipt.counted:
            self.report.computed.add((receipt.stage, unit.fingerprint))
        return receipt

    def _explain(self, unit: Unit[Any], error: BaseException) -> None:
        if unit.model:
            from trodden.llm import BudgetSpent, Postponed

            if isinstance(error, Postponed):
                self.report.postponed.add((unit.kind.stage, unit.fingerprint))
                self.report.outage = "" if isinstance(error, BudgetSpent) else str(error)
                return (self.report.errors if self.report.outage else self.report.notes).append(str(error))
        if os.environ.get("TRODDEN_DEBUG"):
            traceback.print_exception(error)
        if isinstance(error, Damaged):
            self.report.damaged.add(error.key)
        if isinstance(error, TroddenError):
            return self.fail(unit, str(error))
        place = traceback.extract_tb(error.__traceback__)[-1]
        return self.fail(
            unit,
            f"{type(error).__name__} at {place.filename}:{place.lineno}: {masked(str(error))[:300]}. "
            "Its earlier results stay, and the next run tries again; TRODDEN_DEBUG=1 shows the traceback.",
        )


@dataclass
class Context:
    """What a unit computes with."""

    store: Store
    settings: Settings
    spent: int = 0  # tokens, by the run before this task
    evaluators: dict[str, Evaluator] = field(default_factory=dict)  # by version, once they are loaded
    fingerprint: str = ""  # of the unit at work

    def __post_init__(self) -> None:
        self.artifacts = self.store.artifacts

    def write(self, table: str, rows: Any) -> str:
        return self.artifacts.write(table, self.fingerprint, rows)

    def evaluator(self, version: str) -> Evaluator:
        from trodden import evaluators

        if not self.evaluators:
            self.evaluators |= {evaluator.version: evaluator for evaluator in evaluators.load(self.settings)}
        if version not in self.evaluators:
            raise TroddenError("An evaluator was edited during the run, or differs on a worker. Run again.")
        return self.evaluators[version]

    def verdicts(self, evaluator: Evaluator, some: Sequence[Trajectory]) -> list[Verdict]:
        """A model is asked about several recordings at once."""
        return list(evaluator.verdicts(some, self.model) if hasattr(evaluator, "verdicts") else map(evaluator, some))

    @cached_property
    def published(self) -> Catalogue:
        return self.store.read_catalogue(self.store.log.newest())

    @cached_property
    def model(self) -> Model:
        from trodden.llm import Model

        assert self.settings.model
        return Model(self.settings.model, replies=self.store.replies, spent=self.spent)

    @property
    def tokens(self) -> int:
        return self.model.usage.tokens if "model" in vars(self) else 0


def prompts_version() -> str:
    from trodden import llm  # slow to import, and needed only with a model

    return llm.VERSION
