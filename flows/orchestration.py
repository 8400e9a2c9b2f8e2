"""The pipeline as a Prefect flow: its tasks, their retries and timeouts, and what a run leaves to be seen."""

import logging
from collections.abc import Mapping
from typing import Any, Generic, TypeVar

from prefect import allow_failure, flow, get_run_logger, task
from prefect.artifacts import create_markdown_artifact, create_table_artifact
from prefect.cache_policies import NO_CACHE
from prefect.context import FlowRunContext
from prefect.events import emit_event
from prefect.settings import (
    PREFECT_API_URL,
    PREFECT_LOGGING_TO_API_ENABLED,
    PREFECT_SERVER_ALLOW_EPHEMERAL_MODE,
    PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS,
    temporary_settings,
)
from prefect.task_runners import ThreadPoolTaskRunner

from trodden.core.errors import TroddenError, UsageError
from trodden.core.receipts import STAGES
from trodden.core.settings import Settings
from trodden.flows.driver import Driver
from trodden.flows.funnel import funnel
from trodden.flows.graph import Node
from trodden.flows.summary import Summary
from trodden.flows.workers import Job, Workers, watch
from trodden.storage.blobs import StoreError
from trodden.tasks.work import Work

T = TypeVar("T")
DELAYS = [1.0, 4.0]  # seconds before each retry
LOGGED = 100  # lines of one task
CLUSTER_SLOTS = 256  # tasks handed at once to a Dask cluster of unknown size


class Local(Generic[T]):
    """An argument that stays in this process. Prefect sends the others to its server, or to Dask's workers."""

    __slots__ = ("value",)

    def __init__(self, value: T | None = None) -> None:
        self.value = value

    def __reduce__(self) -> tuple[Any, ...]:
        return Local, ()


class FailedWork(TroddenError):
    """Makes a task or a flow run fail, and carries what it did achieve."""

    def __init__(self, errors: list[str], achieved: Any) -> None:
        super().__init__(errors, achieved)
        self.errors, self.achieved = errors, achieved

    def __str__(self) -> str:
        return "\n".join(dict.fromkeys(self.errors))


def perform(job: Job, inputs: list[Work], workers: Local[Workers]) -> Work:
    """Computes what this stage lacks, from the references that the tasks above returned."""
    log, work = get_run_logger(), inputs[0].joined(*inputs[1:])
    if workers.value:
        work = workers.value.perform(job, work)
    else:  # a Dask worker is a process of its own already
        watch()
        work = job.perform(work)
    report = work.report
    for line in report.log[:LOGGED]:
        log.info("%s", line)
    for note in dict.fromkeys(report.notes):
        log.warning("%s", note)
    reused = len(report.reused())
    log.info("%d computed, %d reused, %d failed", len(report.computed), reused, len(report.failed))
    if report.errors:
        raise FailedWork(report.errors, work)
    return work


def _store_failed(task: Any, task_run: Any, state: Any) -> bool:
    return isinstance(state.data, StoreError)


class PrefectRunner:
    def __init__(self, settings: Settings, slots: int, workers: Workers | None) -> None:
        self.slots, self._workers = slots, Local(workers)
        self._tasks = {
            stage: task(
                name=stage,
                task_run_name="{job.name}",
                cache_policy=NO_CACHE,  # the store is the only cache
                persist_result=False,
                timeout_seconds=settings.pipeline.task_timeout,
                retries=len(DELAYS),
                retry_delay_seconds=DELAYS,
                retry_condition_fn=_store_failed,  # other failures wait for the next run
            )(perform)
            for stage in STAGES
        }
        self._completed: set[Any] = set()

    def submit(self, job: Job, node: Node) -> Any:
        """A task that failed or had nothing to do has no result in Prefect, so what it left is passed as a value."""
        above = [given for given in (*node.inputs, *node.after) if isinstance(given, Node)]
        passed = {given for given in node.inputs if isinstance(given, Node) and given.future in self._completed}
        inputs = [
            each if isinstance(each, Work) else each.future if each in passed else each.work for each in node.inputs
        ]
        others = {each.future: None for given in above if given not in passed for each in given.started}
        wait_for = [future for future in others if future in self._completed]
        if self._workers.value:  # Dask's runner holds back whatever follows a failure, even where that is allowed
            wait_for += [allow_failure(future) for future in others if future not in self._completed]
        return self._tasks[node.task.stage].submit(job, inputs, self._workers, wait_for=wait_for)  # type: ignore[call-overload]

    def result(self, future: Any) -> Work:
        try:
            work: Work = future.result()
            self._completed.add(future)
        except FailedWork as failed:
            work = failed.achieved
        return work


@flow(name="trodden", persist_result=False, retries=0, validate_parameters=False)
def trodden(driver: Local[Driver], workers: Local[Workers], announces: bool) -> Summary:
    """Computes what the store lacks, and publishes one snapshot."""
    assert driver.value
    settings = driver.value.settings
    remote = settings.pipeline.runner == "dask" and settings.pipeline.dask_address
    try:
        summary = driver.value.drive(
            PrefectRunner(settings, CLUSTER_SLOTS if remote else driver.value.workers, workers.value)
        )
    except StoreError as error:
        summary = driver.value.as_it_stands(error)
    finally:
        if workers.value:  # before Prefect waits for its tasks, so that an interrupted run ends at once
            workers.value.close()
    return concluded(summary, driver.value.store.location, announces)


def concluded(summary: Summary, store: str, announces: bool = True) -> Summary:
    """Ends a flow run: with its log, artifacts and events, and as failed if any work failed."""
    if announces:
        text = funnel(summary)
        get_run_logger().info("%s", text)
        leave_text("trodden-funnel", f"Snapshot {summary['snapshot']}", text)
        rows = [{"stage": stage} | counts for stage, counts in summary["stages"].items()]
        create_table_artifact(rows, key="trodden-summary", description="What each stage did")
        announce("run.failed" if summary["errors"] else "run.completed", store, summary)
        if summary["workflows"]["held_back"]:
            announce("publish.held-back", store, summary)
    if summary["errors"]:
        raise FailedWork(summary["errors"], summary)
    return summary


def leave_text(key: str, title: str, text: str) -> None:
    block = "\n".join(f"    {line}" for line in text.splitlines())  # a code block, so names stay text
    create_markdown_artifact(f"# {title}\n\n{block}\n", key=key, description=title)


def announce(event: str, store: str, summary: Mapping[str, Any]) -> None:
    held = summary.get("workflows", {}).get("held_back", [])
    payload = {"snapshot": summary.get("snapshot"), "errors": summary["errors"], "held_back": held[:LOGGED]}
    emit_event(f"trodden.{event}", {"prefect.resource.id": f"trodden.store.{store}"}, payload=payload)


def run_flow(driver: Driver, workers: Workers | None, url: str | None, observed: bool) -> Summary:
    """`observed` says that the server lasts, so that someone may look at the run there."""
    nested = FlowRunContext.get() is not None
    runner = _task_runner(driver.settings, driver.workers)
    configured = trodden.with_options(flow_run_name=driver.request.kind, task_runner=runner)
    own: dict[Any, Any] = {PREFECT_API_URL: url} if observed else private_settings(url)
    if workers:
        logging.getLogger("prefect.task_runs").addFilter(_applies_here)
    try:
        with temporary_settings({} if nested else own):
            return configured(Local(driver), Local(workers), observed and driver.announces)
    except FailedWork as failed:
        return dict(failed.achieved)
    except RuntimeError as error:
        if "Failed to reach API" not in str(error):
            raise
        raise TroddenError(f"No Prefect server answers at {url}. Start it, or unset PREFECT_API_URL.") from None
    finally:
        logging.getLogger("prefect.task_runs").removeFilter(_applies_here)


def _applies_here(record: logging.LogRecord) -> bool:
    """Prefect warns in every task that its timeout cannot end a blocking call. Ours wait in short steps, so it can."""
    return not (getattr(record, "task_name", "") in STAGES and "running in a worker thread" in str(record.msg))


def private_settings(url: str | None) -> dict[Any, Any]:
    """Without an address, Prefect starts a temporary server of its own."""
    return {
        PREFECT_API_URL: url or "",
        PREFECT_LOGGING_TO_API_ENABLED: False,
        PREFECT_SERVER_ALLOW_EPHEMERAL_MODE: not url,
        PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS: 180,
    }


def _task_runner(settings: Settings, workers: int) -> Any:
    if settings.pipeline.runner == "local":
        return ThreadPoolTaskRunner(max_workers=workers)
    try:
        from prefect_dask.task_runners import DaskTaskRunner
    except ImportError:
        raise UsageError('runner = "dask" needs Dask. Install Trodden with its extra [dask].') from None
    if settings.pipeline.dask_address:
        return DaskTaskRunner(address=settings.pipeline.dask_address)
    cluster = {"n_workers": workers, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    return DaskTaskRunner(cluster_kwargs=cluster | {"silence_logs": "CRITICAL"})
