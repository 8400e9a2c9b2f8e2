"""A text with holes: fixed words, and values between them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from trodden.core import query as q
from trodden.induction import costs
from trodden.induction.synthesis.terms import Term
from trodden.induction.synthesis.values import Need, is_constant, lone_values
from trodden.text.words import spelled, value_in

DEAREST_HOLE = 0.15  # a dearer term would be found within some text by chance


def values(needs: Sequence[Need], terms: Sequence[Term], cases: int) -> Iterator[tuple[q.Value, float]]:
    texts = [need for need in needs if isinstance(need.value, str)]
    pool = [term for term in (*terms, *lone_values(texts)) if term.cost < DEAREST_HOLE or term.is_read]
    layouts: dict[str, list[tuple[Need, q.Join]]] = defaultdict(list)
    for need in texts:
        if join := _joined(need, pool):
            layouts[join.model_dump_json()].append((need, join))
    for group in layouts.values():
        fixed = [piece.value for piece in group[0][1].pieces if isinstance(piece, q.Constant)]
        backing = [need for need, _ in group]
        if all(not re.search(r"\w", str(text)) or is_constant(text, backing, cases) for text in fixed):
            yield group[0][1], costs.TEXT_WITH_HOLES


def _joined(need: Need, terms: Sequence[Term]) -> q.Join | None:
    pieces: list[str | q.Value] = [need.value]
    known = [
        (spelled(value), term) for term in terms if isinstance(value := term.on(need.variables), str | int | float)
    ]
    for text, term in sorted(
        (pair for pair in known if pair[0] and pair[0] in need.value), key=lambda pair: (-len(pair[0]), pair[1].cost)
    ):
        split = (value_in(text, need.value).split(piece) if isinstance(piece, str) else [piece] for piece in pieces)
        pieces = [
            each for parts in split for at, part in enumerate(parts) for each in ([term.value] * bool(at) + [part])
        ]
    parts = tuple(q.Constant(value=piece) if isinstance(piece, str) else piece for piece in pieces if piece != "")
    return q.Join(pieces=parts) if len(parts) > 1 else None
