"""A run of steps that several workflows share becomes a workflow of its own, which they call."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.core.evidence import Draft
from trodden.core.phrases import phrase
from trodden.induction import thresholds
from trodden.induction.synthesis.terms import variables_in
from trodden.text.words import words

SHARED = "shared"


def with_shared_parts(drafts: list[Draft]) -> list[Draft]:
    """Takes the run that saves the most steps, again and again."""
    drafts = list(drafts)
    while True:
        users: dict[str, dict[int, w.Workflow]] = defaultdict(dict)
        for number, draft in enumerate(drafts):
            if (
                draft.origin != SHARED
                and len(draft.sources) + len(draft.held_out) >= thresholds.WITNESSES
                and draft.explanations[0].fit >= thresholds.MAJORITY
            ):
                for _, _, part in _runs(draft.explanations[0].workflow):
                    users[part.behaviour][number] = part
        shared = [(behaviour, parts) for behaviour, parts in users.items() if len(parts) > 1]
        if not shared:
            return drafts
        _, parts = max(shared, key=lambda pair: (len(pair[1]) * (len(next(iter(pair[1].values())).steps) - 1), pair[0]))
        part = next(iter(parts.values()))
        callers = [drafts[number] for number in parts]
        drafts = [_calling(draft, part) if number in parts else draft for number, draft in enumerate(drafts)]
        sources, held_out = (
            {case.recording: case for d in callers for case in getattr(d, side)} for side in ("sources", "held_out")
        )
        explanation = callers[0].explanations[0].but(workflow=part, saw_held_out=False)
        drafts.append(
            Draft(
                explanations=(explanation,),
                sources=tuple(sources.values()),
                held_out=tuple(held_out.values()),
                origin=SHARED,
            )
        )


def _runs(workflow: w.Workflow) -> Iterator[tuple[int, int, w.Workflow]]:
    """Runs of reads that need only parameters, and that leave one clear result: a record, or an open page."""
    steps, names = workflow.steps, {parameter.name for parameter in workflow.parameters}
    for first in range(len(steps)):
        for end in range(first + 2, min(len(steps), first + thresholds.LONGEST_PART) + 1):
            run, last = steps[first:end], steps[end - 1]
            whole = workflow.but(steps=run, returns=None, done_when=(), interruptions=())
            if whole.writes or any(whole.parts(w.Open)) or any(whole.parts(w.Call)) or workflow.interruptions:
                break
            made = {tool.into for tool in whole.parts(w.UseTool)} | {note.into for note in whole.parts(w.Note)}
            local = made | {each.item for each in whole.parts(w.Each)}
            needed = set().union(*(variables_in(step.but(expect=None)) for step in run)) - local
            after = set().union(
                *map(variables_in, (*steps[end:], *workflow.done_when, *filter(None, [workflow.returns])))
            )
            result = last.into if isinstance(last, w.UseTool) else None
            opens = isinstance(last, w.Act) and last.action == "click" and first == 0 and end < len(steps)
            if (
                needed
                and needed <= names
                and after & made <= {result}
                and (result or opens)
                and len(run) < len(steps) + bool(result)
            ):
                yield first, end, _part(workflow, run, needed, result)


def _part(workflow: w.Workflow, run: tuple[w.WorkflowStep, ...], needed: set[str], result: str | None) -> w.Workflow:
    parameters = tuple(parameter for parameter in workflow.parameters if parameter.name in needed)
    slots = " and ".join(f"{{{parameter.name}}}" for parameter in parameters if parameter.required)
    last = run[-1]
    clicks = [step.target for step in run if isinstance(step, w.Act) and step.action == "click" and step.target]
    path = [phrase(m.value).strip('"') for target in clicks for m in target.where if m.fact == "called"]
    noun = " ".join(words(result or " ".join(path))[:4])
    way = ", then ".join(path) or "the page"
    return w.Workflow(
        name="-".join(["find" if result else "open", *noun.split()]),
        app=workflow.app,
        goal=f"Find the {noun} for {slots}." if result else f"Go to {way}{f', for {slots}' * (slots not in way)}.",
        parameters=parameters,
        does_not_apply=tuple(text for text in workflow.does_not_apply if any(f"{{{name}}}" in text for name in needed)),
        start=workflow.start if run[0] is workflow.steps[0] else None,
        steps=(*run[:-1], last.but(expect=None, why="")),
        returns=q.Variable(name=result) if result else None,
    )


def _calling(draft: Draft, part: w.Workflow) -> Draft:
    def rewritten(workflow: w.Workflow) -> w.Workflow:
        for first, end, own in _runs(workflow):
            if own.behaviour == part.behaviour:
                last: Any = workflow.steps[end - 1]
                arguments: dict[str, q.Value] = {p.name: q.Variable(name=p.name) for p in part.parameters}
                into = last.into if part.returns else part.name.replace("-", "_")
                call = w.Call(workflow=part.behaviour, arguments=arguments, into=into, expect=last.expect, why=last.why)
                return workflow.but(steps=(*workflow.steps[:first], call, *workflow.steps[end:]))
        return workflow

    return draft.but(explanations=tuple(each.but(workflow=rewritten(each.workflow)) for each in draft.explanations))
