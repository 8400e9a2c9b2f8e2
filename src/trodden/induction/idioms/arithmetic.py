"""An amount of the request with one that was read: the stock plus what came in."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product

from trodden.core import query as q
from trodden.induction import costs, thresholds
from trodden.induction.synthesis.terms import Term, is_amount
from trodden.induction.synthesis.values import Need, lone_values
from trodden.text.words import spelled


def values(needs: Sequence[Need], terms: Sequence[Term], cases: int) -> Iterator[tuple[q.Value, float]]:
    if len({need.value for need in needs if type(need.value) in (int, float)}) < thresholds.WITNESSES:
        return  # few recordings would fit some such sum by chance
    plain_terms = [term for term in (*terms, *lone_values(needs)) if is_amount(spelled(term.on(needs[0].variables)))]
    given = [term.value for term in plain_terms if isinstance(term.value, q.Variable) and not term.is_read]
    for left, right in product((term.value for term in plain_terms if term.is_read), given):
        for sum_ in (q.Arithmetic(left=left, op=op, right=right) for op in ("plus", "minus", "times")):
            if all(Term(sum_).on(need.variables) == need.value for need in needs):
                yield sum_, costs.ARITHMETIC
