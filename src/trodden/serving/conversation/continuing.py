"""Runs a workflow for a conversation as it stands: what does the user ask for now, and what has been done about it?"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from trodden.core.index import Index
from trodden.core.tree import Node
from trodden.core.workflow import Workflow
from trodden.matching import Binding, choose
from trodden.matching.sentence import parsed
from trodden.runtime import Action, Failed, Flow, Outcome, World
from trodden.runtime.dispatch import stopped
from trodden.runtime.flow import Pause, Slow
from trodden.safety.consent import Exchange
from trodden.serving.conversation.history import History, PastCall
from trodden.serving.conversation.plan import Plan, writing_by
from trodden.serving.conversation.writes import named_at
from trodden.serving.procedure import callees
from trodden.serving.registry import Registry
from trodden.serving.search import shortlist
from trodden.text.mentions import mentions
from trodden.text.results import leaves
from trodden.text.verbs import tells_of_a_deed
from trodden.text.wording import tokens
from trodden.text.words import words

Reader = Callable[[str], Binding | None]


def continued(
    history: History, world: World, registry: Registry, app: str | None, run: Callable[[str, World], Flow[Outcome]]
) -> Flow[Outcome]:
    """`run` does an instruction in a world."""
    if not history.exchanges:
        return stopped("The conversation has no turn of the user's. Give the request as text.")
    if history.is_waiting:
        return stopped("The conversation is waiting for the user, or for a tool's result.")

    def served(text: str) -> list[Workflow]:
        return [registry.entry(place).workflow for place in shortlist(registry, text, "hint", app)]

    def read(text: str) -> Binding | None:
        return chosen if isinstance(chosen := choose(text, served(text)), Binding) else None

    agreed = yield Slow(lambda: _agreed(history, registry, read))
    request, position = agreed or (yield Slow(lambda: _latest(history.exchanges, read)))
    made = history.calls[position:]
    if made:
        writing = writing_by([each for own in served(request) for each in (own, *callees(own, registry))])
        made = [call for call in made if writing(call.tool, call.arguments)]
    flow = run(request, _Begun(world, made) if made else world)
    return (yield from _consented(flow, history.latest) if agreed else flow)


def _latest(exchanges: Sequence[Exchange], read: Reader) -> tuple[str, int]:
    """The last turn, after those that nothing was done about: they may hold a value of it, or a condition.

    A turn that was a whole request by itself has had its answer. With the text comes the number of calls before it.
    """
    *earlier, last = (each for each in exchanges if each.position == exchanges[-1].position)
    pending: list[str] = []
    for each in earlier:
        if not all(word.is_filler for word in parsed(each.reply)):  # a greeting, or thanks
            pending = [] if read(" ".join([*pending, each.reply])) else [*pending, each.reply]
    return " ".join([*pending, last.reply]), last.position


def _agreed(history: History, registry: Registry, read: Reader) -> tuple[str, int] | None:
    """The request before the last turn, if that is a yes to this very write."""
    if len(history.exchanges) < 2 or not history.latest.is_consent:
        return None
    request, position = _latest(history.exchanges[:-1], read)
    if not (asked := read(request)) or not (plan := Plan(asked.workflow, registry)).writes:
        return None
    proposal = next((text for text in history.latest.agreed if named_at(text, plan, history) is not None), "")
    is_named = all(mentions(proposal, value) for _, value in leaves(asked.arguments) if value is not None)
    is_news = any(map(tells_of_a_deed, words(proposal)))  # "It is cancelled. Anything else?"
    return (request, position) if proposal and is_named and not is_news and _adds_no_value(proposal, request) else None


def _adds_no_value(text: str, known: str) -> bool:
    return {token.text for token in tokens(text) if token.is_value} <= {token.text for token in tokens(known)}


def _consented(flow: Flow[Outcome], yes: Exchange) -> Flow[Outcome]:
    """The yes answers the run's first request for consent, unless that has a value which the user was not told."""
    is_spent = False
    try:
        asked = next(flow)
        while True:
            question = getattr(asked.outcome, "question", None) if isinstance(asked, Pause) else None
            if question and question.kind == "ask" and not (question.into or is_spent):
                is_spent = True
                if _adds_no_value(question.text, yes.statement):
                    asked = flow.send(True)
                    continue
            try:
                reply = yield asked
            except Exception as error:
                asked = flow.throw(error)
            else:
                asked = flow.send(reply)
    except StopIteration as finished:
        return finished.value  # type: ignore[no-any-return]


class _Begun(World):
    """A world in which someone has begun on the request. `made` are their calls that may have written."""

    def __init__(self, world: World, made: list[PastCall]) -> None:
        self._world, self._made = world, made

    def look(self) -> Flow[Node | Index | None]:
        return self._world.look()

    def wait(self, since: float) -> Flow[bool]:
        return self._world.wait(since)

    def perform(self, action: Action) -> Flow[Any]:
        if not (action.writes and self._made):
            return (yield from self._world.perform(action))
        same = next((call for call in self._made if call.is_like(action.name, action.arguments)), None)
        if same is None:
            raise Failed(f"The conversation has called {self._made[0].tool}, which may have done the job another way.")
        if not same.worked:
            raise Failed(f"{action.name} failed in the conversation. It may have taken effect, so it was not repeated.")
        self._made.remove(same)
        return same.result
