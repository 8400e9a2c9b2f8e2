"""Whether and where a text gives a value."""

import re
from collections.abc import Iterator
from typing import Any


def occurrences(pattern: str, text: str) -> Iterator[re.Match[str]]:
    """Where the text has a whole value of that form, rather than a piece of a longer one."""
    return re.finditer(rf"(?<![\w@-])(?<!\w\.)(?:{pattern})(?![\w@]|[.-]\w)", text)


def spelling(value: Any) -> str:
    """A pattern for the ways in which people write a value: `on_hold` as "On hold", and 1200.0 as "1,200.00"."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        whole, _, fraction = f"{value:,f}".rstrip("0").partition(".")
        return whole.replace(",", ",?") + (rf"\.{fraction}0*" if fraction else r"(?:\.0+)?")
    return "(?i:" + "[ _-]".join(map(re.escape, re.split("[ _]", str(value)))) + ")"


def mentions(text: str, value: Any) -> bool:
    """Whether the text gives the value; of a list or a record, every part of it."""
    if isinstance(value, dict | list):
        parts = list(value.values() if isinstance(value, dict) else value)
        return bool(parts) and all(mentions(text, part) for part in parts)
    return value not in ("", None) and any(occurrences(spelling(value), text))


def places(text: str, values: dict[str, str]) -> Iterator[tuple[int, int, str]]:
    """Where a lower-case text has each of the values as whole words. It compiles no pattern, so it suits many."""
    for value, name in values.items():
        at = text.find(value) if value.strip() else -1
        while at >= 0:
            end = at + len(value)
            if not (_joins(text[at - 1 : at]) or _joins(text[end : end + 1])):
                yield at, end, name
            at = text.find(value, end)


def _joins(letter: str) -> bool:
    return letter.isalnum() and letter < "\u0e00"  # later scripts may have no spaces between their words
