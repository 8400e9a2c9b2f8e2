"""What each snapshot did, and how success, size and cost move from one to the next."""

from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise
from typing import Any

import msgspec

from trodden.serving.report.charts import Chart, chart
from trodden.storage import Snapshot, Store

MOST_NIGHTS = 60


class Recordings(msgspec.Struct):
    read: int = 0
    verified: int = 0


class Workflows(msgspec.Struct):
    served: int = 0
    callable: int = 0
    added: list[str] = []
    changed: list[str] = []
    revoked: list[str] = []
    held_back: list[str] = []


class Stage(msgspec.Struct):
    computed: int = 0
    reused: int = 0
    failed: int = 0
    seconds: float = 0
    tokens: int = 0


class Agreement(msgspec.Struct):
    name: str
    agreeing: int
    applicable: int
    fallen: bool = False


class App(msgspec.Struct):
    """How the memory as a whole did on an app's held-out requests."""

    app: str
    right: int = 0
    stopped: int = 0
    wrong: int = 0

    @property
    def tried(self) -> int:
        return self.right + self.stopped + self.wrong


class Night(msgspec.Struct):
    """A snapshot's summary. Every part has a default, so that one from any version can be shown."""

    number: int
    time: datetime
    kind: str
    trajectories: Recordings = msgspec.field(default_factory=Recordings)
    workflows: Workflows = msgspec.field(default_factory=Workflows)
    stages: dict[str, Stage] = {}
    agreement: list[Agreement] = []
    apps: list[App] = []
    flips: int = 0
    stale: list[dict[str, Any]] = []
    notes: list[str] = []
    errors: list[str] = []

    @property
    def seconds(self) -> float:
        return sum(stage.seconds for stage in self.stages.values())

    @property
    def tokens(self) -> int:
        return sum(stage.tokens for stage in self.stages.values())


def history(store: Store, last: Snapshot) -> list[Night]:
    numbers = [number for number in store.log.numbers() if number <= last.number][-MOST_NIGHTS:]
    return [
        msgspec.convert(each.summary | {"number": each.number, "time": each.time, "kind": each.kind}, Night)
        for each in map(store.log.read, numbers)
    ]


def charts(log: Sequence[Night]) -> list[Chart]:
    numbers = [night.number for night in log]
    success = {
        "all recordings": [_percent(night.trajectories.verified, night.trajectories.read) for night in log],
        "new ones": [None, *(_success_of_new(*pair) for pair in pairwise(log))],
    }
    agreeing = [
        _percent(sum(row.agreeing for row in night.agreement), sum(row.applicable for row in night.agreement))
        for night in log
    ]
    size = {"served": [n.workflows.served for n in log], "callable": [n.workflows.callable for n in log]}
    found = [
        chart("Success of the recorded work", numbers, success, "%"),
        chart("Size of the memory", numbers, size),
        chart("Cost in time", numbers, {"all stages": [night.seconds for night in log]}, " s"),
        chart("Cost in tokens", numbers, {"paid for": [night.tokens for night in log]}),
        chart("Agreement with new recordings", numbers, {"served workflows": agreeing}, "%"),
    ]
    return [*found[:3], *(each for each in found[3:] if any(series.peak for series in each.series))]


def _success_of_new(before: Night, night: Night) -> float | None:
    """Unknown where old verdicts changed too."""
    then, now = before.trajectories, night.trajectories
    passed, read = now.verified - then.verified, now.read - then.read
    return _percent(passed, read) if 0 <= passed <= read and not night.flips else None


def _percent(part: int, whole: int) -> float | None:
    return 100 * part / whole if whole else None
