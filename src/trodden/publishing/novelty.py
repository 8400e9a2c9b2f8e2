"""Dedup's verdicts: how each draft stands to the memory, and to the other drafts."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from trodden.core.evidence import Draft, Entry
from trodden.core.workflow import Act, UseTool, Workflow
from trodden.publishing.naming import requests_of

Kind = Literal["new", "duplicate", "generalises", "branch", "conflict"]


class Novelty(NamedTuple):
    behaviour: str
    verdict: Kind
    other: str = ""  # the behaviour that the verdict is about
    explanations: tuple[str, ...] = ()  # the behaviours among which the tests choose, if the draft goes on


def verdicts(drafts: Sequence[Draft], kept: Sequence[Draft], memory: Sequence[Entry]) -> Iterator[Novelty]:
    """One for each behaviour that was drafted. `kept` is what merging left of the drafts."""
    standing = [entry for entry in memory if entry.level != "revoked"]
    known = {merged: own for entry in standing for own in [entry.workflow.behaviour] for merged in (own, *entry.merged)}
    fresh = {draft.explanations[0].workflow.behaviour: draft for draft in kept}
    folded = {merged: behaviour for behaviour, draft in fresh.items() for merged in draft.merged}
    drafted = {each.workflow.behaviour for draft in drafts for each in draft.explanations}
    gone = {own: entry for entry in standing if (own := entry.workflow.behaviour) not in drafted}
    askers: dict[str, list[str]] = {}
    for behaviour, draft in fresh.items():
        for request in requests_of(draft.explanations[0].workflow):
            askers.setdefault(request, []).append(behaviour)

    def verdict(behaviour: str, draft: Draft) -> tuple[Kind, str]:
        workflow, cases = draft.explanations[0].workflow, {case.recording for case in (*draft.sources, *draft.held_out)}
        if same := [known[own] for each in draft.explanations if (own := each.workflow.behaviour) in known]:
            return "duplicate", same[0]
        if taken_in := [merged for merged in draft.merged if merged in known]:
            return "generalises", known[taken_in[0]]
        for former, entry in gone.items():
            if 2 * len(cases.intersection(entry.sources)) > len(entry.sources):
                return "generalises", former
        alike = sorted({other for request in requests_of(workflow) for other in askers[request]} - {behaviour})
        for other in alike:
            if _writes(fresh[other].explanations[0].workflow) != _writes(workflow):
                return "conflict", other
        return ("branch", alike[0]) if alike else ("new", "")

    for behaviour in sorted({draft.explanations[0].workflow.behaviour for draft in drafts} | fresh.keys()):
        if behaviour in fresh:
            explanations = tuple(each.workflow.behaviour for each in fresh[behaviour].explanations)
            yield Novelty(behaviour, *verdict(behaviour, fresh[behaviour]), explanations)
        else:
            yield Novelty(behaviour, "duplicate", folded.get(behaviour, ""))


def _writes(workflow: Workflow) -> set[str]:
    tools = {step.tool for step in workflow.parts(UseTool) if step.writes}
    return tools | {step.model_dump_json(include={"action", "target"}) for step in workflow.parts(Act) if step.writes}
