"""What a procedure gives back, and how to tell that its write took effect."""

from __future__ import annotations

from typing import Any

from trodden.core import query as q
from trodden.core.speech import leaves, mentions
from trodden.induction.conversations import sources
from trodden.induction.conversations.arguments import RELIABLE, WITNESSES, Explainer
from trodden.induction.conversations.dialogue import Use, share, subjects

_STATE = ("status", "ok", "success")


def cited(explainer: Explainer) -> q.Value | None:
    """The one thing in the last result that the agents' replies consistently gave."""
    news = {each: _news(each.last) for each in explainer.instances}
    examples = [(values[0], explainer.variables(each)) for each, values in news.items() if len(values) == 1]
    for value in sources.candidates(examples, explainer.corpus.vocabulary):
        given = (each.last for each in news if sources.evaluated(value, explainer.variables(each)) in news[each])
        if share(given, (each.last for each in news)) >= RELIABLE:
            return value
    return None


def _news(use: Use) -> list[Any]:
    """What the reply after a call took from its result, and nobody had known before."""
    turns = use.conversation.recording.turns
    reply = next((turn.text for turn in turns if turn.role == "assistant" and turn.position > use.index), "")
    known = " ".join(exchange.text for exchange in use.heard)
    shown = dict.fromkeys(value for _, value in leaves(use.step.result) if value not in use.given)
    told = [value for value in shown if mentions(reply, value) and not mentions(known, value)]
    return [value for value in told if not (isinstance(value, str) and value.islower() and value.isalpha())] or told


def signs(explainer: Explainer, tool: str) -> tuple[q.Condition, ...]:
    """A state that every result of the write showed."""
    uses = [each.last for each in explainer.instances]
    results = [use.step.result for use in uses]
    if subjects(uses) < WITNESSES or not all(isinstance(result, dict) for result in results):
        return ()
    return tuple(
        q.Compare(left=q.Read(query=sources.at_path(explainer.results[tool], key)), right=q.Constant(value=value))
        for key, value in results[0].items()
        if key.lower() in _STATE
        if explainer.corpus.vocabulary.is_term(value) and value and all(each.get(key) == value for each in results)
    )
