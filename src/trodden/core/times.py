"""Arithmetic on days and moments. They are text, as in 2025-03-04 or 2025-03-04 09:30:00, like any other value."""

from collections.abc import Iterable
from datetime import date, datetime, time

from dateutil.relativedelta import relativedelta

from trodden.text.values import Weekdays, read_date, read_day, read_duration, read_moment


def day_of(text: str, today: date | None, weekdays: Weekdays) -> str | None:
    moment = read_moment(text)
    day = moment.date() if moment else today and read_day(text, today, weekdays)
    return day.isoformat() if day else None


def shifted(text: str, by: str, back: bool) -> str | None:
    """A day moves only by whole days, and a moment keeps its layout."""
    moment, span = read_moment(text), read_duration(by)
    if moment is None or span is None:
        return None
    try:
        moved = moment - span if back else moment + span
    except (OverflowError, ValueError):
        return None
    if read_date(text):
        return moved.date().isoformat() if moved.time() == time() else None
    return spelled_like(moved, text)


def spelled_like(moment: datetime, model: str) -> str:
    seconds = len(model) <= len("2025-03-04") or model[16:17] == ":"
    text = moment.isoformat("T" if model[10:11] == "T" else " ", "seconds" if seconds else "minutes")
    return text.replace("+00:00", "Z") if model.endswith("Z") else text


def first_free(
    busy: Iterable[tuple[datetime, datetime]], opens: datetime, closes: datetime, length: relativedelta
) -> datetime | None:
    start = opens
    for begins, ends in sorted(busy):
        if begins < start + length:
            start = max(start, ends)
    return start if start + length <= closes else None


def interval(start: str, until: str) -> tuple[datetime, datetime] | None:
    """`until` is a moment, a duration, or a number of minutes. Zones are left out: one calendar has one."""
    begins, ends = read_moment(start), read_moment(until)
    span = read_duration(f"{until} minutes" if until.replace(".", "").isdecimal() else until)
    ends = ends or (begins + span if begins and span is not None else None)
    if begins is None or ends is None:
        return None
    return begins.replace(tzinfo=None), ends.replace(tzinfo=None)
