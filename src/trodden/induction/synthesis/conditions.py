"""Finds what decides whether a branch is taken."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from trodden.core import query as q
from trodden.core.evaluate import Scope
from trodden.induction import costs, thresholds
from trodden.induction.synthesis.lesson import Instance, Lesson
from trodden.induction.synthesis.sources import Selection
from trodden.induction.synthesis.terms import variables_in


@dataclass(frozen=True)
class Stakes:
    """For each instance, what it costs to take the branch and to pass it over."""

    taking: Sequence[float]
    passing: Sequence[float]
    unused: Collection[str]  # values of the request that only the condition could use
    selections: Sequence[Selection] = ()  # those that the branch makes
    is_second: bool = False  # it is the one for when the request's condition does not hold

    @property
    def reversed(self) -> Stakes:
        return replace(self, taking=self.passing, passing=self.taking)


@dataclass(frozen=True, eq=False)
class Guard:
    condition: q.Condition
    cost: float
    holds: tuple[bool | None, ...]  # in each instance; None where the recordings do not show
    unsure: tuple[bool, ...]
    uses: frozenset[str]
    is_total: bool = True  # whatever does not meet it is known to go the other way
    expects: q.Condition | None = None  # without which the recordings do not show which way to go

    @classmethod
    def of(cls, lesson: Lesson, condition: q.Condition, cost: float, is_total: bool = True) -> Guard:
        uses = lesson.needs(variables_in(condition))
        holds = tuple(Scope(each.variables).decides(condition) for each in lesson.instances)
        unsure = tuple(bool(uses & each.unsure) for each in lesson.instances)
        return cls(condition, cost + costs.CONDITION, holds, unsure, uses, is_total)

    @property
    def negated(self) -> Guard:
        holds = tuple(None if each is None else not each for each in self.holds)
        return replace(self, condition=q.Not(condition=self.condition), holds=holds)


def guards(lesson: Lesson, stakes: Stakes) -> list[Guard]:
    """The best few."""

    def rank(guard: Guard) -> float:
        lost = 0.0
        for holds, unsure, taking, passing in zip(
            guard.holds, guard.unsure, stakes.taking, stakes.passing, strict=True
        ):
            cost = max(taking, passing) if holds is None else taking if holds else passing
            lost += min(cost, costs.CANNOT_TELL) if holds is None or unsure else cost
        return guard.cost + lost - costs.UNUSED_VALUE * len(guard.uses.intersection(stakes.unused))

    found = [guard for hook in lesson.idioms.hooks("guards") for guard in hook(lesson, stakes)]
    # One that the request does not spell out must have been seen to go both ways.
    seen = (
        lesson.instances
        if lesson.procedure.is_conditional
        else lesson.successes
        if any(each.task.effect for each in lesson.successes)
        else lesson.instances
    )
    found = [each for each in found if is_stated(each, lesson) or _goes_both_ways(each, seen, lesson)]
    if lesson.procedure.is_conditional:  # no part of a stated condition is dropped
        stated = {name for name in lesson.tested if lesson.kinds.get(name) != "comparison"}
        found = [each for each in found if stated <= each.uses]
    return sorted(found, key=rank)[: thresholds.ALTERNATIVES]


def is_stated(guard: Guard, lesson: Lesson) -> bool:
    """The request gives its comparison, or says what to do where there is no such row and no success shows more."""
    is_shown = (lesson.is_negated and not lesson.procedure.effect) or (lesson.is_negated is False and lesson.otherwise)
    is_shown = is_shown and isinstance(guard.condition, q.Not)
    return bool(is_shown or any(guard.condition.parts(q.Relation)))


def _goes_both_ways(guard: Guard, seen: Sequence[Instance], lesson: Lesson) -> bool:
    """Where the request states it, a success whose rows the model may lack counts for the way that it went."""
    ways = {guard.holds[each.number] for each in seen}
    if lesson.procedure.is_conditional and lesson.procedure.effect:
        ways |= {bool(each.task.effect) for each in lesson.successes if guard.unsure[each.number]}
    return {True, False} <= ways
