"""One run: from the newest snapshot and the files that are there, through the pipeline, to the next snapshot."""

import os
import time
from collections import Counter
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from trodden import evaluators, readers
from trodden.core.batches import Source
from trodden.core.catalogue import Catalogue, Decision
from trodden.core.errors import TroddenError, UsageError
from trodden.core.receipts import Transferred
from trodden.core.settings import DEFAULT_FILE, Settings
from trodden.flows import losses, snapshots
from trodden.flows.graph import Graph, Progress, Runner
from trodden.flows.pipeline import in_order, pipeline
from trodden.flows.summary import Summary, describe, summarise
from trodden.readers.masking import levels
from trodden.storage import Snapshot, Store
from trodden.storage.log import despite_races
from trodden.storage.sources import Sources, is_service
from trodden.tasks.ingest import service_days
from trodden.tasks.transfer import call_for_retests
from trodden.tasks.work import Judge, Report, Request, Work
from trodden.text.words import first_few

if TYPE_CHECKING:
    from trodden.editing.files import Written

MOST_WORKERS = 8  # unless the settings ask for more


def today() -> date:
    return datetime.now(UTC).date()


def _replaces(new: Decision, old: Decision, undo: bool) -> bool:
    """Trials add up, beside a workflow's one block or approval."""
    if "try" in (new.kind, old.kind):
        return undo and (new.kind, new.behaviour) == (old.kind, old.behaviour)
    return new.name == old.name or new.behaviour == old.behaviour


class Driver:
    def __init__(self, store: Store, settings: Settings, request: Request, progress: Progress | None = None) -> None:
        self.store, self.settings, self.request = store, settings, request
        self.progress: Progress = progress or (lambda stage, done, total: None)
        self.report = Report()
        self.announces = True  # false where a deployment's own flow run leaves the artifacts and events
        self.began = 0.0  # when Prefect was ready
        self.notes: list[str] = []
        self._sources = Sources()
        self._unchanged: dict[tuple[str, str], bool] = {}
        self._lost: set[str] = set()  # files of recordings

    @property
    def workers(self) -> int:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        return self.settings.pipeline.workers or min(cores, MOST_WORKERS)

    def if_idle(self) -> Summary | None:
        """The summary, if there is nothing to compute. This writes nothing and needs no Prefect."""
        work = self.start(head := self.store.log.newest())
        if self.request.forget or any(next(work.missing(task.plan), None) for task in in_order(self.request)):
            return None
        work.report.notes += self.notes
        return summarise(self.store, head, head, work)

    def drive(self, runner: Runner) -> Summary:
        self.began = time.perf_counter()
        return despite_races(lambda: self._attempt(runner))

    def as_it_stands(self, error: TroddenError) -> Summary:
        """After a failure of the store itself: what can still be read of it."""
        errors = {"errors": [*self.report.distinct_errors()[:5], str(error)]}
        with suppress(TroddenError):
            head = self.store.log.newest()
            return describe(self.store, head, head, self.store.read_catalogue(head), self.report) | errors
        return describe(self.store, None, None, Catalogue(), self.report) | errors

    def _attempt(self, runner: Runner) -> Summary:
        work, spent = self.start(head := self.store.log.newest()), self.report
        self.report = Report(computed=spent.computed, seconds=spent.seconds, tokens=spent.tokens)
        self.report.add(work.report)
        work = pipeline(Graph(runner, self.store.location, self.report, self.progress), work)
        if lost := losses.lost_parts(self.store, self.report.damaged) - self._lost:
            self._lost |= lost
            return self._attempt(runner)
        work.report, work.listed = self.report, self.listed
        work.report.notes += self.notes
        work.catalogue.prune()
        if self.request.stage:
            losses.drop_damaged_history(self.store, work)
        return snapshots.commit(self.store, head, work)

    def start(self, head: Snapshot | None, refuses: bool = True) -> Work:
        """The store as it is, with what the request decides and what the passing of time calls for."""
        request, catalogue = self.request, self.store.read_catalogue(head)
        self._check_request(head, catalogue)
        work = Work(request, self.settings, catalogue, today(), listed=self.listed)
        if head:
            earlier = range(max(head.oldest, head.number - 2), head.number)
            work.memories = [head.memory, *(self.store.log.read(number).memory for number in reversed(earlier))]
        if decision := request.decision:
            others = [each for each in catalogue.decisions if not _replaces(decision, each, request.undo)]
            catalogue.decisions = others if request.undo else [*others, decision]
            return work
        if request.forget:
            catalogue.forgotten.marks |= request.forget.marks
            for name, values in request.forget.values.items():
                catalogue.forgotten.values.setdefault(name, set()).update(values)
        work.judges, work.environment, work.written = self._judges, self._environment, self._written
        self._keep_privacy(catalogue, refuses and (request.reads_files or bool(self.listed)))
        if refuses:
            self._keep_corrections(catalogue)
        self._excuse_touches(catalogue)
        work.report.errors += self._service_days[1]
        for prefix in self._sources.empty:
            if not any(f"{name}/".startswith(f"{prefix}/") for name in catalogue.sources):
                work.report.errors.append(f"There is nothing at {prefix}, and never was. Check its spelling.")
        if self._lost:
            losses.write_off(work, self._lost)
        call_for_retests(work, Counter(o.behaviour for o in self.store.outcomes() if o.status != "right"))
        return work

    @cached_property
    def listed(self) -> list[Source]:
        labels = [own.file for own in self.settings.evaluators if own.kind == "labels"]
        ours = [self.store.location, *map(self.settings.locate, [DEFAULT_FILE, *labels])]
        paths = self.request.places(self.settings) if self.request.kind == "run" else []
        files = self._sources.list((path for path in paths if not is_service(path)), ours, readers.is_clutter)
        return files + self._service_days[0]

    @cached_property
    def _service_days(self) -> tuple[list[Source], list[str]]:
        return service_days(self.request, self.settings, self.store)

    @cached_property
    def _judges(self) -> tuple[Judge, ...]:
        loaded = evaluators.load(self.settings)
        self.notes += [note for own in loaded for note in own.notes]
        judges = {e.version: Judge(e.name, e.version, e.data, e.emptied, hasattr(e, "verdicts")) for e in loaded}
        return tuple(judges.values())

    @cached_property
    def _environment(self) -> str:
        if not self.settings.transfer.environment:
            return ""
        from trodden.transfer import environment_version

        return environment_version(self.settings)

    @cached_property
    def _written(self) -> "list[Written]":
        if not self.settings.workflows:
            return []
        from trodden.editing.files import read_folder

        return read_folder(Path(self.settings.locate(self.settings.workflows)))

    def _check_request(self, head: Snapshot | None, catalogue: Catalogue) -> None:
        request = self.request
        if request.kind == "run" and not head and not request.places(self.settings):
            raise UsageError(f'There is nothing to read. Give a folder, or put sources = ["…"] in {DEFAULT_FILE}.')
        if request.since and request.until and request.since > request.until:
            raise UsageError(f"--since {request.since} is after --until {request.until}. Swap them.")
        if request.app is not None and request.app not in (apps := list(catalogue.days)):
            raise UsageError(f'The store has no app "{request.app}". Choose one of: {first_few(apps, 20)}.')

    def _keep_privacy(self, catalogue: Catalogue, refuses: bool) -> None:
        """Masking is loosened only by settings that say so, and not by settings that were not found."""
        privacy, wanted = self.settings.privacy, levels.level_of(self.settings.privacy)
        unsaid = [name for name in levels.looser(wanted, catalogue.privacy) if name not in privacy.model_fields_set]
        if unsaid and refuses:
            words = "; ".join(
                f"{name} = {privacy.model_dump_json(include={name})[len(name) + 4 : -1]}" for name in unsaid
            )
            raise UsageError(
                f"{self.store.location} is masked by privacy.{', privacy.'.join(unsaid)}, which these settings "
                f"leave out. Give its settings with --config; or, to mask less, write under [privacy]: {words}"
            )
        catalogue.privacy = levels.strictest(wanted, {name: catalogue.privacy[name] for name in unsaid})

    def _keep_corrections(self, catalogue: Catalogue) -> None:
        """Likewise, written workflows are given up only by settings that say so."""
        files = [file for done in catalogue.done.values() if isinstance(done, Transferred) for file in done.written]
        if files and self.settings.workflows is None:
            raise UsageError(
                f"{self.store.location} has written workflows ({first_few(files)}), whose folder these settings leave "
                'out. Give its settings with --config; or, to go back to the learned ones, write workflows = "".'
            )

    def _excuse_touches(self, catalogue: Catalogue) -> None:
        """A file that was only touched, or copied over itself, is not read again."""
        known = catalogue.sources
        for source in self.listed:
            last = known.get(source.name)
            if (
                last
                and last.stamp
                and last.stamp != source.stamp
                and last.size == source.size
                and not is_service(last.name)
            ):
                if (last.name, last.digest) not in self._unchanged:
                    self._unchanged[last.name, last.digest] = self._sources.still_holds(last)
                if self._unchanged[last.name, last.digest]:
                    last.stamp = source.stamp
