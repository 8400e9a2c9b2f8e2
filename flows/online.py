"""Online mode: each attempt goes through the pipeline, so what succeeded is in the memory for the next task."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from heapq import nsmallest
from pathlib import Path
from typing import Any

import msgspec

from trodden.agent.policy import ENOUGH, policy_of
from trodden.core.settings import Settings
from trodden.core.trajectory import Trajectory
from trodden.flows import run
from trodden.readers import mask, native
from trodden.serving.memory import Memory
from trodden.storage import Store, recordings


@dataclass(frozen=True)
class Learned:
    verdict: str  # pass, fail, unknown or dropped
    summary: dict[str, Any]

    @property
    def tokens(self) -> int:
        return sum(stage["tokens"] for stage in self.summary["stages"].values())


def learn(recording: Trajectory, store: Store, settings: Settings) -> Learned:
    """The settings' evaluators judge the attempt, and the usual stages follow."""
    settings = settings.but(pipeline=settings.pipeline.but(workers=1, runner="local"))  # too little work to share out
    line = native.dumps(recording)
    masked = mask(msgspec.json.decode(line, type=Trajectory), settings.privacy)  # a copy, masked before it is written
    # In a thread of its own, since the caller's may hold a browser, and the transfer tests start another.
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(1) as apart:
        (file := Path(folder, f"{recording.id}.jsonl")).write_bytes(native.dumps(masked) + b"\n")
        summary = apart.submit(run, file, store=store, settings=settings).result()
    rows = store.view().find("id", [recording.id], recording.app) if store.log.newest() else ()
    return Learned(next((row["status"] for row in rows), "unknown"), summary)


def memory_of(store: Store) -> Memory:
    """Empty, before the first task."""
    return Memory.open(store) if store.log.newest() else Memory()


def recorded_policy(store: Store, app: str | None) -> str:
    """What the app's recorded agents were told. Without an app there is one only if the store has one app."""
    if not store.log.newest() or len(apps := [app] if app else list(store.view().apps())) != 1:
        return ""
    rows = nsmallest(ENOUGH, store.view().find("status", ["pass", "fail"], apps[0]), key=lambda row: row["key"])
    columns = recordings.columns(pages=False, media=False)
    stored = (each for row in rows for each in store.artifacts.take(row["part"], [row["row"]], columns))
    return policy_of(map(recordings.from_row, stored))
