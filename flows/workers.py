"""The processes that do a task's work, so that a plug-in which hangs or exits takes nothing else with it.

They never import Prefect, which is slow.
"""

import gc
import os
import queue
import tempfile
import threading
import time
from concurrent.futures import wait
from concurrent.futures.process import BrokenProcessPool
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from trodden.core import timeouts
from trodden.core.errors import TroddenError
from trodden.storage import Store
from trodden.tasks.work import Context, Plan, Work

DIED = "its process died. Look for a plug-in that exits, crashes or ignores its timeout, or for a lack of memory."


class Job(NamedTuple):
    name: str
    plan: Plan
    location: str
    run: str  # its id
    spent: int  # tokens, by this run so far
    outage: str  # of the model's server
    diary: Path | None = None  # where the key of the unit at work is kept, in case the process dies
    deadly: frozenset[str] = frozenset()  # the keys of units that a process died of

    def perform(self, work: Work, store: Store | None = None) -> Work:
        opened, evaluators = _of_run(self.location, self.run)
        context, work.report.outage = Context(store or opened, work.settings, self.spent, evaluators), self.outage
        for unit in work.missing(self.plan):
            if unit.key in self.deadly:
                work.fail(unit, DIED)
                work.record(unit, None)
            else:
                if self.diary:
                    self.diary.write_text(unit.key, "utf-8")
                work.perform(unit, context)
        return work


@lru_cache(maxsize=1)
def _of_run(location: str, run: str) -> tuple[Store, dict[str, Any]]:
    """A connection to S3 and a file of labels are slow to open, so a process keeps them from task to task."""
    return Store.open(location), {}


class Workers:
    """Each process has an executor to itself, so that a crash costs one task at most."""

    def __init__(self, count: int) -> None:
        self._all: list[Any] = []
        self._idle: queue.LifoQueue[Any] = queue.LifoQueue()
        self._closed = False
        for _ in range(count):
            self._idle.put(self._started())

    def perform(self, job: Job, work: Work) -> Work:
        with tempfile.TemporaryDirectory(prefix="trodden-") as folder:
            (diary := Path(folder, "unit")).touch()
            while True:
                try:
                    return self._attempt(job._replace(diary=diary), work)
                except BrokenProcessPool:
                    if not (key := diary.read_text("utf-8")) or key in job.deadly:
                        raise TroddenError(DIED) from None
                    job = job._replace(deadly=job.deadly | {key})

    def close(self) -> None:
        self._closed = True
        for process in self._all:
            process.shutdown(kill_workers=True)

    def _attempt(self, job: Job, work: Work) -> Work:
        process, future = self._idle.get(), None
        try:
            future = process.submit(job.perform, work)
            while not wait([future], timeout=0.5).done:  # Prefect's timeout cannot interrupt an endless wait
                pass
            result: Work = future.result()
            return result
        finally:
            whole = future and future.done() and not isinstance(future.exception(), BrokenProcessPool)
            if not (whole or self._closed):
                process.shutdown(kill_workers=True)
                process = self._started()
            self._idle.put(process)

    def _started(self) -> Any:
        from loky import ProcessPoolExecutor  # unlike the standard one, it asks no `__main__` guard of the caller

        process = ProcessPoolExecutor(1, initializer=_prepare, initargs=(os.getpid(),))
        process.submit(_warm_up)
        self._all.append(process)
        return process


def _prepare(parent: int) -> None:
    os.dup2(2, 1)  # what a plug-in prints must not spoil --json
    gc.set_threshold(100_000, 20, 100)  # recordings are many small objects without cycles
    watch(parent if os.name == "posix" else None)


@cache
def watch(parent: int | None = None) -> None:
    """Ends this process once a plug-in is stuck in it, or its parent is gone."""

    def wait_and_exit() -> None:
        while parent in (None, os.getppid()) and not timeouts.is_stuck():
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=wait_and_exit, daemon=True).start()


def _warm_up() -> None:
    """Loads the stages while Prefect starts."""
    import trodden.flows.pipeline
    import trodden.transfer  # noqa: F401

    gc.freeze()
