"""Merges drafts by what they do, not by how they are worded."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.core.evidence import Case, Draft
from trodden.induction import thresholds
from trodden.induction.sharing import SHARED
from trodden.induction.synthesis.assembly import naming_fields, renamed
from trodden.text.wording import escaped, pieces

Names = dict[str, str]


def deduplicate(drafts: Sequence[Draft]) -> list[Draft]:
    """Equal behaviour under other names merges, and a general draft takes in its special cases.

    The merged draft carries the held-out cases of both, so it is tested on all of them.
    """
    called = {behaviour for draft in drafts for each in draft.explanations for behaviour in each.workflow.calls}
    ordered = sorted(
        drafts, key=lambda d: (-len(_best(d).parameters), -len(d.sources), d.origin != "search", _best(d).behaviour)
    )
    kept: list[Draft] = []
    forms: dict[str, tuple[int, Names]] = {}
    for draft in ordered:
        workflow = _best(draft)
        names = _canonical_names(workflow)
        place, theirs = forms.get(_form(workflow, names), (None, {}))
        if place is None or (workflow.behaviour in called and _best(kept[place]).behaviour != workflow.behaviour):
            for variant in (workflow, *_special_cases(workflow)):
                own = _canonical_names(variant)
                forms.setdefault(_form(variant, own), (len(kept), {new: old for old, new in own.items()}))
            kept.append(draft)
        elif (
            draft.explanations[0].fit >= thresholds.USUAL or kept[place].origin != SHARED
        ):  # a part is not tested by itself
            kept[place] = _merged(kept[place], draft, {old: theirs[new] for old, new in names.items()}, called)
    return sorted(kept, key=lambda draft: _best(draft).behaviour)


def _best(draft: Draft) -> w.Workflow:
    return draft.explanations[0].workflow


def _canonical_names(workflow: w.Workflow) -> Names:
    """Variables numbered in the order in which they first appear."""
    seen: dict[str, None] = {}
    for part in workflow.but(parameters=()).parts(q.Data):
        seen |= dict.fromkeys(getattr(part, field) for field in naming_fields(part))
    seen |= dict.fromkeys(parameter.name for parameter in workflow.parameters)
    return {name: f"v{number}" for number, name in enumerate(seen)}


def _renamed(workflow: w.Workflow, names: Names) -> w.Workflow:
    wordings = tuple(
        "".join(
            escaped(literal) + (f"{{{names.get(name, name)}}}" if name else "") for literal, name in pieces(wording)
        )
        for wording in workflow.wordings
    )
    return workflow.rewritten(lambda part: renamed(part, names)).but(wordings=wordings)


def _form(workflow: w.Workflow, names: Names) -> str:
    bare = _renamed(workflow, names)
    choices = sorted((parameter.name, parameter.choices) for parameter in bare.parameters if parameter.choices)
    return f"{bare.but(parameters=tuple(p.but(required=True) for p in bare.parameters)).behaviour} {choices}"


def _special_cases(workflow: w.Workflow) -> list[w.Workflow]:
    """The workflow without each of the parameters that only narrow its queries down."""
    variants = []
    for parameter in workflow.parameters:

        def without(part: Any, name: str = parameter.name) -> Any:
            if not isinstance(part, q.Query):
                return part
            kept = (a for a in part.beside if q.Variable(name=name) not in a.parts(q.Variable) or any(a.parts(q.Read)))
            return part.but(beside=tuple(kept))

        variant = workflow.rewritten(without)
        keeps_a_key = all(
            query.beside or not old.beside for old, query in zip(_queries(workflow), _queries(variant), strict=True)
        )
        if variant != workflow and keeps_a_key and q.Variable(name=parameter.name) not in variant.parts(q.Variable):
            variants.append(variant.but(parameters=tuple(p for p in workflow.parameters if p is not parameter)))
    return variants


def _queries(workflow: w.Workflow) -> list[q.Query]:
    return [read.query for read in workflow.parts(q.Read)] + [act.target for act in workflow.parts(w.Act) if act.target]


def _merged(general: Draft, other: Draft, names: Names, called: set[str]) -> Draft:
    theirs = _renamed(_best(other), names)
    given = {parameter.name for parameter in theirs.parameters if parameter.required}
    if given != {p.name for p in _best(general).parameters if p.required} and _best(general).behaviour in called:
        given = {parameter.name for parameter in _best(general).parameters}  # its callers know it as it is

    def widened(workflow: w.Workflow) -> w.Workflow:
        return workflow.but(
            wordings=tuple(dict.fromkeys(workflow.wordings + theirs.wordings)),
            keywords=tuple(dict.fromkeys(workflow.keywords + theirs.keywords)),
            pitfalls=workflow.pitfalls or theirs.pitfalls,
            parameters=tuple(p if p.name in given else p.but(required=False) for p in workflow.parameters),
        )

    def cases(side: str) -> tuple[Case, ...]:
        own = [c.but(arguments={names.get(n, n): v for n, v in c.arguments.items()}) for c in getattr(other, side)]
        return tuple({(c.recording, c.span): c for c in (*own, *getattr(general, side))}.values())

    explanations = tuple(each.but(workflow=widened(each.workflow)) for each in general.explanations)
    merged = {*general.merged, *other.merged, _best(other).behaviour, _best(general).behaviour}
    trained = {case.task for case in general.sources}
    held_out = tuple(case for case in cases("held_out") if case.task not in trained)
    held = {case.task for case in held_out}
    return general.but(
        explanations=explanations,
        sources=tuple(case for case in cases("sources") if case.task not in held),
        held_out=held_out,
        counterexamples=cases("counterexamples"),
        left_out=None if general.left_out is None else (*general.left_out, *(other.left_out or ())),
        detours=tuple(sorted({*general.detours, *other.detours})),
        merged=tuple(sorted(merged - {explanations[0].workflow.behaviour})),
    )
