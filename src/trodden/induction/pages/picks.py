"""Ways to choose among the nodes that a query's demands leave, each scored on the recordings."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any

from trodden.core.evaluate import Located, Scope, Unresolved
from trodden.core.index import members
from trodden.core.query import PAGE, Constant, Match, Query, Transform
from trodden.core.transforms import TRANSFORMS
from trodden.induction import costs, thresholds
from trodden.induction.pages.clues import Clue, Example
from trodden.induction.synthesis.terms import Term
from trodden.text.values import magnitude, read_date, read_number
from trodden.text.words import spelled

Candidates = dict[Example, int]
SUPERLATIVE = re.compile(
    r"\w{3}est\b(?<!request)(?<!interest)(?<!suggest)(?<!forest)(?<!invest)(?<!digest)"
    r"|\b(?:most|least|last|best|worst|top|m(?:ax|in)(?:imum|imal)?)\b|\b(?:сам[ыаоу]|последн|наи)",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Found:
    query: Query
    clues: tuple[Clue, ...]
    hits: Candidates  # the examples that it gets right, each with the nodes that it picks
    candidates: Candidates
    coverage: float  # recordings, weighted by how well
    cost: float

    @property
    def score(self) -> float:
        return self.coverage - self.cost

    @cached_property
    def cases(self) -> frozenset[int]:
        return frozenset(example.case for example in self.hits)


def picks(
    query: Query,
    clues: tuple[Clue, ...],
    candidates: Candidates,
    cost: float,
    terms: Sequence[Term],
    kinds: frozenset[str],
    bound: bool,
    thorough: bool,
) -> Iterator[Found]:
    trust = costs.BY_POSITION if any(clue.fact == "place" for clue in clues) else 1  # a position is a last resort

    def scored(chosen: Callable[[Example, int], int], extra: float, weight: float = 1, **how: Any) -> Iterator[Found]:
        hits: Candidates = {}
        best: dict[int, float] = {}
        for example, nodes in candidates.items():
            picked = chosen(example, nodes)
            if quality := max((q for at, q in example.targets.items() if picked >> at & 1), default=0):
                hits[example] = picked
                quality *= (weight if nodes & (nodes - 1) else 1) * trust
                best[example.case] = max(best.get(example.case, 0), quality)
        if hits:
            yield Found(query.but(**how), clues, hits, candidates, sum(best.values()), cost + extra)

    if "family" in kinds:
        sizes = [nodes.bit_count() for nodes in candidates.values()]
        yield from scored(
            lambda _, nodes: nodes * (nodes.bit_count() <= thresholds.MOST_NODES),
            sum(sizes) / thresholds.MOST_NODES,
            pick="all",
        )
        return
    if "count" in kinds:
        yield from scored(lambda e, nodes: nodes * (nodes.bit_count() in e.counts), costs.COUNT, pick="all")
        return
    if "sum" in kinds:
        yield from scored(lambda e, nodes: nodes * (_sum(e, nodes) in e.counts), costs.SUM, pick="all")
        return
    several = [example for example, nodes in candidates.items() if nodes & (nodes - 1)]
    listed = "all" in kinds and any(example.together & (example.together - 1) for example in several)
    if listed:
        yield from scored(lambda e, nodes: nodes * (nodes == e.together), costs.ALL, pick="all")
        # Any recording fits "some of these" if these are many, so the narrowest such query is the likeliest.
        left_over = fmean((nodes & ~e.together).bit_count() / nodes.bit_count() for e, nodes in candidates.items())
        for term in _numbers(terms, several):
            take = lambda e, nodes: e.together * _takes(e, nodes, term)  # noqa: B023, E731
            yield from scored(
                take, costs.ALL + term.cost - costs.TIE + costs.LEFT_OVER * left_over, pick="all", number=term.value
            )
    if "only all" in kinds:
        return
    yield from scored(_only, 0)
    if not several or not thorough:
        return
    if not all(_are_alike(example, candidates[example]) for example in several[:3]):
        return  # a place means something only in a list
    if listed and fmean((candidates[e] & e.together).bit_count() > 1 for e in several) > thresholds.MAJORITY:
        trust *= costs.ONE_OF_SEVERAL  # several were clicked, so picking one explains little
    for term in _numbers(terms, several):
        nth = lambda e, nodes: sum(1 << at for at in list(members(nodes))[_number(term, e) - 1 :][:1])  # noqa: B023, E731
        paged = isinstance(term.value, Transform) and term.value.name in ("page", "place")
        full = paged and term.value == term.value.but(
            name="place", option=str(max(map(int.bit_count, candidates.values())))
        )
        if term.fresh and (not paged or (full and max(map(int.bit_count, candidates.values())) > 2)):
            price = (
                term.cost
                - costs.PAGED_PLACE * paged
                - costs.TIE * costs.ORDINAL_TIE
                + costs.ORDINAL_OF_SEVERAL * listed
            )
            yield from scored(nth, price, pick="nth", number=term.value)
    ambiguous, cases = (len({example.case for example in side}) for side in (several, candidates))
    if bound and ambiguous < 2 and ambiguous * 2 < cases and not several[0].suggested:
        return  # one look-alike that went well does not show that it is safe to choose among them
    yield from scored(
        lambda _, nodes: nodes & -nodes, costs.FIRST + costs.END_OF_SEVERAL * listed, costs.BY_AN_END, pick="first"
    )
    yield from scored(
        lambda _, nodes: 1 << nodes.bit_length() >> 1,
        costs.LAST + costs.END_OF_SEVERAL * listed,
        costs.BY_AN_END,
        pick="last",
    )
    if any(clue.term and clue.beside is None for clue in clues) and query.source == PAGE and ambiguous >= 2:
        yield from scored(
            lambda _, nodes: nodes * (nodes.bit_count() <= thresholds.MOST_SUGGESTIONS),
            costs.ANY,
            costs.BY_ANY,
            pick="any",
        )
    unasked = costs.UNASKED_EXTREME * bool(several[0].request and not SUPERLATIVE.search(several[0].request))
    for by, doubt in _measures(several, query.source):
        for extreme in ("least", "greatest"):
            ranked = query.but(pick=extreme, by=by)
            yield from scored(lambda e, _: _finds(ranked, e), costs.EXTREME + doubt + unasked, pick=extreme, by=by)  # noqa: B023


def scope_of(example: Example, source: str) -> Scope:
    if source == PAGE:
        return Scope(example.variables, example.index)
    return Scope(example.variables | {source: Located(example.index, example.root)})


def _only(example: Example, nodes: int) -> int:
    if not nodes & (nodes - 1):
        return nodes
    is_one = nodes.bit_count() <= thresholds.MOST_SUGGESTIONS and example.index.are_one_link(list(members(nodes)))
    return nodes & -nodes if is_one else 0


def _finds(query: Query, example: Example) -> int:
    try:
        return 1 << scope_of(example, query.source).find(query)[0].at
    except Unresolved:
        return 0


def _are_alike(example: Example, nodes: int) -> bool:
    found = (example.index.nodes[at] for at in members(nodes))
    return len({(n.tag, n.attrs.get("class", "").partition(" ")[0], n.attrs.get("key")) for n in found}) == 1


def _number(term: Term, example: Example) -> int:
    number = TRANSFORMS["number"](spelled(term.on(example.variables)), "")
    return number if isinstance(number, int) and number > 0 else 10**6


def _numbers(terms: Sequence[Term], examples: list[Example]) -> list[Term]:
    return [term for term in terms if isinstance(value := term.on(examples[0].variables), int) and 0 < value < 1000]


def _sum(example: Example, nodes: int) -> float:
    return round(sum(read_number(example.index.texts[at]) or 0 for at in members(nodes)), 6)


def _takes(example: Example, nodes: int, term: Term) -> bool:
    return not example.together & ~nodes and example.together.bit_count() == _number(term, example)


def _measures(examples: list[Example], source: str) -> Iterator[tuple[Query | None, float]]:
    """What in a target's row has a size, by the one fact that names it. None stands for the target itself."""
    seen: Counter[tuple[str, str]] = Counter()
    doubts = {}
    for example in examples[:4]:
        index, at = example.index, max(example.targets, key=example.targets.__getitem__)
        row = index.row_of(at)
        for other in range(row, index.ends[row]) if row else (at,):
            if (text := index.nodes[other].text) and magnitude(text) is not None:
                names = [(fact, value) for fact in ("path", "column", "class") for value in index.fact(fact, other)]
                name = ("", "") if other == at else next(iter(names), None)
                if name:
                    seen[name] += 1
                    doubts[name] = 0.0 if read_date(text[:10]) or not text[:1].isalpha() else costs.SIZE_IN_A_TEXT
    for (fact, value), count in seen.most_common(8):
        if count * 2 >= min(len(examples), 4):
            by = Query(source=source, where=(Match(fact=fact, value=Constant(value=value)),)) if fact else None
            yield by, doubts[fact, value] + costs.SIZE_BESIDE * bool(fact)
