"""The first moment of a day at which a calendar has room."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from trodden.core import query as q
from trodden.core.times import interval
from trodden.induction import costs
from trodden.induction.app_model.rows import name_of
from trodden.induction.synthesis.filters import filters_of
from trodden.induction.synthesis.lesson import Lesson
from trodden.induction.synthesis.sources import Selection, Source
from trodden.induction.synthesis.terms import Term
from trodden.induction.synthesis.values import Need
from trodden.text.values import TIME, read_date, read_moment, read_time
from trodden.text.words import spelled, words

_ENDS = {"end", "ends", "until", "duration", "minutes", "length"}
_ASKING = {"free", "available", "slot", "earliest", "first", "soonest", "open", "gap"}


def findings(lesson: Lesson, needs: Sequence[Need]) -> Iterator[Term]:
    text = spelled(needs[0].value)
    if not read_moment(text) or read_date(text):
        return
    cost = costs.FREE_SLOT + costs.AGAINST_THE_WORD * (not lesson.says(_ASKING))
    for source in lesson.sources:
        for start, end in _intervals(source):
            for selection, day in _bookings(source, start, needs[0]):
                starts, ends = selection.term(start).value, selection.term(end).value
                for length in _lengths(lesson, needs[0]):
                    slot = q.FreeSlot(
                        starts=starts, ends=ends, day=day, hours=_hours(source, start, end), length=length
                    )
                    yield Term(
                        slot if text[10] == " " and len(text) > 16 else _spelled_like(slot, text),
                        cost + selection.cost - costs.FILTER,
                    )


def _intervals(source: Source) -> Iterator[tuple[str, str]]:
    row = next((rows.rows[0] for rows in source.rows if rows and rows.rows), {})
    ends = [column for column in row if _ENDS.intersection(words(name_of(column)))]
    for start in (column for column in row if column not in ends and not read_date(spelled(row[column]))):
        yield from ((start, end) for end in ends if interval(spelled(row[start]), spelled(row[end])))


def _bookings(source: Source, start: str, need: Need) -> Iterator[tuple[Selection, q.Value]]:
    """The rows of the slot's day: all of them where the read was for that day, else by a filter."""
    lesson = source.lesson
    days = [term for term in lesson.terms if term.kind == "day" and term.on(need.variables) == need.value[:10]]
    for day in sorted(days, key=lambda term: term.cost)[:1]:
        filters = [each for each in filters_of(source) if (each.column, each.op, each.term) == (start, "starts", day)]
        kept = filters[0].kept if filters else source.everything
        if source.allows(filters):
            yield Selection(source, tuple(filters), kept, cost=source.cost + day.cost + costs.FILTER), day.value


def _lengths(lesson: Lesson, need: Need) -> list[q.Value]:
    given: list[q.Value] = [q.Variable(name=name) for name in lesson.named("duration")]
    booked = (
        value
        for name, value in need.origin.arguments.items()
        if _ENDS.intersection(words(name)) and spelled(value).isdigit()
    )
    return given or [q.Constant(value=f"{value} minutes") for value in booked]


def _hours(source: Source, start: str, end: str) -> tuple[str, str]:
    """The working day: as the system message has it, else as far as any booking reaches."""
    system = source.lesson.instances[0].task.episodes[0].recording.system
    stated = [time for text in re.findall(TIME, system) if (time := read_time(text))]
    spans = [
        span
        for rows in source.rows
        if rows
        for row in rows.rows
        if (span := interval(spelled(row.get(start)), spelled(row.get(end))))
    ]
    reached = min(span[0].time() for span in spans), max(span[1].time() for span in spans)
    opens, closes = next(
        (pair for pair in reversed(list(pairwise(stated))) if pair[0] <= reached[0] < pair[1]), reached
    )
    return f"{opens:%H:%M}", f"{closes:%H:%M}"


def _spelled_like(slot: q.FreeSlot, model: str) -> q.Value:
    layout = "HH:mm:ss" if model[16:17] == ":" else "HH:mm"
    time = q.Transform(name="time", of=q.Transform(name="after", of=slot, option=" "), option=layout)
    return q.Join(
        pieces=(q.Day(of=slot), q.Constant(value=model[10]), time, q.Constant(value=model[11 + len(layout) :]))
    )
