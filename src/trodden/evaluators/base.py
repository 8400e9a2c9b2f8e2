"""What every evaluator has."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Any

from trodden.core.errors import TroddenError
from trodden.core.hashing import digest
from trodden.core.settings.evaluators import CommonSettings
from trodden.core.trajectory import Trajectory
from trodden.core.verdict import Status, Verdict

VERSION = 1  # raise it when a built-in evaluator would judge differently

Row = tuple[str, str | None, dict[str, Any]]  # a recording's id, task and fields


class CouldNotJudge(TroddenError):
    """The evaluator itself failed, which says nothing of the recording."""


class TooSlow(CouldNotJudge):
    pass


class Evaluator:
    reads_pages = True
    data = ""  # a digest of what it reads besides the recordings, which may grow without making verdicts stale
    emptied = False  # that data is empty
    notes: tuple[str, ...] = ()  # what is wrong with that data, for the run's summary

    def __init__(self, name: str, own: CommonSettings, *material: Any) -> None:
        self.name = own.name or name
        # Without defaults, so that a new setting makes nothing stale.
        chosen = own.model_dump(mode="json", exclude={"name", "timeout"}, exclude_defaults=True)
        self.version = digest(VERSION, name, chosen, *material)[:12]
        self._apps = own.apps

    def __call__(self, trajectory: Trajectory) -> Verdict:
        if self._apps and not any(fnmatchcase(trajectory.app, app) for app in self._apps):
            return Verdict("unknown", "not one of this evaluator's apps", self.name, self.version)
        return Verdict(*self.judge(trajectory), self.name, self.version)

    def judge(self, recording: Trajectory) -> tuple[Status, str]:
        """The status and its basis."""
        raise NotImplementedError

    def inputs(self, rows: Iterable[Row]) -> str:
        """A digest of the part of its data that bears on these recordings."""
        return ""

    def unmatched(self, rows: Iterable[Row]) -> list[str]:
        """The keys in its data that match none of these recordings."""
        return []


def by_threshold(what: str, value: float, at_least: float) -> tuple[Status, str]:
    if value >= at_least:
        return "pass", f"{what} {value:.12g} is at least {at_least:.12g}"
    return "fail", f"{what} {value:.12g} is below {at_least:.12g}"
