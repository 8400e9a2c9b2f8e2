"""Lays an old wording over a new one, whatever their holes are called."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from trodden.core.workflow import Parameter, Workflow
from trodden.matching.values import has_type
from trodden.text.wording import pieces

LONGEST_TERM = 8  # words that the one wording spells out, where the other has a hole
_MARKS = ".,;:!?()\"'“”‘’«»$€£"


class Span(NamedTuple):
    text: str  # of a hole, its parameter's name
    is_hole: bool = False


Pairs = tuple[tuple[Span, Span], ...]  # old and new, where at least one is a hole


def aligned(old: Workflow, new: Workflow) -> Iterator[Pairs]:
    """For each old wording whose literal text agrees with a new one's, what stands for what in the likest."""
    parameters = {parameter.name: parameter for parameter in new.parameters}
    later = [_spans(wording) for wording in new.wordings]
    for before in map(_spans, old.wordings):
        found = [pairs for after in later if (pairs := _laid_over(before, after, parameters)) is not None]
        if found and _spelled_out(best := min(found, key=_spelled_out)) < sum(not span.is_hole for span in before):
            yield best


def _spans(wording: str) -> list[Span]:
    spans = []
    for literal, name in pieces(wording):
        spans += [Span(bare) for word in literal.split() if (bare := word.strip(_MARKS))]
        spans += [Span(name, is_hole=True)] if name else []
    return spans


def _spelled_out(pairs: Pairs) -> int:
    return sum(len(span.text.split()) for pair in pairs for span in pair if not span.is_hole)


def _laid_over(old: list[Span], new: list[Span], parameters: dict[str, Parameter]) -> Pairs | None:
    @cache
    def rest(i: int, j: int) -> Pairs | None:
        if i == len(old) or j == len(new):
            return () if (i, j) == (len(old), len(new)) else None
        was, now = old[i], new[j]
        if not (was.is_hole or now.is_hole):
            return rest(i + 1, j + 1) if was.text.casefold() == now.text.casefold() else None
        ways = [(was, now, i + 1, j + 1)] if was.is_hole and now.is_hole else []
        if was.is_hole:
            ways += [(was, term, i + 1, end) for term, end in _terms(new, j)]
        if now.is_hole and (parameter := parameters.get(now.text)):
            ways += [(term, now, end, j + 1) for term, end in _terms(old, i) if has_type(parameter, term.text)]
        found = [((a, b), *others) for a, b, *ends in ways if (others := rest(*ends)) is not None]
        return min(found, key=_spelled_out, default=None)

    return rest(0, 0)


def _terms(spans: list[Span], start: int) -> Iterator[tuple[Span, int]]:
    for end in range(start + 1, min(start + LONGEST_TERM, len(spans)) + 1):
        if spans[end - 1].is_hole:
            return
        yield Span(" ".join(span.text for span in spans[start:end])), end
