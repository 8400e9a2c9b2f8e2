"""A recording seen as a conversation: its calls, and what was said around each."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from trodden.core.evaluate import Located, located
from trodden.core.evidence import Case
from trodden.core.trajectory import Step, Trajectory
from trodden.induction import holdout, thresholds
from trodden.induction.demonstration import Demonstration
from trodden.safety.consent import Exchange, exchanges
from trodden.safety.private import is_identifier
from trodden.safety.results import failure_in
from trodden.text.mentions import mentions
from trodden.text.results import leaves
from trodden.text.words import PSEUDONYM


def is_conversation(recording: Trajectory) -> bool:
    """Whether the user took part in the work, rather than only asking for it and saying thanks."""
    if any(step.kind != "call" for step in recording.steps):
        return False
    spoken = [turn.position for turn in recording.turns if turn.role == "user"]
    return len(spoken) > 2 or any(position < max(len(recording.steps), 1) for position in spoken[1:])


def is_prose(value: Any) -> bool:
    return isinstance(value, str) and len(value.split()) >= thresholds.PROSE


class Conversation:
    def __init__(self, recording: Trajectory) -> None:
        self.recording = recording
        self.task = recording.ids.task
        self.uses = [Use(self, index, step) for index, step in enumerate(recording.steps)]
        self.exchanges = list(exchanges(recording.turns))

    @cached_property
    def subject(self) -> str:
        """Whom or what it is about: the first identifier that a call was given."""
        given = (value for use in self.uses for _, value in leaves(use.arguments))
        return next((value for value in given if is_identifier(value) and not PSEUDONYM.search(value)), self.task)


@dataclass(frozen=True, eq=False)
class Use:
    """One call of a tool."""

    conversation: Conversation
    index: int
    step: Step

    @property
    def tool(self) -> str:
        return self.step.name

    @property
    def arguments(self) -> dict[str, Any]:
        return self.step.arguments

    @cached_property
    def worked(self) -> bool:
        return self.step.answered and self.step.error is None and not failure_in(self.step.result, writes=False)

    @cached_property
    def result(self) -> Located:
        return located(self.step.result)

    @cached_property
    def given(self) -> set[Any]:
        return {value for _, value in leaves(self.arguments)}

    @cached_property
    def shown(self) -> set[Any]:
        return {value for _, value in leaves(self.step.result)}

    @cached_property
    def earlier(self) -> list[Use]:
        """The calls shortly before it that worked."""
        return [use for use in self.conversation.uses[max(self.index - thresholds.REACH, 0) : self.index] if use.worked]

    @cached_property
    def turn(self) -> int:
        """How often the user had spoken."""
        return bisect_right(self.conversation.exchanges, self.index, key=lambda exchange: exchange.position)

    @cached_property
    def heard(self) -> list[Exchange]:
        return self.conversation.exchanges[max(self.turn - thresholds.REACH, 0) : self.turn]

    @cached_property
    def as_request(self) -> Demonstration:
        """The call as if all that the user had said were one request, and the reply after it the answer."""
        recording = self.conversation.recording
        replies = (turn.text for turn in recording.turns if turn.role == "assistant" and turn.position > self.index)
        request = " ".join(exchange.reply for exchange in self.heard)
        return Demonstration(replace(recording, instruction=request, answer=next(replies, None)), [])

    def told_in(self, value: Any) -> int | None:
        """In which of their turns the user first gave the value, unless the agent had brought it up."""
        for number, exchange in enumerate(self.heard):
            if mentions(exchange.statement, value) and is_identifier(value):
                return None
            if mentions(exchange.reply, value):
                return number
        return None

    @property
    def consented(self) -> bool:
        """Whether the agent asked and the user agreed, with at most one more exchange before the call."""
        return any(exchange.seeks_consent for exchange in self.heard[-2:])


def tasks(uses: Iterable[Use]) -> int:
    return len({use.conversation.task for use in uses})


def source_tasks(uses: Iterable[Use]) -> set[str]:
    """The tasks that may be learned from; the others are held out for the transfer tests."""
    cases = [Case(recording=use.conversation.recording.ids.key, task=use.conversation.task) for use in uses]
    return {case.task for case in holdout.split(cases)[0]}


def subjects(uses: Iterable[Use]) -> int:
    """How many independent witnesses the calls are: neither retries of one task nor visits of one customer count."""
    conversations = [use.conversation for use in uses]
    return min(len({each.subject for each in conversations}), len({each.task for each in conversations}))


def share(chosen: Iterable[Use], among: Iterable[Use]) -> float:
    """The share of calls that were chosen, with the same weight for every task however often it was tried."""
    wanted = set(chosen)
    by_task: dict[str, list[bool]] = {}
    for use in among:
        by_task.setdefault(use.conversation.task, []).append(use in wanted)
    return sum(sum(marks) / len(marks) for marks in by_task.values()) / max(len(by_task), 1)
