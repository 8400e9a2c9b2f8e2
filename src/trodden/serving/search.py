"""Finds the workflows that fit an instruction, or a conversation as it stands."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from trodden.core.errors import UsageError
from trodden.core.evidence import Level, at_least
from trodden.core.workflow import UseTool, Workflow
from trodden.matching import Binding, choose
from trodden.matching.ranking import top
from trodden.serving.conversation import next_steps
from trodden.serving.conversation.history import History, messages_of
from trodden.serving.registry import Registry

Request = str | Sequence[Any]  # an instruction, or chat messages
RECENT = 3  # of the user's turns, besides the first
CERTAIN = 0.9  # a fit that needs no closer reading
NEAREST = 6  # of the best fits get one otherwise
SHORTLIST = 50  # with more workflows than this to choose from, only those of the best fit are looked into


@dataclass(frozen=True)
class Match:
    name: str
    app: str
    level: Level
    goal: str
    score: float  # from 0 to 1
    next_step: str  # in a conversation, what to do now, where that is sure
    workflow: Workflow = field(repr=False)


class Matches(list[Match]):
    def __init__(self, matches: Iterable[Match], snapshot: int | None) -> None:
        super().__init__(matches)
        self.snapshot = snapshot


@dataclass(frozen=True)
class Situation:
    turns: list[str]  # those of the user's that may say what is wanted, the latest first
    called: frozenset[str] = frozenset()
    failed: tuple[str, ...] = ()  # the tool whose call has just failed

    @classmethod
    def of(cls, request: Request) -> "Situation":
        if isinstance(request, str):
            return cls([request])
        history = History(messages_of(request))
        failed = (history.calls[-1].tool,) if history.has_just_failed else ()
        return cls(_telling(history), frozenset(call.tool for call in history.calls), failed)


def _telling(history: History) -> list[str]:
    turns = [exchange.reply for exchange in history.exchanges]
    return list(dict.fromkeys(turns[: -RECENT - 1 : -1] + turns[:1]))


def matches(registry: Registry, request: Request, app: str | None, count: int) -> Matches:
    if not isinstance(count, int) or count < 0:
        raise UsageError(f"k is {count!r}. Give a whole number, such as 3.")
    if isinstance(request, str):
        found = [_match(registry, *best) for best in _fitting(registry, request, app, count)]
    else:
        found = _in_conversation(registry, messages_of(request), app, count)
    return Matches(found, registry.snapshot)


def shortlist(registry: Registry, text: str, floor: Level, app: str | None) -> list[int]:
    places = registry.places(floor, app)
    if len(places) <= SHORTLIST or (app is not None and len(places) <= 4 * SHORTLIST):
        return places.tolist()  # type: ignore[no-any-return]
    return top(registry.index.scores(text, places), places, SHORTLIST)


def _fitting(registry: Registry, text: str, app: str | None, count: int) -> list[tuple[int, float]]:
    """Advice is cheaper than a write, so it is offered on a fit of words. What `run` would choose comes first."""
    served, rivals = registry.places("hint", app), registry.places("revoked", app)
    scores = registry.index.scores(text, rivals)
    found = registry.index.best(scores, served, rivals, count)
    if count and not (found and found[0][1] > CERTAIN):
        nearest = {place: registry.entry(place) for place in top(scores, rivals, NEAREST)}
        own = {place: entry.workflow for place, entry in nearest.items() if at_least(entry.level, "hint")}
        others = [entry.workflow for place, entry in nearest.items() if place not in own and entry.is_rival]
        if isinstance(chosen := choose(text, list(own.values()), rivals=others), Binding):
            first = next(place for place, workflow in own.items() if workflow is chosen.workflow)
            found = [(first, 1.0), *(each for each in found if each[0] != first)][:count]
    return found


def _in_conversation(registry: Registry, messages: list[Mapping[str, Any]], app: str | None, count: int) -> list[Match]:
    """First the workflow whose step is due, then those that the user's turns ask for, the latest turn first."""
    history = History(messages)
    turns = [exchange.reply for exchange in history.exchanges]
    asked: dict[int, float] = {}
    for turn in _telling(history):
        for place, score in _fitting(registry, turn, app, count):
            asked.setdefault(place, score)

    nearby = {place: registry.entry(place).workflow for place in shortlist(registry, " ".join(turns), "hint", app)}
    if app is None and history.calls:  # the tools that it uses tell its app better than its words do
        apps = _apps_of(history, nearby.values())
        asked = {
            p: score for p, score in asked.items() if registry.rows[p]["app"] in apps or not registry.index.talks[p]
        }
    else:
        apps = {app} if app else {registry.rows[place]["app"] for place in asked}

    places = {workflow.name: place for place, workflow in nearby.items() if workflow.app in apps}
    suggested = next_steps(messages, [nearby[place] for place in places.values()], registry)
    found = {}
    for due in filter(str, suggested):  # a step of a part is shown with the workflow that was asked for
        callers = (place for place in list(asked)[:1] if due.workflow.behaviour in registry.entry(place).workflow.calls)
        found[next(callers, places[due.workflow.name])] = (1.0, str(due))
    for place, score in asked.items():
        found.setdefault(place, (score, ""))
    return [_match(registry, place, *found[place]) for place in list(found)[:count]]


def _apps_of(history: History, workflows: Iterable[Workflow]) -> set[str]:
    """Those whose workflows know at least half of the tools called."""
    called = {call.tool for call in history.calls}
    known: dict[str, set[str]] = {}
    for workflow in workflows:
        known.setdefault(workflow.app, set()).update(step.tool for step in workflow.parts(UseTool))
    return {app for app, tools in known.items() if 2 * len(tools & called) >= len(called)}


def _match(registry: Registry, place: int, score: float, next_step: str = "") -> Match:
    entry = registry.entry(place)
    workflow = entry.workflow
    return Match(workflow.name, workflow.app, entry.level, workflow.goal, round(score, 3), next_step, workflow)
