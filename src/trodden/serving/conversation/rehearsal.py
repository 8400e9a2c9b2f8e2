"""Runs a workflow against a conversation's own past, to find the first call that it has not made yet."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from trodden.runtime import Action, Failed, Flow, Outcome, Question, World, drive, execute
from trodden.runtime.flow import finished
from trodden.serving.conversation.history import History, PastCall
from trodden.serving.conversation.plan import Plan


@dataclass
class Rehearsal(World):
    history: History
    plan: Plan
    arguments: dict[str, Any]
    followed: list[PastCall] = field(default_factory=list)  # the past calls that the workflow would have made
    checks: list[Question] = field(default_factory=list)  # those that no call has followed yet
    pending: Action | None = None
    is_retry: bool = False  # of a call that failed
    outcome: Outcome = field(default_factory=lambda: Outcome("stopped"))
    live = False

    def perform(self, action: Action) -> Flow[Any]:
        same = [call for call in self.history.calls if (call.tool, call.arguments) == (action.name, action.arguments)]
        # A call that failed may be tried again once the user has spoken; one with no answer yet never is.
        if not same or (same[-1].failed and same[-1] not in self.history.since):
            self.pending, self.is_retry = action, bool(same)
        if not same or not same[-1].worked:
            raise Failed("The conversation has not come this far.")
        self.followed.append(same[-1])
        self.checks = []
        return finished(same[-1].tree if all(call.parses for call in self.plan.calls) else same[-1].result)


def rehearse(
    history: History,
    plan: Plan,
    arguments: Mapping[str, Any],
    answer: Callable[[str, Rehearsal], Any] = lambda name, rehearsal: None,
) -> Rehearsal:
    """Checks are noted and passed. `answer` gives a value that the workflow asks for, or None."""
    rehearsal = Rehearsal(history, plan, dict(arguments))
    outcome = drive(execute(plan.workflow, arguments, rehearsal, plan.library))
    while question := outcome.question:
        value = answer(question.into, rehearsal) if question.into else True
        if value is None:
            break
        if question.into:
            rehearsal.arguments[question.into] = value
        else:
            rehearsal.checks.append(question)
        outcome = outcome.resume(value)
    rehearsal.outcome = outcome
    return rehearsal
