"""What is true of a target, as the demands that a query could make."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple, cast

from trodden.core.index import Index, members, satisfies
from trodden.core.layout import FIELDS
from trodden.core.query import Constant, Match, Operator, Query
from trodden.core.tree import LITERAL, OBJECT, STRING
from trodden.induction import costs, thresholds
from trodden.induction.pages.moves import is_control, is_for_searching
from trodden.induction.synthesis.terms import Term
from trodden.safety.private import has_a_code
from trodden.text.words import folded, spelled

_PLACING = ("parent", "within", "place")
# Hover, focus and selection show on the page before the click that they belong to.
_PASSING = re.compile(
    r"hover|active|focus|selected|highlight|current|visited|open|(?<![a-z])(?:odd|even)", re.IGNORECASE
)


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
    given = {folded(text) for term, text in values if term.cost < thresholds.PLAIN_TERM and len(text) > 1}
    for at in example.targets:
        for fact, cost in costs.FIXED_FACTS.items() if not index.fact("path", at) else [("path", 0.0)]:
            for value in index.fact(fact, at) if not (index.nodes[0].partial and fact in _PLACING) else ():
                if may_be_constant(fact, value, given):
                    odd = costs.NUMBERED_FACT * bool(re.search(r"\d", value)) * (fact not in ("place", "tag", "path"))
                    wordy = costs.PLAIN_TEXT * (fact == "called" and not is_control(index.nodes[at]))
                    bare = costs.BARE_HOLDER * (fact in ("within", "parent") and value[0] not in "#.")
                    yield Clue(fact, "is", value), index.matching(fact, "is", value), cost + odd + wordy + bare
        for label in index.fact("label", at) if index.nodes[at].tag in FIELDS else ():
            for word in label.split()[:4] if may_be_constant("called", label, given) else ():
                if len(word := word.strip(":*")) > 2:
                    yield Clue("called", "has", word), index.matching("called", "has", word), costs.WORD_OF_A_LABEL
        yield from _bound(index, at, values)
        yield from _exceptions(example, at, given) if example.together & (example.together - 1) else ()
        if not (index.nodes[0].partial or is_for_searching(index, at)):
            yield from _neighbours(index, at, values, given)


def _bound(index: Index, at: int, values: list[tuple[Term, str]]) -> Iterator[tuple[Clue, int, float]]:
    for fact, cost in costs.ASKED_FACTS.items():
        if fact == ("called" if index.nodes[at].tag in (STRING, LITERAL) else "text") and index.nodes[at].tag != "td":
            continue
        for found in index.fact(fact, at):
            for term, text in values:
                if fact not in ("called", "text") and (term.cost or not term.fresh):
                    continue
                worded = fact in ("called", "text") and (index.ends[at] - at <= 2 or is_control(index.nodes[at]))
                for op in _operators(term, text, found) if worded else ("like",):
                    if satisfies(found, op, text):
                        price = cost + costs.OPERATORS[op] + term.cost - _tie(term)
                        yield Clue(fact, op, term), index.matching(fact, op, text), price


def _neighbours(
    index: Index, at: int, values: list[tuple[Term, str]], given: set[str]
) -> Iterator[tuple[Clue, int, float]]:
    row = index.row_of(at)
    if lone := _lone_record(index, at, values):
        yield from _beside_in(index, lone, values)
    rows = sum(index.row_kind(each) == index.row_kind(row) for each in index.children(index.parents[row])) if row else 0
    for other in range(row, min(index.ends[row], row + thresholds.LARGEST_ROW)):
        found = index.nodes[other].text and index.texts[other]
        if (
            not found
            or at <= other < index.ends[at]
            and not index.is_row(at)
            or index.nodes[other].tag == "option"
            or (row == 0 and index.nodes[0].tag != OBJECT and len(index.nodes) > thresholds.LARGEST_ROW)
        ):
            continue
        path = "".join(index.fact("path", other))
        among = index.matching("path", "is", path) if path else index.everything
        for term, text in values:
            if not path and folded(text) not in folded(found):
                continue
            ordered = ("above", "below") * (
                term.cost < thresholds.VERBATIM_TERM and bool(path) and bool(re.fullmatch(r"[-\d./]+", text))
            )
            for op in (*(op for op in _operators(term, text, found) if op in ("like", "has")), *ordered):
                if satisfies(found, op, text):
                    nodes = index.innermost(among & index.matching("text", op, text))
                    telling = (row > 0 and (bool(path) or _rows_with(index, row, nodes) < max(rows, 2))) or (
                        bool(path) and term.fresh
                    )
                    bonus = _tie(term) * (telling and op not in ordered and term.cost < thresholds.TELLING_TERM)
                    yield (
                        Clue("text", op, term, path),
                        nodes,
                        costs.NEIGHBOUR
                        + costs.OPERATORS.get(op, costs.ORDERING)
                        + term.cost
                        - (bonus or -costs.IDLE_NEIGHBOUR),
                    )
        if row and may_be_constant("called", found, given) and not re.search(r"\d", found):
            price = costs.FIXED_FIELD if path else costs.FIXED_NEIGHBOUR
            yield Clue("text", "is", found, path), index.innermost(among & index.matching("text", "is", found)), price


def _lone_record(index: Index, at: int, values: list[tuple[Term, str]]) -> int:
    """A search may leave one card, which then is no row, though the buttons on it may be."""
    named, row = [folded(text) for term, text in values if not term.cost and not text.isdigit()], index.row_of(at)
    for holder in (row or at, *index.ancestors(row or at)) if not index.fact("path", at) else ():
        size = index.ends[holder] - holder
        if size <= thresholds.MOST_NODES and any(name in folded(index.texts[holder]) for name in named):
            return holder if holder != row and size > 2 else 0
    return 0


def _beside_in(index: Index, record: int, values: list[tuple[Term, str]]) -> Iterator[tuple[Clue, int, float]]:
    is_a_form = index.matching("role", "is", "textbox") & index.span(record)
    is_a_card = not (is_a_form or any(map(index.is_row, index.children(record))))
    for (term, text), op in product(values, ("like", "has")):
        is_named = term.cost < thresholds.TELLING_TERM and folded(text) in folded(index.texts[record])
        if is_named and (nodes := index.innermost(index.matching("text", op, text))) & index.span(record):
            is_sought = is_a_card and not term.fresh
            price = costs.NEIGHBOUR + costs.OPERATORS[op] + (-_tie(term) if is_sought else costs.IDLE_NEIGHBOUR)
            yield Clue("text", op, term, ""), nodes, price + term.cost


def _rows_with(index: Index, row: int, nodes: int) -> int:
    """In this row's list. A menu or a heading elsewhere on the page may repeat a record's name."""
    holder = index.parents[row]
    inner = (at for at in members(nodes & index.span(holder)) if at != holder)
    return len({next(up for up in (at, *index.ancestors(at)) if index.parents[up] == holder) for at in inner})


def _exceptions(example: Example, at: int, given: set[str]) -> Iterator[tuple[Clue, int, float]]:
    """All records but those of one status."""
    index, row = example.index, example.index.row_of(at)
    for own in index.children(row) if row else ():
        for path in index.fact("path", own) if index.nodes[own].tag == STRING else ():
            among = index.matching("path", "is", path)
            statuses = sorted({index.texts[other] for other in members(among)} - {index.texts[own]})
            for status in statuses if len(statuses) <= 8 else ():
                if status.replace("_", "").isalpha() and status.islower() and status not in given:
                    price = costs.EXCEPTION if status in example.request.lower() else costs.UNASKED_EXCEPTION
                    yield Clue("text", "not", status, path), among & index.matching("text", "not", status), price


def _tie(term: Term) -> float:
    return costs.TIE * (1 if term.fresh else costs.SECOND_TIE)


def _operators(term: Term, text: str, found: str) -> tuple[str, ...]:
    if term.cost > thresholds.PLAIN_TERM or len(found) > len(text) + thresholds.LONGEST_CAPTION:
        return ("is", "like")
    return ("is", "like", "has") if text.lstrip("-").isdigit() else tuple(costs.OPERATORS)


def may_be_constant(fact: str, value: str, given: set[str]) -> bool:
    if fact in ("class", "within", "parent"):
        return not _PASSING.search(value)
    if fact in ("called", "href"):
        text = folded(value)
        identifying = has_a_code(value)
        return (
            len(value) <= thresholds.LONGEST_CAPTION
            and not identifying
            and not any(text == g or (len(g) > 3 and g in text) for g in given)
        )
    return True
