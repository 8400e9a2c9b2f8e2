"""What the seven tasks have in common."""

from collections.abc import Callable
from typing import Any

from prefect import Task, task
from prefect.cache_policies import NO_CACHE

from trodden.stages.bench import Result
from trodden.storage.blobs import StoreError
from trodden.tasks.job import Job

DELAYS = [1.0, 4.0]  # seconds before each retry


def stage(function: Callable[[Job], list[Result]]) -> Task[[Job], list[Result]]:
    """The store is the only cache, and only a failure of the store is worth a retry."""
    return task(
        cache_policy=NO_CACHE,
        persist_result=False,
        retries=len(DELAYS),
        retry_delay_seconds=DELAYS,
        retry_condition_fn=_store_failed,
    )(function)


def _store_failed(task: Any, task_run: Any, state: Any) -> bool:
    return isinstance(state.data, StoreError)
