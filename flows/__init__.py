"""The pipeline's three daily uses. Each returns the summary that its command prints with `--json`."""

from __future__ import annotations

import os
from collections.abc import Iterable
from datetime import date
from typing import TYPE_CHECKING, Any

from trodden.core.errors import UsageError
from trodden.core.receipts import STAGES, Stage
from trodden.core.settings import Settings, load_settings
from trodden.storage import Store
from trodden.tasks.work import Request

if TYPE_CHECKING:
    from trodden.flows.graph import Progress

__all__ = ["backfill", "rerun", "run"]

Place = str | os.PathLike[str]


def run(
    paths: Place | Iterable[Place] = (),
    *,
    store: Place | Store | None = None,
    settings: Settings | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Adds the recordings under these paths, or under the settings' sources, and publishes what follows."""
    names = (str(paths),) if isinstance(paths, str | os.PathLike) else tuple(map(str, paths))
    return _launch(Request("run", names, force=force), store, settings, progress)


def rerun(
    stage: Stage,
    *,
    app: str | None = None,
    since: date | None = None,
    until: date | None = None,
    store: Place | Store | None = None,
    settings: Settings | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Computes one stage again, and whatever that changes below it."""
    if stage not in STAGES:
        raise UsageError(f'There is no stage "{stage}". Choose one of {", ".join(STAGES)}.')
    return _launch(Request("rerun", stage=stage, app=app, since=since, until=until), store, settings, progress)


def backfill(
    *,
    app: str | None = None,
    since: date | None = None,
    until: date | None = None,
    store: Place | Store | None = None,
    settings: Settings | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Brings stored history up to today's settings. It needs no source files."""
    return _launch(Request("backfill", app=app, since=since, until=until), store, settings, progress)


def _launch(
    request: Request, store: Place | Store | None, settings: Settings | None, progress: Progress | None
) -> dict[str, Any]:
    from trodden.flows.launch import launch

    settings = settings or load_settings()
    return launch(request, Store.open(store or settings.store_location), settings, progress)
