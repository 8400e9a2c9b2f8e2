"""What an idiom can add to the search. `trodden.induction.idioms` has the list of them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from trodden.core import query as q

if TYPE_CHECKING:
    from trodden.induction.synthesis.conditions import Guard, Stakes
    from trodden.induction.synthesis.lesson import Lesson
    from trodden.induction.synthesis.sources import Source
    from trodden.induction.synthesis.terms import Term
    from trodden.induction.synthesis.values import Need


@dataclass(frozen=True)
class Idiom:
    """One with no hook at all is a switch, which the search asks after by its name."""

    terms: Callable[[Lesson], Iterable[Term]] | None = None  # what is known from the request and the clock
    values: Callable[[Sequence[Need], Sequence[Term], int], Iterable[tuple[q.Value, float]]] | None = None
    findings: Callable[[Lesson, Sequence[Need]], Iterable[Term]] | None = None  # values that take further reads
    sources: Callable[[Lesson], Iterable[Source]] | None = None  # rows to query
    joins: Callable[[Lesson], Iterable[Term]] | None = None  # values in those rows, by which others are found
    guards: Callable[[Lesson, Stakes], Iterable[Guard]] | None = None


class Idioms:
    def __init__(self, idioms: Mapping[str, Idiom]) -> None:
        self._idioms = idioms
        self.names = list(idioms)

    def __contains__(self, name: str) -> bool:
        return name in self._idioms

    def hooks(self, kind: str) -> list[Any]:
        return [hook for idiom in self._idioms.values() if (hook := getattr(idiom, kind))]
