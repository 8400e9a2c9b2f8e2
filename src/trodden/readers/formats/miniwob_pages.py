"""The pages of a MiniWoB++ demonstration, decoded only when they are asked for."""

from __future__ import annotations

import re
from typing import NamedTuple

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


class Page(NamedTuple):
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
            self._pages[index] = self._subtree(_decode(_TEXT_REF.sub(b'"ref":0', self._states[index])))
        return self._pages[index]

    def _subtree(self, element: _Element) -> Page:
        if page := self._subtrees.get(element):
            return page
        tag, _, kind = element.tag.partition("_")
        node = Node(tag.lower(), _tidy(element.text), _attributes(element, kind), [], element.ref, _box(element))
        target = node if element.recording_target else None
        outlines = []
        children = node.children
        for child in element.children:
            if child.tag != "t":
                below, found, outline = self._subtree(child)
                children.append(below)
                target = target or found
                outlines.append(outline)
                continue
            text = _tidy(child.text)
            outlines.append(hash(text))
            if children and children[-1].tag == TEXT:  # the recorder cuts text at each line's end
                children[-1].text += f" {text}"
            else:
                children.append(Node(TEXT, text, {}, [], -(element.ref * 1000 + len(children)), _box(child)))
        page = self._subtrees[element] = Page(node, target, hash((element.ref, node.text, element.value, *outlines)))
        return page


def _tidy(text: str | None) -> str:
    return " ".join(text.split()) if text else ""


def _box(element: _Element) -> tuple[int, int, int, int]:
    return int(element.left + 0.5), int(element.top + 0.5), int(element.width + 0.5), int(element.height + 0.5)


def _attributes(element: _Element, kind: str) -> dict[str, str]:
    attrs = {}
    if element.id and isinstance(element.id, str):
        attrs["id"] = element.id
    if element.classes and isinstance(element.classes, str) and (classes := element.classes.strip()):
        attrs["class"] = classes
    if kind:
        attrs["type"] = kind
    if element.value is True:
        attrs["checked"] = "true"
    elif element.value:
        attrs["value"] = element.value
    if element.bg_color and element.bg_color not in _TRANSPARENT:
        attrs["background"] = element.bg_color
    if element.focused and element.tag != "BODY":
        attrs["focused"] = "true"
    return attrs
