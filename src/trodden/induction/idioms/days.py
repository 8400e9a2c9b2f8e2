"""Days and moments: from the request and the clock, shifted, and spelled as a tool wants them."""

import re
from collections.abc import Iterator, Sequence

from trodden.core import query as q
from trodden.core.transforms import TRANSFORMS
from trodden.induction import costs, thresholds
from trodden.induction.synthesis.lesson import Lesson
from trodden.induction.synthesis.terms import DATES, Term
from trodden.induction.synthesis.values import Need
from trodden.text.values import WEEKDAYS, Weekdays, magnitude, read_date, read_moment
from trodden.text.words import spelled

DAY = 86400
TODAY = Term(q.Day(of=q.Clock()), costs.CLOCK, kind="day")
_READINGS: tuple[Weekdays, ...] = ("", "coming", "past", "next week")
_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)([T ])(\d\d:\d\d(?::\d\d)?)(.*)")
_EDGES = ("00:00", "23:59")  # of a day, which no one means as a time of their own


def terms(lesson: Lesson) -> Iterator[Term]:
    named = [term for name in lesson.named("date") for term in _readings(lesson, name)]
    spans = [q.Variable(name=name) for name in lesson.named("duration")]
    spans = [
        span for span in spans if all((magnitude(str(value)) or DAY) >= DAY for value in lesson.values(Term(span)))
    ]
    weeks = ["7 days"] * lesson.says({"week", "previous", "weekly"})
    for day in (*named, TODAY):
        yield day
        yield from (
            _shifted(day, q.Constant(value=span), back, costs.DAY_OFFSET)
            for span in ("1 day", *weeks)
            for back in (True, False)
        )
        for shifted in (
            _shifted(day, span, way == "back", costs.DAY_SHIFT)
            for span in spans
            for way in sorted(lesson.ways) or ("back", "ahead")
        ):
            yield shifted
            yield from (_shifted(shifted, q.Constant(value="1 day"), back, costs.DAY_OFFSET) for back in (True, False))
    for period in (period for period in ("week", "month") if lesson.says({period})):
        start = Term(
            q.Transform(name="start", of=TODAY.value, option=period), costs.CLOCK + costs.DAY_SHIFT, kind="day"
        )
        starts = [
            start,
            *(
                _shifted(start, q.Constant(value=f"{n} {period}"), n == 1 and back, costs.DAY_SHIFT)
                for n, back in ((1, True), (1, False), (2, False))
            ),
        ]
        yield from (*starts, *(_shifted(each, q.Constant(value="1 day"), True, costs.DAY_SHIFT) for each in starts))
    yield Term(q.Clock(), costs.CLOCK - costs.LAYOUT, kind="moment")
    times = [
        term
        for term in lesson.terms
        if term.kind == "time" and isinstance(term.value, q.Transform) and term.value.option == "HH:mm:ss"
    ]
    for day, time in ((day, time) for day in named or [TODAY] for time in times):
        yield Term(q.Join(pieces=(day.value, q.Constant(value=" "), time.value)), day.cost + time.cost, kind="moment")


def _readings(lesson: Lesson, name: str) -> Iterator[Term]:
    given, seen = lesson.values(Term(q.Variable(name=name))), []
    for reading in _READINGS:
        term = Term(
            q.Day(of=q.Variable(name=name), weekdays=reading), costs.WEEKDAY_READING * bool(reading), kind="day"
        )
        days = lesson.values(term)
        if days not in seen and days.count(None) == given.count(None):
            seen.append(days)
            yield term


def _shifted(term: Term, by: q.Value, back: bool, cost: float) -> Term:
    return Term(q.Shift(of=term.value, by=by, back=back), term.cost + cost, kind=term.kind)


def values(needs: Sequence[Need], terms: Sequence[Term], cases: int) -> Iterator[tuple[q.Value, float]]:
    texts = [(need, need.value) for need in needs[: thresholds.WITNESSES] if isinstance(need.value, str)]
    if not any(term.kind == "day" for term in terms) or not any(
        read_moment(text) or text.lower() in WEEKDAYS for _, text in texts
    ):
        return
    spans = [term.value for term in terms if term.kind == "duration"]
    read = [term for term in terms if term.is_read and term.kind in ("day", "moment")]
    moved = [_shifted(term, span, back, costs.DAY_SHIFT) for term in read for span in spans for back in (False, True)]
    yield from ((term.value, term.cost) for term in moved)
    days = [term for term in (*terms, *moved) if term.kind == "day"]
    days += [Term(q.Day(of=term.value), term.cost + costs.LAYOUT) for term in read if term.kind == "moment"]
    days += _offsets(needs)
    seen = set()
    for need, text in texts:
        for value, cost in (
            _moments(need, parts, days, terms, read) if (parts := _MOMENT.fullmatch(text)) else _days(need, days)
        ):
            if (key := value.model_dump_json()) not in seen:
                seen.add(key)
                yield value, cost
                yield from ((q.Shift(of=value, by=span), cost + costs.DAY_SHIFT) for span in spans if parts)


def _offsets(needs: Sequence[Need]) -> list[Term]:
    """So many days from today, where recordings of different days agree on that."""
    pairs = {
        (read_date(spelled(need.value)[:10]), read_date(spelled(need.variables.get(q.NOW))[:10])) for need in needs
    }
    gaps = {(day - today).days if day and today else None for day, today in pairs}
    if len(pairs) < thresholds.WITNESSES or len(gaps) > 1 or not (gap := gaps.pop()):
        return []
    return [_shifted(TODAY, q.Constant(value=f"{abs(gap)} days"), gap < 0, costs.DAY_OFFSET)]


def _days(need: Need, days: Sequence[Term]) -> Iterator[tuple[q.Value, float]]:
    for day in days:
        if (text := day.on(need.variables)) == need.value:
            yield day.value, day.cost
        elif text:
            layouts = (
                layout for layout in (*DATES, "weekday", "Weekday") if TRANSFORMS["date"](text, layout) == need.value
            )
            yield from (
                (q.Transform(name="date", of=day.value, option=layout), day.cost + costs.LAYOUT) for layout in layouts
            )


def _moments(
    need: Need, parts: re.Match[str], days: Sequence[Term], terms: Sequence[Term], read: Sequence[Term]
) -> Iterator[tuple[q.Value, float]]:
    day_text, between, time_text, rest = parts.groups()
    times = [term for term in terms if term.kind == "time" and len(spelled(term.on(need.variables))) == len(time_text)]
    times += [
        Term(q.Transform(name="after", of=term.value, option=between), term.cost)
        for term in read
        if term.kind == "moment" and not rest
    ]
    times.append(Term(q.Constant(value=time_text), costs.LAYOUT if time_text.startswith(_EDGES) else costs.FIXED_TIME))
    for day in (day for day in days if day.on(need.variables) == day_text):
        for time in times:
            pieces = (day.value, q.Constant(value=between), time.value, *([q.Constant(value=rest)] if rest else []))
            yield q.Join(pieces=pieces), day.cost + time.cost
