"""A table of pairs that the recordings agree on, such as north → R1."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from trodden.core import query as q
from trodden.core.evaluate import Scope, Unresolved
from trodden.induction import costs
from trodden.induction.synthesis.terms import Term
from trodden.induction.synthesis.values import Need, lone_values
from trodden.safety.private import has_a_code
from trodden.text.words import folded, spelled


def values(needs: Sequence[Need], terms: Sequence[Term], cases: int) -> Iterator[tuple[q.Value, float]]:
    plain_terms = [term for term in terms if isinstance(term.value, q.Variable)]
    for key in (*plain_terms, *lone_values(needs)) if len({spelled(need.value) for need in needs}) > 1 else ():
        if table := table_of(key.value, needs):
            yield table, costs.TABLE + costs.TABLE_PAIR * len(table.pairs)


def table_of(key: q.Value, needs: Sequence[Need]) -> q.Lookup | None:
    """The pairs that several subjects agree on. A pair that only one has shown may be that customer's own."""
    seen: dict[str, dict[str, Any]] = defaultdict(dict)
    for need in needs:
        try:
            seen[folded(spelled(Scope(need.variables, need.page).value(key)))][need.subject] = need.value
        except Unresolved:
            continue
    pairs = {}
    for text, values in sorted(seen.items()):
        spelling, count = Counter(map(spelled, values.values())).most_common(1)[0]
        # The key is folded, which strips a pseudonym of its brackets.
        if count >= 2 and count >= 0.85 * len(values) and not has_a_code(f"[{text}] {text} {spelling}"):
            pairs[text] = next(value for value in values.values() if spelled(value) == spelling)
    return q.Lookup(of=key, pairs=pairs) if len(set(map(spelled, pairs.values()))) > 1 else None
