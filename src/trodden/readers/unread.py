"""Finds the fields in which a record seems to have calls, for a warning where none was read."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from trodden.readers.problems import Unreadable
from trodden.safety.secrets import masked

UNREAD = "_unread"  # the field in which a reader lists what it did not understand; it is not stored
REASON = "partly_read"

_DEEPEST, _NAMED = 8, 6  # levels that are searched, and fields that a warning names
_NAMES = frozenset(("name", "tool", "tool_name", "toolName", "function", "fn", "action", "api", "method", "op"))
_ARGUMENTS = re.compile(r"(\w+_)?(args|arguments|input|params|parameters|payload)", re.IGNORECASE)
_CALLS = re.compile(r"(?i:(.*[._])?((tool|function|api)s?_?(call|use|used|invocation|run)|action|call|invocation)s?)")
_OF_A_CALL = re.compile(r"(?i:(.*[._])?(tool|function)([._]?(name|args|arguments|input))?)")
_OFFERED = re.compile(
    r"(?i)(^|[._])(tools|functions)($|\.)|choice|definition|schema|usage|format|expected|gold|^code\."
)
_OF_A_SPAN = frozenset(("start_time", "startTime", "trace_id", "project_id", "timestamp"))


def calls_in(value: Any, path: str = "", depth: int = _DEEPEST) -> Iterator[str]:
    if isinstance(value, list) and depth:
        for item in value:
            yield from calls_in(item, path, depth - 1)
    elif isinstance(value, dict) and depth:
        if path and _is_a_call(value):
            yield path
            return
        if value.get("role") in ("tool", "function"):
            yield f"{path or 'messages'} (results with no call)"
        for key, item in value.items():
            if item and (not _OFFERED.search(key) or key == "choices"):
                below = f"{path}.{key}".lstrip(".")
                is_listed = _CALLS.fullmatch(key) and isinstance(item, list | dict)
                is_named = _OF_A_CALL.fullmatch(key) and isinstance(item, str | dict)
                yield from [below] if is_listed or is_named else calls_in(item, below, depth - 1)


def _is_a_call(value: dict[str, Any]) -> bool:
    is_other = "description" in value or len(_OF_A_SPAN.intersection(value)) > 1
    named = any(isinstance(value[key], str) for key in _NAMES.intersection(value))
    return named and not is_other and any(map(_ARGUMENTS.fullmatch, value))


def warning(fields: Iterable[str]) -> Unreadable:
    names = ", ".join(masked(name)[:80] for name in sorted(set(fields))[:_NAMED])
    remedy = "Write calls as OpenAI's `tool_calls`, name their columns under [reading.columns], or add a reader."
    return Unreadable(f"It was read without what these fields hold, which is not understood: {names}. {remedy}", REASON)
