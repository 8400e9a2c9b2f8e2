"""Puts the events of every tab and frame in one order, as steps."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

import msgspec
from msgspec.structs import replace

from trodden.core.trajectory import Step
from trodden.core.tree import Node
from trodden.runtime.browser import FRAME_REFS

FramePath = tuple[int, ...]  # which frame of which frame; () is the tab's own page
Acted = Literal["click", "type", "select", "press", "right click", "drag", "upload"]


class View(msgspec.Struct):
    tree: Node
    frames: dict[int, int]  # which of the page's frames each iframe's ref holds


class Event(msgspec.Struct):
    """What listener.js reports."""

    kind: Acted | Literal["look", "blur", "leave", "follow", "navigate", "reload", "accept", "dismiss"]
    path: FramePath
    view: View | None = None
    targets: list[int] = []  # the element, then those around it
    text: str = ""


@dataclass(eq=False)
class Tab:
    views: dict[FramePath, View] = field(default_factory=dict)  # the latest of each frame
    leaving: bool = False  # the page itself has asked for the next one
    is_popup: bool = False
    closed: bool = False
    picture: bytes | None = None

    def ref(self, path: FramePath, ref: int) -> int:
        """As in `Browser`, each frame has its own range of refs."""
        return ref + (1 + [*filter(None, self.views)].index(path)) * FRAME_REFS if path else ref

    def tree(self, path: FramePath = ()) -> Node | None:
        if (view := self.views.get(path)) is None or (not path and len(self.views) == 1):
            return view.tree if view else None

        def copy(node: Node) -> Node:
            inner = self.tree((*path, view.frames[node.ref])) if node.ref in view.frames else None
            children = [inner] if inner else [copy(child) for child in node.children]
            return replace(node, ref=self.ref(path, node.ref), children=children)

        return copy(view.tree)


class Timeline:
    """`begin` hears of a step at once. `keep` gets it when it is whole, which for typing is when the field is left."""

    def __init__(self, begin: Callable[[Step], None], keep: Callable[[Step], None]) -> None:
        self._begin, self._keep = begin, keep
        self.tab: Tab | None = None  # where the work is
        self._acted = False
        self._editing: tuple[Step, object] | None = None

    def hear(self, tab: Tab, event: Event) -> None:
        self.tab = self.tab or tab
        match event.kind:
            case "look" if event.view:
                tab.views[event.path] = event.view
            case "blur":
                self.flush()
            case "leave":
                tab.leaving = True
            case "follow" | "navigate" | "reload":
                self._arrive(tab, event)
            case "accept" | "dismiss":
                self.add(Step("unknown", event.kind))
            case _:
                self._act(tab, event)

    def add(self, step: Step) -> None:
        """A step that is whole already."""
        self.flush()
        self._start(step)
        self._keep(step)

    def flush(self) -> None:
        if editing := self._editing:
            self._editing = None
            self._keep(editing[0])

    def _arrive(self, tab: Tab, event: Event) -> None:
        if event.text == "about:blank":
            return
        self.flush()
        if event.kind != "follow" and not tab.leaving and self._acted:
            step = Step("reload") if event.kind == "reload" else Step("navigate", arguments={"url": event.text})
            step.page = tab.tree() or (self.tab or tab).tree()
            self.tab = tab
            self.add(step)
        elif tab.is_popup:
            self.tab = tab
        tab.leaving = False

    def _act(self, tab: Tab, event: Event) -> None:
        place = (tab, event.path, event.targets[:1])
        if self._editing and self._editing[1] == place and event.kind in ("type", "select"):
            self._editing[0].arguments = {"text": event.text}
            return
        self.flush()
        self._switch_to(tab)
        earlier = tab.views.get(event.path)
        if (view := event.view or earlier) is None:
            return
        nodes = {node.ref: node for node in view.tree.walk()}
        target = next((nodes[ref] for ref in event.targets if ref in nodes), view.tree)
        tab.views[event.path], tab.leaving = view, False
        step = Step("unknown", name=event.kind, target=tab.ref(event.path, target.ref))
        if event.kind in ("type", "select"):
            _undo_input(target, earlier.tree.find(target.ref) if earlier else None)
            step.kind, step.name, step.arguments = event.kind, "", {"text": event.text}
        elif event.kind in ("click", "press"):
            step.kind, step.name, step.arguments = event.kind, "", {"key": event.text} if event.text else {}
        elif event.kind == "right click":
            step.kind, step.name, step.arguments = "click", "", {"button": "right"}
        elif event.text:
            step.arguments = {"text": event.text}
        step.page = tab.tree()
        if not (step.page and step.page.find(step.target)):  # a frame that its holder has not shown yet
            step.page = tab.tree(event.path)
        self._start(step)
        if step.kind in ("type", "select"):
            self._editing = step, place
        else:
            self._keep(step)

    def _switch_to(self, tab: Tab) -> None:
        """Going on in a tab that has just opened, or after one has closed, is no step of its own."""
        left, self.tab = self.tab, tab
        if left and left is not tab and not left.closed and not tab.is_popup and self._acted and () in tab.views:
            self.add(Step("unknown", "switch tab", {"url": tab.views[()].tree.attrs.get("url")}, page=left.tree()))
        tab.is_popup = False

    def _start(self, step: Step) -> None:
        step.time, self._acted = step.time or datetime.now(UTC), True
        self._begin(step)


def _undo_input(field: Node, earlier: Node | None) -> None:
    """A field is first seen with the input already in it."""
    field.attrs.pop("value", None)
    if earlier and earlier.tag == field.tag:
        field.attrs.update({name: value for name, value in earlier.attrs.items() if name == "value"})
        field.text, field.children = earlier.text, earlier.children
