"""Which workflows some turns of a conversation speak of."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from trodden.core.workflow import Workflow
from trodden.serving.conversation.plan import Plan
from trodden.text.verbs import topic
from trodden.text.wording import literal_text
from trodden.text.words import stems, words

FITS = 1.0  # the verb of a workflow's name, or two of its other words
_FADING = 0.8  # for each later turn, down to a half


def scores(plans: Sequence[Plan], texts: Sequence[str]) -> dict[Plan, float]:
    """Best first, then the shortest. Later texts count for more, and a word that several workflows share for less."""
    weights = {plan: _weights(plan.workflow) for plan in plans}
    sharers = Counter(root for plan in plans for root in weights[plan])
    said = {
        root: max(_FADING**age, 0.5) for age, text in reversed(list(enumerate(texts[::-1]))) for root in stems(text)
    }
    found = {
        plan: sum(weight * said.get(root, 0) / sharers[root] ** 0.5 for root, weight in sorted(weights[plan].items()))
        for plan in plans
    }
    return dict(sorted(found.items(), key=lambda pair: (-pair[1], len(pair[0].calls), pair[0].workflow.name)))


def _weights(workflow: Workflow) -> dict[str, float]:
    phrased = Counter(root for wording in workflow.wordings for root in stems(literal_text(wording)))
    usual = (root for root, count in phrased.items() if count >= len(workflow.wordings) / 2)
    weights = dict.fromkeys((*usual, *stems(" ".join(workflow.keywords))), 0.6)
    return (
        weights | dict.fromkeys(stems(workflow.name), 0.9) | dict.fromkeys(topic("".join(words(workflow.name)[:1])), 2)
    )
