"""The nightly run, the rerun and the backfill as Prefect deployments."""

from datetime import date
from pathlib import Path
from typing import Any

from prefect import flow, serve
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType

from trodden import flows
from trodden.core.catalogue import Stage
from trodden.core.errors import TroddenError
from trodden.core.settings import load_settings
from trodden.flows import preview
from trodden.flows.funnel import previewed
from trodden.flows.pipeline import leave_artifact
from trodden.flows.summary import Summary, as_markdown
from trodden.planning.request import Request
from trodden.storage import Store


@flow(name="trodden-nightly")
def nightly(store: str, config: Path | None = None, paths: list[str] | None = None, force: bool = False) -> Summary:
    """Reads whatever is new in the sources, however late it came or however many nights were missed."""
    return _reported(flows.run(paths or (), store=store, settings=load_settings(config), force=force))


@flow(name="trodden-rerun")
def rerun(
    store: str,
    stage: Stage,
    config: Path | None = None,
    app: str | None = None,
    since: date | None = None,
    until: date | None = None,
) -> Summary:
    """Computes one stage again, and whatever that changes below it."""
    return _reported(flows.rerun(stage, app=app, since=since, until=until, store=store, settings=load_settings(config)))


@flow(name="trodden-backfill")
def backfill(
    store: str,
    config: Path | None = None,
    app: str | None = None,
    since: date | None = None,
    until: date | None = None,
    dry_run: bool = False,
) -> Summary:
    """Brings stored history up to today's settings."""
    settings = load_settings(config)
    if not dry_run:
        return _reported(flows.backfill(app=app, since=since, until=until, store=store, settings=settings))
    found = preview.dry_run(Request("backfill", app=app, since=since, until=until), Store.open(store), settings)
    leave_artifact("# Dry run\n\n" + "\n".join(f"    {line}" for line in previewed(found).splitlines()))
    return found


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


def _reported(summary: Summary) -> Summary:
    leave_artifact(as_markdown(summary))
    if summary["errors"]:
        raise TroddenError("\n".join(summary["errors"]))
    return summary
