"""Settings of how the pipeline runs and of what it may publish."""

from typing import Literal

from pydantic import Field

from trodden.core.query import Data


class PipelineSettings(Data):
    runner: Literal["local", "dask"] = "local"
    workers: int | None = Field(None, ge=1)  # processes; else one for each core, up to eight
    dask_address: str | None = None  # of a running scheduler; else a cluster is started on this machine
    task_timeout: float = Field(6 * 3600, gt=0)  # seconds, after which Prefect ends a task
    window_days: int | None = Field(None, ge=1)  # only an app's latest days count as evidence
    sample_limit: int | None = Field(None, ge=1)  # successes read per app; half as many failures


class PublishSettings(Data):
    approve_writes: bool = False  # a new workflow that writes waits for `trodden approve`
    max_withdrawn: float = Field(0.5, ge=0, le=1)  # a night that would withdraw a greater share holds back
    guard_from: int = Field(10, ge=1)  # served workflows; a smaller memory is never held back
    min_agreement: float = Field(0.5, ge=0, le=1)  # with new recordings, as a share of that with earlier ones
    failures_to_retest: int = Field(3, ge=1)  # reported by callers
