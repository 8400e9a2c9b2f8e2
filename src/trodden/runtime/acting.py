"""The part of a run that touches the world: it waits, checks and keeps the record."""

import re
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from trodden.core import query as q
from trodden.core.evaluate import Located, Missing, Scope, Unresolved
from trodden.core.index import Index, members
from trodden.core.layout import FIELDS
from trodden.core.phrases import phrase
from trodden.core.tree import Node
from trodden.core.windows import is_program
from trodden.core.workflow import Act
from trodden.runtime.flow import Flow
from trodden.runtime.memory import WorkingMemory
from trodden.runtime.world import Action, Failed, NotReady, World
from trodden.safety.secrets import secrets_in
from trodden.text.values import magnitude
from trodden.text.words import folded, spelled, whole_words

T = TypeVar("T")
Confirm = Callable[[Action], Any]  # true lets a write go ahead; it may be async
MOST_ACTIONS = 2000
LONGEST_QUOTE = 200  # characters
HIDDEN = "[secret]"


class NotYet(Unresolved):
    """A condition does not hold. On a page, that may still change."""

    def __init__(self, message: str, condition: q.Condition) -> None:
        super().__init__(message)
        self.condition = condition


class Hands:
    """Shared by a workflow and those that it calls."""

    def __init__(self, world: World, instruction: str, confirm: Confirm | None) -> None:
        self.world, self.instruction, self.confirm = world, instruction, confirm
        self.memory = WorkingMemory()
        self.actions: list[dict[str, Any]] = []
        self.secrets = secrets_in(instruction) if world.live else []  # recordings are masked already
        self.page: Index | None = None
        self.page_before: Index | None = None  # the last action
        self.may_write = False
        self.left_as_set = ""  # the last box that needed no click
        self._stale = True
        self._confirmed: Action | None = None

    def look(self) -> Flow[Index | None]:
        if self._stale:
            page = yield from self.world.look()
            self.page, self._stale = Index(page, self.instruction) if isinstance(page, Node) else page, False
        return self.page

    def forget_page(self) -> None:
        self._stale = True

    def eventually(self, attempt: Callable[[], Flow[T]]) -> Flow[T]:
        """Tries again for as long as the page may still be on its way."""
        since = time.monotonic()
        while True:
            try:
                return (yield from attempt())
            except (Missing, NotYet, NotReady):
                if not (yield from self.world.wait(since)):
                    raise
                self.forget_page()

    def perform(self, action: Action) -> Flow[Any]:
        if len(self.actions) >= MOST_ACTIONS:
            raise Failed(f"Gave up after {MOST_ACTIONS} actions.")
        if action.writes and self.confirm and action != self._confirmed:
            if not (yield self.confirm(replace(action, locate=None))):
                raise Failed(f"The caller did not confirm this step: {action.kind} {action.name}.")
        entry = {"kind": action.kind, "name": action.name, "writes": action.writes}
        entry |= {"arguments": action.arguments} if action.kind == "call" else {"value": action.value}
        self.actions.append(self.hidden(entry))
        self._stale, self._confirmed, self.page_before = True, None, self.page
        try:
            return (yield from self.world.perform(action))
        except NotReady:
            self.actions.pop()
            self._confirmed = action  # nothing was done, so trying again needs no second yes
            raise

    def act(self, step: Act, scope: Scope, searching: bool, any_of: q.Query | None = None) -> Flow[None]:
        """One try at an action on the page as `scope` sees it."""
        value = scope.value(step.value) if step.value else None
        action = Action(step.action, value=value, writes=step.writes, confirms=step.confirms, searching=searching)
        if step.target:
            node = _current(scope.find(step.target)[0], scope).node
            name = phrase(step.target, scope.shown) if step.target.where else f'"{node.full_text or node.tag}"'
            if "disabled" in node.attrs:
                raise NotReady(f"Could not {step.action} {name}: it is disabled.")
            action = replace(
                action, name=name, target=node.ref, locate=_locator(any_of or step.target, scope, node.ref)
            )
            if step.action == "check" and ("checked" in node.attrs) == (value is not False) and self.world.live:
                self.left_as_set = name
                return
        yield from self.perform(action)
        if step.action in ("type", "check") and self.world.live:
            yield from self._verify(action)

    def hidden(self, value: Any) -> Any:
        return hidden(value, self.secrets)

    def _verify(self, action: Action) -> Flow[None]:
        """A field may reformat a text. One that lost any of it, or stayed unticked, did not take the action."""
        page = yield from self.look()
        if page is None or action.target not in page.positions:
            return
        node = page.nodes[page.positions[action.target]]
        if action.kind == "check":
            if node.tag == "input" and ("checked" in node.attrs) != (action.value is not False):
                raise Failed(f"Clicking {action.name} did not change it.")
        elif (typed := spelled(action.value).strip()) and not _is_mute(node, page):
            if not (shown := node.attrs.get("value") or node.full_text):
                raise (Failed if action.writes else NotReady)(f"The text did not stay in {action.name}.")
            if not is_kept(typed, shown):
                quoted = "less" if node.attrs.get("type") == "password" else f'"{shown[:LONGEST_QUOTE]}"'
                raise Failed(f"The text did not stay whole in {action.name}, which shows {quoted}.")


def is_kept(typed: str, shown: str) -> bool:
    """Separators, case and a unit are the field's to choose, and so is how a number or a day is written."""
    letters, found = ("".join(filter(str.isalnum, folded(text))) for text in (typed, shown))
    amount = magnitude(typed)
    if re.fullmatch(r"[-+]?\d+(\.\d+)?", typed) and re.fullmatch(r"\D{0,3}[-+]?[\d,]+(\.\d+)?\D{0,3}", shown):
        return amount == magnitude(shown)  # 1.5 is not 15
    return letters in found or (amount is not None and amount == magnitude(shown))


def _is_mute(node: Node, page: Index) -> bool:
    """A desktop program tells nobody a password, and takes keys where there is no field, as a calculator does."""
    is_a_field = node.tag in FIELDS and "readonly" not in node.attrs and node.attrs.get("type") != "password"
    return is_program(page.nodes[0]) and not is_a_field


def hidden(value: Any, secrets: Sequence[str]) -> Any:
    if secrets and isinstance(value, dict):
        return {key: hidden(item, secrets) for key, item in value.items()}
    if secrets and isinstance(value, list):
        return [hidden(item, secrets) for item in value]
    for secret in secrets if isinstance(value, str) else ():
        value = whole_words(secret).sub(HIDDEN, value)
    return value


def _current(found: Located, scope: Scope) -> Located:
    """A loop's item was found on an earlier page. It must still be there."""
    if scope.page is None or found.index is scope.page:
        return found
    page, mark = scope.page, _mark(found.index, found.at)
    at = page.positions.get(found.node.ref)
    if at is not None and _mark(page, at) == mark:
        return Located(page, at)
    like = (other for other in members(page.matching("tag", "is", found.node.tag)) if _mark(page, other) == mark)
    same = [other for other in like if page.fact("class", other) == found.index.fact("class", found.at)]
    if len(same) != 1:
        raise Unresolved("The page was rebuilt in the middle of a list, and the next item could not be told again.")
    return Located(page, same[0])


def _mark(page: Index, at: int) -> tuple[object, ...]:
    """What a node is known by on a rebuilt page: its own text, and how its row begins."""
    row, node = page.row_of(at), page.nodes[at]
    opening = [each.text for each in page.nodes[row : page.ends[row]] if each.text][:2] if row else []
    return node.tag, page.texts[at], opening


def _locator(query: q.Query, scope: Scope, ref: int) -> Callable[[Index], int]:
    variables = dict(scope.variables)

    def locate(page: Index) -> int:
        if query.source != q.PAGE:
            return 1 << page.positions[ref] if ref in page.positions else 0
        there = Scope(variables, page)
        try:
            return there.matches(query)[1] if query.pick == "any" else 1 << there.find(query)[0].at
        except Unresolved:
            return 0

    return locate
