"""Ranks workflows by how well their words fit a request.

A fit has two sides: how much of one of the workflow's phrasings the request has, and how much of the request the
workflow's words explain. Both are shares, so one threshold serves a memory of any size.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from math import log

import msgspec
import numpy as np
from numpy.typing import NDArray

from trodden.core.wording import LONGEST_INSTRUCTION, QUOTED, fill, literal_text
from trodden.serving.terms import terms

FITS = 0.55  # the least score that is offered
NEAR = 0.8  # and the least share of the best score
RERANKED = 8  # so many of the best are tried against their wordings, letter by letter

_VALUE = re.compile(rf"{QUOTED}|@\w+|(?<=[^\s.!?] )[A-ZÀ-ÞА-ЯЁ][\w'-]*")


class Head(msgspec.Struct):
    """The words that describe a workflow."""

    name: str
    goal: str
    wordings: list[str] = []
    keywords: list[str] = []
    applies: list[str] = []


class SearchIndex:
    def __init__(self, heads: Sequence[Head]) -> None:
        self._phrasings = [phrasing for head in heads for phrasing in _phrasings(head)]
        self._starts = list(accumulate((len(_phrasings(head)) for head in heads), initial=0))
        phrasings: defaultdict[str, list[int]] = defaultdict(list)
        workflows: defaultdict[str, list[int]] = defaultdict(list)
        weights: dict[str, float] = {}
        for number, head in enumerate(heads):
            vocabulary = terms(" ".join(head.keywords))
            for row in range(self._starts[number], self._starts[number + 1]):
                found = terms(literal_text(self._phrasings[row]))
                vocabulary |= found
                for term in found:
                    phrasings[term].append(row)
            weights |= vocabulary
            for term in vocabulary:
                workflows[term].append(number)

        self._rarest = _rarity(1, len(heads))
        self._weights = {term: weight * _rarity(len(workflows[term]), len(heads)) for term, weight in weights.items()}
        self._in_phrasings = {term: np.array(phrasings[term], np.intp) for term in weights}
        self._in_workflows = {term: np.array(workflows[term], np.intp) for term in weights}
        self._sizes = np.full(len(self._phrasings), 1e-9)
        for term, rows in self._in_phrasings.items():
            self._sizes[rows] += self._weights[term]

    def best(self, request: str, among: NDArray[np.intp], count: int) -> list[tuple[int, float]]:
        """The positions and scores of those that fit, best first."""
        ranked = self.ranked(request, among, count)
        return [(number, score) for number, score in ranked if score >= max(FITS, NEAR * ranked[0][1])]

    def ranked(self, request: str, among: NDArray[np.intp], count: int) -> list[tuple[int, float]]:
        """Likewise, however poor the fit. Of equal scores, the earlier workflow comes first."""
        if not len(among):
            return []
        covered, explained = self._shares(request[: LONGEST_INSTRUCTION * 5])
        most = np.maximum.reduceat(covered, self._starts[:-1])
        scores = (2 * most * explained / (most + explained + 1e-9))[among]
        order = np.argsort(-scores, kind="stable")[: max(count, RERANKED)]
        found = {int(among[at]): float(scores[at]) for at in order if scores[at]}
        for number in list(found)[:RERANKED]:
            whole = (row for row in range(self._starts[number], self._starts[number + 1]) if covered[row] > 0.999)
            if any(fill(self._phrasings[row], request) is not None for row in whole):
                found[number] = (1 + found[number]) / 2  # the words that it left unexplained are values
        return sorted(found.items(), key=lambda pair: -pair[1])[:count]

    def _shares(self, request: str) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """A word that looks like a value counts for a workflow that has it, and never against one."""
        own = terms(_VALUE.sub(" ", request))
        covered, matched = np.zeros(len(self._phrasings)), np.zeros(len(self._starts) - 1)
        missed = np.full_like(matched, sum(self._weights.get(term, own[term] * self._rarest) for term in own))
        for term in terms(request):
            if weight := self._weights.get(term):
                covered[self._in_phrasings[term]] += weight
                matched[self._in_workflows[term]] += weight
                if term in own:
                    missed[self._in_workflows[term]] -= weight
        return covered / self._sizes, matched / (matched + missed + 1e-9)


def _phrasings(head: Head) -> list[str]:
    """A workflow that only others call has no wordings, and is found by its goal and its name."""
    return list(dict.fromkeys([head.goal, *(head.wordings or [head.name])]))


def _rarity(holders: int, workflows: int) -> float:
    return log(2 + workflows / holders)
