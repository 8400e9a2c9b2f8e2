"""A written workflow becomes a draft, whose cases are the recordings that ask for it."""

from collections.abc import Sequence
from typing import Any

from trodden.core import query as q
from trodden.core.evidence import WRITTEN, Case, Draft, Explanation
from trodden.core.workflow import Act, Call, UseTool, Workflow
from trodden.editing.files import Written
from trodden.induction.models.app import App
from trodden.induction.models.cases import cases_of
from trodden.induction.sharing import SHARED
from trodden.text.languages import render


def with_written(drafts: Sequence[Draft], files: Sequence[Written], app: App) -> list[Draft]:
    """The written ones come first, and each stands in for a learned one that does just the same."""
    learned = {draft.explanations[0].workflow.behaviour: draft for draft in drafts}
    written: dict[str, Draft] = {}
    acts = (act for draft in drafts for act in draft.explanations[0].workflow.parts(Act))
    writing = [(act.action, act.target) for act in acts if act.writes]
    for file in files:
        workflow, *parts = _completed(file.workflows, app, writing)
        draft = _draft(workflow, learned.pop(workflow.behaviour, None), drafts, app, parts)
        written[workflow.behaviour] = draft.but(origin=f"{WRITTEN}{file.file}")
        for part in (part for part in parts if part.behaviour not in written):
            alone = Explanation(workflow=part.but(wordings=()), fit=1)
            learned.setdefault(part.behaviour, Draft(explanations=(alone,), sources=draft.sources, origin=SHARED))
    return [*written.values(), *(draft for behaviour, draft in learned.items() if behaviour not in written)]


def _completed(workflows: Sequence[Workflow], app: App, writing: list[tuple[Any, Any]]) -> list[Workflow]:
    """With calls by behaviour, and with what the recordings show of a tool where the file is silent.

    What they show to write stays a write, whatever the file says, so that a caller is still asked first.
    """
    done: dict[str, Workflow] = {}

    def completed(part: Any) -> Any:
        if isinstance(part, Call):
            return part.but(workflow=done[part.workflow].behaviour)
        if isinstance(part, Act) and (part.action, part.target) in writing:
            return part.but(writes=True)
        if not isinstance(part, UseTool):
            return part
        known = app.known(part, {name: _example(value) for name, value in part.arguments.items()})
        if "writes" not in part.model_fields_set:
            return known.but(signs=part.signs or known.signs, paging=part.paging or known.paging)
        return part.but(
            signs=part.signs or known.signs, writes=part.writes or (known.writes and part.tool in app.arguments)
        )

    whole = []
    for workflow in reversed(workflows):
        done[workflow.name] = workflow.rewritten(completed)
        whole.append(done[workflow.name])
    return whole[::-1]


def _example(value: q.Value) -> Any:
    if isinstance(value, q.Statement):
        return render(value.language, value.pieces, [1] * len(value.holes))
    return value.value if isinstance(value, q.Constant) else 1


def _draft(workflow: Workflow, same: Draft | None, drafts: Sequence[Draft], app: App, parts: list[Workflow]) -> Draft:
    explanations = (Explanation(workflow=workflow, fit=1),)
    if same and same.origin != SHARED:  # only its words differ, so the evidence is that draft's
        return same.but(explanations=(same.explanations[0].but(workflow=workflow, saw_held_out=False),))
    answers = {case.recording: case.arguments for draft in drafts for case in (*draft.sources, *draft.held_out)}
    good, bad = (
        tuple(case.but(arguments=answers.get(case.recording, {}) | case.arguments) for case in cases_of(workflow, side))
        for side in (app.successes, app.failures)
    )
    is_on_pages = any(any(each.parts(Act)) for each in (workflow, *parts))
    if is_on_pages or 2 * len(_modelled(good, app)) <= len(good):
        return Draft(explanations=explanations, sources=(), held_out=good, counterexamples=bad)
    failed = tuple(case for case in _modelled(bad, app) if not app.tasks[case.recording].successes)
    return Draft(explanations=explanations, sources=_modelled(good, app), counterexamples=failed, left_out=())


def _modelled(cases: Sequence[Case], app: App) -> tuple[Case, ...]:
    return tuple(case.but(task=app.tasks[case.recording].id) for case in cases if case.recording in app.tasks)
