"""Runs a served workflow, or stops and says why there is none to run."""

from collections.abc import Mapping
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Any

from trodden.core.errors import TroddenError, UsageError
from trodden.core.evidence import Entry, FormerCall, Level, at_least
from trodden.core.index import Index
from trodden.core.tree import Node
from trodden.matching import Binding, Unsure, choose
from trodden.runtime import Flow, Outcome, World, attempt, execute
from trodden.runtime.acting import Confirm
from trodden.runtime.dispatch import stopped
from trodden.serving.conversation.continuing import continued
from trodden.serving.conversation.history import History, messages_of
from trodden.serving.former import as_of_today
from trodden.serving.outline import sentence
from trodden.serving.registry import Registry
from trodden.serving.search import Request, shortlist

if TYPE_CHECKING:
    from trodden.serving.asking import Adviser


def by_instruction(
    registry: Registry,
    instruction: Request,
    world: World,
    app: str | None,
    floor: Level,
    confirm: Confirm | None,
    now: datetime | None = None,
    adviser: "Adviser | None" = None,
) -> Flow[Outcome]:
    _check(world, floor, now)
    if not isinstance(instruction, str):
        run = partial(by_instruction, registry, app=app, floor=floor, confirm=confirm, now=now, adviser=adviser)
        return (yield from continued(History(messages_of(instruction)), world, registry, app, run))
    try:
        registry.require(app)
    except TroddenError as error:
        return stopped(str(error))
    chooser = partial(choice, registry, app, floor, adviser)
    return (yield from attempt(instruction, (), world, registry, confirm, now, lambda ask, _, page: chooser(ask, page)))


def choice(
    registry: Registry,
    app: str | None,
    floor: Level,
    adviser: "Adviser | None",
    instruction: str,
    page: Node | Index | None,
) -> Binding | Unsure:
    eligible = [registry.entry(place).workflow for place in shortlist(registry, instruction, floor, app)]
    others = map(registry.entry, shortlist(registry, instruction, "revoked", app))
    barred = [entry for entry in others if not at_least(entry.level, floor) and entry.is_rival]
    rivals = [entry.workflow for entry in barred]
    chosen = choose(instruction, eligible, page, rivals)
    if isinstance(chosen, Binding):
        return chosen
    if meant := next((entry for entry in barred if entry.workflow is chosen.meant), None):
        return Unsure(_barred(meant))
    if not len(registry.places(floor, app)):
        return Unsure(_nothing_eligible(registry, app))
    return adviser(instruction, chosen, [*eligible, *rivals], page) if adviser else chosen


def by_name(
    registry: Registry,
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
        entry = registry.named(name)
        if not at_least(entry.level, floor):
            return stopped(_barred(entry))
        former = entry.former.get(name, FormerCall())
        workflow, arguments, library = as_of_today(former, entry.workflow, arguments, registry)
    except TroddenError as error:
        return stopped(str(error))
    return (yield from execute(workflow, arguments, world, library, confirm, now=now))


def _check(world: object, floor: str, now: object) -> None:
    if not isinstance(now, datetime | None):
        raise UsageError(f"now is {now!r}. Give a datetime, such as datetime(2026, 3, 2, 9).")
    if floor not in ("callable", "hint"):
        raise UsageError(f'min_level is {floor!r}. Give "callable" or "hint": no other level is served.')
    if not isinstance(world, World):
        remedy = "Give Browser(page), Desktop(app) or Tools({…})."
        raise UsageError(f"A workflow cannot act on a {type(world).__name__}. {remedy}")


def _barred(entry: Entry) -> str:
    name, why = entry.workflow.name, sentence(entry.reason)
    if entry.workflow.guide:
        return f"{name} is a guide, which is read and never run. `prompt` and `trodden show {name}` give its text."
    if entry.level == "hint":
        return f'{name} is only a hint: {why} Test it in a live environment, or pass min_level="hint".'
    state = "was revoked" if entry.level == "revoked" else "is a candidate, so it is not served"
    return f"{name} {state}: {why} See `trodden why {name}`."


def _nothing_eligible(registry: Registry, app: str | None) -> str:
    scope = f" for {app}" if app else ""
    if len(registry.places("hint", app)):
        return f'The memory has only hints{scope}. Test them in a live environment, or pass min_level="hint".'
    return f"The memory serves no workflow{scope}. `trodden ls --all` shows what was held back, and why."
