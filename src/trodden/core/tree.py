"""One tree type for pages and tool results."""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import count
from typing import Any

import msgspec

from trodden.text.results import structured
from trodden.text.words import records_in

TEXT = "#text"
OBJECT, LIST, STRING, LITERAL = "#object", "#list", "#string", "#literal"


class Node(msgspec.Struct, array_like=True, gc=False):
    """An element of a page, or a value in a tool's result.

    On a page, `tag` is the lower-case HTML tag. An element that holds only text has it in `text`; text beside
    other elements becomes a `#text` child. Hidden elements are left out, and a frame's page is its element's child.
    `attrs` has those of these that are known and not empty: `id`, `class`, `type`, `name`, `role`, `label` (the
    accessible name, or an explicit label), `placeholder`, `title`, `href`, `data-testid`, `value`, `background` (a CSS
    colour), and the flags `checked`, `selected`, `disabled`, `readonly` and `focused`, each "true", as is
    `virtual` on a list that draws only the rows in view. The root may have `url`, and has `partial` where the recording
    kept only the element that was acted on.

    In a result, `tag` is `#object`, `#list`, `#string` or `#literal`, and an object's members have a `key`.
    """

    tag: str
    text: str = ""
    attrs: dict[str, str] = {}
    children: list[Node] = []
    ref: int = 0  # unique in its tree; on a page, the same for as long as the element lives
    box: tuple[int, int, int, int] | None = None  # left, top, width, height

    def walk(self) -> Iterator[Node]:
        """This node and all below it, in document order."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.children))

    def find(self, ref: int | None) -> Node | None:
        return next((node for node in self.walk() if node.ref == ref), None)

    @property
    def partial(self) -> bool:
        return "partial" in self.attrs

    @property
    def full_text(self) -> str:
        return " ".join(word for node in self.walk() for word in node.text.split())


def from_json(value: Any, parse: bool = True) -> Node:
    """The tree of a tool's result, as `structured` reads it. Text that stays text keeps its fields below it.

    Without `parse`, only JSON in a string is read (see `UseTool.parses`).
    """
    refs = count(1)

    def build(value: Any, attrs: dict[str, str]) -> Node:
        ref = next(refs)
        if isinstance(value, dict):
            return Node(OBJECT, "", attrs, [build(item, {"key": str(key)}) for key, item in value.items()], ref)
        if isinstance(value, list | tuple):
            return Node(LIST, "", attrs, [build(item, {}) for item in value], ref)
        if value is None or isinstance(value, bool | int | float):
            return Node(LITERAL, json.dumps(value), attrs, [], ref)
        return Node(STRING, str(value), attrs, [], ref)

    root = build(structured(value) if parse else decoded(value), {})
    if root.tag == STRING and (records := records_in(root.text)):
        root.children = [build(records, {})]
    return root


def to_json(node: Node) -> Any:
    """The value that a result's node stands for; for a page's node, its text."""
    if node.tag == OBJECT:
        return {child.attrs["key"]: to_json(child) for child in node.children}
    if node.tag == LIST:
        return [to_json(child) for child in node.children]
    if node.tag == LITERAL:
        return json.loads(node.text)
    if node.tag == STRING:
        return node.text
    return node.attrs.get("value", "") if node.tag in ("input", "textarea", "select") else node.full_text


def decoded(value: Any) -> Any:
    """Tools often return JSON as text."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            return value
    return value
