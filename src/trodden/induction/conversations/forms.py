"""The form that a parameter's values share, by which a new one is recognised in a user's words."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any, Literal

from trodden.core.workflow import Parameter
from trodden.induction import thresholds
from trodden.induction.conversations.corpus import Corpus
from trodden.safety.private import is_identifier
from trodden.text.mentions import mentions
from trodden.text.results import leaves
from trodden.text.words import PSEUDONYM

_EMAIL = r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+|\[email-\d+\]"
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_RUN = re.compile(r"\d+|[^\W\d_]+")
_SEPARATOR = re.compile(r"([\W_]+)")


def parameter_of(corpus: Corpus, tool: str, name: str, values: Sequence[Any]) -> Parameter:
    """A list of records has the pattern of its first field, which names an item."""
    kind, keys = _type_of(values), fields_of(values)
    own = {part for key, part in leaves(values) if not keys or key == keys[0]}
    alike = own | corpus.by_key.get(keys[0] if keys else name, set())
    pattern = apart(pattern_of(alike) or pattern_of(own), own, corpus.by_key.values())
    choices = corpus.argument_schema(tool, name).get("enum")
    if not isinstance(choices, list):
        is_named = (
            corpus.vocabulary.is_term(value) and mentions(corpus.vocabulary.published, value) for value in alike
        )
        choices = sorted(alike, key=str) if len(alike) <= thresholds.MOST_TERMS and all(is_named) else []
    has_choices = kind == "text" and len(choices) > 1 and all(isinstance(choice, str) for choice in choices)
    is_secret = pattern != _EMAIL and any(PSEUDONYM.fullmatch(str(value)) for value in own)
    return Parameter(name=name, type=kind, pattern=pattern, choices=tuple(choices) * has_choices, secret=is_secret)


def fields_of(values: Sequence[Any]) -> list[str]:
    """For lists of records, the fields that all of them have."""
    if not all(isinstance(value, list) for value in values):
        return []
    items = [item for value in values for item in value]
    if not items or not all(isinstance(item, dict) for item in items):
        return []
    return [key for key in items[0] if all(key in item for item in items)]


def _type_of(values: Sequence[Any]) -> Literal["text", "integer", "number", "date", "list"]:
    if all(isinstance(value, list) for value in values):
        return "list"
    if all(type(value) is int for value in values):
        return "integer"
    if all(type(value) in (int, float) for value in values):
        return "number"
    return "date" if all(isinstance(value, str) and _DATE.fullmatch(value) for value in values) else "text"


def pattern_of(values: Collection[Any]) -> str:
    """A regular expression of classes and lengths, so it gives no value away; empty for ordinary words."""
    if not values or not all(isinstance(value, str) and value for value in values):
        return ""
    if all("@" in value or value.startswith("[email-") for value in values):
        return _EMAIL
    if any(PSEUDONYM.search(value) for value in values):
        return ""
    if not all(is_identifier(value) or (value.isupper() and value.isalnum()) for value in values):
        return ""
    layouts: dict[tuple[str, ...], list[list[str]]] = {}
    for value in sorted(set(values)):
        pieces = _SEPARATOR.split(value)
        layouts.setdefault(tuple(pieces[1::2]), []).append(pieces[::2])
    return "|".join(_layout(separators, rows) for separators, rows in sorted(layouts.items()))


def apart(pattern: str, own: Collection[Any], others: Iterable[Collection[Any]]) -> str:
    """The pattern, less the forms of other kinds of code that it would also match."""
    rivals = set()
    for values in others if pattern and pattern != _EMAIL else ():
        if len(values) >= thresholds.SAME_PREFIX and all(re.fullmatch(pattern, str(value)) for value in values):
            rival = pattern_of(values)
            if rival and not any(re.fullmatch(rival, value) for value in own):
                rivals.add(rival)
    return "".join(rf"(?!(?:{rival})\b)" for rival in sorted(rivals)) + f"(?:{pattern})" if rivals else pattern


def _layout(separators: tuple[str, ...], rows: list[list[str]]) -> str:
    columns = [_segment(column) for column in zip(*rows, strict=True)]
    return "".join(column + re.escape(after) for column, after in zip(columns, (*separators, ""), strict=True))


def _segment(texts: Sequence[str]) -> str:
    """Letters and digits apart where every value has them in the same order, else as one class."""
    runs = [_RUN.findall(text) for text in texts]
    if len({tuple(run.isdigit() for run in row) for row in runs}) > 1:
        return _class(texts)
    return "".join(_class(column) for column in zip(*runs, strict=True))


def _class(texts: Sequence[str]) -> str:
    seen = "".join(texts)
    if len(set(texts)) == 1 and len(texts) >= thresholds.SAME_PREFIX and seen.isalpha():
        return texts[0]
    if seen.isascii():
        ranges = (("A-Z", str.isupper), ("a-z", str.islower), ("0-9", str.isdigit))
        characters = "[" + "".join(span for span, test in ranges if any(map(test, seen))) + "]"
    else:
        characters = r"[^\W\d_]" if seen.isalpha() else r"[^\W_]"
    lengths = {len(text) for text in texts}
    if len(lengths) == 1 and len(texts) >= thresholds.SAME_LENGTH:
        return f"{characters}{{{lengths.pop()}}}"
    return characters + ("*" if 0 in lengths else "+")
