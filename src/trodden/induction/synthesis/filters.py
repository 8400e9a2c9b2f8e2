"""The filters that a query on some rows could have."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from statistics import fmean
from typing import Any

from trodden.core import query as q
from trodden.induction import costs, thresholds
from trodden.induction.app_model.rows import name_of
from trodden.induction.app_model.tables import terms_of
from trodden.induction.app_model.vocabulary import stems_of
from trodden.induction.calls import cues
from trodden.induction.synthesis.lesson import Lesson
from trodden.induction.synthesis.sources import Filter, Source
from trodden.induction.synthesis.terms import Term, is_amount
from trodden.text.values import read_date, read_moment
from trodden.text.words import folded, spelled, words

Option = tuple[q.Operator, Term, float]
SAMPLE = 200  # rows of a list, by which the type of a column is told


def filters_of(source: Source) -> list[Filter]:
    if (key := ("filters", source, len(source.lesson.terms))) not in source.lesson.memo:  # a new term gives new ones
        source.lesson.memo[key] = [] if source.name in source.lesson.kinds else list(_filters(source))
    filters: list[Filter] = source.lesson.memo[key]
    return filters


def _filters(source: Source) -> Iterator[Filter]:
    lesson = source.lesson
    distinct = list({id(rows): rows for rows in source.rows if rows}.values())
    for column in source.columns:
        cells = [row[column] for rows in distinct for row in rows.rows[:SAMPLE] if row.get(column) is not None]
        is_id = words(name_of(column))[-1:] == ["id"]
        for op, term, cost in _options(lesson, cells) if cells else ():
            if is_id and op != "like":
                continue
            kept = tuple(
                kept_by(rows, column, op, value) for rows, value in zip(source.rows, lesson.values(term), strict=True)
            )
            is_now = term.value in (q.Clock(), q.Day(of=q.Clock()))
            uses = lesson.needs(term.names) | (lesson.implied & {f"@{op}"} if is_now else set())
            given = uses & lesson.kinds.keys()
            narrows = any(rows and found != rows.everything for rows, found in zip(source.rows, kept, strict=True))
            if any(kept) and (narrows or uses & lesson.implied or (given and op == "like")) and source.name not in uses:
                is_check = op == "like" and bool(given) and given <= source.uses and not narrows
                unflowed = sum(_has_not_flowed(lesson, name, source.tool) for name in given) * costs.UNFLOWED
                is_check |= op == "like" and _was_asked_for(source, term)
                yield Filter(
                    column, op, term, costs.IDENTITY_CHECK if is_check else cost + term.cost + unflowed, kept, uses
                )


def kept_by(rows: Any, column: str, op: str, value: Any) -> int:
    if rows is None or value is None:
        return rows.everything if rows else 0
    found = 0
    for option in value if isinstance(value, list) else [value]:
        found |= rows.matching(column, op, spelled(option))
    return found


def _was_asked_for(source: Source, term: Term) -> bool:
    """Whether most successes had the tool filter by this constant. It then stays, though no recording needed it."""
    if not isinstance(term.value, q.Constant):
        return False
    episodes = [episode for each in source.lesson.successes for episode in each.task.successes]
    own = ([call for call in each.calls if call.operation.name == source.tool and not call.failed] for each in episodes)
    asked = [any(term.value.value in call.arguments.values() for call in calls) for calls in own if calls]
    return sum(asked) >= max(thresholds.OFTEN * len(episodes), thresholds.WITNESSES)


def _has_not_flowed(lesson: Lesson, name: str, tool: str) -> bool:
    """Agents gave it to other tools, and never to this one."""
    places = lesson.procedure.places[name]
    return lesson.kinds[name] in ("text", "date") and bool(places) and all(place[0] != tool for place in places)


def _options(lesson: Lesson, cells: list[Any]) -> Iterator[Option]:
    first = spelled(cells[0])
    terms = [term for term in lesson.terms if term.kind or term.is_read]
    if read_moment(first):
        options = _in_time(terms, not read_date(first), first[4] == "-", lesson.says({"ago", "exactly"}))
        yield from ((op, term, cost + _against_the_words(lesson, op, term)) for op, term, cost in options)
        return
    if all(is_amount(spelled(cell)) for cell in cells[: thresholds.MOST_TERMS]):
        for term in (term for term in terms if term.kind == "number"):
            yield "like", term, costs.FILTER
            yield from ((op, term, costs.FILTER + costs.LOOSE_FILTER) for op in ("above", "below"))
            yield from (
                (op, term, costs.FILTER + costs.LOOSE_FILTER + costs.STRICT_BOUND) for op in ("at_least", "at_most")
            )
    elif closed := terms_of(cells) or (isinstance(cells[0], bool) and (True, False)):
        yield from _by_terms(lesson, terms, closed)
    for term in (term for term in terms if term.kind == "text" or (term.is_read and not term.kind)):
        yield "like", term, costs.FILTER
        if not term.is_read and isinstance(cells[0], str):
            yield "includes", term, costs.FILTER + costs.LOOSE_FILTER


def _against_the_words(lesson: Lesson, op: q.Operator, term: Term) -> float:
    if not term.names:
        return costs.UNASKED_CLOCK * (not lesson.says(cues.OF_TIME))
    reaches_ahead = any(isinstance(shift.by, q.Variable) and not shift.back for shift in term.value.parts(q.Shift))
    return costs.BEYOND_THE_SPAN * (reaches_ahead and op in ("at_least", "above") and lesson.ways == {"ahead"})


def _in_time(terms: list[Term], has_time: bool, is_iso: bool, says_ago: bool) -> Iterator[Option]:
    for term in terms:
        if term.kind == "day":
            # "The last 3 days" are a span, and "3 days ago" is a day.
            as_a_day = costs.SPAN_AS_A_DAY * (isinstance(term.value, q.Shift) and bool(term.names) and not says_ago)
            yield "starts" if is_iso else "like", term, costs.FILTER + as_a_day
            yield from (("at_least", term, costs.FILTER), ("below", term, costs.FILTER))
            if has_time:
                end = q.Join(pieces=(term.value, q.Constant(value=" 23:59:59")))
                cost = costs.FILTER + costs.STRICT_BOUND + (as_a_day if getattr(term.value, "back", False) else 0)
                yield "at_most", Term(end, term.cost, kind="moment"), cost
            else:
                yield from ((op, term, costs.FILTER + costs.STRICT_BOUND) for op in ("above", "at_most"))
        elif term.kind == "moment" and has_time:
            yield from (("at_least", term, costs.FILTER), ("below", term, costs.FILTER))
            yield from ((op, term, costs.FILTER + costs.STRICT_BOUND) for op in ("above", "at_most"))


def _by_terms(lesson: Lesson, terms: list[Term], closed: tuple[Any, ...]) -> Iterator[Option]:
    chosen = [term for term in terms if term.kind == "choice" and set(lesson.values(term)) - {None} <= set(closed)]
    chosen = list({tuple(lesson.values(term)): term for term in reversed(chosen)}.values())
    for term in chosen:
        yield "like", term, costs.FILTER
        if lesson.says(cues.EXCEPTIONS):
            yield "not", term, costs.FILTER + costs.LOOSE_FILTER
    for one, other in combinations(chosen, 2):
        if one.names != other.names:
            yield "like", Term(q.Items(items=(one.value, other.value)), one.cost + other.cost), costs.FILTER
    spellings = {folded(spelled(value)) for value in closed}
    unasked = fmean(not spellings & each for each in lesson.passed)
    for value in closed:
        said = all(stems_of(spelled(value)) <= stems_of(each.task.request) for each in lesson.instances)
        cost = costs.MENTIONED_FILTER if said else costs.CONSTANT_FILTER + costs.UNASKED_COLUMN * unasked
        asked = fmean(folded(spelled(value)) in each for each in lesson.passed) * (not said)
        yield "like", Term(q.Constant(value=value)), cost - costs.ASKED_VALUE * asked
        if len(closed) > 2:
            yield "not", Term(q.Constant(value=value)), cost + costs.LOOSE_FILTER
