"""Ranks workflows by how well their words fit a request.

A fit has two sides: how much of one of the workflow's phrasings the request has, and how much of the request the
workflow's words explain. Both are shares, so one threshold serves a memory of any size.

People who open a conversation say much besides what they want. So for a workflow that talks with its user, the second
side asks only whether the request is about the workflow's app. One that only looks things up needs little of the first
side too: such conversations begin with it, whatever they are after.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from math import log

import msgspec
import numpy as np
from numpy.typing import NDArray

from trodden.matching.terms import terms
from trodden.text.wording import LONGEST_INSTRUCTION, QUOTED, fill, literal_text

FITS = 0.55  # the least score that is offered
NEAR = 0.8  # and the least share of the best score
RERANKED = 8  # so many of the best are tried against their wordings, letter by letter

_VALUE = re.compile(rf"{QUOTED}|@\w+|(?<=[^\s.!?] )[A-ZÀ-ÞА-ЯЁ][\w'-]*")

Shares = NDArray[np.float64]
Places = NDArray[np.intp]


class _Step(msgspec.Struct):
    do: str
    writes: bool = False
    then: list["_Step"] = []


class Head(msgspec.Struct):
    """What search reads of a workflow."""

    name: str
    app: str
    goal: str
    wordings: list[str]
    keywords: list[str]
    steps: list[_Step]

    @property
    def phrasings(self) -> list[str]:
        """One that only others call has no wordings, and is found by its goal and its name."""
        return list(dict.fromkeys([self.goal, *(self.wordings or [self.name])]))

    @property
    def talks(self) -> bool:
        return any(each.do in ("ask", "open") for step in self.steps for each in (step, *step.then))

    @property
    def writes(self) -> bool:
        return any(each.writes for step in self.steps for each in (step, *step.then))


class _Postings:
    """For each term, the texts that have it."""

    def __init__(self, texts: Sequence[dict[str, float]]) -> None:
        holders: defaultdict[str, list[int]] = defaultdict(list)
        for number, text in enumerate(texts):
            for term in text:
                holders[term].append(number)
        self.holders = {term: np.array(numbers, np.intp) for term, numbers in holders.items()}
        self._count = len(texts)

    def sums(self, weights: dict[str, float]) -> Shares:
        """For each text, the weight of those terms that it has."""
        sums = np.zeros(self._count)
        for term, weight in weights.items():
            if term in self.holders:
                sums[self.holders[term]] += weight
        return sums

    def explained(self, weights: dict[str, float], own: dict[str, float]) -> Shares:
        """Terms that are not the request's `own` look like values: they count for a text, and never against it."""
        matched = self.sums(weights)
        return matched / (matched + sum(own.values()) - self.sums(own) + 1e-9)


class SearchIndex:
    def __init__(self, heads: Sequence[Head]) -> None:
        self._texts = [text for head in heads for text in head.phrasings]
        self._starts = np.array(list(accumulate((len(head.phrasings) for head in heads), initial=0)))
        phrasings = [terms(literal_text(text)) for text in self._texts]
        vocabularies = [terms(" ".join(head.keywords)) for head in heads]
        apps: dict[str, dict[str, float]] = {}
        for number, (head, vocabulary) in enumerate(zip(heads, vocabularies, strict=True)):
            for phrasing in phrasings[self._starts[number] : self._starts[number + 1]]:
                vocabulary.update(phrasing)
            apps.setdefault(head.app, {}).update(vocabulary)

        self._phrasings, self._workflows, self._apps = map(_Postings, (phrasings, vocabularies, list(apps.values())))
        numbers = {app: number for number, app in enumerate(apps)}
        self._app_of = np.array([numbers[head.app] for head in heads], np.intp)
        self.talks = np.array([head.talks for head in heads], bool)
        self._looks_up = self.talks & ~np.array([head.writes for head in heads], bool)
        self._weights = {
            term: weight * self._rarity(len(self._workflows.holders[term]))
            for vocabulary in apps.values()
            for term, weight in vocabulary.items()
        }
        self._sizes = self._phrasings.sums(self._weights) + 1e-9

    def best(self, scores: Shares, among: Places, rivals: Places, count: int) -> list[tuple[int, float]]:
        """The places and scores of those that fit, best first. A rival that fits much better rules them out."""
        least = np.where(self._looks_up, FITS, max(FITS, NEAR * scores[rivals].max(initial=0)))
        return [(place, float(scores[place])) for place in top(scores, among[(scores >= least)[among]], count)]

    def scores(self, request: str, among: Places) -> Shares:
        """For every workflow, from 0 to 1. The best of `among` are also tried against their wordings."""
        if not len(among):
            return np.zeros(len(self.talks))
        request = request[: 5 * LONGEST_INSTRUCTION]
        weights, own = self._weighted(request), self._weighted(_VALUE.sub(" ", request))
        covered = self._phrasings.sums(weights) / self._sizes
        most = np.maximum.reduceat(covered, self._starts[:-1])
        on_topic = self._apps.explained(weights, own)[self._app_of]
        explained = np.where(self.talks, on_topic, self._workflows.explained(weights, own))
        scores = _both(np.where(self._looks_up, np.sqrt(most), most), explained)
        for place in top(scores, among, RERANKED):
            whole = (row for row in range(self._starts[place], self._starts[place + 1]) if covered[row] > 0.999)
            if any(fill(self._texts[row], request) is not None for row in whole):
                scores[place] = (1 + scores[place]) / 2  # the words that it left unexplained are values
        return scores

    def _weighted(self, text: str) -> dict[str, float]:
        return {term: self._weights.get(term) or weight * self._rarity(1) for term, weight in terms(text).items()}

    def _rarity(self, holders: int) -> float:
        return log(2 + len(self.talks) / holders)


def top(scores: Shares, among: Places, count: int) -> list[int]:
    """Of equal scores, the earlier place comes first."""
    among = among[scores[among] > 0]
    return [int(place) for place in among[np.argsort(-scores[among], kind="stable")[:count]]]


def _both(one: Shares, other: Shares) -> Shares:
    return 2 * one * other / (one + other + 1e-9)
