"""Reads days, times, durations, numbers and comparisons out of text."""

import re
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from typing import Literal

from dateutil.relativedelta import relativedelta

MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_COUNTS = "zero one two three four five six seven eight nine ten eleven twelve"
_ORDINALS = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
NUMBER_WORDS = {word: number for names in (_COUNTS, _ORDINALS) for number, word in enumerate(names.split())}

_MONTH = "(?:" + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS) + r"|sept)\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
DATE = (
    r"\d{4}[-/]\d{1,2}[-/]\d{1,2}|\d{1,2}[./-]\d{1,2}[./-]\d{4}"
    rf"|(?i:{_MONTH} {_DAY},? \d{{4}}|{_DAY} (?:of )?{_MONTH},? \d{{4}})"
)
TIME = r"\d{1,2}:\d{2}(?::\d{2})?(?i: ?[ap]\.m\.| ?[ap]m\b)?|\d{1,2}(?i: ?[ap]m\b)"
_NUMBER = re.compile(r"(?:[-−][$€£¥₽]?)?\d+(?:[, \u00a0]\d{3}(?!\d))*(?:[.,]\d+)?")
_IN_BRACKETS = re.compile(r"\([$€£¥₽][\d,.]+\)")  # a debt, as accountants write it

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NEAR_DAYS = {"the day before yesterday": -2, "yesterday": -1, "today": 0, "tomorrow": 1, "the day after tomorrow": 2}
_WEEKDAY = rf"(?:(next|last|this|coming) )?({'|'.join(WEEKDAYS)})"
DAY = rf"{DATE}|(?i:{_MONTH} {_DAY}(?![:\d])|{_DAY} (?:of )?{_MONTH}|{'|'.join(_NEAR_DAYS)}|{_WEEKDAY})"
# "Friday" and "next Friday" mean different days to different people, so the recordings must show which.
Weekdays = Literal["", "coming", "past", "next week"]

_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800, "fortnight": 1209600}
_SHORT_UNITS = {"s": "second", "sec": "second", "m": "minute", "min": "minute", "h": "hour", "hr": "hour", "d": "day"}
_UNIT = "|".join((*_SECONDS, "month", "year", "sec", "min", "hr"))
_AMOUNT = rf"\d+(?:\.\d+)?|(?:an? )?half(?: an?)?|an?|{'|'.join(_COUNTS.split())}"
_SPAN = re.compile(rf"({_AMOUNT})[ -]?({_UNIT})s?\b|(\d+) ?([dhms])(?![a-z])|(fortnight)", re.IGNORECASE)
_AND_MINUTES = r"(?:(?:(?<=hour)|(?<=hours)) (?:and )?\d+ min(?:ute)?s?)?"
DURATION = rf"(?i:(?:{_AMOUNT})[ -](?:{_UNIT})s?{_AND_MINUTES}|(?:\d+(?:h|mins?|hrs?))+|fortnight)"
_EPOCH = datetime(2001, 1, 1)  # months differ in length, so a duration is measured from a fixed day

_RELATIONS = {
    "above": "more than|greater than|higher than|larger than|longer than|higher|above|over",
    "below": "less than|fewer than|lower than|smaller than|shorter than|lower|below|under",
    "at_least": "at least|no less than|no fewer than",
    "at_most": "at most|no more than",
}
COMPARISON = rf"(?i:{'|'.join(reversed(_RELATIONS.values()))})"

_DAYS = rf"(?:\d{{1,4}}|an?|{'|'.join(_COUNTS.split())}) (?:day|week)s?"
_COUNTED_DAY = re.compile(rf"(?i:in ({_DAYS})|({_DAYS}) (ago|from now|from today))")
# How a parameter of each type may be written. A bare hour is a time only where one is expected, as after "at".
FORMS = {
    "date": rf"{DAY}|{_COUNTED_DAY.pattern}",
    "time": rf"{TIME}|[01]?\d|2[0-3]",
    "duration": DURATION,
    "comparison": COMPARISON,
}


def _month(text: str) -> int | None:
    named = re.search(_MONTH, text, re.IGNORECASE)
    return [name[:3] for name in MONTHS].index(named[0][:3].lower()) + 1 if named else None


@lru_cache(maxsize=16384)
def read_date(text: str, day_first: bool | None = None) -> date | None:
    """`day_first` settles 01/02/2024. Left open, dots mean the day first, and slashes the month where that can be."""
    if not re.fullmatch(DATE, text := text.strip()):
        return None
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    if month := _month(text):
        day, year = numbers
    elif numbers[0] > 31:
        year, month, day = numbers
    else:
        month, day, year = numbers
        if day_first or (day_first is None and ("/" not in text or month > 12)):
            month, day = day, month
    try:
        return date(year, month, day)
    except ValueError:
        return None


def read_time(text: str) -> time | None:
    if not re.fullmatch(TIME, text := text.strip().lower()):
        return None
    hour, minute, second, *_ = [int(number) for number in re.findall(r"\d+", text)] + [0, 0]
    if "m" in text:
        hour = hour % 12 + (12 if "p" in text else 0)
    return time(hour, minute, second) if hour < 24 and minute < 60 and second < 60 else None


def read_number(text: str) -> float | None:
    """The one number in a text such as "$1,200.50", "3rd" or "third"."""
    if text.strip().casefold() in NUMBER_WORDS:
        return NUMBER_WORDS[text.strip().casefold()]
    found = _NUMBER.findall(text)
    if len(found) != 1:
        return None
    digits = re.sub(r"[$€£¥₽]|[, \u00a0](?=\d{3}(?!\d))", "", found[0])
    return float(digits.replace(",", ".").replace("−", "-")) * (-1 if _IN_BRACKETS.fullmatch(text.strip()) else 1)


@lru_cache(maxsize=65536)
def read_day(text: str, today: date, weekdays: Weekdays = "") -> date | None:
    """A date, or a day as people name it. One without a year is the nearest to today."""
    text = " ".join(text.lower().split())
    if text in _NEAR_DAYS:
        return today + timedelta(_NEAR_DAYS[text])
    if (counted := _COUNTED_DAY.fullmatch(text)) and (span := read_duration(counted[1] or counted[2])):
        return today - span if counted[3] == "ago" else today + span
    if named := re.fullmatch(_WEEKDAY, text):
        ahead = WEEKDAYS.index(named[2]) - today.weekday()
        bare = {"next week": ""}.get(weekdays, weekdays)
        following = {"past": ""}.get(weekdays, weekdays)
        reading = {"last": "past", "next": following, None: bare}.get(named[1], named[1])
        days = {"past": -(-ahead % 7 or 7), "coming": ahead % 7 or 7, "next week": ahead + 7}
        days |= {"this": ahead} if ahead >= 0 else {}
        return today + timedelta(days[reading]) if reading in days else None
    if re.fullmatch(DATE, text) or not re.fullmatch(DAY, text):
        return read_date(text)
    years = filter(None, (read_date(f"{text} {today.year + step}") for step in (0, -1, 1)))
    return min(years, key=lambda day: abs(day - today), default=None)


@lru_cache(maxsize=65536)
def read_moment(text: str) -> datetime | None:
    """A date with or without a time of day, as the app's own clock has it."""
    if day := read_date(text):
        return datetime.combine(day, time())
    try:
        return datetime.fromisoformat(text) if re.match(r"\d{4}-\d\d-\d\d[T ]\d", text) else None
    except ValueError:
        return None


@lru_cache(maxsize=4096)
def read_duration(text: str) -> relativedelta | None:
    """Such as "1.5 hours", "half an hour", "2 months" or "1h 30m"."""
    spans = _SPAN.findall(text)
    if not spans or _SPAN.sub("", text).replace("and", "").strip(" ,"):
        return None
    total = relativedelta()
    for amount, unit, digits, letter, alone in spans:
        said, unit = (amount or digits or "a").lower(), (unit or letter or alone).lower()
        number = 0.5 if "half" in said else 1 if said in ("a", "an") else read_number(said) or 0
        if unit in ("month", "year"):
            total += relativedelta(months=round(number * (12 if unit == "year" else 1)))
        else:
            total += relativedelta(seconds=round(number * _SECONDS[_SHORT_UNITS.get(unit, unit)]))
    return total


def read_comparison(text: str) -> str | None:
    """The operator that words such as "fewer than" stand for."""
    said = " ".join(text.lower().split())
    return next((name for name, phrases in _RELATIONS.items() if said in phrases.split("|")), None)


@lru_cache(maxsize=65536)
def magnitude(text: str) -> float | None:
    """What "least", "latest" and "above" compare: a moment, a duration or a number."""
    text = text.strip()
    if len(text) > 60:
        return None
    if moment := read_moment(text):
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    if re.fullmatch(rf"{_MONTH},?\s[12]\d{{3}}", text, re.IGNORECASE):
        return datetime(int(text[-4:]), _month(text) or 1, 1, tzinfo=UTC).timestamp()
    if clock := read_time(text):
        return clock.hour * 3600 + clock.minute * 60 + clock.second
    if span := read_duration(text):
        return ((_EPOCH + span) - _EPOCH).total_seconds()
    return read_number(text)
