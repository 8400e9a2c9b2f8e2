"""Conditions on single values: a status, an amount against the request's limit, or two amounts or days."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from trodden.core import query as q
from trodden.induction import costs, thresholds
from trodden.induction.synthesis.conditions import Guard, Stakes
from trodden.induction.synthesis.lesson import Lesson
from trodden.induction.synthesis.terms import Term
from trodden.safety.private import is_private


def guards(lesson: Lesson, stakes: Stakes) -> Iterator[Guard]:
    yield from (Guard.of(lesson, q.Given(name=name), -costs.UNASKED_CONDITION) for name in sorted(lesson.optional))
    read = [
        term
        for term in lesson.terms
        if term.is_read and not lesson.needs(term.names) & lesson.memo.get("writes", set())
    ]
    for term in read:
        found = [*_statuses(lesson, term), *_limits(lesson, term), *_orders(lesson, term)]
        # Of two statuses, "not the one" would take in a third that no recording had.
        is_varied = lesson.procedure.is_conditional or len(set(map(str, lesson.values(term)))) > 2
        yield from (*found, *(each.negated for each in found if each.is_total or is_varied))


def _statuses(lesson: Lesson, term: Term) -> Iterator[Guard]:
    values = [value for value in lesson.values(term) if isinstance(value, str | bool)] if not term.kind else []
    for value in dict.fromkeys(values) if len(set(values)) <= thresholds.MOST_TERMS else ():
        if isinstance(value, bool) or not is_private(value, values.count(value)):
            condition = q.Compare(left=term.value, op="like", right=q.Constant(value=value))
            yield Guard.of(lesson, condition, term.cost + costs.MENTIONED_FILTER, is_total=isinstance(value, bool))
    for other in (other for other in lesson.terms if values and not other.is_read and other.kind in ("text", "choice")):
        if set(lesson.values(other)) & set(values):
            yield Guard.of(lesson, q.Compare(left=term.value, op="like", right=other.value), term.cost + other.cost)


def _limits(lesson: Lesson, term: Term) -> Iterator[Guard]:
    for relation, limit in product(lesson.named("comparison"), lesson.named("number")) if term.kind == "number" else ():
        condition = q.Relation(left=term.value, relation=q.Variable(name=relation), right=q.Variable(name=limit))
        yield Guard.of(lesson, condition, term.cost)


def _orders(lesson: Lesson, term: Term) -> Iterator[Guard]:
    """Where no recording had the two equal, nothing shows what to do then."""
    kinds = {"number": ("number",), "day": ("day", "moment"), "moment": ("day", "moment")}.get(term.kind, ())
    for other in (other for other in lesson.terms if other.kind in kinds and other is not term):
        pairs = list(zip(lesson.values(term), lesson.values(other), strict=True))
        unequal = q.Compare(left=term.value, op="not", right=other.value) if all(a != b for a, b in pairs) else None
        for op in ("above", "below"):
            guard = Guard.of(
                lesson,
                q.Compare(left=term.value, op=op, right=other.value),
                term.cost + other.cost + costs.LOOSE_FILTER,
            )
            if len({guard.holds[each.number] for each in lesson.successes}) > 1:
                yield replace(guard, expects=unequal)
