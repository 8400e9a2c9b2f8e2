"""An evaluator's judgement of a recording."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Status = Literal["pass", "fail", "unknown"]


@dataclass(frozen=True, slots=True)
class Verdict:
    status: Status
    basis: str = ""  # what the judgement rests on
    evaluator: str = ""  # the pipeline fills in this and the version
    version: str = ""


def overall(verdicts: Iterable[Verdict]) -> Status:
    """None may fail, and one must pass."""
    statuses = {verdict.status for verdict in verdicts}
    return "fail" if "fail" in statuses else "pass" if "pass" in statuses else "unknown"
