"""Reads dates, times and numbers out of text."""

import re
from datetime import UTC, date, datetime, time
from functools import lru_cache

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
_NUMBER = re.compile(r"[-−]?\d+(?:[, \u00a0]\d{3}(?!\d))*(?:[.,]\d+)?")
_DURATION = re.compile(r"(\d+) ?(d|h|m|s)[a-z]*", re.IGNORECASE)
_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}


def _month(text: str) -> int | None:
    named = re.search(_MONTH, text, re.IGNORECASE)
    return [name[:3] for name in MONTHS].index(named[0][:3].lower()) + 1 if named else None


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
    return float(re.sub(r"[, \u00a0](?=\d{3}(?!\d))", "", found[0]).replace(",", ".").replace("−", "-"))


@lru_cache(maxsize=65536)
def magnitude(text: str) -> float | None:
    """What "least", "latest" and "above" compare: a moment, a duration or a number."""
    text = text.strip()
    if len(text) > 60:
        return None
    if day := read_date(text):
        return datetime.combine(day, time(), UTC).timestamp()
    if re.match(r"\d{4}-\d\d-\d\d[T ]\d", text):
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            return None
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    if re.fullmatch(rf"{_MONTH},?\s[12]\d{{3}}", text, re.IGNORECASE):
        return datetime(int(text[-4:]), _month(text) or 1, 1, tzinfo=UTC).timestamp()
    if clock := read_time(text):
        return clock.hour * 3600 + clock.minute * 60 + clock.second
    if (spans := _DURATION.findall(text)) and not _DURATION.sub("", text).strip(" ,"):
        return sum(int(amount) * _SECONDS[unit.lower()] for amount, unit in spans)
    return read_number(text)
