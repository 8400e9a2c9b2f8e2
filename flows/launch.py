"""Starts what a request needs: nothing, if all is computed; else a lease, the workers and Prefect."""

import os
import time
from contextlib import suppress

from trodden.core.catalogue import Catalogue
from trodden.core.errors import TroddenError, UsageError
from trodden.core.settings import Settings
from trodden.flows import server
from trodden.flows.driver import Driver, Progress
from trodden.flows.summary import Summary, describe
from trodden.planning.request import Request
from trodden.storage import Store, leases
from trodden.tasks.job import worker_processes

PATIENCE = 600  # seconds for which deleting waits for other runs


def launch(request: Request, store: Store, settings: Settings, progress: Progress | None = None) -> Summary:
    """Failed work is in the summary's `errors`; only bad usage or settings are raised."""
    if request.kind != "run" and not store.log.numbers():
        raise UsageError(f"There is no memory at {store.location}. Run `trodden run FOLDER` first, or give --store.")
    driver = Driver(store, settings, request, progress)
    try:
        summary = driver.if_idle() or _compute(driver)
    except UsageError:
        raise
    except TroddenError as error:
        summary = _as_it_stands(driver)
        summary["errors"] = [*driver.tally.errors[:5], str(error)]
    if summary.get("deleted") or (request.forget and not summary["errors"]):
        from trodden.flows.history import collect

        try:
            collect(store, keep=None, patience=PATIENCE)
        except TroddenError as error:
            summary["errors"] = [*summary["errors"], f"The old rows are no longer used, but are still on disk. {error}"]
    return summary


def _compute(driver: Driver) -> Summary:
    started, pipeline, url = time.perf_counter(), driver.settings.pipeline, os.environ.get("PREFECT_API_URL")
    if pipeline.runner == "dask" and pipeline.dask_address and not url:
        raise UsageError("Workers at pipeline.dask_address need a Prefect server that they reach. Set PREFECT_API_URL.")
    driver.progress("start", 0, 0)
    server.prepare()
    local = None if url else server.local_server()
    with leases.writing(driver.store.blobs), worker_processes(driver.workers if pipeline.runner == "local" else 1):
        from trodden.flows.pipeline import run_flow

        summary = run_flow(driver, local.url() if local else url or "", observed=not local)
    return summary | {"start_seconds": round(driver.began - started, 3)}


def _as_it_stands(driver: Driver) -> Summary:
    """After a failure of the store itself: what can still be read of it."""
    with suppress(TroddenError):
        head = driver.store.log.newest()
        return describe(driver.store, head, head, driver.store.read_catalogue(head), driver.tally)
    return describe(driver.store, None, None, Catalogue(), driver.tally)
