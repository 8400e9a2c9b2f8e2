"""A statement taken apart."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from trodden.text.words import words

Language = Literal["sql", "shell", "url", "json"]


@dataclass(frozen=True)
class Parsed:
    language: Language
    pieces: tuple[str, ...]  # the fixed text around the literals
    literals: tuple[Any, ...]  # unquoted
    names: tuple[str, ...]  # one for each literal; spellings of one statement have the same ones, in their own order
    key: str  # equal for spellings of one statement, whatever its literals
    summary: str  # the effect, in a few words
    writes: bool | None  # None if the statement does not say


class Found(NamedTuple):
    """A literal, and where the text has it."""

    start: int
    end: int
    value: Any
    name: str


def cut(language: Language, text: str, found: Iterable[Found], key: str, summary: str, writes: bool | None) -> Parsed:
    """`found` comes in the order of the key, so that literals of one name are numbered alike in every spelling."""
    named: dict[str, Found] = {}
    for literal in found:
        name = base = "_".join(words(literal.name)) or "value"
        number = 1
        while name in named:
            name = f"{base}_{(number := number + 1)}"
        named[name] = literal._replace(name=name)
    literals = sorted(named.values(), key=lambda literal: literal.start)
    starts, ends = [0, *(each.end for each in literals)], [*(each.start for each in literals), len(text)]
    pieces = tuple(text[start:end] for start, end in zip(starts, ends, strict=True))
    values, names = tuple(each.value for each in literals), tuple(each.name for each in literals)
    return Parsed(language, pieces, values, names, key, summary, writes)
