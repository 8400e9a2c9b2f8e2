"""The nightly run, the rerun and the backfill as Prefect deployments."""

from datetime import date
from pathlib import Path
from typing import Any

from prefect import flow, serve
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType

from trodden.core.errors import TroddenError
from trodden.core.receipts import Stage
from trodden.core.settings import load_settings
from trodden.flows import preview
from trodden.flows.funnel import previewed
from trodden.flows.launch import launch
from trodden.flows.orchestration import announce, concluded, leave_text
from trodden.flows.summary import Summary
from trodden.storage import Store
from trodden.tasks.work import Request


@flow(name="trodden-nightly", persist_result=False)
def nightly(
    store: str | None = None, config: Path | None = None, paths: list[str] | None = None, force: bool = False
) -> Summary:
    """Reads whatever is new in the sources, however late it came or however many nights were missed."""
    return _run(Request("run", tuple(paths or ()), force=force), store, config)


@flow(name="trodden-rerun", persist_result=False)
def rerun(
    stage: Stage,
    store: str | None = None,
    config: Path | None = None,
    app: str | None = None,
    since: date | None = None,
    until: date | None = None,
) -> Summary:
    """Computes one stage again, and whatever that changes below it."""
    return _run(Request("rerun", stage=stage, app=app, since=since, until=until), store, config)


@flow(name="trodden-backfill", persist_result=False)
def backfill(
    store: str | None = None,
    config: Path | None = None,
    app: str | None = None,
    since: date | None = None,
    until: date | None = None,
    dry_run: bool = False,
) -> Summary:
    """Brings stored history up to today's settings."""
    request = Request("backfill", app=app, since=since, until=until)
    if not dry_run:
        return _run(request, store, config)
    settings = load_settings(config)
    found = preview.dry_run(request, Store.open(store or settings.store_location), settings)
    leave_text("trodden-dry-run", "Dry run", previewed(found))
    return found


def _run(request: Request, store: str | None, config: Path | None) -> Summary:
    """The pipeline is a subflow, since its task runner comes from the settings."""
    try:
        settings = load_settings(config)
        opened = Store.open(store or settings.store_location)
        summary = launch(request, opened, settings, announces=False)
    except TroddenError as error:
        announce("run.failed", store or "unknown", {"errors": [str(error)]})
        raise
    return concluded(summary, opened.location)


def deployments(name: str, cron: str, timezone: str, parameters: dict[str, Any], paths: list[str]) -> list[Any]:
    common: dict[str, Any] = {"name": name, "entrypoint_type": EntrypointType.MODULE_PATH, "tags": ["trodden"]}
    return [
        nightly.to_deployment(
            schedule=Cron(cron, timezone=timezone), parameters=parameters | {"paths": paths}, **common
        ),
        rerun.to_deployment(parameters=parameters, **common),
        backfill.to_deployment(parameters=parameters, **common),
    ]


def serve_forever(served: list[Any]) -> None:
    """One run at a time.

    The limit is this process's, not the server's, where a killed run would keep its slot. The schedule is not paused
    on the way out, so a night that was missed is run on the way back in.
    """
    serve(*served, limit=1, pause_on_shutdown=False, print_starting_message=False)
