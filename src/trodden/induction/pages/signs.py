"""The signs that a procedure's last write has worked."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from trodden.core import query as q
from trodden.core.evaluate import Scope, Unresolved
from trodden.core.index import Index
from trodden.core.tree import LITERAL, STRING
from trodden.induction import thresholds
from trodden.induction.pages.moves import Move
from trodden.induction.pages.plan import Trace
from trodden.induction.pages.results import held_by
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
            seen.update(query for query in queries if _shows(new, query) and not _shows(old, query))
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


def _shows(scope: Scope, query: q.Query) -> bool:
    try:
        return scope.holds(q.Exists(query=query))
    except Unresolved:
        return False


def signs_in_result(traces: Sequence[Trace], source: str) -> list[q.Condition]:
    """A status that the result had in every recording, or else a field."""
    seen: Counter[tuple[str, str]] = Counter()
    results = [held for trace in traces if (held := held_by(trace, source))]
    for held in results:
        for at in held.index.children(0):
            node = held.index.nodes[at]
            stated = (
                node.attrs.get("key", "").lower() in ("status", "state", "result", "ok", "success")
                or node.text == "true"
            )
            if (
                stated
                and node.tag in (STRING, LITERAL)
                and not any(map(str.isdigit, node.text))
                and "key" in node.attrs
            ):
                seen[node.attrs["key"], node.text] += 1
    given = {spelled(value) for trace in traces for value in trace.demonstration.arguments.values()}
    steady = [pair for pair, count in seen.items() if count == len(results) >= 2 and pair[1] not in given]
    where = [
        tuple(
            q.Match(fact=fact, value=q.Constant(value=value))
            for fact, value in zip(("path", "text"), pair, strict=True)
        )
        for pair in steady
    ]
    shared = Counter(path for held in results for at in held.index.children(0) for path in held.index.fact("path", at))
    fields = [path for path, count in shared.items() if count == len(results) >= 2 and path != "*"]
    where += [(q.Match(fact="path", value=q.Constant(value=path)),) for path in fields]
    return [q.Exists(query=q.Query(source=source, where=matches)) for matches in where[:1]]
