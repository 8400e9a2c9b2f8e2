"""Acts on a program's elements as a person would, at the place where each is now."""

import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from trodden.core.errors import TroddenError, UsageError
from trodden.core.facts import role_of
from trodden.core.tree import Node
from trodden.core.windows import front_of, is_an_entry, open_menus, under
from trodden.runtime.acting import LONGEST_QUOTE, is_kept
from trodden.runtime.desktop.program import NO_TREE, Program, Reading
from trodden.runtime.flow import Flow, Rest, Slow
from trodden.runtime.interface import Interface, first_line
from trodden.runtime.world import Action, Failed, NotReady
from trodden.text.words import folded, spelled

T = TypeVar("T")
REACTION = 0.05  # seconds that a program gets to react to an action, before it is read
AFTER_A_WRITE = 0.25  # seconds; a dialog needs that to object to it, and a form to check what was typed
KEY_STROKE = 0.15  # seconds; a key that works a button on the screen is ignored while that is still down
RESTLESS = 2.0  # seconds, after which a program that keeps changing is taken as it is
_SHARES = (0.5, 0.25, 0.75, 0.08, 0.92)  # of an element's width and height, where a click is tried
_MODIFIERS = {"Control": "Ctrl", "ControlOrMeta": "Ctrl"}


class Desktop(Interface):
    """The running program of that name, or with that process id. The other arguments are as for `Browser`."""

    def __init__(
        self,
        app: str | int,
        timeout: float = 5,
        tools: Mapping[str, Callable[..., Any]] | None = None,
        screenshots: str | Path | None = None,
    ) -> None:
        super().__init__(timeout, tools, screenshots)
        self.program = Program(app)
        self._seen: Reading | None = None
        self._is_fresh = False

    def attach(self) -> None:
        """Waits for the program, and raises a `TroddenError` that says why if it cannot be worked."""
        if not (self.program.is_running and self.program.has_tree):
            self.program.find(self.timeout)
        if not self.program.has_tree:
            raise UsageError(NO_TREE.format(self.program.name))

    def look(self) -> Flow[Node | None]:
        return (yield Slow(lambda: _as_a_stop(self._look)))  # type: ignore[no-any-return]

    def perform(self, action: Action) -> Flow[Any]:
        if action.kind == "call":
            return (yield from self.tools.perform(action))
        return (yield Slow(lambda: _as_a_stop(lambda: self._perform(action))))

    def _pause(self, seconds: float) -> Flow[None]:
        self._is_fresh = False
        yield Rest(seconds)

    def _photograph(self, path: Path) -> Flow[None]:
        picture = yield Slow(lambda: self.program.picture("PNG"))
        if picture is None:
            raise Failed(f"{self.program.name} is not in front.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(picture)

    def _look(self) -> Node:
        """The reading that ended an action serves as the first look after it."""
        is_fresh, self._is_fresh = self._is_fresh, False
        if self._seen and is_fresh:
            return self._seen.tree
        self.attach()
        return self._read().tree

    def _read(self) -> Reading:
        deadline = time.monotonic() + RESTLESS
        self._seen = self.program.read()
        while not self._seen.whole and self.program.is_running and time.monotonic() < deadline:
            self._seen = self.program.read()
        return self._seen

    def _perform(self, action: Action) -> None:
        self._is_fresh = False
        seen = self._seen or self._read()
        target = seen.tree.find(action.target) if action.target is not None else None
        if action.kind not in ("click", "check", "hover", "type", "select", "press"):
            raise Failed(f"A desktop program cannot {action.kind}. Give this workflow a Browser.")
        if action.target is not None and (target is None or target.ref not in seen.elements and not target.children):
            raise NotReady(f"Could not {action.kind} {action.name}: it has gone.")
        self._bring_forward(seen, target)
        if target is None or action.kind == "press":
            self._press(action, target)
        elif action.kind == "type":
            self._type(action, target)
        elif action.kind == "select":
            self._select(action, target)
        elif not _has_opened(seen.tree, target):
            self._click(action, target)
        self._settle(action.writes or action.kind == "type")

    def _settle(self, after_a_write: bool) -> None:
        since = time.monotonic()
        time.sleep(REACTION)
        last = self._read()
        while after_a_write and time.monotonic() < since + RESTLESS:
            time.sleep(max(REACTION, since + AFTER_A_WRITE - time.monotonic()))
            if last.tree == (last := self._read()).tree:
                break
        self._is_fresh = True

    def _bring_forward(self, seen: Reading, target: Node | None) -> None:
        if self._has_the_keyboard():
            return
        front = front_of(seen.tree)
        if front is None:
            raise NotReady(f"{self.program.name} has no window, or several and none in front. Click the one to use.")
        seen.elements[front.ref].element.activate()
        if not self._soon(self._has_the_keyboard):
            raise NotReady(f"{self.program.name} could not be brought to the front.")
        if target:  # a window that was minimised has other places now
            self._read()

    def _has_the_keyboard(self) -> bool:
        return self.program.owns(self.program.screen.focus())

    def _click(self, action: Action, target: Node) -> None:
        point = self._point(action, target)
        how = spelled(action.value) if action.kind == "click" else ""
        if action.kind == "hover" and role_of(target) != "menuitem":
            self._input.move_to(point)
        else:
            self._input.click(point, button="right" if how == "right" else "left", count=1 + (how == "double"))

    def _point(self, action: Action, target: Node) -> tuple[int, int]:
        """Where a click reaches the target, and no other control or program."""
        assert self._seen
        if target in self._seen.tree.children:
            raise Failed(f"Could not {action.kind} {action.name}: only an element can be clicked, and not a place.")
        known = next((node for node in target.walk() if node.ref in self._seen.elements), target)
        now = self.program.reread(self._seen, known.ref) if known.ref in self._seen.elements else None
        if not (now and (node := now.tree.find(target.ref)) and node.full_text == target.full_text):
            raise NotReady(f"Could not {action.kind} {action.name}: it has gone.")
        if node.box is None:
            self._reveal(now.elements[known.ref].element)
            raise NotReady(f"Could not {action.kind} {action.name}: it is out of view.")
        own = {each.ref for each in node.walk() if each is node or node.tag in ("tr", "li", "button", "select")}
        left, top, width, height = node.box
        for x, y in ((int(left + width * across), int(top + height * down)) for across in _SHARES for down in _SHARES):
            if (
                (hit := under(now.tree, x, y))
                and hit.ref in own
                and self.program.screen.owner(x, y) == self.program.pid
            ):
                return x, y
        raise NotReady(f"Could not {action.kind} {action.name}: it is covered.")

    def _reveal(self, element: Any) -> None:
        """Not every toolkit scrolls on demand, but all show what has the focus."""
        import xa11y

        for way in (element.scroll_into_view, element.focus):
            with suppress(xa11y.XA11yError):
                way()

    def _press(self, action: Action, target: Node | None) -> None:
        if target:
            self._focus(action, target)
        *held, key = [part or "+" for part in spelled(action.value).replace("++", "+").split("+")]
        self._input.chord(key, [_MODIFIERS.get(each, each) for each in held])

    def _focus(self, action: Action, target: Node) -> None:
        assert self._seen
        if target in self._seen.tree.children or self._has_focus(target):
            return
        self._seen.elements[target.ref].element.focus()
        if not self._soon(lambda: self._has_focus(target)):
            raise NotReady(f"Could not {action.kind} in {action.name}: it does not take the focus.")

    def _has_focus(self, target: Node) -> bool:
        now = self._now(target)
        return now is not None and "focused" in now.attrs and self._has_the_keyboard()

    def _now(self, target: Node) -> Node | None:
        assert self._seen
        now = self.program.reread(self._seen, target.ref)
        return now.tree.find(target.ref) if now else None

    def _type(self, action: Action, target: Node) -> None:
        """A field of one line gets the text as its whole content. Anywhere else it goes in at the caret."""
        assert self._seen
        text, is_editable = spelled(action.value), role_of(target) == "textbox" and "readonly" not in target.attrs
        is_a_document = is_editable and target.tag == "textarea"
        if not "".join(text.replace("\n", "" if is_a_document else "\n").split(" ")).isprintable():
            raise Failed(f"The text for {action.name} has a character that would act as a key, such as a line break.")
        self._focus(action, target)
        if is_a_document and not (is_an_entry(target) and text.isascii() and text.isprintable()):
            self._insert(action, target, text)
        elif is_editable and not is_a_document:
            self._seen.elements[target.ref].element.set_value(text)
        else:
            self._key_in(action, target, text)

    def _insert(self, action: Action, document: Node, text: str) -> None:
        """In one piece, so that no editor indents or completes it, and no layout lacks a key for it."""
        assert self._seen
        before, element = _value(self._now(document)), self._seen.elements[document.ref].element
        is_miscounted = not text.isascii() and self.program.uses("libQt")  # Qt would pad it to its length in bytes
        if is_miscounted and before:
            raise Failed(f"This program takes text beyond ASCII only into an empty document, and {action.name} is not.")
        self._input.type_text(" ")  # only a key replaces a selection
        if not self._soon(lambda: _value(self._now(document)) != before):
            raise Failed(f"The text did not reach {action.name}.")
        before = _value(self._now(document))
        self._input.press("Backspace")
        self._soon(lambda: _value(self._now(document)) != before)
        before = _value(self._now(document))
        if is_miscounted:
            element.set_value(text)
            self._input.chord("End", ["Ctrl"])
        else:
            element.type_text(text)
        if not self._soon(lambda: len(now := _value(self._now(document))) >= len(before + text) and is_kept(text, now)):
            raise Failed(f"The text did not reach {action.name} whole.")

    def _key_in(self, action: Action, target: Node, text: str) -> None:
        """As in a calculator, whose display is no field."""
        before, window = _value(self._now(target)), self.program.screen.focus()
        for character in text:
            if self.program.screen.focus() != window:
                raise Failed(f"Another window took the keyboard in the middle of typing into {action.name}.")
            self._input.type_text(character)
            self._now(target)  # by its answer, the program has taken the key
            time.sleep(KEY_STROKE)
            self._now(target)
        last_word, shown = re.split(r"[^\w.]", text)[-1], _value(self._now(target))
        if last_word and shown not in ("", before) and not is_kept(last_word, shown):
            raise Failed(f'The text did not reach {action.name} whole: it shows "{shown[:LONGEST_QUOTE]}".')

    def _select(self, action: Action, target: Node) -> None:
        wanted = spelled(action.value)
        if target.attrs.get("value") == wanted:
            return
        assert self._seen
        known = {node.ref for node in self._seen.tree.walk()}
        self._click(action, target)

        def options() -> list[Node]:
            shown = (node for node in self._read().tree.walk() if node.ref not in known and node.text)
            return [node for node in shown if role_of(node) in ("menuitem", "listitem", "cell")]

        offered = self._soon(options) or []
        found = [each for each in offered if each.text == wanted]
        found = found or [each for each in offered if folded(each.text) == folded(wanted)]
        if len(found) != 1:
            if offered:
                self._input.press("Escape")
            raise Failed(f'There are {len(found) or "no"} options "{wanted}" in {action.name}.')
        option = self._seen.elements[found[0].ref].element
        if open_menus(self._seen.tree) and "press" in option.actions:  # a long menu scrolls, and tells nobody how far
            option.press()
        else:
            self._click(action, found[0])
        if not self._soon(lambda: (now := self._now(target)) is None or now.attrs.get("value") == found[0].text):
            raise Failed(f'Choosing "{wanted}" did not change {action.name}.')

    def _soon(self, question: Callable[[], T]) -> T:
        deadline = time.monotonic() + self.timeout
        while not (answer := question()) and time.monotonic() < deadline:
            time.sleep(REACTION / 2)
        return answer

    @cached_property
    def _input(self) -> Any:
        import xa11y

        return xa11y.input_sim()


def _value(node: Node | None) -> str:
    return node.attrs.get("value", "") if node else ""


def _has_opened(tree: Node, caption: Node) -> bool:
    """A second click would close its menu."""
    return any(entry.tag == "entry" and entry.children[1:] and entry.children[0] is caption for entry in tree.walk())


def _as_a_stop(work: Callable[[], T]) -> T:
    import xa11y

    try:
        return work()
    except (TroddenError, xa11y.XA11yError, ValueError) as error:
        raise Failed(first_line(error)) from error
