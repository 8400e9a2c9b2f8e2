"""Turns the raw mouse and key events of a MiniWoB++ demonstration into steps."""

from dataclasses import dataclass

import msgspec

from trodden.core.trajectory import Step
from trodden.core.tree import Node
from trodden.readers.formats.miniwob_pages import Pages

CAPTURE, BUBBLE = 1, 3  # each event is recorded before the page's handlers, and again after them
_KEYS = {9: "Tab", 13: "Enter", 27: "Escape", 37: "ArrowLeft", 38: "ArrowUp", 39: "ArrowRight", 40: "ArrowDown"}
_NOT_TYPED_IN = ("checkbox", "radio", "button", "submit", "reset", "image", "file")
_ARROWS_EDIT = ("date", "time", "datetime-local", "month", "week", "number", "range")
_SAME_GESTURE_MS = 60
_STEADY_PIXELS = 8


class Action(msgspec.Struct, gc=False, rename="camel"):
    type: str
    timing: int = CAPTURE
    x: float | None = None
    y: float | None = None
    key_code: int | None = None


class State(msgspec.Struct, gc=False):
    dom: msgspec.Raw
    time: float | None = None
    action: Action | None = None


@dataclass
class _Visit:
    """A stay in one field."""

    ref: int
    start: int  # the state before its first key
    initial: str
    value: str
    typed: bool = False


class Replay:
    def __init__(self, states: list[State]) -> None:
        self.states, self.pages = states, Pages([state.dom for state in states])
        self.steps: list[Step] = []
        self.visit: _Visit | None = None
        self.pressed: int | None = None  # the state of a mousedown that no click has followed yet
        self.key: int | None = None  # likewise, of a keydown
        self.clicked = float("-inf")  # when the last click was
        self.last = self._last_of_episode()
        handlers = {"mousedown": self._mousedown, "mouseup": self._mouseup, "click": self._click, "keydown": self._key}
        for index, state in enumerate(states[: self.last + 1]):
            if (action := state.action) and action.timing != BUBBLE and action.type in handlers:
                handlers[action.type](index, action)
        self._leave_field(self.last)

    def _last_of_episode(self) -> int:
        """Some recorders went on to the next episode's page, whose elements are numbered anew."""
        last = len(self.states) - 1
        while last > 0 and self.pages[last].root.ref != self.pages[0].root.ref:
            last -= 1
        if last > 0 and self._after(last - 1) == last:
            before, after = self.pages[last - 1].target, self.pages[last].target
            if before and after and before.ref != after.ref:
                return last - 1
        return last

    def _after(self, index: int) -> int:
        """The state once the page has handled an event."""
        following = self.states[index + 1].action if index + 1 < len(self.states) else None
        return index + 1 if following and following.timing == BUBBLE else index

    def _mousedown(self, index: int, _: Action) -> None:
        self.pressed, self.key = index, None
        target = self.pages[index].target
        if target and (visit := self.visit) and visit.ref == target.ref and (visit.typed or self._changed(index)):
            return  # moves the caret
        self._leave_field(index)
        if target is not None:
            self._act_on(target, index)

    def _mouseup(self, index: int, action: Action) -> None:
        down = self.states[self.pressed].action if self.pressed is not None else None
        if down is None or self.pressed is None or not self.steps or self.steps[-1].kind != "click":
            return
        moved = abs((action.x or 0) - (down.x or 0)) + abs((action.y or 0) - (down.y or 0))
        if moved > _STEADY_PIXELS:
            start, end = self.pages[self.pressed].target, self.pages[index].target
            if start and start.ref == self.steps[-1].target and not (end and end.ref == start.ref):
                self.steps[-1].kind, self.steps[-1].name = "unknown", "drag"

    def _click(self, index: int, _: Action) -> None:
        pressed, key, time = self.pressed, self.key, self.states[index].time or 0
        passed_on = time - self.clicked <= _SAME_GESTURE_MS  # by a label to its input, or by a script
        self.pressed, self.key, self.clicked = None, None, time
        if pressed is not None or passed_on or (target := self.pages[index].target) is None:
            return
        if key is not None and self.steps and (last := self.steps[-1]).page is self.pages[key].root:
            if last.target != target.ref:
                return  # Enter in a field submits its form
            self.steps.pop()  # the key was one way to click its own target
        self._leave_field(index)
        self._act_on(target, index if key is None else key)

    def _act_on(self, target: Node, index: int) -> None:
        page = self._before_hover(index)
        if target.tag == "option" and (owner := _select_of(page, target)):
            self.steps.append(Step("select", arguments={"text": target.text}, page=page, target=owner.ref))
        elif target.tag == "select":  # its value was not recorded, and choosing takes several events
            if not self.steps or (self.steps[-1].kind, self.steps[-1].target) != ("select", target.ref):
                self.steps.append(Step("select", page=page, target=target.ref))
        else:
            self.steps.append(Step("click", page=page, target=target.ref))
            if _is_field(target):  # a picker or a paste may fill it with no key
                value = target.attrs.get("value", "")
                self.visit = _Visit(target.ref, self._after(index), value, value)

    def _before_hover(self, index: int) -> Node:
        """The pointer has already coloured the target, so the state before is better if it shows the same things."""
        page = self.pages[index]
        return (self.pages[index - 1] if index and self.pages[index - 1].outline == page.outline else page).root

    def _key(self, index: int, action: Action) -> None:
        self.pressed, self.key = None, index
        page, key = self.pages[index], _KEYS.get(action.key_code or 0)
        if (target := page.target) is None:
            return
        if self.visit and self.visit.ref != target.ref:
            self._leave_field(index)
        if target.tag == "select":
            if key != "Tab" and action.key_code not in (16, 17, 18):
                self._act_on(target, index)
        elif key and self._chooses(key, target, index):
            self._leave_field(index)
            self.steps.append(Step("press", arguments={"key": key}, page=page.root, target=target.ref))
        elif _is_field(target):
            value = target.attrs.get("value", "")
            self.visit = visit = self.visit or _Visit(target.ref, index, value, value)
            if not visit.typed:
                visit.start, visit.typed = index if value == visit.initial else visit.start, True
            visit.value = value

    def _chooses(self, key: str, target: Node, index: int) -> bool:
        if key == "Enter":
            return target.tag != "textarea"
        if key != "Tab" and target.attrs.get("type") in _ARROWS_EDIT:
            return False
        before, after = self.pages[index], self.pages[self._after(index)]
        return before.outline != after.outline or (key in ("ArrowUp", "ArrowDown") and before.root != after.root)

    def _changed(self, index: int) -> bool:
        if self.visit is None:
            return False
        for state in range(index, self.visit.start, -1):  # the field may have gone by now
            if field := self.pages[state].root.find(self.visit.ref):
                self.visit.value = field.attrs.get("value", "")
                break
        return self.visit.value != self.visit.initial

    def _leave_field(self, index: int) -> None:
        if (visit := self.visit) and self._changed(index):
            page = self.pages[visit.start].root
            self.steps.append(Step("type", arguments={"text": visit.value}, page=page, target=visit.ref))
        self.visit = None


def _is_field(node: Node) -> bool:
    return node.tag == "textarea" or (node.tag == "input" and node.attrs.get("type") not in _NOT_TYPED_IN)


def _select_of(page: Node, option: Node) -> Node | None:
    return next((node for node in page.walk() if node.tag == "select" and node.find(option.ref)), None)
