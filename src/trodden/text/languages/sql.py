"""SQL statements. The work on their syntax trees is in `sql_trees`, since sqlglot is slow to import."""

import math
import re
from typing import Any

from trodden.text.languages.parsed import Parsed
from trodden.text.words import words

_OPENING = re.compile(
    r"(?:\s|--[^\n]*\n|/\*(?:[^*]|\*(?!/))*\*/)*+"
    r"(select|with|insert\s+(?:or\s+\w+\s+)?into|update|delete\s+from|merge\s+into|begin(?=[\w\s]{0,13};)"
    r"|(?:create|drop|alter|truncate)\s+(?:table|view|index)|pragma|describe)\b",
    re.IGNORECASE,
)
_ARGUMENTS = {"sql", "statement", "stmt"}
_MARKS = re.compile(r"[=*(;<>_']")  # "select one from each" would parse too
_QUOTED_OR_COMMENT = re.compile(r"""'[^']*'|"[^"]*"|--[^\n]*\n|/\*.*?\*/""", re.DOTALL)


def parse(argument_name: str, text: str) -> Parsed | None:
    if not (opening := _OPENING.match(text)):
        return None
    named = set(words(argument_name))
    if not (opening[1].isupper() or named & _ARGUMENTS or _MARKS.search(text)):
        if "query" not in named or not re.search(r"\bfrom\b|\btable\b", text):
            return None
    from trodden.text.languages.sql_trees import parsed

    return parsed(text)


def quote(value: Any, before: str) -> str:
    in_pattern = "'" in _QUOTED_OR_COMMENT.sub("", before)  # as in LIKE '%…%'
    if isinstance(value, str) or in_pattern:
        if "\\" in (text := str(value)):
            raise ValueError("databases differ on what a backslash means")
        if (in_pattern or before.rstrip().lower().endswith("like")) and ("%" in text or not text):
            raise ValueError("it would match other values too")
        text = text.replace("'", "''")
        return text if in_pattern else f"'{text}'"
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError("it is not a finite number")
    return f"({value})" if value < 0 and before.endswith("-") else str(value).upper()  # -- would begin a comment
