"""The signs that a procedure's last write has worked."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from trodden.core import query as q
from trodden.core.evaluate import Scope
from trodden.core.index import Index
from trodden.induction import thresholds
from trodden.induction.pages.moves import Move
from trodden.induction.pages.plan import Trace
from trodden.induction.synthesis.terms import Term
from trodden.text.words import spelled


def signs_on_page(traces: Sequence[Trace], writes: dict[int, Move], terms: Sequence[Term]) -> list[q.Condition]:
    """Text that the last page shows in nearly every recording, and that it did not show before the last write."""
    seen: Counter[q.Query] = Counter()
    for trace in traces:
        before, after = (move := writes.get(trace.case)) and move.page, trace.demonstration.last_page
        if before and after:
            old, new = Scope(trace.variables, before), Scope(trace.variables, after)
            fresh = [
                at
                for at, node in enumerate(after.nodes)
                if node.text and not before.matching("text", "is", after.texts[at])
            ]
            queries = dict.fromkeys(
                query for at in fresh[: thresholds.MOST_ROWS] for query in _sign_queries(after, at, trace, terms)
            )
            seen.update(
                query
                for query in queries
                if new.decides(q.Exists(query=query)) and not old.decides(q.Exists(query=query))
            )
    usual = [query for query, count in seen.items() if count >= max(thresholds.ALL_BUT_SLIPS * len(traces), 2)]
    telling = sorted(
        usual, key=lambda query: (not _is_notice(query), not any(query.parts(q.Variable)), len(query.where))
    )
    return [q.Exists(query=query) for query in telling[:1]]


def _sign_queries(page: Index, at: int, trace: Trace, terms: Sequence[Term]) -> list[q.Query]:
    holder = next((up for up in (at, *page.ancestors(at)[:2]) if page.fact("class", up) or page.fact("id", up)), at)
    marks = [(fact, value) for fact in ("class", "id", "tag") for value in page.fact(fact, holder)][:2]
    texts = [
        q.Match(fact="text", op="has", value=term.value)
        for term in terms
        if not term.cost and spelled(term.on(trace.variables)) in page.texts[holder]
    ]
    if len(page.texts[at]) < 80 and not any(map(str.isdigit, page.texts[at])) and not texts:
        texts.append(q.Match(fact="text", op="has", value=q.Constant(value=page.texts[at])))
    queries = [
        q.Query(where=(q.Match(fact=fact, value=q.Constant(value=value)), text))
        for fact, value in marks
        for text in texts
    ]
    bare = [q.Query(where=(q.Match(fact=fact, value=q.Constant(value=value)),)) for fact, value in marks]
    return [*queries, *filter(_is_notice, bare)]


def _is_notice(query: q.Query) -> bool:
    mark = spelled(query.where[0].value.model_dump()).lower()
    return any(word in mark for word in ("success", "notice", "toast", "flash", "confirm", "saved", "info"))
