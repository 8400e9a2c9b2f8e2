"""Lets longer workflows call the shorter ones that they begin with, or that find what they need."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.core.evidence import Draft
from trodden.induction.conversations.naming import spoken

_SURE = 0.9  # the fit of a part that others may depend on


def with_calls(draft: Draft, others: Sequence[Draft]) -> Draft:
    parts = [each.explanations[0].workflow for each in others if each is not draft and _is_dependable(each)]
    changed = (each.but(workflow=_calling(each.workflow, parts)) for each in draft.explanations)
    return draft.but(explanations=tuple(changed))


def pinned(drafts: Sequence[Draft]) -> list[Draft]:
    """A part that others call keeps only the explanation that they know it by."""
    called = {behaviour for draft in drafts for each in draft.explanations for behaviour in each.workflow.calls}
    return [
        draft.but(explanations=draft.explanations[:1]) if draft.explanations[0].workflow.behaviour in called else draft
        for draft in drafts
    ]


def _is_dependable(draft: Draft) -> bool:
    """A caller is withdrawn with what it calls, so a part must be a read that is likely to pass its own tests."""
    best = draft.explanations[0]
    is_read = not best.workflow.writes and not best.workflow.calls
    return is_read and bool(draft.held_out) and best.fit >= _SURE


def _calling(workflow: w.Workflow, parts: Sequence[w.Workflow]) -> w.Workflow:
    for part in sorted(parts, key=lambda part: -len(part.steps)):
        workflow = _with_search(_with_opening(workflow, part), part)
    return workflow


def _bare(steps: Sequence[w.WorkflowStep]) -> list[w.WorkflowStep]:
    return [step.but(why="") for step in steps]


def _with_opening(workflow: w.Workflow, part: w.Workflow) -> w.Workflow:
    """Where it begins with all the calls of a part, and needs only the last one's result."""
    calls = [step for step in part.steps if isinstance(step, w.UseTool)]
    start = next((at for at, step in enumerate(workflow.steps) if isinstance(step, w.UseTool)), 0)
    rest = workflow.steps[start + len(calls) :]
    if len(calls) < 2 or not rest or _bare(workflow.steps[start : start + len(calls)]) != _bare(calls):
        return workflow
    remainder = workflow.but(steps=rest)
    used = {each.name for each in remainder.parts(q.Variable)} | {each.source for each in remainder.parts(q.Query)}
    if used & {call.into for call in calls[:-1]} or part.returns != q.Variable(name=calls[-1].into):
        return workflow
    arguments: dict[str, q.Value] = {each.name: q.Variable(name=each.name) for each in part.parameters}
    call = w.Call(workflow=part.behaviour, arguments=arguments, into=calls[-1].into)
    return workflow.but(steps=(*workflow.steps[:start], call, *rest))


def _with_search(workflow: w.Workflow, part: w.Workflow) -> w.Workflow:
    """Where a write's subject must be chosen from a list that a part goes through."""
    loop = part.steps[-1]
    if not isinstance(loop, w.Each) or not workflow.writes or any(each.required for each in part.parameters):
        return workflow
    if next(part.parts(w.UseTool)).tool in {step.tool for step in workflow.parts(w.UseTool)}:
        return workflow

    def searching(step: Any) -> Any:
        if not (isinstance(step, w.If) and isinstance(step.then[0], w.Open) and step.then[0].into == loop.item):
            return step
        choice = step.then[0].but(question=f"Choose the {spoken(loop.item)} that the user means, from those looked up.")
        return step.but(
            then=(
                w.Call(
                    workflow=part.behaviour,
                    into="looked_up",
                    why="Ask for it first. This is for a user who cannot say.",
                ),
                choice,
            )
        )

    return workflow.rewritten(searching)
