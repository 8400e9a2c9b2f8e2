"""Starts what a request needs: nothing, if all is computed; else a lease, the workers and Prefect."""

import os
import time
from contextlib import ExitStack

from trodden.core.errors import TroddenError, UsageError
from trodden.core.settings import Settings
from trodden.flows import server
from trodden.flows.driver import Driver
from trodden.flows.graph import Progress
from trodden.flows.summary import Summary
from trodden.flows.workers import Workers
from trodden.storage import Store, leases, views
from trodden.tasks.work import Request

PATIENCE = 600  # seconds for which deleting waits for other runs


def launch(
    request: Request, store: Store, settings: Settings, progress: Progress | None = None, announces: bool = True
) -> Summary:
    """Failed work is in the summary's `errors`; only bad usage or settings are raised."""
    if request.kind != "run" and not store.log.numbers():
        raise UsageError(f"There is no memory at {store.location}. Run `trodden run FOLDER` first, or give --store.")
    driver = Driver(store, settings, request, progress)
    driver.announces = announces
    try:
        summary = driver.if_idle() or _compute(driver)
        views.refresh(store)  # a run may have been killed between its snapshot and this
    except UsageError:
        raise
    except TroddenError as error:
        summary = driver.as_it_stands(error)
    if summary.get("deleted") or (request.forget and not summary["errors"]):
        from trodden.flows.history import erase

        try:
            summary["notes"] = [*summary["notes"], *erase(store, PATIENCE)]
        except TroddenError as error:
            summary["errors"] = [*summary["errors"], f"The old rows are no longer used, but are still on disk. {error}"]
    return summary


def _compute(driver: Driver) -> Summary:
    started, pipeline, url = time.perf_counter(), driver.settings.pipeline, os.environ.get("PREFECT_API_URL")
    if pipeline.runner == "dask" and pipeline.dask_address and not url:
        raise UsageError("Workers at pipeline.dask_address need a Prefect server that they reach. Set PREFECT_API_URL.")
    driver.progress("start", 0, 0)
    server.prepare()
    private = None if url else server.local_server()
    with leases.writing(driver.store.blobs), ExitStack() as stack:
        if workers := Workers(driver.workers) if pipeline.runner == "local" else None:
            stack.callback(workers.close)
        from trodden.flows.orchestration import run_flow

        summary = run_flow(driver, workers, private.url() if private else url, observed=not private)
    return summary | {"start_seconds": round(driver.began - started, 3)}
