"""Runs a served workflow, or stops and says why there is none to run."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from trodden.core.errors import TroddenError, UsageError
from trodden.core.evidence import Entry, Level, at_least
from trodden.runtime import Flow, Outcome, WorkingMemory, World, attempt, execute
from trodden.runtime.acting import Confirm
from trodden.serving.matching import shortlist
from trodden.serving.outline import sentence
from trodden.serving.shelf import Shelf
from trodden.text.wording import fill


def by_instruction(
    shelf: Shelf,
    instruction: str,
    world: World,
    app: str | None,
    floor: Level,
    confirm: Confirm | None,
    now: datetime | None = None,
) -> Flow[Outcome]:
    _check(world, floor, now)
    if not isinstance(instruction, str):
        raise UsageError("The instruction must be text. For a conversation, use search or prompt, and then call.")
    try:
        shelf.require(app)
    except TroddenError as error:
        return _stopped(str(error))
    eligible = [shelf.entry(place) for place in shortlist(shelf, instruction, floor, app)]
    if not any(_has_wording(entry, instruction) for entry in eligible):
        # A workflow that merely sounds alike must not stand in for the one that was meant.
        for entry in map(shelf.entry, shortlist(shelf, instruction, "revoked", app)):
            stray = entry.level == "candidate" and entry.support < 2  # often just a clumsy recording of a served one
            if not stray and not at_least(entry.level, floor) and _has_wording(entry, instruction):
                return _stopped(_barred(entry))
    if not len(shelf.places(floor, app)):
        return _stopped(_nothing_eligible(shelf, app))
    return (yield from attempt(instruction, [entry.workflow for entry in eligible], world, shelf, confirm, now))


def by_name(
    shelf: Shelf,
    name: str,
    arguments: Mapping[str, Any],
    world: World,
    floor: Level,
    confirm: Confirm | None,
    now: datetime | None = None,
) -> Flow[Outcome]:
    _check(world, floor, now)
    if not isinstance(arguments, Mapping):
        raise UsageError("The arguments must be a dictionary, by the names of the workflow's parameters.")
    try:
        entry = shelf.named(name)
    except TroddenError as error:
        return _stopped(str(error))
    if not at_least(entry.level, floor):
        return _stopped(_barred(entry))
    return (yield from execute(entry.workflow, arguments, world, shelf, confirm, now=now))


def _check(world: object, floor: str, now: object) -> None:
    if not isinstance(now, datetime | None):
        raise UsageError(f"now is {now!r}. Give a datetime, such as datetime(2026, 3, 2, 9).")
    if floor not in ("callable", "hint"):
        raise UsageError(f'min_level is {floor!r}. Give "callable" or "hint": no other level is served.')
    if not isinstance(world, World):
        raise UsageError(f"A workflow cannot act on a {type(world).__name__}. Give Browser(page) or Tools({{…}}).")


def _has_wording(entry: Entry, instruction: str) -> bool:
    return any(fill(wording, instruction) is not None for wording in entry.workflow.wordings)


def _barred(entry: Entry) -> str:
    name, why = entry.workflow.name, sentence(entry.reason)
    if entry.level == "hint":
        return f'{name} is only a hint: {why} Test it in a live environment, or pass min_level="hint".'
    state = "was revoked" if entry.level == "revoked" else "is a candidate, so it is not served"
    return f"{name} {state}: {why} See `trodden why {name}`."


def _nothing_eligible(shelf: Shelf, app: str | None) -> str:
    scope = f" for {app}" if app else ""
    if len(shelf.places("hint", app)):
        return f'The memory has only hints{scope}. Test them in a live environment, or pass min_level="hint".'
    return f"The memory serves no workflow{scope}. `trodden ls --all` shows what was held back, and why."


def _stopped(reason: str) -> Outcome:
    """The instruction stays out of the working memory: with no workflow, nothing says which of its words are secret."""
    return Outcome("stopped", reason, working_memory=WorkingMemory(errors=[reason]))
