"""What a run is asked to do, and the versions of the code that would do it."""

from datetime import date
from typing import Literal

import msgspec

from trodden.core.catalogue import Decision, Forgotten, Stage
from trodden.core.trajectory import UNDATED


class Request(msgspec.Struct, frozen=True):
    """Nightly runs, reruns and backfills are one operation with different selections."""

    kind: Literal["run", "rerun", "backfill", "forget", "block", "approve"] = "run"
    paths: tuple[str, ...] = ()
    stage: Stage | None = None  # to compute again
    app: str | None = None
    since: date | None = None
    until: date | None = None  # inclusive
    force: bool = False  # publish though the guard would hold back
    forget: Forgotten | None = None
    decision: Decision | None = None
    undo: bool = False  # takes the decision back

    def covers(self, app: str, day: str | None = None) -> bool:
        if self.app not in (None, app):
            return False
        if day is None or not (self.since or self.until):
            return True
        return day != UNDATED and str(self.since or date.min) <= day <= str(self.until or date.max)

    @property
    def judges_history(self) -> bool:
        return self.kind == "backfill" or self.stage == "verify"


class Judge(msgspec.Struct, frozen=True):
    """An evaluator, as far as planning needs to know it."""

    name: str
    version: str
    labels: str = ""  # a hash of the file that it joins
    model: bool = False


class Versions(msgspec.Struct, frozen=True):
    readers: str = ""
    filtering: str = ""
    induction: str = ""
    transfer: str = ""
    environment: str = ""
    prompts: str = ""
    judges: tuple[Judge, ...] = ()
