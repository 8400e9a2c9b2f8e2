"""A batch of one stage's units, and the processes that carry it out. They never import Prefect, which is slow."""

import gc
import os
import queue
import threading
import time
from collections.abc import Iterator
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import msgspec

from trodden.core.settings import Settings
from trodden.planning.units import Unit
from trodden.stages.bench import Bench, Result
from trodden.storage import Store


class Job(msgspec.Struct):
    location: str
    settings: Settings
    units: list[Unit]
    spent: int = 0  # tokens, by this run so far

    def run(self) -> list[Result]:
        """In one of this run's worker processes, if it has any; a Dask worker is a process of its own already."""
        workers = _workers.get(None)
        return workers.run(self) if workers else self.run_here()

    def run_here(self) -> list[Result]:
        bench = Bench(Store.open(self.location), self.settings, self.spent)
        return [bench.perform(unit) for unit in self.units]


class Workers:
    """Each process has an executor to itself, so that a crash takes no other job with it."""

    def __init__(self, count: int) -> None:
        self._all: list[Any] = []
        self._idle: queue.LifoQueue[Any] = queue.LifoQueue()
        self._closed = False
        for _ in range(count):
            self._idle.put(self._started())

    def run(self, job: Job) -> list[Result]:
        process = self._idle.get()
        try:
            return list(process.submit(job.run_here).result())
        except BrokenProcessPool:
            process = process if self._closed else self._started()
        finally:
            self._idle.put(process)
        if len(job.units) > 1:  # one at a time, to find which
            return [result for unit in job.units for result in self.run(msgspec.structs.replace(job, units=[unit]))]
        unit = job.units[0]
        cause = "its process died. Look for a plug-in that exits or crashes, or for a lack of memory, and run again."
        return [Result(error=f"{unit.stage}{unit.app and ' of '}{unit.app} failed: {cause}")]

    def close(self, kill: bool) -> None:
        self._closed = True
        for process in self._all:
            process.shutdown(wait=kill, kill_workers=kill)

    def _started(self) -> Any:
        from loky import ProcessPoolExecutor  # unlike the standard one, it asks no `__main__` guard of the caller

        process = ProcessPoolExecutor(1, initializer=_prepare, initargs=(os.getpid(),))
        process.submit(_warm_up)
        self._all.append(process)
        return process


_workers: ContextVar[Workers | None] = ContextVar("workers")


@contextmanager
def worker_processes(count: int) -> Iterator[Workers | None]:
    workers = Workers(count) if count > 1 else None
    token, finished = _workers.set(workers), False
    try:
        yield workers
        finished = True
    finally:
        _workers.reset(token)
        if workers:
            workers.close(kill=not finished)


def _prepare(parent: int) -> None:
    os.dup2(2, 1)  # what a plug-in prints must not spoil --json
    gc.set_threshold(100_000, 20, 100)  # recordings are many small objects without cycles

    def die_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=die_with_parent, daemon=True).start()


def _warm_up() -> None:
    """Loads the stages while Prefect starts."""
    from trodden.stages import dedup, filter, induce, ingest, publish, transfer, verify  # noqa: F401

    gc.freeze()
