"""The search for a procedure's programs: its reads, then its writes or its answer, then what decides between them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.induction import costs, thresholds
from trodden.induction.app_model import Operation
from trodden.induction.calls import cues
from trodden.induction.synthesis.answers import answers, whole_result
from trodden.induction.synthesis.assembly import assembled
from trodden.induction.synthesis.conditions import Guard, Stakes, guards, is_stated
from trodden.induction.synthesis.lesson import Finding, Instance, Lesson
from trodden.induction.synthesis.programs import Body, Branch, Program
from trodden.induction.synthesis.reads import earliness, expose, learn_reads
from trodden.induction.synthesis.statements import Calls, Statement, statements
from trodden.induction.synthesis.steps import noun_of
from trodden.text.results import leaves
from trodden.text.words import spelled

NEAR = 0.1  # a program that costs no more than this above the best is kept for live trials to choose from


class Synthesis(q.Data):
    workflows: tuple[w.Workflow, ...]  # best first, with no words on them yet
    size: float
    misfit: float
    fit: float  # the share of the successes that it reproduces
    statements: int
    guards: int
    answers: bool
    detours: tuple[str, ...]


def synthesise(lesson: Lesson, most: int) -> Synthesis | None:
    """`most` limits the programs that are written out."""
    if not lesson.successes:
        return None
    learn_reads(lesson)
    found = sorted((each for each in _programs(lesson) if each.is_sound), key=lambda each: each.cost)
    if not found:
        return None
    best = found[0]
    near = [each for each in found if each.cost <= best.cost + NEAR and each.detours == best.detours]
    return Synthesis(
        workflows=tuple(map(assembled, near[:most])),
        size=best.size,
        misfit=sum(best.losses),
        fit=fmean(best.losses[each.number] < costs.STOP for each in lesson.successes),
        statements=len(best.statements),
        guards=sum(branch.guard is not None for branch in best.branches),
        answers=best.returns is not None,
        detours=tuple(sorted(best.detours)),
    )


def _programs(lesson: Lesson) -> Iterator[Program]:
    shares = {
        name: sum(name in _written(each) for each in lesson.successes) / len(lesson.successes)
        for name in lesson.procedure.effect
    }
    shares = {name: share for name, share in shares.items() if share}
    occasional = frozenset(name for name, share in shares.items() if share <= 1 / 2 and not _is_needed(lesson, name))
    is_conditional = lesson.procedure.is_conditional
    if not is_conditional and occasional == shares.keys() and not _is_for_writing(lesson, occasional):
        yield from (
            Program(lesson, returns=each, detours=occasional) for each in answers(lesson) or whole_result(lesson)
        )
    alternatives = _cover(lesson)
    returns = next(iter(answers(lesson, after_a_write=True)), None) if alternatives else None
    writers = sum(bool(each.task.effect) for each in lesson.successes) / len(lesson.successes)
    occasional = frozenset(
        name for name, share in shares.items() if share <= writers / 2 and not _is_needed(lesson, name)
    )
    detours = occasional if occasional != shares.keys() and not is_conditional else frozenset()
    # Rewards err now and then, so a write that one success alone made, and that nothing explains, may be no part of it.
    odd = [each for each in alternatives if each[0].open and len(each[0].calls) == 1 < len(lesson.successes) - 1]
    without_detours = [each for each in alternatives if each[0].operation.name not in detours]
    options = [(alternatives, frozenset[str]()), *[(without_detours, detours)] * bool(detours)]
    options += [([each for each in alternatives if each not in odd], frozenset())] * bool(odd)
    for kept, left_out in options:
        best = tuple(each[0] for each in kept)
        bodies = [best, *((*best[:at], other, *best[at + 1 :]) for at, each in enumerate(kept) for other in each[1:])]
        found = _arranged(lesson, bodies, left_out) if best else _half_programs(lesson)
        yield from (each if each.branches else replace(each, returns=returns) for each in found)


def _written(instance: Instance) -> set[str]:
    return {call.operation.name for call in instance.task.effect}


def _is_needed(lesson: Lesson, name: str) -> bool:
    """Whether, where one success of a task made this write, the others did too. It is then no detour."""
    others = []
    for task in (each.task for each in lesson.successes if name in _written(each)):
        others += [any(call.operation.name == name for call in task.effects[each]) for each in task.successes[1:]]
    return sum(others) >= max(thresholds.WITNESSES, thresholds.NEARLY_ALL * len(others))


def _is_for_writing(lesson: Lesson, detours: frozenset[str]) -> bool:
    """Where many attempts tried to change something, a success that did not is no answer to a question."""
    episodes = [episode for each in lesson.instances for episode in each.task.failures]
    tried = sum(any(call.operation.writes and not call.failed for call in each.calls) for each in episodes)
    given = {
        spelled(value) for each in lesson.successes for call in each.task.effect for _, value in leaves(call.arguments)
    }
    return tried > (1 - thresholds.USUAL) * len(episodes) or bool(
        detours
        and len(given) > 1
        and lesson.kinds
        and any(value in given for each in lesson.successes for value in lesson.procedure.arguments[each.task].values())
    )


def _cover(lesson: Lesson) -> list[list[Statement]]:
    """Statements that between them make the successes' writes, each with its alternatives."""
    left: dict[Operation, Calls] = defaultdict(lambda: defaultdict(list))
    for instance in lesson.successes:
        for call in instance.task.effect:
            left[call.operation][instance].append(call)
    found: list[list[Statement]] = []
    stated = lesson.tested & lesson.kinds.keys() if lesson.procedure.is_conditional else set()
    unused = lesson.given - {name for name in stated if lesson.kinds[name] != "text"}  # the condition uses those
    while left and len(found) < thresholds.MOST_STATEMENTS:
        operation = min(left, key=lambda each: (earliness(left[each]), each))
        calls = left.pop(operation)
        alternatives = statements(lesson, calls, unused)
        best = alternatives[0]
        made = {each: own if best.is_loop else own[:1] for each, own in best.calls.items()}
        into = lesson.define(Finding(noun=noun_of(operation)))
        found.append([replace(each, into=into) for each in alternatives])
        unused -= lesson.needs(best.names) - lesson.repeated
        rest = {
            each: kept
            for each, own in calls.items()
            if (kept := [call for call in own if call not in made.get(each, ())])
        }
        is_noise = len(rest) <= (1 - thresholds.NEARLY_ALL) * len(calls) or (
            best.selection and not rest.keys() & made.keys() and len(rest) <= (1 - thresholds.USUAL) * len(calls)
        )
        if rest and not best.open and not (is_noise and (best.selection or not lesson.procedure.is_conditional)):
            left[operation] = rest
        if not best.is_loop and _leads_on(made):
            lesson.memo.setdefault("writes", set()).add(into)
            expose(
                lesson,
                into,
                [made[each][0].layout if each in made else None for each in lesson.instances],
                0,
                operation.name,
            )
            learn_reads(lesson, after_a_write=True)
    return found


def _leads_on(made: Calls) -> bool:
    """Whether later calls, or the answers, use what a write gave back."""
    used = 0
    for instance, (call,) in made.items():
        episode = instance.task.successes[0]
        given = {spelled(value) for _, value in leaves(call.arguments)}
        fresh = {
            spelled(value)
            for value in call.layout.fields.values()
            if not str(value).isalpha() and " " not in str(value)
        } - given
        later = {
            spelled(value) for each in episode.calls if each.number > call.number for _, value in leaves(each.arguments)
        }
        used += bool(fresh & later) or any(map(instance.task.answers[episode].cites, fresh))
    return used >= thresholds.NEARLY_ALL * len(made)


def _arranged(lesson: Lesson, bodies: Sequence[Body], detours: frozenset[str]) -> Iterator[Program]:
    """Statements that only some successes made go under a condition, as all do where the request says "if"."""
    is_forced = lesson.procedure.is_conditional and "conditions" in lesson.idioms
    if not is_forced:
        yield from (Program(lesson, body, detours=detours) for body in bodies)
    everyone = len(lesson.successes)
    places = [at for at, each in enumerate(bodies[0]) if len(each.calls) < everyone and (is_forced or not each.is_loop)]
    places = places or (list(range(len(bodies[0]))) if is_forced else [])
    groups = _exclusive(bodies[0], places)
    if not groups or (not is_forced and any(bodies[0][at].open for at in places)):
        return

    def split(body: Body) -> tuple[Body, list[Body]]:
        return tuple(each for at, each in enumerate(body) if at not in places), [
            tuple(body[at] for at in group) for group in groups
        ]

    bodies = sorted(bodies, key=lambda body: _cost_where_made(lesson, body, places, detours))[: thresholds.ALTERNATIVES]
    always, parts = split(bodies[0])
    for chosen in _guard_sets(Program(lesson, always, tuple(Branch(None, part) for part in parts), detours=detours)):
        for body in bodies:
            always, parts = split(body)
            branches = tuple(Branch(guard, part) for guard, part in zip(chosen, parts, strict=True))
            program = Program(lesson, always, branches, detours=detours)
            is_shown = chosen[-1] is None or _has_idle(lesson, parts)
            is_open = not is_shown and (len(chosen) > 1 or bool(lesson.otherwise) or lesson.says(cues.ELSE))
            yield from [] if is_open else [program]
            if not is_shown and (is_open or lesson.kinds.keys() - program.uses) and "half programs" in lesson.idioms:
                yield replace(program, branches=(*branches, Branch(None, None)))


def _has_idle(lesson: Lesson, bodies: Sequence[Body | None]) -> bool:
    """Whether some success took none of these branches."""
    made = {instance for body in bodies for statement in body or () for instance in statement.calls}
    is_idle = (
        not each.task.effect or not lesson.procedure.is_conditional for each in lesson.successes if each not in made
    )
    return any(is_idle) and "empty successes" in lesson.idioms


def _cost_where_made(lesson: Lesson, body: Body, places: Sequence[int], detours: frozenset[str]) -> float:
    program = Program(lesson, (), (Branch(None, body),), detours=detours)
    taken = (tuple(s for at, s in enumerate(body) if at not in places or each in s.calls) for each in lesson.successes)
    losses = (program.loss(each, own) for each, own in zip(lesson.successes, taken, strict=True))
    return sum(each.cost for each in body) + sum(losses) - len(program.uses & lesson.kinds.keys()) / 10


def _exclusive(body: Body, places: Sequence[int]) -> list[list[int]]:
    """Statements that some success made together are of one branch."""
    groups: list[list[int]] = []
    for at in places:
        meeting = [
            group for group in groups if any(body[at].calls.keys() & body[other].calls.keys() for other in group)
        ]
        groups = [
            *(group for group in groups if group not in meeting),
            sorted([at, *(each for group in meeting for each in group)]),
        ]
    return sorted(groups)


def _guard_sets(program: Program) -> Iterator[tuple[Guard | None, ...]]:
    """For each branch its guard. The last needs none if it is all that the one before leaves over."""
    lesson, bodies = program.lesson, [branch.body for branch in program.branches]
    unused, found = (
        lesson.tested if lesson.procedure.is_conditional else lesson.given - program.uses,
        list[list[Guard]](),
    )
    has_idle = _has_idle(lesson, bodies)
    for at, body in enumerate(bodies):
        others = [*bodies[at + 1 :], *([()] if has_idle or at == len(bodies) - 1 else [])]
        is_left = [not any(guard[0].holds[each.number] for guard in found) for each in lesson.instances]
        taking = [program.loss(each, body) * left for each, left in zip(lesson.instances, is_left, strict=True)]
        passing = [
            min(program.loss(each, other) for other in others) * left
            for each, left in zip(lesson.instances, is_left, strict=True)
        ]
        own = [each.selection for each in body or () if each.selection]
        is_second = any(lesson.needs(each.names) & lesson.otherwise for each in body or ())
        if (
            found
            and at == len(bodies) - 1
            and not has_idle
            and (found[-1][0].is_total or lesson.procedure.is_conditional)
        ):
            yield from ((first, *(each[0] for each in found[1:]), None) for first in found[0])
            return
        found.append(guards(lesson, Stakes(taking, passing, unused, own, is_second)))
        if not found[-1]:
            return
    yield from ((first, *(each[0] for each in found[1:])) for first in found[0])


def _half_programs(lesson: Lesson) -> Iterator[Program]:
    """No success wrote anything. That still shows when nothing is needed, if other tasks are seen to need something."""
    is_a_question = not any(each.writes for each in lesson.operations) and not lesson.procedure.is_conditional
    if "half programs" not in lesson.idioms or is_a_question:
        return
    program, failed = Program(lesson), [each for each in lesson.instances if not each.task.successes]
    taking, passing = ([program.loss(each, body) for each in lesson.instances] for body in (None, ()))
    for guard in guards(lesson, Stakes(taking, passing, lesson.tested)):
        if isinstance(guard.condition, q.Not) and not lesson.procedure.is_conditional:
            continue  # an order without an "if" is about rows that there are
        if guard.uses & lesson.kinds.keys() and (
            is_stated(guard, lesson) or any(guard.holds[each.number] for each in failed)
        ):
            yield Program(lesson, branches=(Branch(guard, None),))
