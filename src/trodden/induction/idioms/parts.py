"""An object or a list whose parts each have an explanation of their own."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from trodden.core import query as q
from trodden.induction import costs
from trodden.induction.synthesis.terms import Term
from trodden.induction.synthesis.values import Need, explain


def values(needs: Sequence[Need], terms: Sequence[Term], cases: int) -> Iterator[tuple[q.Value, float]]:
    first = needs[0].value
    if not (isinstance(first, dict | list) and first):
        return
    keys = list(first) if isinstance(first, dict) else list(range(len(first)))
    like = [need for need in needs if type(need.value) is type(first) and len(need.value) == len(first)]
    like = [need for need in like if isinstance(first, list) or set(need.value) == set(first)]
    parts = [explain([replace(need, value=need.value[key]) for need in like], terms, cases)[:1] for key in keys]
    if all(parts):
        found = [part[0].value for part in parts]
        is_record = isinstance(first, dict)
        yield (
            q.Record(fields=dict(zip(keys, found, strict=True))) if is_record else q.Items(items=tuple(found)),
            costs.PARTS,
        )
