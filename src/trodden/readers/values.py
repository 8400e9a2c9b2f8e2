"""Recorded values in their usual spellings."""

import ast
import json
import math
import re
import warnings
from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import msgspec

from trodden.readers.problems import Unreadable, cut_short, invalid

Json = dict[str, Any]

_GOOD = "true yes y pass passed success successful succeeded ok correct good resolved"
_BAD = "false no n fail failed failure unsuccessful error incorrect wrong bad unresolved"
_OUTCOMES = dict.fromkeys(_GOOD.split(), 1.0) | dict.fromkeys(_BAD.split(), 0.0)
_MISSING = {"", "null", "none", "nan", "n/a", "na", "nat", "unknown", "-"}
_ZONES = {"UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "JST": 9}
_ZONES |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_LONGEST_LITERAL = 1 << 20


def loads(content: bytes | str) -> Any:
    """JSON, also as Python and JavaScript really write it: with NaN, raw tabs, or half of a surrogate pair."""
    try:
        return msgspec.json.decode(content)
    except ValueError:
        pass
    try:
        text = content if isinstance(content, str) else content.decode()
        return _plain(json.loads(text, strict=False))
    except UnicodeDecodeError as error:
        if error.reason == "unexpected end of data":
            raise cut_short() from None
        raise Unreadable(f"Byte {error.start + 1} is not UTF-8. Save the file as UTF-8.") from None
    except json.JSONDecodeError as error:
        if re.fullmatch(r"[\w.+\\-]{0,9}", text[error.pos : error.pos + 10]) or error.msg.startswith("Unterminated"):
            raise cut_short() from None
        raise invalid(f"{error.msg} at character {error.pos + 1}") from None
    except ValueError:
        raise invalid("a number has thousands of digits") from None


def _plain(value: Any) -> Any:
    """What can be written as JSON again."""
    if isinstance(value, dict):
        return {_plain(str(key)): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    if value is None or isinstance(value, int):
        return value
    raise ValueError("not JSON")


def decoded(value: Any) -> Any:
    """Text that holds an object or a list, in JSON or as Python prints it, is read as that. Nothing is evaluated."""
    if not isinstance(value, str) or (text := value.strip())[:1] + text[-1:] not in ("{}", "[]"):
        return value
    try:
        return loads(text)
    except Unreadable:
        if len(text) > _LONGEST_LITERAL:
            return value
    try:
        with warnings.catch_warnings(action="ignore"):
            return _plain(ast.literal_eval(text))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return value


def unquoted(value: Any) -> Any:
    """Tracers and exports encode text that was JSON already, sometimes twice."""
    for _ in range(2):
        if isinstance(value, str) and len(value) > 1 and value[0] == value[-1] == '"':
            try:
                value = loads(value)
            except Unreadable:
                break
    return decoded(value)


def mapping(value: Any) -> Json:
    """The value if it is, or spells, an object; else an empty one."""
    value = decoded(value)
    return value if isinstance(value, dict) else {}


def objects(value: Any) -> list[Json]:
    """The objects in a list."""
    value = decoded(value)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def first(record: Json, *keys: str) -> Any:
    """The value of the first of these keys that has one."""
    for key in keys:
        if (value := record.get(key)) is not None and value != "":
            return value
    return None


def dig(value: Any, *path: str) -> Any:
    for key in path:
        value = mapping(value).get(key)
    return value


def string(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, float) and value.is_integer():  # an id that went through a table
        value = int(value)
    return json.dumps(value, ensure_ascii=False)


def outcome(value: Any) -> float | None:
    """A reward or a label as a number."""
    if isinstance(value, str):
        value = value.strip().lower()
        if value in _OUTCOMES or value in _MISSING:
            return _OUTCOMES.get(value)
        value = re.sub(r"^(0(?=,)|-?\d+(?=,\d\d?$)),", r"\1.", value)
    try:
        if isinstance(value, str) and value.endswith("%"):
            value = float(value[:-1]) / 100
        return None if value is None or not math.isfinite(number := float(value)) else number
    except (TypeError, ValueError, OverflowError):
        raise Unreadable("The outcome is not a number, true or false. Write one such as 1, 0.5 or true.") from None


def moment(value: Any, zone: str = "UTC") -> datetime | None:
    """A time in UTC: from text, or from seconds, milliseconds, microseconds or nanoseconds since 1970."""
    if value is None or value == 0 or (isinstance(value, str) and (value := value.strip()).lower() in _MISSING):
        return None
    try:
        if re.fullmatch(r"(19|20)\d{6}(\d{6})?", str(value)):
            value = f"{str(value)[:8]}T{str(value)[8:] or '00'}"
        if isinstance(value, str) and not re.fullmatch(r"[\d.]{9,}(e\+?\d+)?(?<!\.\d{4})|\d{9,}\.\d+", value):
            time = _written(value)
            return (time if time.tzinfo else time.replace(tzinfo=ZoneInfo(zone))).astimezone(UTC)
        return _counted(value)
    except (TypeError, ValueError, OverflowError):
        raise Unreadable("A time cannot be understood. Write it like 2025-03-31T14:05:00Z.") from None


def _counted(value: Any) -> datetime:
    number = int(value) if isinstance(value, str) and value.isdigit() else value
    number = float(number) if isinstance(number, str) else number
    if number < 1e8:  # a duration or a spreadsheet's day, but no time since 1973
        raise ValueError
    per_second = next((unit for unit in (1, 10**3, 10**6) if number / unit < 1e11), 10**9)
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=number * 10**6 // per_second)


def _written(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        if len(text) > 100:
            raise
    from dateutil import parser

    text = re.sub(r"\s*\([^)]*\)$|\[[^]]*\]$", "", text)  # the zone's name, after its offset
    text = re.sub(r"(GMT|UTC)(?=[+-]\d)", "", text)  # dateutil would turn the sign round
    year_first, dotted = re.match(r"\d{4}", text), re.match(r"\d\d?\.\d\d?\.\d{4}", text)
    orders = [False] if year_first else [True] if dotted else [False, True]

    def offset(name: str | None, seconds: int | None) -> int | None:
        if name and seconds is None and name not in _ZONES:
            raise Unreadable("A time's zone is an abbreviation with no sure meaning. Write its offset, like +05:30.")
        return _ZONES[name] * 3600 if name and seconds is None else seconds

    readings: list[datetime] = [
        parser.parse(text, default=datetime(*default), dayfirst=order, tzinfos=offset)
        for order in orders
        for default in ((2000, 1, 1), (2004, 3, 2))  # a part that is left out shows as a difference
    ]
    if readings[0] != readings[1]:
        raise ValueError
    if readings[0] != readings[-1]:
        raise Unreadable("A date is ambiguous: its day and month could be either way round. Write it like 2025-03-31.")
    return readings[0]
