"""How a run ended."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from trodden.core.errors import UsageError
from trodden.core.workflow import Ending
from trodden.runtime.flow import Flow, drive, drive_async
from trodden.runtime.memory import WorkingMemory


@dataclass(frozen=True)
class Question:
    """What a stopped run is waiting for."""

    kind: Literal["ask", "open"]  # for the user; for the calling agent's judgement
    text: str
    into: str | None = None  # the value that is wanted; None where it is a yes or a no
    rule: str = ""


@dataclass
class Outcome:
    status: Literal["done", "stopped"]
    reason: str = ""
    result: Any = None
    actions: list[dict[str, Any]] = field(default_factory=list)  # what was done, each with the state that followed
    working_memory: WorkingMemory = field(default_factory=WorkingMemory)
    workflow: str | None = None
    question: Question | None = None
    ending: Ending | None = None
    screenshot: Path | None = None  # of the page at a stop
    downloads: list[Path] = field(default_factory=list)  # the files that the page sent

    def __post_init__(self) -> None:
        self._flow: Flow[Outcome] | None = None

    def hold(self, flow: Flow[Outcome]) -> None:
        self._flow = flow

    def resume(self, answer: Any) -> Outcome:
        """Goes on with the answer to `question`."""
        return drive(self._released(), answer)

    async def resume_async(self, answer: Any) -> Outcome:
        return await drive_async(self._released(), answer)

    def _released(self) -> Flow[Outcome]:
        flow, self._flow = self._flow, None
        if flow is None:
            raise UsageError("This run is not waiting for an answer. Resume only an outcome with a question, and once.")
        return flow
