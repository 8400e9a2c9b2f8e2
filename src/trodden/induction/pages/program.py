"""Puts the slots together into whole programs, and ranks those."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.induction import thresholds
from trodden.induction.demonstration import Demonstration
from trodden.induction.pages.calls import call_slots
from trodden.induction.pages.moves import Move
from trodden.induction.pages.plan import Option, Slot, Trace, in_order
from trodden.induction.pages.results import returned
from trodden.induction.pages.signs import Sign, sign_on_page
from trodden.induction.pages.steps import page_slots
from trodden.induction.pages.untargeted import untargeted_slots
from trodden.induction.pages.windows import window_of
from trodden.induction.synthesis.terms import after, terms_for


def programs(head: w.Workflow, demonstrations: Sequence[Demonstration], writers: frozenset[str]) -> list[w.Workflow]:
    """`head` with steps: first the likeliest program, then those that differ from it in one place."""
    names = [parameter.name for parameter in head.parameters]
    traces = [Trace.of(case, each, names) for case, each in enumerate(demonstrations[: thresholds.MOST_INSTANCES])]
    terms = terms_for([trace.demonstration.arguments for trace in traces])
    calls = call_slots(traces, terms, writers)
    results = returned(traces, after([step for slot in calls for step in slot.options[0].steps], terms))
    writes = any(tool.writes for slot in calls for step in slot.options[0].steps for tool in step.parts(w.UseTool))
    asked = not writes and all(trace.demonstration.is_question for trace in traces)
    read = {variable.name for result in results[:1] for variable in result.parts(q.Variable)}
    kinds = [calls, page_slots(traces, terms, bool(results) or asked, read), untargeted_slots(traces, terms)]
    slots = [slot for kind in kinds for slot in kind]
    slots = in_order(slots) if sum(map(bool, kinds)) > 1 else slots
    if not slots:
        return []
    last_window = window_of(
        trace.demonstration.last_page for trace in traces if trace.demonstration.recording.last_page
    )
    sign = _sign(slots, traces, terms)
    signs = tuple(filter(None, [last_window, sign.condition if sign and sign.is_news else None]))
    slots = _branched(slots, len(traces))
    if not results and asked:  # ending with no answer would be a false "done"
        slots.append(Slot([Option((w.Open(question="What is the answer, by what was found?", into="answer"),))]))
        results = [q.Variable(name="answer")]
    best = [slot.options[0] for slot in slots]
    choices: list[tuple[list[Option], Any]] = [(best, result) for result in results] or [(best, None)]
    for rank in range(1, max(len(slot.options) for slot in slots)):
        others = [(place, slot.options[rank]) for place, slot in enumerate(slots) if rank < len(slot.options)]
        choices += [([*best[:place], option, *best[place + 1 :]], choices[0][1]) for place, option in others]
    choices.insert(1, ([slot.options[-1] if _is_lean(slot) else slot.options[0] for slot in slots], choices[0][1]))
    built = {}
    for options, result in choices:
        steps = tuple(step for option in options for step in option.steps)
        if steps and sign and not (sign.is_news or last_window):
            steps = (*steps[:-1], steps[-1].but(expect=sign.condition))
        interruptions = tuple(step for option in options for step in option.interruptions)
        workflow = head.but(steps=steps, interruptions=interruptions, returns=result, done_when=signs)
        built[workflow.behaviour] = workflow
    return [workflow for workflow in built.values() if workflow.steps][: thresholds.MOST_PROGRAMS]


def _branched(slots: list[Slot], cases: int) -> list[Slot]:
    """Conditional steps of which every recording took just one are branches. With none to take, the run stops."""
    for first in range(len(slots)):
        taken: dict[int, list[Move]] = {}
        branches: list[w.If] = []
        for slot in slots[first:]:
            step, *others = slot.options[0].steps or [None]
            if not isinstance(step, w.If) or others or step.otherwise or taken.keys() & slot.hits.keys():
                break
            branches.append(step)
            taken |= slot.hits
        if len(branches) > 1 and len(taken) >= thresholds.ALL_BUT_SLIPS * cases:
            last = branches.pop()
            steps = (last.then[0].but(when=last.condition), *last.then[1:])
            for branch in reversed(branches):
                steps = (branch.but(otherwise=steps),)
            return [*slots[:first], Slot([Option(steps)], taken), *_branched(slots[first + len(branches) + 1 :], cases)]
    return slots


def _is_lean(slot: Slot) -> bool:
    return [step.do for step in slot.options[-1].steps] == [step.do for step in slot.options[0].steps]


def _sign(slots: list[Slot], traces: Sequence[Trace], terms: Sequence[Any]) -> Sign | None:
    for slot in reversed(slots):
        last = slot.options[0].steps[-1] if slot.options[0].steps else None
        if isinstance(last, w.UseTool) and last.writes:
            return None  # whether a call has worked is checked as it is made
        if last and any(act.writes for act in last.parts(w.Act)):
            return sign_on_page(traces, {case: moves[-1] for case, moves in slot.hits.items()}, terms)
    return None
