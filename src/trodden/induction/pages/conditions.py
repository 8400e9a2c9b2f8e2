"""Finds what in the request decides whether a step is taken."""

from collections import Counter
from collections.abc import Iterator, Sequence

from trodden.core import query as q
from trodden.core.evaluate import Scope
from trodden.induction import thresholds
from trodden.induction.synthesis.terms import Term
from trodden.induction.synthesis.values import Need, is_constant
from trodden.text.values import magnitude
from trodden.text.words import spelled


def separating(
    taken: Sequence[Need], skipped: Sequence[Need], terms: Sequence[Term], slack: float = 0
) -> q.Condition | None:
    """The simplest condition that holds where the step was taken and not where it was skipped.

    `slack` is the share of the skips that may go unexplained, since people also reach a goal by other ways.
    """
    if not taken or not skipped:
        return None
    for condition in _candidates(taken, skipped, terms):
        if all(Scope(need.variables, need.page).decides(condition) for need in taken):
            left = sum(Scope(need.variables, need.page).decides(condition) is not False for need in skipped)
            if left <= slack * len(skipped):
                return condition
    return None


def _candidates(taken: Sequence[Need], skipped: Sequence[Need], terms: Sequence[Term]) -> Iterator[q.Condition]:
    yield from (q.Given(name=name) for name, value in skipped[0].variables.items() if value is None)
    for term in terms:
        sides = [[term.on(need.variables) for need in side] for side in (taken, skipped)]
        for op, values, needs in (("like", sides[0], taken), ("not", sides[1], skipped)):
            usual = Counter(map(spelled, values)).most_common(1)[0][0]
            backing = [need for need, value in zip(needs, values, strict=True) if spelled(value) == usual]
            value = next(value for value in values if spelled(value) == usual)
            supported = len(backing) > 1 or term.value.kind != "variable"
            word = (
                len(backing) >= thresholds.WITNESSES and usual.isalpha() and len(usual) <= 2
            )  # too short to be anyone's
            if (
                value is not None
                and supported
                and (word or is_constant(value, backing, len({n.case for n in backing})))
            ):
                yield q.Compare.model_validate({"left": term.value, "op": op, "right": q.Constant(value=value)})
    sized = [term for term in terms if magnitude(spelled(term.on(taken[0].variables))) is not None]
    compares = [
        q.Compare(left=left.value, op=op, right=right.value)
        for left in (sized if min(len(taken), len(skipped)) >= 2 else ())
        for right in sized
        if right is not left and right.cost < thresholds.VERBATIM_TERM
        for op in ("above", "below")
    ]
    yield from compares
    yield from (q.Not(condition=compare) for compare in compares)
