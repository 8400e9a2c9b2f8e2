"""Conditions on rows: that there is one which meets some filters, or how many do."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from trodden.core import query as q
from trodden.core.index import ORDERS
from trodden.induction import costs, thresholds
from trodden.induction.synthesis.conditions import Guard, Stakes
from trodden.induction.synthesis.filters import filters_of
from trodden.induction.synthesis.lesson import Finding, Lesson
from trodden.induction.synthesis.queries import SURPLUS, Kept, narrowings
from trodden.induction.synthesis.sources import Filter, Selection, Source
from trodden.text.values import read_comparison

BEST = 3  # of each source and sense


def guards(lesson: Lesson, stakes: Stakes) -> Iterator[Guard]:
    yield from (_exists(replace(each, cost=0)) for each in stakes.selections)
    negated = None if lesson.is_negated is None else lesson.is_negated != stakes.is_second
    read = Counter({operation.name: tasks for operation, tasks in lesson.operations.items()})
    sources = [
        each
        for each in lesson.sources
        if each.name not in lesson.kinds and not each.uses & lesson.memo.get("writes", set())
    ]
    usual = max((read[each.tool] for each in sources), default=0)
    for source in (each for each in sources if 2 * read[each.tool] >= usual):
        found = [
            *(map(_exists, _best(source, stakes)) if not negated else ()),
            *((_exists(each).negated for each in _best(source, stakes.reversed)) if negated is not False else ()),
            *_counts(source, stakes),
        ]
        rarity = costs.SELDOM_READ * (1 - read[source.tool] / usual) if usual else 0
        yield from (replace(each, cost=each.cost + rarity) for each in found)


def _exists(selection: Selection) -> Guard:
    count = _count(replace(selection, pick="any", by="") if selection.cost else selection)
    guard = Guard.of(
        selection.source.lesson, q.Compare(left=count, op="above", right=q.Constant(value=0)), selection.cost
    )
    return replace(guard, uses=guard.uses | selection.uses)


def _count(selection: Selection) -> q.Variable:
    lesson, every = selection.source.lesson, replace(selection, pick="all", by="")
    counts = [None if (rows := every.rows(each)) is None else len(rows) for each in lesson.instances]
    unsure = [
        not (count and selection.pick == "any") and not every.is_complete(each)
        for each, count in zip(lesson.instances, counts, strict=True)
    ]
    query = every.query(source=selection.source.variable(selection)).but(pick="one")
    return q.Variable(name=lesson.define(Finding(value=q.Read(query=query, take="count")), counts, unsure))


def _best(source: Source, stakes: Stakes) -> list[Selection]:
    """Filters that leave a row just where the branch should be taken."""
    lesson = source.lesson
    gains = [
        (at, passing - taking) for at, (taking, passing) in enumerate(zip(stakes.taking, stakes.passing, strict=True))
    ]
    wanted, unwanted = [(at, gain) for at, gain in gains if gain > 0], [(at, -gain) for at, gain in gains if gain < 0]

    def lost(kept: Kept) -> float:
        return sum(min(gain, costs.STOP) for at, gain in wanted if not kept[at])

    def loss(kept: Kept) -> float:
        return lost(kept) + SURPLUS * sum(gain * math.log2(1 + kept[at].bit_count()) for at, gain in unwanted)

    def rank(each: Selection, exactly: bool = False) -> float:
        missed = sum(
            min(gain, costs.CANNOT_TELL) if not exactly or not each.is_complete(lesson.instances[at]) else gain
            for at, gain in wanted
            if not each.kept[at]
        )
        wrong = sum(gain for at, gain in unwanted if each.kept[at])
        return each.cost + missed + wrong - costs.UNUSED_VALUE * len(each.uses.intersection(stakes.unused))

    others = {
        name
        for name, holes in lesson.procedure.holes.items()
        if name not in stakes.unused and (holes[0].is_quoted or holes[0].kind != "text")
    }
    allowed = max(costs.STOP, thresholds.OFTEN * lost((0,) * len(gains)))
    barred = others | lesson.memo.get("writes", set())
    viable = [each for each in filters_of(source) if lost(each.kept) <= allowed and not each.uses & barred]
    if not any(lesson.instances[at].task.successes for at, _ in wanted):
        viable = [each for each in viable if _is_backed(each, lesson)]
    found = sorted(narrowings(source, viable, loss, stakes.unused), key=rank)[: 3 * thresholds.BEAM]
    return sorted(found, key=lambda each: rank(each, exactly=True))[:BEST]


def _is_backed(each: Filter, lesson: Lesson) -> bool:
    """Where no success shows which rows count, a filter is one that the request asks for, or rules out one kind."""
    if isinstance(each.term.value, q.Clock) and lesson.tested & {*lesson.named("duration")}:
        return True  # the other end of "the last 3 days"
    is_mentioned = isinstance(each.term.value, q.Constant) and each.cost <= costs.MENTIONED_FILTER
    return bool(each.uses) or each.op == "not" or is_mentioned


def _counts(source: Source, stakes: Stakes) -> Iterator[Guard]:
    """As in "if she has more than 3 open tickets"."""
    lesson = source.lesson
    for relation, limit in product(
        lesson.named("comparison"), (name for name in lesson.named("number") if name in stakes.unused)
    ):
        tests = [
            (ORDERS.get(read_comparison(each.variables[relation] or "") or ""), each.variables[limit])
            for each in lesson.instances
        ]

        def loss(kept: Kept, tests: list = tests) -> float:  # type: ignore[type-arg]
            holds = (test and test(rows.bit_count(), number) for rows, (test, number) in zip(kept, tests, strict=True))
            return sum(
                taking if each else passing
                for each, taking, passing in zip(holds, stakes.taking, stakes.passing, strict=True)
            )

        if all(test and number is not None for test, number in tests):
            filters = [each for each in filters_of(source) if limit not in each.uses]
            found = narrowings(source, filters, loss, stakes.unused)
            for best in sorted(
                found,
                key=lambda each: (
                    each.cost + loss(each.kept) - costs.UNUSED_VALUE * len(each.uses.intersection(stakes.unused))
                ),
            )[:1]:
                condition = q.Relation(
                    left=_count(best), relation=q.Variable(name=relation), right=q.Variable(name=limit)
                )
                yield Guard.of(lesson, condition, best.cost + costs.AGGREGATE)
