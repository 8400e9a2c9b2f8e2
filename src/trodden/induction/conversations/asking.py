"""The words in which a workflow asks the user for a value, or leaves one to the agent."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from trodden.induction import thresholds
from trodden.induction.conversations.corpus import Corpus
from trodden.induction.conversations.dialogue import Use, is_prose
from trodden.induction.conversations.forms import fields_of
from trodden.induction.conversations.naming import action, spoken
from trodden.text.results import leaves
from trodden.text.words import stems


def question(corpus: Corpus, name: str, uses: Sequence[Use]) -> str:
    """The agents' own question, where they mostly put it the same way and it was about this value."""
    asked = [use.heard[turn] for use in uses if (turn := use.told_in(use.arguments[name]))]
    for usual, count in Counter(sorted(each.statement for each in asked)).most_common(1):
        replies = (each.reply for each in asked if each.statement == usual)
        is_about_it = stems(usual) & stems(name) or all(
            len(reply.split()) <= thresholds.SHORT_ANSWER for reply in replies
        )
        is_quotable = "?" in usual and "{" not in usual and corpus.vocabulary.can_quote(usual)
        if count > max(1, len(asked) / 2) and is_about_it and is_quotable:
            return usual
    is_list = all(isinstance(use.arguments[name], list) for use in uses)
    return f"Which {spoken(name)}?" if is_list else f"What is the {spoken(name)}?"


def judgement(corpus: Corpus, name: str, uses: Sequence[Use]) -> str:
    values = [use.arguments[name] for use in uses]
    if any(map(is_prose, values)):
        return f"Write the {spoken(name)} from what has been said."
    keys = fields_of(values)
    what = f"{spoken(name)} ({', '.join(map(spoken, keys))})" if keys else spoken(name)
    showing: Counter[str] = Counter()
    for use, value in zip(uses, values, strict=True):
        texts = {part for _, part in leaves(value) if isinstance(part, str)}
        showing.update(
            sorted({each.tool for each in use.earlier if each.shown & texts and not corpus.writes(each.tool)})
        )
    if not showing:
        return f"Work out the {what} needed to {action(uses[0].tool, definite=True)}."
    return f"Choose the {what} that the user means, from what {showing.most_common(1)[0][0]} shows."
