"""Instructions as tokens, and wordings: instructions with {parameters} in place of their values."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from string import Formatter

from trodden.text.values import DATE, TIME
from trodden.text.words import PSEUDONYM

QUOTED = r'"[^"]*"|“[^”]*”|«[^»]*»|„[^“”]*[“”]|‘[^‘’]*’(?!\w)|(?<!\w)\'[^\']+\'(?!\w)'
NAME = r"[^\sa-zа-яё]\S*(?: [^\sa-zа-яё]\S*)*"  # words that begin with no small letter
UNSIGNED = r"[^-−].*"  # of a number
CODE = r"\S*\d\S*"
WORD = r"\S+"
LONGEST_INSTRUCTION = 2000  # characters; a longer text is no single request

_TOKEN = re.compile(
    rf"(?P<quoted>{QUOTED})|(?P<date>(?:{DATE})(?![\w-]))|(?P<time>(?:{TIME})(?!\w))"
    rf"|(?P<word>{PSEUDONYM.pattern}|['’]s\b|(?:(?<![\w)])[-+@$€£]|(?<!\S)(?:~|\.\.?)?/)?\w+(?:(?:[-./:@+&]+|['’](?!s\b)|(?<=\d),(?=\d{{3}}\b))\w+)*)"
    r"|(?P<mark>\S)"
)


@dataclass(frozen=True)
class Token:
    text: str  # without its quotes
    kind: str  # quoted, date, time, word or mark
    start: int
    end: int

    @property
    def is_value(self) -> bool:
        """Whether its form alone shows that it is a value."""
        return self.kind != "mark" and (self.kind != "word" or bool(re.search(r"[\d@]", self.text)))


def tokens(text: str) -> list[Token]:
    return [
        Token(found[0][1:-1] if found.lastgroup == "quoted" else found[0], found.lastgroup or "", *found.span())
        for found in _TOKEN.finditer(text)
    ]


def unquoted(text: str) -> str:
    return text[1:-1] if re.fullmatch(QUOTED, text) else text


def escaped(literal: str) -> str:
    return literal.replace("{", "{{").replace("}", "}}")


@lru_cache(maxsize=65536)
def pieces(wording: str) -> tuple[tuple[str, str | None], ...]:
    """Each run of literal text, with the parameter that follows it."""
    found: list[tuple[str, str | None]] = []
    try:
        for literal, name, _, _ in Formatter().parse(wording):
            before = found.pop()[0] if found and found[-1][1] is None else ""
            found.append((before + literal, name))
    except ValueError:
        return ((wording, None),)
    return tuple(found)


def literal_text(wording: str) -> str:
    return " ".join(literal for literal, _ in pieces(wording))


def fill(wording: str, instruction: str) -> dict[str, str] | None:
    """The text that stands for each parameter, quotes included, if the instruction has this wording."""
    if len(instruction) > LONGEST_INSTRUCTION:
        return None
    names, parts = _compiled(wording)
    text, found = instruction.strip(), dict[str, str]()
    if not (start := parts[0].match(text)):
        return None
    at, masked = start.end(), _without_quotations(text)
    for name, part in zip(names, parts[1:], strict=True):  # each value ends where the next literal first fits
        end = part.search(text, at + 1)
        while end and masked[end.start() - 1 : end.start() + 1] == "\0\0":
            end = part.search(text, end.start() + 1)
        if not end or found.setdefault(name, text[at : end.start()].strip()) != text[at : end.start()].strip():
            return None
        at = end.end()
    return found


@lru_cache(maxsize=4096)  # one instruction is tried against many wordings
def _without_quotations(text: str) -> str:
    return _TOKEN.sub(lambda token: "\0" * len(token[0]) if token.lastgroup == "quoted" else token[0], text)


@lru_cache(maxsize=65536)
def _compiled(wording: str) -> tuple[list[str], list[re.Pattern[str]]]:
    names = [name for _, name in pieces(wording) if name is not None]
    literals = [literal for literal, _ in pieces(wording)] + [""]
    patterns = []
    for number, literal in enumerate(literals[: len(names) + 1]):
        first, last = number == 0, number == len(names)
        literal = literal if first else re.sub(r'^["”»]', "", literal)
        literal = literal.rstrip(" .!?") if last else re.sub(r'["“«]$', "", literal)
        parts = [re.escape(part) for part in re.findall(r"\w+|\S", literal)]
        pattern = r"\s*".join("[\"“”«»']" if part in '"“”«»' else part for part in parts)
        pattern = (r"(?<!\w)" if re.match(r"\s*\w", literal) else "") + pattern
        pattern += r"(?!\w)" if re.search(r"\w\s*$", literal) else ""
        patterns.append(re.compile(pattern + r"[\s.!?]*$" if last else pattern or r"\s", re.IGNORECASE))
    return names, patterns
