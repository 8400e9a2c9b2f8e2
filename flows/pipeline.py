"""The flow: it hands the driver's units to the seven tasks, on local processes or on Dask."""

from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any

from prefect import flow
from prefect.artifacts import create_markdown_artifact
from prefect.context import FlowRunContext
from prefect.futures import as_completed
from prefect.settings import PREFECT_API_URL, temporary_settings
from prefect.task_runners import ThreadPoolTaskRunner

from trodden.core.errors import TroddenError, UsageError
from trodden.core.settings import Settings
from trodden.flows.driver import Driver
from trodden.flows.summary import Summary, as_markdown
from trodden.stages.bench import Result
from trodden.tasks.dedup import dedup
from trodden.tasks.filter import filter
from trodden.tasks.induce import induce
from trodden.tasks.ingest import ingest
from trodden.tasks.job import Job
from trodden.tasks.publish import publish
from trodden.tasks.transfer import transfer
from trodden.tasks.verify import verify

TASKS = {task.name: task for task in (ingest, filter, verify, induce, dedup, transfer, publish)}

# Not the flow's parameter: Prefect sends those to its server, and with the flow to every Dask worker.
_driver: ContextVar[Driver] = ContextVar("driver")


@flow(name="trodden")
def pipeline(artifact: bool) -> Summary:
    """Computes what the store lacks, and publishes one snapshot."""
    summary = _drive()
    if artifact:
        leave_artifact(as_markdown(summary))
    return summary


def run_flow(driver: Driver, url: str, observed: bool) -> Summary:
    """`observed` says that the server lasts, so that someone may look at the run there."""
    nested = FlowRunContext.get() is not None  # in a deployment's run, which leaves the artifact itself
    runner = _runner(driver.settings, driver.workers)
    configured = pipeline.with_options(flow_run_name=driver.request.kind, task_runner=runner)
    token = _driver.set(driver)
    try:
        with temporary_settings({} if nested else {PREFECT_API_URL: url}):
            return configured(observed and not nested)
    except RuntimeError as error:
        if "Failed to reach API" not in str(error):
            raise
        raise TroddenError(f"No Prefect server answers at {url}. Start it, or unset PREFECT_API_URL.") from None
    finally:
        _driver.reset(token)


def leave_artifact(markdown: str) -> None:
    create_markdown_artifact(markdown, key="trodden-summary", description="What this run did")


def _drive() -> Summary:
    return _driver.get().drive(_submit)


def _submit(jobs: list[Job]) -> Iterator[tuple[Job, list[Result]]]:
    futures = {TASKS[job.units[0].stage].submit(job): job for job in jobs}
    for future in as_completed(list(futures)):
        yield futures[future], future.result()


def _runner(settings: Settings, workers: int) -> Any:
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
