"""What is true of a target, as the demands that a query could make."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast

from trodden.core.index import Index, members, satisfies
from trodden.core.layout import FIELDS
from trodden.core.query import Constant, Match, Operator, Query
from trodden.core.tree import LITERAL, OBJECT, STRING
from trodden.induction.pages.moves import is_control
from trodden.induction.synthesis.terms import Term
from trodden.safety.private import has_a_code
from trodden.text.words import folded, spelled

# What a constant demand costs. Those that a person would give come cheapest, and a position dearest.
_COSTS = {"path": 0.0, "role": 0.04, "called": 0.05, "tag": 0.06, "name": 0.07, "id": 0.07, "class": 0.08}
_COSTS |= {"column": 0.06, "type": 0.09, "parent": 0.14, "within": 0.12, "href": 0.2, "place": 0.7}
_PLACING = ("parent", "within", "place")
_OPERATORS = {"is": 0.0, "like": 0.01, "has": 0.06, "starts": 0.07, "ends": 0.08}
_BOUND = {
    "called": 0.0,
    "text": 0.005,
    "id": 0.06,
    "sort": 0.03,
    "colour": 0.02,
    "hue": 0.04,
    "column": 0.02,
    "key": 0.04,
}
_BOUND |= {"class": 0.05}
# Hover, focus and selection show on the page before the click that they belong to.
_PASSING = re.compile(
    r"hover|active|focus|selected|highlight|current|visited|open|(?<![a-z])(?:odd|even)", re.IGNORECASE
)
BONUS = 0.3  # for tying the target to the request


@dataclass(eq=False)
class Example:
    """One place where a query should find a node."""

    case: int
    index: Index
    targets: dict[int, float]  # the nodes that would do, each with how well
    variables: dict[str, Any]
    root: int = 0
    together: int = 0  # where a list was worked through or given: all of its nodes
    counts: frozenset[float] = frozenset()  # where a count is looked for: the numbers that would do
    request: str = ""
    suggested: bool = False  # it came up in answer to typing
    origin: Any = field(default=None, repr=False)


class Clue(NamedTuple):
    """A demand on the node itself or, if `beside` is not None, on a node in its row that has that path."""

    fact: str
    op: str
    value: str | Term
    beside: str | None = None

    @property
    def term(self) -> Term | None:
        return self.value if isinstance(self.value, Term) else None

    @property
    def match(self) -> Match:
        value = self.value.value if isinstance(self.value, Term) else Constant(value=self.value)
        return Match(fact=self.fact, op=cast(Operator, self.op), value=value)

    @property
    def anchor(self) -> Query:
        path = (Match(fact="path", value=Constant(value=self.beside)),) if self.beside else ()
        return Query(where=(*path, self.match), pick="all")


def clues_of(example: Example, terms: Sequence[Term]) -> Iterator[tuple[Clue, int, float]]:
    """Each clue, with the nodes that satisfy it and its cost."""
    index = example.index
    values = [
        (term, spelled(value)) for term in terms if isinstance(value := term.on(example.variables), str | int | float)
    ]
    given = {folded(text) for term, text in values if term.cost < 0.1 and len(text) > 1}
    for at in example.targets:
        for fact, cost in _COSTS.items() if not index.fact("path", at) else [("path", 0.0)]:
            for value in index.fact(fact, at) if not (index.nodes[0].partial and fact in _PLACING) else ():
                if _may_be_constant(fact, value, given):
                    odd = 0.35 * bool(re.search(r"\d", value)) * (fact not in ("place", "tag", "path"))
                    wordy = 0.1 * (fact == "called" and not is_control(index.nodes[at]))
                    bare = 0.08 * (fact in ("within", "parent") and value[0] not in "#.")
                    yield Clue(fact, "is", value), index.matching(fact, "is", value), cost + odd + wordy + bare
        for label in index.fact("label", at) if index.nodes[at].tag in FIELDS else ():
            for word in label.split()[:4] if _may_be_constant("called", label, given) else ():
                if len(word := word.strip(":*")) > 2:
                    yield Clue("called", "has", word), index.matching("called", "has", word), 0.15
        yield from _bound(index, at, values)
        yield from _exceptions(example, at, given) if example.together & (example.together - 1) else ()
        yield from _neighbours(index, at, values, given) if not index.nodes[0].partial else ()


def _bound(index: Index, at: int, values: list[tuple[Term, str]]) -> Iterator[tuple[Clue, int, float]]:
    for fact, cost in _BOUND.items():
        if fact == ("called" if index.nodes[at].tag in (STRING, LITERAL) else "text") and index.nodes[at].tag != "td":
            continue
        for found in index.fact(fact, at):
            for term, text in values:
                if fact not in ("called", "text") and (term.cost or not term.fresh):
                    continue
                worded = fact in ("called", "text") and (index.ends[at] - at <= 2 or is_control(index.nodes[at]))
                for op in _operators(term, text, found) if worded else ("like",):
                    if satisfies(found, op, text):
                        price = cost + _OPERATORS[op] + term.cost - BONUS * (1 if term.fresh else 0.7)
                        yield Clue(fact, op, term), index.matching(fact, op, text), price


def _neighbours(
    index: Index, at: int, values: list[tuple[Term, str]], given: set[str]
) -> Iterator[tuple[Clue, int, float]]:
    row = index.row_of(at)
    rows = sum(index.row_kind(each) == index.row_kind(row) for each in index.children(index.parents[row])) if row else 0
    for other in range(row, min(index.ends[row], row + 120)):
        found = index.nodes[other].text and index.texts[other]
        if (
            not found
            or at <= other < index.ends[at]
            and not index.is_row(at)
            or index.nodes[other].tag == "option"
            or (row == 0 and index.nodes[0].tag != OBJECT and len(index.nodes) > 120)
        ):
            continue
        path = "".join(index.fact("path", other))
        among = index.matching("path", "is", path) if path else index.everything
        for term, text in values:
            if not path and folded(text) not in folded(found):
                continue
            ordered = ("above", "below") * (term.cost < 0.02 and bool(path) and bool(re.fullmatch(r"[-\d./]+", text)))
            for op in (*(op for op in _operators(term, text, found) if op in ("like", "has")), *ordered):
                if satisfies(found, op, text):
                    nodes = index.innermost(among & index.matching("text", op, text))
                    telling = (row > 0 and (bool(path) or nodes.bit_count() < max(rows, 2))) or (
                        bool(path) and term.fresh
                    )
                    bonus = BONUS * (1 if term.fresh else 0.7) * (telling and op not in ordered and term.cost < 0.05)
                    yield (
                        Clue("text", op, term, path),
                        nodes,
                        0.03 + _OPERATORS.get(op, 0.1) + term.cost - (bonus or -0.1),
                    )
        if row and _may_be_constant("called", found, given) and not re.search(r"\d", found):
            price = 0.15 if path else 0.3
            yield Clue("text", "is", found, path), index.innermost(among & index.matching("text", "is", found)), price


def _exceptions(example: Example, at: int, given: set[str]) -> Iterator[tuple[Clue, int, float]]:
    """All records but those of one status."""
    index, row = example.index, example.index.row_of(at)
    for own in index.children(row) if row else ():
        for path in index.fact("path", own) if index.nodes[own].tag == STRING else ():
            among = index.matching("path", "is", path)
            statuses = sorted({index.texts[other] for other in members(among)} - {index.texts[own]})
            for status in statuses if len(statuses) <= 8 else ():
                if status.replace("_", "").isalpha() and status.islower() and status not in given:
                    price = 0.2 if status in example.request.lower() else 0.35
                    yield Clue("text", "not", status, path), among & index.matching("text", "not", status), price


def _operators(term: Term, text: str, found: str) -> tuple[str, ...]:
    if term.cost > 0.1 or len(found) > len(text) + 60:
        return ("is", "like")
    return ("is", "like", "has") if text.lstrip("-").isdigit() else tuple(_OPERATORS)


def _may_be_constant(fact: str, value: str, given: set[str]) -> bool:
    if fact in ("class", "within", "parent"):
        return not _PASSING.search(value)
    if fact in ("called", "href"):
        text = folded(value)
        identifying = has_a_code(value)
        return len(value) <= 60 and not identifying and not any(text == g or (len(g) > 3 and g in text) for g in given)
    return True
