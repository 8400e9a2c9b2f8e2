"""What a procedure gives back, and how to tell that its write took effect."""

from __future__ import annotations

from trodden.core import query as q
from trodden.induction.conversations.arguments import Explainer
from trodden.induction.conversations.sources import is_nobodys, without_echoes
from trodden.induction.pages.plan import Trace
from trodden.induction.pages.results import returned
from trodden.induction.pages.signs import signs_in_result
from trodden.induction.synthesis.terms import terms_for

_EXAMPLES = 30


def cited(explainer: Explainer) -> q.Value | None:
    """What the agents' replies consistently took from the results."""
    terms = terms_for([explainer.arguments(each) for each in explainer.instances])
    found = returned(_traces(explainer), terms)
    return next((without_echoes(value) for value in found if is_nobodys(value, explainer.corpus.vocabulary)), None)


def signs(explainer: Explainer, tool: str) -> tuple[q.Condition, ...]:
    found = signs_in_result(_traces(explainer), explainer.results[tool])
    return tuple(sign for sign in found if is_nobodys(sign, explainer.corpus.vocabulary))


def _traces(explainer: Explainer) -> list[Trace]:
    traces = []
    for case, each in enumerate(explainer.instances[:_EXAMPLES]):
        demonstration = each.last.as_request.given(explainer.arguments(each))
        traces.append(Trace(case, demonstration, [], explainer.variables(each), each.last.conversation.subject))
    return traces
