"""Which read is due in a conversation."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import islice, product
from typing import Any

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.core.evaluate import Scope, plain
from trodden.safety.consent import Exchange
from trodden.serving.conversation import values
from trodden.serving.conversation.history import History
from trodden.serving.conversation.plan import Plan
from trodden.serving.conversation.rehearsal import Rehearsal, rehearse
from trodden.text.mentions import mentions
from trodden.text.words import stems

_MOST_TRIES = 20  # combinations of values, for one workflow
_LAST = re.compile(r"\b(?:my|the) last (\w+(?: \w+)?)", re.IGNORECASE)


class Cue(IntEnum):
    """Why a read is due, weakest first."""

    LISTED = 1  # a list has just been shown
    NAMED = 2  # the user named something that has not been looked up
    UNDER_WAY = 3  # the agent is in the middle of a list
    LED = 4  # the last call gave nothing but the value for it


@dataclass(frozen=True)
class Lead:
    rehearsal: Rehearsal
    cue: Cue
    recency: int = 0


def due(history: History, plans: Sequence[Plan]) -> Lead | None:
    finders = (_named, _led, _listed, _continued)
    leads = [lead for plan in plans for find in finders for lead in find(history, plan) if lead.rehearsal.pending]
    wanted = (lead for lead in leads if not _is_moot(lead, history, plans))
    return max(wanted, key=lambda lead: (lead.cue, lead.recency), default=None)


def _named(history: History, plan: Plan) -> Iterator[Lead]:
    # After a failure, whatever the user named and nobody looked up may hold the remedy.
    exchanges = history.exchanges if history.has_just_failed else history.fresh
    said = [_latest(name, exchanges, history, plan) for name in plan.opening]
    for chosen in islice(product(*(found for found, _ in said)), _MOST_TRIES if said else 0):
        rehearsal = rehearse(history, plan, dict(zip(plan.opening, chosen, strict=True)))
        if not rehearsal.followed and not rehearsal.is_retry:
            yield Lead(rehearsal, Cue.NAMED, max(turn for _, turn in said))


def _latest(name: str, exchanges: Sequence[Exchange], history: History, plan: Plan) -> tuple[list[Any], int]:
    for turn, exchange in reversed(list(enumerate(exchanges))):
        if found := values.named(name, exchange.reply, history, plan):
            return found, turn
    return [], 0


def _led(history: History, plan: Plan) -> Iterator[Lead]:
    for last in history.calls[-1:] if len(plan.opening) == 1 else ():
        is_value = last.worked and isinstance(last.result, str)
        if is_value and values.named(plan.opening[0], last.result, history, plan) == [last.result]:
            yield Lead(rehearse(history, plan, {plan.opening[0]: last.result}), Cue.LED)


def _begun(history: History, plan: Plan) -> dict[str, Any] | None:
    """The arguments of its first call, if the conversation has made that."""
    if len(plan.calls) < 2 or not any(call.tool == plan.calls[0].tool and call.worked for call in history.calls):
        return None
    resumed = plan.resumed(history)
    return {name: resumed.get(name) for name in plan.opening}


def _listed(history: History, plan: Plan) -> Iterator[Lead]:
    """A look through a list ends at the item that the user named, or when the agent turns to the user."""
    if not plan.loop or (begun := _begun(history, plan)) is None:
        return
    rehearsal, said = rehearse(history, plan, begun), " ".join(each.reply for each in history.exchanges)
    last = next((call for call in reversed(history.calls) if call.result), None)
    if last is None or last not in rehearsal.followed:
        return
    if last is not rehearsal.followed[0]:
        if history.since and not mentions(said, last.arguments):
            yield Lead(rehearsal, Cue.UNDER_WAY)
    elif history.since or not any(call.tool == plan.calls[-1].tool for call in history.calls):
        wants_last = stems(" ".join(_LAST.findall(said))) & stems(plan.loop.item)
        yield Lead(_at_the_end(rehearsal, plan, plan.loop) if wants_last else rehearsal, Cue.LISTED)


def _at_the_end(rehearsal: Rehearsal, plan: Plan, loop: w.Each) -> Rehearsal:
    if rehearsal.pending:
        item = plain(Scope(plan.results(rehearsal.followed)).items(loop.over)[-1])
        changed = {
            name: item for name, value in plan.calls[-1].arguments.items() if value == q.Variable(name=loop.item)
        }
        rehearsal.pending = replace(rehearsal.pending, arguments=rehearsal.pending.arguments | changed)
    return rehearsal


def _continued(history: History, plan: Plan) -> Iterator[Lead]:
    """The last call of a workflow that was begun, where the user has named its value or asked for all of it."""
    if plan.loop or (begun := _begun(history, plan)) is None:
        return
    rehearsal = rehearse(history, plan, begun)
    question = rehearsal.outcome.question
    if question and question.into in plan.parameters:
        said = (value for each in history.exchanges for value in values.named(question.into, each.reply, history, plan))
        for value in islice(dict.fromkeys(said), _MOST_TRIES):
            further = rehearse(history, plan, begun | {question.into: value})
            is_its_purpose = further.pending and further.pending.name == plan.calls[-1].tool
            if is_its_purpose and len(further.followed) == len(rehearsal.followed) and not further.is_retry:
                yield Lead(further, Cue.NAMED)
    elif (
        plan.workflow.returns != q.Variable(name=plan.calls[-1].into) and history.since[-1:] == rehearsal.followed[-1:]
    ):
        yield Lead(rehearsal, Cue.LISTED)


def _is_moot(lead: Lead, history: History, plans: Sequence[Plan]) -> bool:
    """A list is gone through to find an item, so not once the user has named one."""
    if lead.cue != Cue.NAMED or history.has_just_failed or lead.rehearsal.pending is None:
        return False
    listed = {plan.calls[-1].tool for plan in plans if plan.loop and plan.calls[0].tool == lead.rehearsal.pending.name}
    finders = (plan for plan in plans if plan.calls[0].tool in listed)
    return any(_latest(name, history.fresh, history, plan)[0] for plan in finders for name in plan.opening)
