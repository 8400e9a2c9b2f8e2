"""A read that was repeated: page after page, or until something had finished."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.induction.moves import Move
from trodden.induction.synthesis.conditions import separating
from trodden.induction.synthesis.plan import Option, Slot, Trace
from trodden.induction.synthesis.terms import Term
from trodden.induction.synthesis.values import explain
from trodden.text.words import spelled

MOST_PAGES = 100
MOST_POLLS = 40


def paging(slot: Slot, made: dict[int, list[Move]], traces: list[Trace], terms: Sequence[Term]) -> Slot | None:
    """A read that was repeated with a cursor from its own last result, or with the next page's number.

    The loop's goal is left as a constant: `with_goals` puts in what the following step looks for.
    """
    step = slot.options[0].steps[-1]
    if not isinstance(step, w.UseTool) or step.writes:
        return None
    pairs = [(t, a, b) for t in traces for a, b in zip(made.get(t.case, []), made.get(t.case, [])[1:], strict=False)]
    changed = {
        name for _, a, b in pairs for name, value in b.step.arguments.items() if a.step.arguments.get(name) != value
    }
    if len(changed) != 1:
        return None
    name = changed.pop()
    if len({spelled(moves[0].step.arguments.get(name)) for moves in made.values()}) > 1:
        return None  # every reading of a list begins at the same place; this goes from one record to another
    needs = [t.need(b.step.arguments.get(name), b, **{step.into: a.result}) for t, a, b in pairs]
    before: tuple[w.WorkflowStep, ...] = ()
    inside: tuple[w.WorkflowStep, ...] = ()
    found = [each for each in explain(needs, terms, len(traces)) if len(each.hits) == len(needs)]
    steps: set[tuple[Any, Any]] = {(b.step.arguments.get(name), a.step.arguments.get(name)) for _, a, b in pairs}
    if following := next(
        (f.value for f in found if any(query.source == step.into for query in f.value.parts(q.Query))), None
    ):
        again = step.but(arguments=step.arguments | {name: following})
    elif all(isinstance(new, int) and isinstance(old, int | None) for new, old in steps):
        strides = {new - old for new, old in steps if old is not None} or {1}
        if len(strides) > 1:
            return None
        stride, counter = strides.pop(), q.Variable(name=f"{step.into}_{name}")
        before = (w.Note(into=counter.name, value=q.Constant(value=min(new for new, _ in steps) - stride)),)
        inside = (w.Note(into=counter.name, value=q.Transform(name="plus", of=counter, option=str(stride))),)
        again = step.but(arguments=step.arguments | {name: counter})
    else:
        return None
    for trace in traces:
        if trace.case in made:
            trace.variables[step.into] = made[trace.case][-1].result
    until = w.Until(condition=q.Given(name=step.into), steps=(*inside, again), limit=MOST_PAGES)
    return Slot([Option((*slot.options[0].steps, *before, until))], made)


def with_goals(steps: tuple[w.WorkflowStep, ...], returns: q.Value | None) -> tuple[w.WorkflowStep, ...]:
    """Paging goes on until the result holds what a later step takes from it."""
    done = list(steps)
    for place, step in enumerate(steps):
        if isinstance(step, w.Until) and isinstance(step.condition, q.Given):
            later = [read.query for part in (*steps[place + 1 :], returns) if part for read in part.parts(q.Read)]
            goal = next((query for query in later if query.source == step.condition.name), None)
            whole = goal is None or goal.pick != "one"  # the least, or all, of several pages cannot be told from one
            unsure = w.Open(question=f"Go through every page of {step.condition.name}. Is the first the only one?")
            done[place] = unsure if whole or goal is None else step.but(condition=q.Exists(query=goal))
    return tuple(done)


def polling(slot: Slot, traces: list[Trace]) -> Slot | None:
    """The same read, until its result was of the kind that ended the wait in every recording."""
    step = slot.options[0].steps[-1]
    if not isinstance(step, w.UseTool) or step.writes or len(slot.hits) < len(traces):
        return None
    last, earlier = (
        [t.need(None, move, **{step.into: move.result}) for t in traces for move in slot.hits[t.case][part]]
        for part in (slice(-1, None), slice(-1))
    )
    if not (finished := separating(last, earlier, [])):
        return None
    until = w.Until(condition=finished, steps=(step,), limit=MOST_POLLS, waits=True)
    return Slot([Option((*slot.options[0].steps, until))], slot.hits)
