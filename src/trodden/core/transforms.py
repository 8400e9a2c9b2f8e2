"""The ways in which a value can be respelled. Each gives None for a value that it does not fit."""

import re
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from trodden.text.values import MONTHS, WEEKDAYS, magnitude, read_date, read_duration, read_number, read_time

DAY_FIRST, MONTH_FIRST = "day first: ", "month first: "
FIRST_WORKING_HOUR = 8


def _date(text: str, layout: str) -> str | None:
    """`layout` is as "YYYY-MM-DD" or "Month D, YYYY", after the order in which the input is read, if that is known."""
    day = read_date(text, layout.startswith(DAY_FIRST) if ": " in layout else None)
    if day is None:
        return None
    month = MONTHS[day.month - 1].title()
    parts = {"YYYY": day.year, "Month": month, "Mon": month[:3], "MM": f"{day.month:02}", "M": day.month}
    parts |= {"Weekday": WEEKDAYS[day.weekday()].title(), "weekday": WEEKDAYS[day.weekday()]}
    return _laid_out(layout.rpartition(": ")[2], parts | {"DD": f"{day.day:02}", "D": day.day})


def _time(text: str, layout: str) -> str | None:
    clock = read_time(text)
    if clock is None:
        return None
    half, hour = "AM" if clock.hour < 12 else "PM", clock.hour % 12 or 12
    parts = {"HH": f"{clock.hour:02}", "H": clock.hour, "hh": f"{hour:02}", "h": hour, "AM": half}
    return _laid_out(layout, parts | {"mm": f"{clock.minute:02}", "ss": f"{clock.second:02}"})


def _daytime(text: str, layout: str) -> str | None:
    """In a working day, "at 1" is in the afternoon."""
    if bare := re.fullmatch(r"(\d\d?)(:\d\d)?", text.strip()):
        early = not bare[1].startswith("0") and int(bare[1]) < FIRST_WORKING_HOUR
        text = f"{int(bare[1]) + 12 * early}{bare[2] or ':00'}"
    return _time(text, layout)


def _start(text: str, period: str) -> str | None:
    if (day := read_date(text)) is None:
        return None
    return (day - timedelta(day.weekday() if period == "week" else day.day - 1)).isoformat()


def _minutes(text: str, _: str) -> float | None:
    span = read_duration(text)
    return _number(str((magnitude(text) or 0) / 60), "") if span and not (span.months or span.years) else None


def _laid_out(layout: str, parts: dict[str, object]) -> str:
    return re.sub("|".join(parts), lambda found: str(parts[found[0]]), layout)


def _number(text: str, _: str) -> float | None:
    number = read_number(text)
    return int(number) if number is not None and number == int(number) else number


def _on_number(change: Callable[[int, int], int]) -> Callable[[str, str], int | None]:
    def transform(text: str, option: str) -> int | None:
        number = _number(text, "")
        return change(number, int(option)) if isinstance(number, int) else None

    return transform


def _word(text: str, place: str) -> str | None:
    found = text.split()
    index = int(place) - 1 if int(place) > 0 else int(place)
    return found[index].strip(".,;:!?") if len(found) > 1 and -len(found) <= index < len(found) else None


def split_list(text: str) -> list[str]:
    """The items of "a, b and c". Quoted items may hold commas."""
    if re.fullmatch(r'\s*"[^"]*"(?:[^"]{1,6}"[^"]*")*\s*', text):
        return re.findall(r'"([^"]*)"', text)
    items = re.split(r"\s*[,;]\s*(?:(?:and|и|und|et|y) )?", text.strip())
    items[-1:] = re.split(r" (?:and|и|und|et|y|&) ", items[-1])
    return [item for item in items if item]


TRANSFORMS: dict[str, Callable[[str, str], Any]] = {
    "text": lambda text, _: text,
    "upper": lambda text, _: text.upper(),
    "lower": lambda text, _: text.lower(),
    "title": lambda text, _: text.title(),
    "joined": lambda text, glue: glue.join(text.lower().split()),
    "date": _date,
    "time": _time,
    "daytime": _daytime,
    "start": _start,
    "minutes": _minutes,
    "lines": lambda text, _: text.replace("\\n", "\n"),
    "number": _number,
    "plus": _on_number(lambda number, step: number + step),
    "times": _on_number(lambda number, factor: number * factor),
    "page": _on_number(lambda number, size: (number - 1) // size + 1),
    "place": _on_number(lambda number, size: (number - 1) % size + 1),
    "word": _word,
    "before": lambda text, mark: text.partition(mark)[0].strip() if mark in text else None,
    "after": lambda text, mark: text.partition(mark)[2].strip() if mark in text else None,
    "split": lambda text, _: split_list(text),
}
