"""Starts each task once its inputs are there and a worker is free. A task with nothing to do is not started."""

from __future__ import annotations

import queue
import uuid
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from trodden.core.receipts import STAGES, Read, Stage
from trodden.flows.workers import Job
from trodden.storage import Store
from trodden.storage.blobs import StoreError
from trodden.tasks.work import Plan, Report, Work

Progress = Callable[[str, int, int], None]  # a stage, and how many of how many tasks it has finished


class Task(NamedTuple):
    stage: Stage
    plan: Plan

    def asks_a_model(self, work: Work) -> bool:
        model, judges = work.settings.model, any(judge.model for judge in work.judges)
        asks = {"verify": judges, "induce": model and model.inducers, "transfer": work.settings.transfer.environment}
        return bool(model and asks.get(self.stage))


@dataclass(eq=False)
class Node:
    task: Task
    inputs: Sequence[Node | Work]
    after: Sequence[Node]  # further tasks that it depends on
    work: Work  # what it starts from, and then its result
    waits: int = 0
    then: list[Node] = field(default_factory=list)
    future: Any = None  # if it was started
    done: bool = False

    @property
    def app(self) -> str:
        return next((part.app for part in self.work.catalogue.parts), "")

    @cached_property
    def started(self) -> list[Node]:
        """Itself, or else the nearest tasks above it that had something to do."""
        above = (node for node in (*self.inputs, *self.after) if isinstance(node, Node))
        return [self] if self.future else list({each: None for node in above for each in node.started})

    @cached_property
    def parts(self) -> set[str]:
        """The files of recordings that it wrote."""
        receipts = list(filter(None, self.work.results.values()))
        read = {part.file for receipt in receipts if isinstance(receipt, Read) for part in receipt.batch.parts}
        return read | {file for receipt in receipts for file in receipt.files.values()}


class Runner(Protocol):
    slots: int

    def submit(self, job: Job, node: Node) -> Any:
        """A future, which has `add_done_callback`."""

    def result(self, future: Any) -> Work: ...


class InProcess:
    """Without Prefect, for what takes a moment or stores nothing."""

    slots = 1

    def __init__(self, store: Store | None = None) -> None:
        self._store = store

    def submit(self, job: Job, node: Node) -> Future[Work]:
        future: Future[Work] = Future()
        future.set_result(job.perform(_joined(node), self._store))
        return future

    def result(self, future: Future[Work]) -> Work:
        return future.result()


class Graph:
    def __init__(self, runner: Runner, location: str, report: Report, progress: Progress) -> None:
        self._runner, self._location, self._report, self._progress = runner, location, report, progress
        self._id = uuid.uuid4().hex
        self._ready: list[tuple[Node, str, bool]] = []  # each with its app, and whether it asks a model
        self._running: dict[Node, tuple[str, bool]] = {}
        self._finished: queue.SimpleQueue[Node] = queue.SimpleQueue()
        self._unseen: list[Node] = []  # their inputs are there
        self._added, self._done, self._shown = Counter[str](), Counter[str](), set[str]()

    def add(self, task: Task, *inputs: Node | Work, after: Sequence[Node] = ()) -> Node:
        """The first input is what the task works on, and the others are what became of shares of that."""
        node = Node(task, inputs, after, _value(inputs[0]))
        for above in inputs:
            if isinstance(above, Node) and not above.done:
                above.then.append(node)
                node.waits += 1
        self._unseen += [] if node.waits else [node]
        return node

    def result(self, wanted: Node) -> Work:
        while True:
            while self._unseen:
                self._consider(self._unseen.pop(0))
            if wanted.done:
                return wanted.work
            while len(self._running) < self._runner.slots and self._start_one():
                pass
            self._collect(self._finished.get())

    def _consider(self, node: Node) -> None:
        work = _joined(node)
        if next(work.missing(node.task.plan), None) is None:
            return self._finish(node, work)
        self._added[node.task.stage] += 1
        return self._ready.append((node, node.app, node.task.asks_a_model(work)))

    def _start_one(self) -> bool:
        """The app with the fewest tasks at work is next, so a slow one holds up no other; then the furthest on.

        Tasks that ask a model go one after another, so that its budget and its concurrency hold across workers.
        """
        busy, asking = Counter(app for app, _ in self._running.values()), any(a for _, a in self._running.values())
        if not (free := [entry for entry in self._ready if not (asking and entry[2])]):
            return False
        self._ready.remove(entry := min(free, key=lambda entry: (busy[entry[1]], -STAGES.index(entry[0].task.stage))))
        node, report = entry[0], self._report
        if node.task.stage not in self._shown:
            self._shown.add(node.task.stage)
            self._progress(node.task.stage, 0, self._added[node.task.stage])
        name = f"{node.task.stage} {node.work.label}".strip()
        job = Job(name, node.task.plan, self._location, self._id, report.tokens.total(), report.outage)
        self._running[node] = entry[1:]
        node.future = self._runner.submit(job, node)
        node.future.add_done_callback(lambda _: self._finished.put(node))
        return True

    def _collect(self, node: Node) -> None:
        del self._running[node]
        stage = node.task.stage
        try:
            work = self._runner.result(node.future)
        except StoreError:
            raise
        except Exception as error:  # a timeout, or a lost worker: the tasks below go on from what was there before
            work = _joined(node)
            cause = f"{type(error).__name__}: {error} Its earlier results stay, and the next run tries again."
            units = list(work.joined().missing(node.task.plan))
            for unit in [unit for unit in units if unit.kind.counted] or units:  # a day's ledger can still be made
                work.fail(unit, cause)
                work.record(unit, None)
        self._done[stage] += 1
        self._progress(stage, self._done[stage], self._added[stage])
        self._finish(node, work)

    def _finish(self, node: Node, work: Work) -> None:
        node.work, node.done = work, True
        self._report.add(work.report)
        for below in node.then:
            below.waits -= 1
            self._unseen += [] if below.waits else [below]


def _value(given: Node | Work) -> Work:
    return given.work if isinstance(given, Node) else given


def _joined(node: Node) -> Work:
    first, *shares = map(_value, node.inputs)
    return first.joined(*shares)
