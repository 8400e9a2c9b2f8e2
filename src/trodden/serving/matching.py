"""Finds the workflows that fit an instruction, or a conversation as it stands."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from trodden.core.errors import UsageError
from trodden.core.evidence import Level
from trodden.core.workflow import Workflow
from trodden.serving.shelf import Shelf

Request = str | Sequence[Any]  # an instruction, or chat messages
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


def matches(shelf: Shelf, request: Request, app: str | None, count: int) -> Matches:
    if not isinstance(count, int) or count < 0:
        raise UsageError(f"k is {count!r}. Give a whole number, such as 3.")
    if isinstance(request, str):
        found = [_match(shelf, *best) for best in shelf.index.best(request, shelf.places("hint", app), count)]
    else:
        found = _in_conversation(shelf, _messages(request), app, count)
    return Matches(found, shelf.snapshot)


def shortlist(shelf: Shelf, text: str, floor: Level, app: str | None) -> list[int]:
    places = shelf.places(floor, app)
    if len(places) <= SHORTLIST or (app is not None and len(places) <= 4 * SHORTLIST):
        return places.tolist()  # type: ignore[no-any-return]
    return [place for place, _ in shelf.index.ranked(text, places, SHORTLIST)]


def _in_conversation(shelf: Shelf, messages: list[Mapping[str, Any]], app: str | None, count: int) -> list[Match]:
    from trodden.serving.conversation import next_steps

    said = [text for message in messages if message.get("role") == "user" and (text := _text(message))]
    places = {shelf.entry(place).workflow.name: place for place in shortlist(shelf, " ".join(said), "hint", app)}
    suggested = next_steps(messages, [shelf.entry(place).workflow for place in places.values()], shelf)
    return [_match(shelf, places[each.workflow.name], 1, str(each)) for each in suggested[:count]]


def _match(shelf: Shelf, place: int, score: float, next_step: str = "") -> Match:
    entry = shelf.entry(place)
    workflow = entry.workflow
    return Match(workflow.name, workflow.app, entry.level, workflow.goal, round(score, 3), next_step, workflow)


def _messages(request: Any) -> list[Mapping[str, Any]]:
    """A history often mixes dictionaries with the SDK's own objects."""
    if isinstance(request, list | tuple):
        messages = [each.model_dump() if hasattr(each, "model_dump") else each for each in request]
        if all(isinstance(message, Mapping) for message in messages):
            return messages
    raise UsageError('Give the instruction as text, or as a list of messages like {"role": "user", "content": "…"}.')


def _text(message: Mapping[str, Any]) -> str:
    content = message.get("content")
    if isinstance(content, list):
        return " ".join(str(part.get("text") or "") for part in content if isinstance(part, Mapping)).strip()
    return content if isinstance(content, str) else ""
