"""The one driver: plan a step, compute what is missing, record it, and at the end create a snapshot."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from trodden.core.catalogue import Receipt, slot
from trodden.core.settings import Settings
from trodden.flows import snapshots
from trodden.flows.summary import Summary, Tally, summarise
from trodden.flows.survey import Survey
from trodden.planning import bookkeeping
from trodden.planning.bundles import bundles
from trodden.planning.planner import Planner
from trodden.planning.request import Request
from trodden.planning.steps import Step, steps
from trodden.planning.units import Unit
from trodden.stages.bench import Result
from trodden.storage import Store
from trodden.storage.blobs import Damaged
from trodden.storage.log import Conflict
from trodden.tasks.job import Job

RACES = 20  # lost to other runs, before giving up
MOST_WORKERS = 8  # unless the settings ask for more

Execute = Callable[[list[Job]], Iterator[tuple[Job, list[Result]]]]
Progress = Callable[[str, int, int], None]  # a stage, and how many of how many units it has finished


def in_process(jobs: list[Job]) -> Iterator[tuple[Job, list[Result]]]:
    return ((job, job.run_here()) for job in jobs)


def _silently(stage: str, done: int, total: int) -> None:
    pass


class Driver:
    def __init__(self, store: Store, settings: Settings, request: Request, progress: Progress | None = None) -> None:
        self.store, self.settings, self.request = store, settings, request
        self.progress = progress or _silently
        self.survey, self.tally = Survey(store, settings, request), Tally()
        self.began = 0.0  # when Prefect was ready
        self._outage: Result | None = None  # of the model's server
        self._computed: dict[str, Receipt] = {}

    @property
    def workers(self) -> int:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        return self.settings.pipeline.workers or min(cores, MOST_WORKERS)

    def if_idle(self) -> Summary | None:
        """The summary, if there is nothing to compute. This writes nothing and needs no Prefect."""
        head = self.store.log.newest()
        planner = self.survey.planner(head)
        for step in steps(planner.request):
            wanted = list(step(planner))
            if not all(map(planner.is_recorded, wanted)):
                return None
            self.tally.want(wanted)
            bookkeeping.settle(planner, step)
        return None if self.request.forget else summarise(self.store, head, head, planner, self.tally, self.survey)

    def drive(self, execute: Execute) -> Summary:
        """The loser of a race plans again, and finds most of its work already done."""
        self.began = time.perf_counter()
        for _ in range(RACES - 1):
            with suppress(Conflict):
                return self._attempt(execute)
        return self._attempt(execute)

    def advance(self, planner: Planner, step: Step, execute: Execute) -> None:
        wanted = list(step(planner))
        self.tally.want(wanted)
        if missing := [unit for unit in wanted if not planner.is_recorded(unit)]:
            started = time.perf_counter()
            receipts = self._finished(missing)
            receipts |= self._compute([unit for unit in missing if unit.fingerprint not in receipts], execute)
            for unit in missing:  # in the plan's order, whichever finished first
                if receipt := receipts.get(unit.fingerprint):
                    bookkeeping.record(planner, unit, receipt)
                    self.tally.note(unit, receipt)
            self.tally.seconds[missing[0].stage] += time.perf_counter() - started
        bookkeeping.settle(planner, step)

    def _attempt(self, execute: Execute) -> Summary:
        head = self.store.log.newest()
        planner = self.survey.planner(head)
        self.tally.restart()
        for step in steps(planner.request):
            self.advance(planner, step, execute)
        bookkeeping.prune(planner.catalogue)
        if self.request.stage:
            self._drop_damaged_history(planner)
        return snapshots.commit(self.store, head, planner, self.tally, self.survey)

    def _finished(self, units: Sequence[Unit]) -> dict[str, Receipt]:
        """Work that is in no snapshot, but done: by a run that was killed, or by this one before it lost a race."""

        def receipt(unit: Unit) -> Receipt | None:
            if not unit.resumable:
                return None
            return self._computed.get(unit.fingerprint) or (
                None if unit.again else self.store.read_receipt(unit.fingerprint)
            )

        with ThreadPoolExecutor(16) as pool:
            return {
                unit.fingerprint: found for unit, found in zip(units, pool.map(receipt, units), strict=True) if found
            }

    def _compute(self, units: Sequence[Unit], execute: Execute) -> dict[str, Receipt]:
        receipts = {}
        show = self.progress if units and units[0].counted else _silently
        show(stage := units[0].stage if units else "", 0, len(units))
        try:
            for done, (unit, result) in enumerate(self._results(units, execute), 1):
                self.tally.count(unit, result)
                if result.receipt:
                    receipts[unit.fingerprint] = self._computed[unit.fingerprint] = result.receipt
                show(stage, done, len(units))
        finally:
            show(stage, len(units), len(units))
        return receipts

    def _results(self, units: Sequence[Unit], execute: Execute) -> Iterator[tuple[Unit, Result]]:
        def run(batches: list[list[Unit]]) -> Iterator[tuple[Unit, Result]]:
            jobs = [Job(self.store.location, self.settings, batch, self.tally.tokens.total()) for batch in batches]
            for job, results in execute(jobs) if jobs else ():
                yield from zip(job.units, results, strict=True)

        yield from run(bundles([unit for unit in units if not unit.model], self.workers))
        # Units that ask a model go one after another, so that its budget and its concurrency hold across workers.
        for unit in (unit for unit in units if unit.model):
            [(_, result)] = [(unit, self._outage)] if self._outage else run([[unit]])
            if result.postponed and result.error:  # waiting for its server once is enough
                self._outage = Result(error=result.error, postponed=result.postponed)
            yield unit, result

    def _drop_damaged_history(self, planner: Planner) -> None:
        """Results that no step wants any more, such as a former evaluator's verdicts, cannot be computed again."""
        catalogue = planner.catalogue
        wanted = self.tally.slots | {
            slot("verify", part.file, judge) for part in catalogue.parts for judge in part.judges
        }
        for name, receipt in list(catalogue.done.items()):
            if name not in wanted and not receipt.files.keys().isdisjoint(("verdicts", "support")):
                try:
                    for file in receipt.files.values():
                        self.store.artifacts.verified(file)
                except Damaged:
                    del catalogue.done[name]
