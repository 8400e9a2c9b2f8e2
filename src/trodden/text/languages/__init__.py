"""Strings in a language: SQL, shell commands, URLs and JSON bodies, taken apart at their literals and put together."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from trodden.text.languages import bodies, shell, sql, urls
from trodden.text.languages.parsed import Language, Parsed

__all__ = ["Language", "Parsed", "parse", "render", "statements_in"]

LONGEST = 20_000  # characters; anything longer is a document or a script, and stays text
_QUOTE = {"sql": sql.quote, "shell": shell.quote, "url": urls.quote, "json": bodies.quote}


@lru_cache(maxsize=16384)
def parse(argument_name: str, text: str) -> Parsed | None:
    """None for ordinary text. The argument's name settles what could be either, such as "select one from each"."""
    if len(text) > LONGEST:
        return None
    try:
        return (
            bodies.parse(text)
            or urls.parse(argument_name, text)
            or sql.parse(argument_name, text)
            or shell.parse(argument_name, text)
        )
    except RecursionError:
        return None


def statements_in(arguments: Mapping[str, Any]) -> dict[str, Parsed]:
    """By argument. An HTTP method that has an argument of its own belongs to the URL, and makes one of a bare path."""
    method, found = urls.method_in(arguments), {}
    for name, value in arguments.items():
        if isinstance(value, str) and (each := parse("url" if method and name == "path" else name, value)):
            if method and each.language == "url":
                each = replace(each, key=f"{method} {each.key}", summary=f"{method.lower()} {each.summary}".strip())
            found[name] = each
    return found


def render(language: str, pieces: Sequence[str], values: Sequence[Any]) -> str:
    """The statement with each value quoted in its place. Raises ValueError for one that cannot be made safe."""
    text = pieces[0]
    for value, piece in zip(values, pieces[1:], strict=True):
        if language != "json" and (not isinstance(value, str | int | float) or "\0" in str(value)):
            raise ValueError("only a number or a text without NUL can stand there")
        text += _QUOTE[language](value, text) + piece
    return text
