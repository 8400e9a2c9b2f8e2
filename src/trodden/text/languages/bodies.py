"""A JSON object in a string, as the body of an HTTP request is."""

import json
import re
from collections.abc import Iterator
from typing import Any

from trodden.text.languages.parsed import Found, Parsed, cut

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"(?P<key>\s*:)?|[-\w.+]+')


class _Members(list[tuple[str, Any]]):
    """An object's members as they were written, repeated keys included."""


def parse(text: str) -> Parsed | None:
    if not text.lstrip().startswith("{"):
        return None
    try:
        body = json.loads(text, object_pairs_hook=_Members)
    except ValueError:
        return None
    spans = (token.span() for token in _TOKEN.finditer(text) if not token["key"])
    key, found = _shape(body, "", spans)
    return cut("json", text, found, key, ", ".join(sorted(name for name, _ in body)), None)


def quote(value: Any, before: str) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def _shape(value: Any, name: str, spans: Iterator[tuple[int, int]]) -> tuple[str, list[Found]]:
    if isinstance(value, _Members):
        members = sorted(((key, _shape(item, key, spans)) for key, item in value), key=lambda member: member[0])
        listed = ", ".join(f"{json.dumps(key)}: {shape}" for key, (shape, _) in members)
        return f"{{{listed}}}", [literal for _, (_, found) in members for literal in found]
    if isinstance(value, list):
        items = [_shape(item, name, spans) for item in value]
        return f"[{', '.join(shape for shape, _ in items)}]", [literal for _, found in items for literal in found]
    start, end = next(spans)
    return ("null", []) if value is None else ("?", [Found(start, end, value, name)])
