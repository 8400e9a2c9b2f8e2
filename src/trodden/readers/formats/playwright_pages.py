"""The DOM snapshots of a Playwright trace. Each refers back to earlier ones for whatever has not changed."""

from collections import defaultdict
from typing import Any

from trodden.core.tree import Node
from trodden.readers.screens.pages import Element, Refs, body_of, page_of
from trodden.readers.values import Json, string

_TARGET = "__playwright_target__"
_STATE = {"__playwright_value_": "value", "__playwright_checked_": "checked", "__playwright_selected_": "selected"}


class Snapshots:
    def __init__(self, snapshots: list[Json]) -> None:
        self._refs = Refs()
        self._taken: defaultdict[tuple[str, str], dict[str, tuple[Element, Json]]] = defaultdict(dict)
        earlier: defaultdict[str, list[list[Element | str]]] = defaultdict(list)
        for snapshot in snapshots:
            frame = earlier[snapshot["frameId"]]
            frame.append([])
            root = _resolved(snapshot["html"], frame)
            phase, _, call = string(snapshot.get("snapshotName")).partition("@")
            phase = snapshot.get("phase") or phase
            if isinstance(root, Element):
                moment = (snapshot.get("callId") or call, "action" if phase == "input" else phase)
                self._taken[moment][snapshot["frameId"]] = (root, snapshot)

    def page(self, call: str, *phases: str) -> tuple[Node, Node | None] | None:
        """The page in the first of these phases of a call that was recorded, and the call's target."""
        frames = next((self._taken[call, phase] for phase in phases if (call, phase) in self._taken), {})
        main = next((taken for taken in frames.values() if taken[1].get("isMainFrame", True)), None)
        if main is None:
            return None
        marks = (call, "") if "phase" in main[1] and "before" not in phases[:1] else (call,)
        for root, _ in frames.values():
            _graft(root, frames)
        page, target = page_of(main[0], self._refs, lambda element: element.attributes.get(_TARGET) in marks)
        page.attrs["url"] = string(main[1].get("frameUrl"))
        return page, target

    def option_values(self, call: str) -> dict[str, str]:
        """The labels of the options of a call's target, by their values."""
        pending = [root for root, _ in self._taken.get((call, "action"), {}).values()]
        labels = {}
        for element in _walk(pending):
            if element.tag == "select" and element.attributes.get(_TARGET) in (call, ""):
                for option in (each for each in _walk([element]) if each.tag == "option"):
                    label = " ".join("".join(part for part in option.content if isinstance(part, str)).split())
                    labels[string(option.attributes.get("value", label))] = label
        return labels


def _resolved(written: Any, frame: list[list[Element | str]]) -> Element | str:
    """`[[ago, index]]` is a node of an earlier snapshot, whose own nodes are numbered children first."""
    if isinstance(written, list) and isinstance(written[0], list):
        ago, index = written[0]
        return frame[-1 - ago][index] if ago < len(frame) and index < len(frame[-1 - ago]) else ""
    node: Element | str = string(written) if not isinstance(written, list) else Element(written[0].lower())
    if isinstance(node, Element):
        attributes = written[1] if len(written) > 1 else {}
        node.attributes = attributes | {name: attributes[own] for own, name in _STATE.items() if own in attributes}
        node.content = [_resolved(part, frame) for part in written[2:]]
        if "__playwright_shadow_root_" in attributes:
            node.tag = "slot"
    frame[-1].append(node)
    return node


def _walk(pending: list[Element]) -> list[Element]:
    """Each element once, however often it is referred to."""
    seen: dict[int, Element] = {}
    while pending:
        if id(element := pending.pop()) not in seen:
            seen[id(element)] = element
            pending += [part for part in reversed(element.content) if isinstance(part, Element)]
    return list(seen.values())


def _graft(root: Element, frames: dict[str, tuple[Element, Json]]) -> None:
    for element in _walk([root]) if len(frames) > 1 else ():
        if element.tag in ("iframe", "frame"):
            inner = frames.get(string(element.attributes.get("src")).removeprefix("/snapshot/"))
            element.content = [body_of(inner[0])] if inner and inner[0] is not root else []
