"""Reads the arguments out of a request that has a recorded wording."""

import re
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from trodden.core.workflow import Parameter
from trodden.matching.values import CLOSERS, bare, can_be, has_type, inside_quotes, is_balanced, is_free
from trodden.text.wording import LONGEST_INSTRUCTION, pieces

MOST_TRIES = 3000  # of a span as a value; a request that needs more has too many readings to trust one

_QUOTES = "\"“”«»„'‘’"
_ONE_QUOTE = str.maketrans(dict.fromkeys(_QUOTES, "'"))
_FULL_STOPS = ".!?"
_FOREIGN_INITIAL = re.compile(r"\b[^\W\x00-\x7f]")
_COPULA = re.compile(r"\b(?:is|are|was|were) $")


class Fit(NamedTuple):
    wording: str
    arguments: dict[str, Any]
    free: int  # characters of the request that neither the wording, a type nor a choice accounts for
    literal: int  # characters that the wording itself has

    @property
    def rank(self) -> tuple[int, int]:
        """The higher, the more literal."""
        return -self.free, self.literal


@dataclass(frozen=True)
class _Hole:
    name: str
    after: str  # the literal text up to the next hole, squeezed
    unclosed: bool  # the recorded request opened a quote here, and never closed it
    glued: tuple[bool, bool]  # it begins, or ends, within a word
    dictated: bool  # it is all that follows a colon


def fit(wording: str, parameters: Mapping[str, Parameter], request: str) -> dict[str, Any] | None:
    """The request's own text for each parameter, without its quotes, if it has this wording in just one way."""
    found = fitted(wording, parameters, request)
    return found.arguments if found else None


def fitted(wording: str, parameters: Mapping[str, Parameter], request: str, shown: Container[str] = ()) -> Fit | None:
    """`shown` has the texts on the page, each of which is one value whatever its form."""
    if len(request) > LONGEST_INSTRUCTION:
        return None
    (first, holes), (text, _) = _parsed(wording), _squeezed(request)
    if not holes:
        return Fit(wording, {}, 0, len(first)) if text.rstrip(_FULL_STOPS) == first else None
    if not text.startswith(first) or not all(hole.after in text and hole.name in parameters for hole in holes):
        return None
    search = _Search(holes, parameters, request, shown)
    readings = sorted(search.readings(0, len(first), {}, 0), key=lambda reading: reading[1])
    if not readings or search.tries > MOST_TRIES:
        return None
    arguments, free = readings[0]
    if any(other != arguments and other_free == free for other, other_free in readings[1:]):
        return None
    return Fit(wording, arguments, free, len(first) + sum(len(hole.after) for hole in holes))


class _Search:
    """Tries each place at which a value could end. Places are counted in the squeezed request."""

    def __init__(
        self, holes: tuple[_Hole, ...], parameters: Mapping[str, Parameter], request: str, shown: Container[str]
    ) -> None:
        self.holes, self.parameters, self.request, self.shown = holes, parameters, request, shown
        self.text, self.places = _squeezed(request)
        self.tries = 0

    def readings(
        self, number: int, start: int, bound: dict[str, str], free: int
    ) -> Iterator[tuple[dict[str, str], int]]:
        if number == len(self.holes):
            yield bound, free
            return
        hole = self.holes[number]
        for end in self._ends(number, start):
            self.tries += 1
            if self.tries > MOST_TRIES:
                return
            if (value := self._value(number, start, end, bound)) is None:
                continue
            loose = is_free(self.parameters[hole.name]) and value not in self.shown
            values = bound | {hole.name: bound.get(hole.name, value)}
            yield from self.readings(number + 1, end + len(hole.after), values, free + loose * (end - start))

    def _ends(self, number: int, start: int) -> Iterator[int]:
        hole = self.holes[number]
        if number == len(self.holes) - 1:
            end = len(self.text.rstrip(_FULL_STOPS)) - len(hole.after)
            if end > start and self.text.startswith(hole.after, end):
                yield len(self.text) if hole.unclosed and not hole.after else end
            return
        end = self.text.find(hole.after, start + 1)
        while 0 <= end < len(self.text):
            if hole.after or hole.glued[1] or not self._within_word(end):
                yield end
            end = self.text.find(hole.after, end + 1)

    def _value(self, number: int, start: int, end: int, bound: dict[str, str]) -> str | None:
        hole = self.holes[number]
        parameter = self.parameters[hole.name]
        text = self.request[self.places[start] : self.places[end - 1] + 1]
        inner = inside_quotes(text) if parameter.type != "list" else None
        if inner is None and hole.unclosed and text[0] in CLOSERS and is_balanced(text[1:], text[0]):
            inner = text[1:]
        if inner is None:
            cut = self._within_word(end) and not hole.glued[1] and not (parameter.type == "date" and text.isalpha())
            if cut or (self._within_word(start) and not hole.glued[0]):
                return None
        value = text if inner is None else inner
        if hole.name in bound:
            return value if bare(value) == bare(bound[hole.name]) else None
        if inner is not None or any(later.name == hole.name for later in self.holes[number + 1 :]):
            return value if has_type(parameter, value) else None
        if hole.dictated and parameter.type == "text" and not parameter.pattern and not re.search(r"[.!?]\s", text):
            return text if has_type(parameter, text) else None
        enclosed = hole.after[:1].isalpha() or (not hole.after and number + 1 < len(self.holes))
        # "… are in repair": after such a verb, a preposition and its noun are one value.
        enclosed |= len(text.split()) == 2 and bool(_COPULA.search(self.request, 0, self.places[start]))
        if can_be(parameter, text, self.shown, enclosed):
            return text
        is_alone = self.request.replace(text, "").isascii()  # so words of another script can only be the value's
        return text if is_alone and can_be(parameter, _FOREIGN_INITIAL.sub("X", text), (), enclosed) else None

    def _within_word(self, place: int) -> bool:
        at = self.places[place] if place < len(self.places) else 0
        return at > 0 and self.request[at - 1].isalnum() and self.request[at].isalnum() and self.request[at] < "\u0e00"


@lru_cache(maxsize=256)
def _squeezed(text: str) -> tuple[str, list[int]]:
    """The text without spaces or case, as people glue words; and where each of its characters came from."""
    places = [at for at, character in enumerate(text) if not character.isspace()]
    return "".join(text[at].lower()[0] for at in places).translate(_ONE_QUOTE), places


@lru_cache(maxsize=65536)
def _parsed(wording: str) -> tuple[str, tuple[_Hole, ...]]:
    """Its opening text, and its holes. The quotes around a hole count as part of the value."""
    names = [name for _, name in pieces(wording) if name is not None]
    literals = [*(literal for literal, _ in pieces(wording)), ""][: len(names) + 1]
    unclosed = []
    for number in range(len(names)):
        opened = literals[number][-1:] in CLOSERS
        closed = opened and literals[number + 1].startswith(tuple(_QUOTES))
        literals[number] = literals[number][:-1] + " " if opened else literals[number]
        literals[number + 1] = " " + literals[number + 1][1:] if closed else literals[number + 1]
        rest = "x".join(["", *literals[number + 1 :]]).translate(_ONE_QUOTE)
        unclosed.append(opened and not closed and is_balanced(rest, "'"))
        if opened and not closed and not unclosed[-1]:
            literals[number] += "'"  # the hole only begins a longer quotation
    squeezed = [_squeezed(literal)[0] for literal in literals]
    squeezed[-1] = squeezed[-1].rstrip(_FULL_STOPS)
    holes = []
    for number, name in enumerate(names):
        before, after = literals[number : number + 2]
        glued = (before[-1:].isalnum() or (number > 0 and not before), after[:1].isalnum() or not after)
        dictated = before.rstrip().endswith(":") and number == len(names) - 1 and not squeezed[-1]
        holes.append(_Hole(name, squeezed[number + 1], unclosed[number], glued, dictated))
    return squeezed[0], tuple(holes)
