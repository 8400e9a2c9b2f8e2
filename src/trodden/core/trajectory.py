"""A recording of one piece of work, whatever format it came in."""

from __future__ import annotations

import re
from datetime import datetime
from typing import Any, Literal

import msgspec

from trodden.core.hashing import digest
from trodden.core.tree import Node
from trodden.text.values import DATE, read_date

UNDATED = "undated"
_TODAY = re.compile(rf"(?i:today|current (?:date|time))\b[^\d\n]{{0,30}}?({DATE})")

StepKind = Literal["call", "click", "type", "select", "press", "navigate", "reload", "hover", "scroll", "unknown"]


class Step(msgspec.Struct, omit_defaults=True):
    """One action: a tool call, or something done in an interface.

    Interface actions keep their input in `arguments`: `text` for type (the field's whole new content) and select (the
    option's label), `key` for press (a Playwright key name), `url` for navigate. A click may have a `button`:
    "right" or "double". In a desktop program's document, `text` is what went in at the caret.
    """

    kind: StepKind
    name: str = ""  # the tool; for an unknown action, what the recording called it
    arguments: dict[str, Any] = {}
    result: Any = None  # JSON text is stored decoded
    answered: bool = True  # false for a call whose result was never recorded
    error: str | None = None
    page: Node | None = None  # as it was just before the action
    target: int | None = None  # a `ref` in `page`
    time: datetime | None = None
    frames: dict[str, str] = {}  # "before" and "after": keys of `Trajectory.media`


class Turn(msgspec.Struct):
    """Something that was said."""

    role: Literal["user", "assistant"]
    text: str
    position: int  # how many steps came before it


class Tool(msgspec.Struct, omit_defaults=True):
    """A tool that the agent was offered."""

    name: str
    description: str = ""
    parameters: dict[str, Any] = {}  # JSON Schema
    read_only: bool | None = None  # the tool's own annotation


class Identity(msgspec.Struct, frozen=True):
    """Three hashes, taken before masking."""

    key: str  # this recording; the same when it is uploaded twice
    content: str  # shared by its copies, whatever their id and day
    task: str  # shared by retries of one task


class Trajectory(msgspec.Struct, omit_defaults=True):
    """A whole conversation or demonstration. It never holds the task's ground truth."""

    id: str  # as recorded
    app: str
    instruction: str  # the user's first turn
    steps: list[Step] = []
    answer: str | None = None  # the agent's last words
    reward: float | None = None
    time: datetime | None = None  # in UTC
    task: str | None = None  # the recorded task id
    system: str = ""
    tools: list[Tool] = []
    turns: list[Turn] = []  # all of them, the instruction and the answer included
    first_page: Node | None = None
    last_page: Node | None = None
    fields: dict[str, Any] = {}  # other recorded fields, such as the tenant or the customer
    marks: dict[str, str] = {}  # by their paths, hashes of the fields that were masked
    media: dict[str, bytes] = {}  # frames and video, by file name
    replayed: bool = False  # a run of one of Trodden's own workflows
    format: str = ""
    identity: Identity | None = None  # set at ingest

    @property
    def ids(self) -> Identity:
        if self.identity is None:
            self.identity = _identify(self)
        return self.identity

    @property
    def clock(self) -> datetime | None:
        """The time as the agent had it. The system message knows the user's own day, which UTC may not be."""
        stated = _TODAY.search(self.system)
        day = stated and read_date(stated[1])
        if self.time is None:
            return datetime.combine(day, datetime.min.time()) if day else None
        moment = self.time.replace(tzinfo=None)
        return datetime.combine(day, moment.time()) if day else moment

    @property
    def day(self) -> str:
        return self.time.date().isoformat() if self.time else UNDATED


def _identify(recording: Trajectory) -> Identity:
    steps = [(s.kind, s.name, s.arguments, s.result, s.error, s.page, s.target) for s in recording.steps]
    said = [turn.text for turn in recording.turns if turn.role == "user"] or [recording.instruction]
    content = digest(recording.app, said, steps)
    first = recording.steps[0] if recording.steps else None
    seen = recording.first_page or (first and (first.page or first.result))
    task = digest(recording.app, recording.task) if recording.task else digest(recording.app, said[0], seen)
    return Identity(digest(recording.id, recording.time, recording.reward, recording.answer, content), content, task)


class Rejection(msgspec.Struct, frozen=True):
    """A file or recording that goes no further."""

    where: str  # the file, with the line or the recording's id
    reason: str  # a short, stable code, such as "unreadable"
    detail: str  # the cause, then the remedy
