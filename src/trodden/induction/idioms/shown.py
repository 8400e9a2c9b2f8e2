"""A value that stands on the page or in an earlier result, whole or as part of a text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from trodden.core import query as q
from trodden.core.evaluate import Located, plain
from trodden.core.index import members
from trodden.induction.pages.clues import Example
from trodden.induction.pages.selectors import Selectors
from trodden.induction.synthesis.terms import Term, terms_of
from trodden.induction.synthesis.values import Need
from trodden.text.words import spelled


def values(needs: Sequence[Need], terms: Sequence[Term], cases: int) -> Iterator[tuple[q.Value, float]]:
    sources = {name: None for need in needs for name, held in need.variables.items() if isinstance(held, Located)}
    for distance, source in enumerate(reversed([*sources, q.PAGE])):
        examples = [example for need in needs if (example := _example(need, source))]
        if len({example.case for example in examples}) * 3 < len({need.case for need in needs}):
            continue
        selectors = Selectors(examples, terms, cases, source)
        listed = any(isinstance(need.value, list) for need in needs)
        for found in selectors.best(examples, ("all", "only all") if listed else ())[:4]:
            strict = selectors.hardened(found)
            for query, doubt in ((strict, 0.0), (found.query, 0.05))[
                : 1 + (strict != found.query and source == q.PAGE)
            ]:
                read, cost = q.Read(query=query), max(found.cost, -0.05) + 0.1 + distance / 10 + doubt
                texts = [plain(Located(e.index, nodes.bit_length() - 1)) for e, nodes in found.hits.items()]
                yield from ((term.value, term.cost) for term in terms_of(read, texts, cost)[: 1 if listed else None])


def _example(need: Need, source: str) -> Example | None:
    held = need.variables.get(source) if source != q.PAGE else need.page and Located(need.page)
    if not isinstance(held, Located) or need.value in ("", None, []) or isinstance(need.value, dict):
        return None
    index = held.index
    if isinstance(need.value, list):
        return _listing(need, held, need.value)
    text, within = spelled(need.value), index.span(held.at)
    facts = ("text",) if source != q.PAGE else ("text", "value")
    whole = sum(index.innermost(index.matching(fact, "like", text) & within) for fact in facts)
    nodes = whole or sum(index.innermost(index.matching(fact, "has", text) & within) for fact in facts) * (
        len(text) > 1
    )
    targets = dict.fromkeys(list(members(nodes))[:8], 1.0)
    return (
        Example(need.case, index, targets, need.variables, held.at, request=need.request, origin=need)
        if targets
        else None
    )


def _listing(need: Need, held: Located, values: Sequence[Any]) -> Example | None:
    """The nodes of one path that hold exactly these values."""
    index, wanted = held.index, {spelled(value) for value in values}
    nodes = 0
    for text in wanted:
        nodes |= index.matching("text", "is", text) & index.span(held.at)
    for holders in index.holders("path").values():
        if {index.texts[at] for at in members(nodes & holders)} == wanted and wanted:
            together = nodes & holders
            return Example(
                need.case,
                index,
                {together.bit_length() - 1: 1.0},
                need.variables,
                held.at,
                together,
                request=need.request,
            )
    return None
