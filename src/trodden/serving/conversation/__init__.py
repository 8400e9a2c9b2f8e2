"""Says, from the served workflows alone, what comes next at a point of a conversation."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from trodden.core.speech import stems, topic
from trodden.core.text import words
from trodden.core.wording import literal_text
from trodden.core.workflow import Act, Workflow
from trodden.runtime import Question
from trodden.serving.conversation.following import Cue, Follower, Lead
from trodden.serving.conversation.history import History
from trodden.serving.conversation.rehearsal import Rehearsal

__all__ = ["NextCall", "Suggestion", "next_steps"]

_FITS = 1.0  # the verb of a workflow's name, or two of its other words


@dataclass(frozen=True)
class NextCall:
    tool: str
    arguments: dict[str, Any]
    writes: bool


@dataclass(frozen=True)
class Suggestion:
    workflow: Workflow
    call: NextCall | None = None  # only where it is sure
    checks: tuple[str, ...] = ()  # what must be decided or asked first

    def __str__(self) -> str:
        parts = list(self.checks)
        if self.call:
            arguments = json.dumps(self.call.arguments, ensure_ascii=False)
            parts.append(f"{'If so, call' if parts else 'Call'} {self.call.tool} with {arguments}.")
        return f"Next: {' '.join(parts)}" if parts else ""


def next_steps(
    messages: Sequence[Mapping[str, Any]], workflows: Sequence[Workflow], library: Mapping[str, Workflow]
) -> list[Suggestion]:
    """The workflows that fit the conversation, best first. Only the first may have a call."""
    history = History(messages)
    followers = [Follower(history, workflow, library) for workflow in workflows]
    wanted = _by_fit(followers, [exchange.reply for exchange in history.exchanges])
    usable = [each for each in followers if each.calls and not any(each.workflow.parts(Act))]
    first = None if history.awaits_user else _due(history, usable, [each for each in wanted if each in usable])
    rest = (Suggestion(each.workflow) for each in wanted if not first or each.workflow is not first.workflow)
    return [*([first] if first else []), *rest]


def _due(history: History, followers: list[Follower], wanted: list[Follower]) -> Suggestion | None:
    leads = [lead for each in followers if not each.writes for lead in each.lookups() if lead.rehearsal.pending]
    leads = [lead for lead in leads if not _is_moot(lead, followers, history)]
    best = max(leads, key=lambda lead: (lead.cue, lead.recency), default=None)
    if best and best.cue >= Cue.UNDER_WAY:
        return _suggestion(best.rehearsal)
    agreed = _agreed(history, followers)
    if agreed and (agreed.checks or not best):
        return _suggestion(agreed, agreed=True)
    if best:
        return _suggestion(best.rehearsal)
    for rehearsal in (rehearsal for each in wanted[:1] if each.writes for rehearsal in each.attempts()):
        if rehearsal.outcome.ending not in ("completed", "handed_over"):
            return _suggestion(rehearsal)
    return None


def _agreed(history: History, followers: Sequence[Follower]) -> Rehearsal | None:
    """The write that the user has just said yes to, and that has not been made."""
    if not history.latest.is_plain_yes or history.has_just_failed:
        return None
    writers = [each for each in followers if each.writes]
    # A yes that names no write is to trying again what has just failed.
    failed = [call.tool for call in history.calls if call.tool in {each.calls[-1].tool for each in writers}][-1:]
    is_retry = any(call.failed and call.tool in failed for call in history.calls[-2:])
    named = [each for each in writers if is_retry and each.calls[-1].tool in failed]
    for text in history.latest.agreed:
        places = {each: place for each in writers if (place := each.named_at(text)) is not None}
        if places:
            by_fit = [*_by_fit(writers, [history.latest.text]), *writers]
            named = sorted(places, key=lambda each: (not each.hands_over, places[each], by_fit.index(each)))
            named = [next(same) for _, same in groupby(named, places.get)]  # one verb names one write
            break
    attempts = (rehearsal for each in named for rehearsal in each.attempts())
    return next((each for each in attempts if each.outcome.ending not in ("completed", "handed_over")), None)


def _suggestion(rehearsal: Rehearsal, agreed: bool = False) -> Suggestion:
    """A write is offered with its checks, and not before the user has agreed to it where the workflow asks them."""
    outcome, action = rehearsal.outcome, rehearsal.pending
    if outcome.ending == "refused":
        return Suggestion(rehearsal.workflow, checks=(f"Refuse. {outcome.reason}",))
    questions = [*rehearsal.checks, *([outcome.question] if outcome.question else [])]
    checks = tuple(_check(question, agreed) for question in questions)
    if action is None or (action.writes and not agreed and questions):
        return Suggestion(rehearsal.workflow, checks=checks)
    return Suggestion(rehearsal.workflow, NextCall(action.name, action.arguments, action.writes), checks)


def _check(question: Question, agreed: bool) -> str:
    if question.kind == "open":
        return f"Decide: {question.text}" + (f' The rule: "{question.rule}"' if question.rule else "")
    if agreed and not question.into:
        return f'Make sure that the user\'s yes answers this: "{question.text}"'
    return f'Ask the user: "{question.text}"'


def _is_moot(lead: Lead, followers: Sequence[Follower], history: History) -> bool:
    """A list is gone through to find an item, so not once the user has named one that is still of interest."""
    pending = None if history.has_just_failed else lead.rehearsal.pending
    for listing in followers:
        if not (listing.loop and pending and lead.cue == Cue.NAMED and listing.calls[0].tool == pending.name):
            continue
        for finder in (each for each in followers if [call.tool for call in each.calls] == [listing.calls[-1].tool]):
            if any(finder.named(name, each.reply) for name in finder.opening() for each in history.fresh):
                return True
    return False


def _by_fit(followers: Sequence[Follower], texts: Sequence[str]) -> list[Follower]:
    """Those that the texts speak of, best first. Later texts count for more, and shared words for less."""
    weights = {each: dict(_weighted(each.workflow)) for each in followers}
    sharers = Counter(root for each in followers for root in weights[each])
    age = {root: len(texts) - 1 - turn for turn, text in enumerate(texts) for root in stems(text)}
    scores = {
        each: sum(
            weight / sharers[root] * max(0.8 ** age[root], 0.5) for root, weight in weights[each].items() if root in age
        )
        for each in followers
    }
    return sorted((each for each in followers if scores[each] >= _FITS), key=lambda each: -scores[each])


def _weighted(workflow: Workflow) -> Iterator[tuple[str, float]]:
    phrased = Counter(root for wording in workflow.wordings for root in stems(literal_text(wording)))
    yield from ((root, 0.5) for root, count in phrased.items() if count > len(workflow.wordings) / 2)
    yield from ((root, 0.5) for root in stems(" ".join(workflow.keywords)))
    yield from ((root, 0.5) for root in stems(workflow.name))
    yield from ((root, 2.0) for root in topic("".join(words(workflow.name)[:1])))
