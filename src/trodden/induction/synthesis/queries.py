"""Searches for the filters and the pick that give just the rows which the successes acted on."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import and_

from trodden.core import query as q
from trodden.induction import costs, thresholds
from trodden.induction.calls import cues
from trodden.induction.synthesis.filters import filters_of
from trodden.induction.synthesis.lesson import Lesson
from trodden.induction.synthesis.sources import Filter, Selection, Source
from trodden.text.values import read_moment
from trodden.text.words import spelled

SURPLUS = 0.15  # in the beam, for each halving that the rows still need
# What each operator pins down of its column, which no second filter can then.
_SIDES = {"above": ["low"], "at_least": ["low"], "below": ["high"], "at_most": ["high"], "not": ["neither"]}
_SIDES |= {op: ["low", "high"] for op in ("like", "starts", "includes")}
Kept = tuple[int, ...]


@dataclass(frozen=True)
class Target:
    """In one instance: for each value that is wanted, the rows that would give it; and rows that do no harm."""

    instance: int
    wanted: tuple[int, ...]
    harmless: int = 0


def narrowings(
    source: Source, filters: Sequence[Filter], loss: Callable[[Kept], float], unused: Collection[str]
) -> Iterator[Selection]:
    """Sets of filters, by a beam search. One that uses a value of the request which is still `unused` is favoured."""
    beam = [Selection(source, (), source.everything, cost=source.cost)]
    yield from beam if source.allows(()) else ()
    losses: dict[Kept, float] = {}
    given = {each: each.uses.intersection(source.lesson.kinds) for each in filters}
    # A value of the request seldom serves twice.
    prices = {
        each: each.cost + costs.REUSE * (each.cost > 0 and bool(given[each].difference(unused))) for each in filters
    }
    prices |= {
        each: min(each.cost, costs.IDENTITY_CHECK)
        for each in filters
        if given[each] & source.lesson.repeated and each.op == "like"
    }
    for _ in range(thresholds.MOST_FILTERS):
        grown: dict[object, tuple[float, int, Selection, Filter, Kept, float]] = {}
        for state in beam:
            known = state.uses.intersection(unused)
            barred = [
                frozenset().union(*(given[each] for each in state.filters)),
                {(each.column, side) for each in state.filters for side in _SIDES[each.op] if each.op != "not"},
            ]
            window = next((each.column for each in state.filters if _is_shifted_today(each)), None)
            for each in filters:
                if any((each.column, side) in barred[1] for side in _SIDES[each.op]) or (
                    given[each] & barred[0] and not _bounds_the_same(each, state)
                ):
                    continue
                price = costs.IDENTITY_CHECK if each.column == window and _is_now(each) else prices[each]
                kept, used = tuple(map(and_, state.kept, each.kept)), known | each.uses.intersection(unused)
                if kept == state.kept and price >= 0 and used == known:
                    continue
                if kept not in losses:
                    losses[kept] = loss(kept)
                promise = state.cost + price - costs.UNUSED_VALUE * len(used) + losses[kept]
                if promise < grown.get((kept, used), (math.inf,))[0]:
                    grown[kept, used] = promise, len(grown), state, each, kept, price
        best = sorted(grown.values(), key=lambda each: each[:2])[: 2 * thresholds.BEAM]
        states = [
            Selection(source, (*state.filters, each), kept, cost=state.cost + price)
            for _, _, state, each, kept, price in best
        ]
        yield from (state for state in states if source.allows(state.filters))
        beam = states[: thresholds.BEAM]


def _bounds_the_same(each: Filter, state: Selection) -> bool:
    """A date may give both ends of a span. A duration gives one, and the present is the other."""
    is_duration = any(state.source.lesson.kinds.get(name) == "duration" for name in each.uses)
    return not is_duration and any(other.column == each.column for other in state.filters)


def _is_shifted_today(each: Filter) -> bool:
    """As in "the last 3 days", which end now."""
    return isinstance(each.term.value, q.Shift) and each.term.value.of == q.Day(of=q.Clock()) and bool(each.term.names)


def _is_now(each: Filter) -> bool:
    return isinstance(each.term.value, q.Clock) and each.op in ("at_least", "below")


def selections(
    source: Source, column: str, targets: Sequence[Target], picks: Collection[str], unused: Collection[str]
) -> list[Selection]:
    """Best first. `column` has the wanted values, and `picks` is some of "one" and "all"."""
    lesson, positive = source.lesson, [each for each in targets if each.wanted]
    slips = int((1 - thresholds.NEARLY_ALL) * len(positive))

    def lost(kept: Kept) -> int:
        return sum(not all(kept[each.instance] & rows for rows in each.wanted) for each in positive)

    ways = list(_ways(source, targets, picks))

    def loss(kept: Kept) -> float:
        if (missing := lost(kept)) > slips:
            return math.inf
        surplus = min(sum(math.log2(1 + (kept[at] & rows).bit_count()) for at, rows in rivals) for _, _, rivals in ways)
        return missing * costs.CONTRADICTION + SURPLUS * surplus / len(targets)

    found: list[tuple[float, int, Selection, q.Pick, str, float]] = []
    viable = [each for each in filters_of(source) if lost(each.kept) <= slips]
    for state in narrowings(source, viable, loss, unused) if ways else ():
        bonus = costs.UNUSED_VALUE * len(state.uses.intersection(unused)) - lost(state.kept) * costs.CONTRADICTION
        for pick, by, rivals in ways:
            wrong = sum(bool(state.kept[at] & rows) for at, rows in rivals)
            if wrong <= slips + len(targets) - len(positive):
                cost = state.cost + _price(lesson, pick, source, by, positive)
                found.append((cost - bonus + wrong * costs.CONTRADICTION, len(found), state, pick, by, cost))
        for pick in _counted(lesson, state, column, positive) if "one" in picks else ():
            found.append(
                (state.cost + costs.RANKING - bonus, len(found), state, pick, column, state.cost + costs.RANKING)
            )
    best = sorted(found)[: thresholds.ALTERNATIVES]
    return [replace(state, pick=pick, by=by, cost=cost) for _, _, state, pick, by, cost in best]


def _ways(
    source: Source, targets: Sequence[Target], picks: Collection[str]
) -> Iterator[tuple[q.Pick, str, list[tuple[int, int]]]]:
    """Each pick, with the rows that the filters must take away for it to be right."""
    others = []
    for each in targets:
        rows = source.rows[each.instance]
        others.append((each.instance, (rows.everything if rows else 0) & ~each.harmless & ~_union(each.wanted)))
    if "all" in picks:
        yield "all", "", others
    if "one" not in picks or any(len(each.wanted) > 1 for each in targets):
        return
    yield "one", "", others
    for column in source.columns:
        for pick in ("least", "greatest"):
            rivals = []
            for each, (at, rest) in zip(targets, others, strict=True):
                rows = source.rows[at]
                ahead = rows.ahead_of(each.wanted[0], column, pick == "least") if rows and each.wanted else rest
                rivals.append((at, None if ahead is None else rest & ahead))
            if all(rows is not None for _, rows in rivals) and rivals != others and not column.endswith("id"):
                yield pick, column, rivals  # type: ignore[misc]


def _union(sets: Sequence[int]) -> int:
    found = 0
    for each in sets:
        found |= each
    return found


def _price(lesson: Lesson, pick: str, source: Source, by: str, positive: Sequence[Target]) -> float:
    if (key := ("price", pick, source, by, len(positive))) not in lesson.memo:
        said = {each: each in lesson.picks for each in cues.PICKS}
        said["one"] = not any(said.values())
        said["all"] |= any(len(each.wanted) > 1 for each in positive)
        is_opposite = bool(by) and (said["least"] or said["greatest"])
        against = (costs.CONTRADICTION if is_opposite else costs.AGAINST_THE_WORD) * (
            not said[pick] and "selector words" in lesson.idioms
        )
        cells = (row.get(by) for rows in source.rows if rows for row in rows.rows[:1])
        is_time = bool(read_moment(spelled(next(cells, ""))))
        doubt = costs.RANKING * (is_time != lesson.says(cues.IN_TIME))
        lesson.memo[key] = (
            against / (1 + (pick == "one")) + (costs.RANKING + doubt) * bool(by) + costs.STRICT_BOUND * (pick == "all")
        )
    return float(lesson.memo[key])


def _counted(lesson: Lesson, state: Selection, column: str, positive: Sequence[Target]) -> Iterator[q.Pick]:
    """The value that most rows have, or the fewest."""
    if "counted" not in lesson.memo:
        lesson.memo["counted"] = [
            pick for pick, said in (("commonest", {"most"}), ("rarest", {"fewest", "least"})) if lesson.says(said)
        ]
    for pick in lesson.memo["counted"]:
        for each in positive:
            rows, kept = state.source.rows[each.instance], state.kept[each.instance]
            own = (kept & each.wanted[0]).bit_count()
            if not rows or len(each.wanted) > 1 or len(rows.places(column)) * 2 > len(rows.rows):
                break
            counts = (
                (kept & ~each.wanted[0] & rows.matching(column, "is", value)).bit_count()
                for value in rows.places(column)
            )
            if not own or any(count and (count >= own if pick == "commonest" else count <= own) for count in counts):
                break
        else:
            yield pick
