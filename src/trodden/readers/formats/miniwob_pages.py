"""The pages of a MiniWoB++ demonstration, decoded only when they are asked for."""

from __future__ import annotations

import re
from functools import lru_cache

import msgspec

from trodden.core.tree import TEXT, Node

_TEXT_REF = re.compile(rb'"ref": ?-\d+')  # numbered anew in every state, which would make equal pages differ
_TRANSPARENT = ("", "rgba(0, 0, 0, 0)", "transparent")


class _SvgClass(msgspec.Struct, frozen=True):
    """The recorder wrote an SVG element's classes as an empty object."""


class _Element(msgspec.Struct, frozen=True, cache_hash=True, gc=False, rename="camel"):
    tag: str
    left: float = 0
    top: float = 0
    width: float = 0
    height: float = 0
    children: tuple[_Element, ...] = ()
    id: str | _SvgClass | None = ""
    classes: str | _SvgClass | None = ""
    ref: int = 0
    bg_color: str | None = ""
    text: str | None = ""
    value: str | bool | None = None
    focused: bool = False
    recording_target: bool = False


class Page(msgspec.Struct, gc=False):
    root: Node
    target: Node | None  # of the event that this state was recorded for
    outline: int  # equal for pages that differ only in looks and focus


_decode = msgspec.json.Decoder(_Element).decode


class Pages:
    """Most of a page is as it was in the state before, so each distinct subtree is built once and shared."""

    def __init__(self, states: list[msgspec.Raw]) -> None:
        self._states = states
        self._pages: dict[int, Page] = {}
        self._subtrees: dict[_Element, Page] = {}

    def __getitem__(self, index: int) -> Page:
        if index not in self._pages:
            root = _decode(_TEXT_REF.sub(b'"ref":0', self._states[index]))
            self._pages[index] = self._subtrees.get(root) or self._built(root)
        return self._pages[index]

    def _built(self, element: _Element) -> Page:
        tag, attrs = _kind(element.tag, element.id, element.classes, element.bg_color, element.value, element.focused)
        box = round(element.left), round(element.top), round(element.width), round(element.height)
        children: list[Node] = []
        node = Node(
            tag, " ".join(element.text.split()) if element.text else "", attrs.copy(), children, element.ref, box
        )
        target = node if element.recording_target else None
        outline = [element.ref, node.text, element.value]
        known = self._subtrees.get
        for child in element.children:
            if child.tag == "t":
                outline.append(child.text)
                _add_text(node, child.text or "")
            else:
                below = known(child) or self._built(child)
                children.append(below.root)
                outline.append(below.outline)
                target = target or below.target
        page = self._subtrees[element] = Page(node, target, hash(tuple(outline)))
        return page


def _add_text(parent: Node, text: str) -> None:
    children, text = parent.children, " ".join(text.split())
    if children and children[-1].tag == TEXT:  # the recorder cuts text at each line's end
        children[-1].text += f" {text}"
    else:
        children.append(Node(TEXT, text, {}, [], -(parent.ref * 1000 + len(children))))


@lru_cache(maxsize=4096)
def _kind(
    tag: str, id: object, classes: object, colour: str | None, value: str | bool | None, focused: bool
) -> tuple[str, dict[str, str]]:
    name, _, kind = tag.lower().partition("_")
    attrs = {
        "id": id,
        "class": classes.strip() if isinstance(classes, str) else "",
        "type": kind,
        "checked": value is True and "true",
        "value": value,
        "background": colour not in _TRANSPARENT and colour,
        "focused": focused and name != "body" and "true",
    }
    return name, {key: text for key, text in attrs.items() if text and isinstance(text, str)}
