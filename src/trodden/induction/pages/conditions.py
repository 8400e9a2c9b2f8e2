"""Finds what decides whether a step is taken."""

from collections import Counter
from collections.abc import Iterator, Sequence

from trodden.core import query as q
from trodden.core.evaluate import Located, Scope, Unresolved
from trodden.core.index import members
from trodden.induction.synthesis.terms import Term
from trodden.induction.synthesis.values import Need, is_constant, lone_values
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
        if all(_holds(condition, need) is True for need in taken):
            if sum(_holds(condition, need) is not False for need in skipped) <= slack * len(skipped):
                return condition
    return None


def short_of_a_tie(condition: q.Condition, needs: Sequence[Need]) -> q.Condition | None:
    """Where two amounts are compared and no recording had them equal, nothing shows what to do then."""
    if not isinstance(condition, q.Compare) or condition.op not in ("above", "below"):
        return None
    unequal = condition.but(op="not")
    return unequal if all(_holds(unequal, need) for need in needs) else None


def _holds(condition: q.Condition, need: Need) -> bool | None:
    try:
        return Scope(need.variables, need.page).holds(condition)
    except Unresolved:
        return None


def _candidates(taken: Sequence[Need], skipped: Sequence[Need], terms: Sequence[Term]) -> Iterator[q.Condition]:
    yield from (q.Given(name=name) for name, value in skipped[0].variables.items() if value is None)
    observed = lone_values([*taken[:2], *skipped[:1]])
    for term in (*terms, *observed):
        sides = [[term.on(need.variables) for need in side] for side in (taken, skipped)]
        for op, values, needs in (("like", sides[0], taken), ("not", sides[1], skipped)):
            usual = Counter(map(spelled, values)).most_common(1)[0][0]
            backing = [need for need, value in zip(needs, values, strict=True) if spelled(value) == usual]
            value = next(value for value in values if spelled(value) == usual)
            supported = len(backing) > 1 or term.value.kind != "variable"
            word = len(backing) >= 3 and usual.isalpha() and len(usual) <= 2  # too short to be anyone's
            if (
                value is not None
                and supported
                and (word or is_constant(value, backing, len({n.case for n in backing})))
            ):
                yield q.Compare.model_validate({"left": term.value, "op": op, "right": q.Constant(value=value)})
    for query in dict.fromkeys((*_signs(taken[0]), *_signs(skipped[0]))) if min(len(taken), len(skipped)) >= 2 else ():
        yield from (q.Exists(query=query), q.Not(condition=q.Exists(query=query)))
    sized = [term for term in (*terms, *observed) if magnitude(spelled(term.on(taken[0].variables))) is not None]
    compares = [
        q.Compare(left=left.value, op=op, right=right.value)
        for left in (sized if min(len(taken), len(skipped)) >= 2 else ())
        for right in sized
        if right is not left and (right.cost < 0.02 or right in observed)
        for op in ("above", "below")
    ]
    yield from compares
    yield from (q.Not(condition=compare) for compare in compares)


def _signs(need: Need) -> Iterator[q.Query]:
    """That a list has an item at all, or one of some status."""
    for name, held in need.variables.items():
        if isinstance(held, Located):
            inside = held.index.span(held.at)
            for path, nodes in held.index.holders("path").items():
                there = (q.Match(fact="path", value=q.Constant(value=path)),)
                if nodes & inside and path.endswith("[]"):
                    yield q.Query(source=name, where=there)
                for text in sorted({held.index.texts[at] for at in members(nodes & inside)}) if "[]" in path else ():
                    if text.replace("_", "").isalpha() and text.islower():
                        yield q.Query(source=name, where=(*there, q.Match(fact="text", value=q.Constant(value=text))))
