"""Says, from the served workflows alone, what comes next at a point of a conversation."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from trodden.core.workflow import Workflow
from trodden.runtime import Question
from trodden.serving.conversation import fit, lookups, writes
from trodden.serving.conversation.history import History
from trodden.serving.conversation.lookups import Cue
from trodden.serving.conversation.plan import Plan
from trodden.serving.conversation.rehearsal import Rehearsal

__all__ = ["NextCall", "Suggestion", "next_steps"]


@dataclass(frozen=True)
class NextCall:
    tool: str
    arguments: dict[str, Any]
    writes: bool


@dataclass(frozen=True)
class Suggestion:
    workflow: Workflow
    call: NextCall | None = None  # only where it is sure
    checks: tuple[str, ...] = ()  # what must be decided or asked first

    def __str__(self) -> str:
        parts = list(self.checks)
        if self.call:
            arguments = json.dumps(self.call.arguments, ensure_ascii=False)
            parts.append(f"{'If so, call' if parts else 'Call'} {self.call.tool} with {arguments}.")
        return f"Next: {' '.join(parts)}" if parts else ""


def next_steps(
    messages: Sequence[Mapping[str, Any]], workflows: Sequence[Workflow], library: Mapping[str, Workflow]
) -> list[Suggestion]:
    """The workflows that fit the conversation, best first. Only the first may have a call."""
    history = History(messages)
    plans = [Plan(workflow, library) for workflow in workflows]
    scores = fit.scores(plans, [exchange.reply for exchange in history.exchanges])
    wanted = [plan for plan, score in scores.items() if score >= fit.FITS]
    first = None if history.is_waiting else _due(history, [plan for plan in plans if plan.calls], wanted)
    rest = (Suggestion(plan.workflow) for plan in wanted if not first or plan.workflow is not first.workflow)
    return [*([first] if first else []), *rest]


def _due(history: History, plans: list[Plan], wanted: list[Plan]) -> Suggestion | None:
    """A read that is under way comes first, then a write that was agreed, then other reads, then a write's checks."""
    read = lookups.due(history, [plan for plan in plans if not plan.writes])
    if read and read.cue >= Cue.UNDER_WAY:
        return _suggestion(read.rehearsal)
    writers = [plan for plan in plans if plan.writes]
    agreed = writes.agreed(history, list(fit.scores(writers, [history.latest.text])))
    if agreed and (agreed.checks or not read):
        return _suggestion(agreed, agreed=True)
    if read:
        return _suggestion(read.rehearsal)
    asked_for = writes.unfinished(history, [plan for plan in wanted[:1] if plan in writers])
    return _suggestion(asked_for) if asked_for else None


def _suggestion(rehearsal: Rehearsal, agreed: bool = False) -> Suggestion:
    """A write is offered with its checks, and not before the user has agreed to it where the workflow asks them."""
    outcome, action = rehearsal.outcome, rehearsal.pending
    if outcome.ending == "refused":
        return Suggestion(rehearsal.plan.workflow, checks=(f"Refuse. {outcome.reason}",))
    questions = [*rehearsal.checks, *([outcome.question] if outcome.question else [])]
    checks = tuple(_check(question, agreed) for question in questions)
    if action is None or (action.writes and not agreed and questions):
        return Suggestion(rehearsal.plan.workflow, checks=checks)
    return Suggestion(rehearsal.plan.workflow, NextCall(action.name, action.arguments, action.writes), checks)


def _check(question: Question, agreed: bool) -> str:
    if question.kind == "open":
        return f"Decide: {question.text}" + (f' The rule: "{question.rule}"' if question.rule else "")
    if agreed and not question.into:
        return f'Make sure that the user\'s yes answers this: "{question.text}"'
    return f'Ask the user: "{question.text}"'
