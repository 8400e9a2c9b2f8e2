"""A page has changed, and someone finished the run that stopped there: that recording shows the control's new name."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from trodden.core import query as q
from trodden.core.evidence import Draft, Explanation
from trodden.core.index import Index
from trodden.core.workflow import Act, Workflow
from trodden.induction.demonstration import Demonstration
from trodden.induction.pages.moves import Move
from trodden.induction.pitfalls import worded_as
from trodden.induction.replay import Recorded, replay
from trodden.text.words import folded, spelled


@dataclass(frozen=True)
class Repair:
    demonstration: Demonstration
    targets: tuple[tuple[q.Query, q.Query], ...]  # as they were, and as they are now


def repairs_of(
    draft: Draft, demonstrations: Sequence[Demonstration], writers: frozenset[str], more_wordings: tuple[str, ...]
) -> list[Repair]:
    """From the recordings that came after the last one that it reproduces."""
    workflow = _testable(draft).workflow
    workflow = workflow.but(wordings=(*workflow.wordings, *more_wordings))
    dated = sorted((each for each in demonstrations if each.recording.time), key=lambda each: str(each.recording.time))
    later: list[Demonstration] = []
    for each in worded_as(workflow, reversed(dated)):
        if replay(workflow, each, writers).result == "right":
            since = each.recording.time
            found = (_repair(workflow, own, writers) for own in reversed(later) if own.recording.time != since)
            return [repair for repair in found if repair]
        later.append(each)
    return []


def repaired(draft: Draft, repairs: Sequence[Repair]) -> Draft:
    """The old target is still tried first, since other copies of the app may not have changed."""
    tested = _testable(draft)
    targets = list({str(pair): pair for repair in repairs for pair in repair.targets}.values())
    return draft.but(
        explanations=(tested.but(workflow=_with(tested.workflow, targets)),),
        sources=(*draft.sources, *(repair.demonstration.case for repair in repairs)),
    )


def _testable(draft: Draft) -> Explanation:
    return next(each for each in draft.explanations if not each.saw_held_out)


def _repair(workflow: Workflow, demonstration: Demonstration, writers: frozenset[str]) -> Repair | None:
    """The recording may begin at any step, as it does when it was started at the stop."""
    for start in range(len(workflow.steps)):
        rest, targets = workflow.but(steps=workflow.steps[start:]), list[tuple[q.Query, q.Query]]()
        while True:
            world = Recorded(demonstration)
            run = replay(_with(rest, targets), demonstration, writers, world=world)
            done = len(run.outcome.working_memory.completed)
            if run.result == "right" and targets:
                return Repair(demonstration, tuple(targets))
            step = rest.steps[done] if run.result == "stopped" and done < len(rest.steps) else None
            if not isinstance(step, Act) or not step.target or step.target in (old for old, _ in targets):
                break
            move = next((each for each in demonstration.moves if each not in world.used), None)
            if not (move and (new := next(_renamed(step.target, move, demonstration), None))):
                break
            targets.append((step.target, new))
    return None


def _renamed(old: q.Query, move: Move, demonstration: Demonstration) -> Iterator[q.Query]:
    """Only fixed marks are replaced. What ties the control to the request's record stays as it is."""
    if not (page := move.page):
        return
    given = [folded(spelled(value)) for value in demonstration.arguments.values()]
    tied = [match for match in old.where if any(match.parts(q.Variable)) or any(match.parts(q.Read))]
    for at in sorted(move.targets, key=lambda at: -move.targets[at]):
        kept = [match for match in old.where if match in tied or _has(page, at, match)]
        marks = {fact: value for fact in ("role", "called")[: 2 - bool(tied)] for value in page.fact(fact, at)[:1]}
        name = folded(marks.get("called", ""))
        if tied or (name and not any(map(str.isdigit, name)) and not any(value in name for value in given)):
            fresh = (q.Match(fact=fact, value=q.Constant(value=value)) for fact, value in marks.items())
            yield old.but(where=(*kept, *(match for match in fresh if match not in kept)), otherwise=None)


def _has(page: Index, at: int, mark: q.Match) -> bool:
    return any(page.matching(mark.fact, mark.op, spelled(each.value)) >> at & 1 for each in mark.parts(q.Constant))


def _with(workflow: Workflow, targets: Sequence[tuple[q.Query, q.Query]]) -> Workflow:
    def lastly(query: q.Query | None, others: list[q.Query]) -> q.Query | None:
        if query:
            return query.but(otherwise=lastly(query.otherwise, others))
        return lastly(others[0], others[1:]) if others else None

    return workflow.but(
        steps=tuple(
            step.but(target=lastly(step.target, [new for old, new in targets if old == step.target]))
            if isinstance(step, Act)
            else step
            for step in workflow.steps
        )
    )
