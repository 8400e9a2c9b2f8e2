"""The signs that a procedure's last write has worked."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from trodden.core import query as q
from trodden.core.evaluate import Scope
from trodden.core.index import ANY_NUMBER, NUMBER, Index
from trodden.induction import thresholds
from trodden.induction.pages.moves import Move
from trodden.induction.pages.plan import Trace
from trodden.induction.synthesis.terms import Term
from trodden.text.words import spelled

_GOOD_NEWS = re.compile(
    "success|saved", re.IGNORECASE
)  # any other notice may also tell of an error, so its text counts
_HOW_LONG_AGO = re.compile(r" ago$|^(just )?now$")  # which is another in a moment
_NOTICE = re.compile(f"{_GOOD_NEWS.pattern}|notice|toast|snackbar|flash|confirm|(?:^|-)info$", re.IGNORECASE)


class Sign(NamedTuple):
    condition: q.Condition
    is_news: bool  # else it showed on the way there too, and says only that the run has come back to that page


def sign_on_page(traces: Sequence[Trace], writes: dict[int, Move], terms: Sequence[Term]) -> Sign | None:
    """Text that the last page shows in nearly every recording, and that it did not show before the last write."""
    seen: Counter[q.Query] = Counter()
    stale: set[q.Query] = set()
    for trace in traces:
        before, after = writes.get(trace.case, trace.demonstration.moves[-1]).page, trace.demonstration.last_page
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
            signs = [q.Exists(query=query) for query in queries]
            signs = [sign for sign in signs if new.decides(sign) and not old.decides(sign)]
            seen.update(sign.query for sign in signs)
            earlier = [
                Scope(trace.variables, move.page) for move in trace.moves[-thresholds.FARTHEST_BACK :] if move.page
            ]
            stale.update(sign.query for sign in signs if any(page.decides(sign) for page in earlier))
    usual = [query for query, count in seen.items() if count >= max(thresholds.ALL_BUT_SLIPS * len(traces), 2)]
    telling = sorted(
        usual,
        key=lambda query: (
            not _is_notice(query),
            query in stale,
            not _GOOD_NEWS.search(_mark(query)),
            not any(query.parts(q.Variable)),
            _is_notice(query) and not _GOOD_NEWS.search(_mark(query)) and len(query.where) == 1,
            len(query.where),
        ),
    )
    return next((Sign(q.Exists(query=query), query not in stale) for query in telling), None)


def _sign_queries(page: Index, at: int, trace: Trace, terms: Sequence[Term]) -> list[q.Query]:
    holder = next((up for up in (at, *page.ancestors(at)[:2]) if page.fact("class", up) or page.fact("id", up)), at)
    marks = [(fact, value) for fact in ("class", "id", "tag") for value in page.fact(fact, holder)]
    marks = sorted(marks, key=lambda mark: not _GOOD_NEWS.search(mark[1]))[:2]
    texts = [
        q.Match(fact="text", op="has", value=term.value)
        for term in terms
        if not term.cost and spelled(term.on(trace.variables)) in page.texts[holder]
    ]
    form = NUMBER.sub(ANY_NUMBER, page.texts[at])
    if _HOW_LONG_AGO.search(form) and not texts:
        return []
    if len(page.texts[at]) < 80 and not texts and form == page.texts[at]:
        texts.append(q.Match(fact="text", op="has", value=q.Constant(value=form)))
    elif not texts and len(re.findall(r"(?<![<\w])[^\W\d]{2,}", form)) in range(
        2, 20
    ):  # a sentence, such as "3 beds were cleared"
        texts.append(q.Match(fact="text", op="fits", value=q.Constant(value=form)))
    queries = [
        q.Query(where=(q.Match(fact=fact, value=q.Constant(value=value)), text))
        for fact, value in marks
        for text in texts
    ]
    bare = [q.Query(where=(q.Match(fact=fact, value=q.Constant(value=value)),)) for fact, value in marks]
    return [*queries, *filter(_is_notice, bare)]


def _is_notice(query: q.Query) -> bool:
    return bool(_NOTICE.search(_mark(query)))


def _mark(query: q.Query) -> str:
    return spelled(query.where[0].value.model_dump())
