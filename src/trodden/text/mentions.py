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
