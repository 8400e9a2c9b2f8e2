"""An accessibility tree in the terms of a page, so that one query language serves both."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any

from trodden.core.tree import Node
from trodden.core.windows import DIALOG, MESSAGE, POPUP, PROGRAM, WINDOW
from trodden.runtime.desktop.screen import Box
from trodden.safety.secrets import PASSWORD

NOWHERE = -100_000  # toolkits put what is not drawn far to the left
SAME_LINE = 8  # pixels between the middles of a label and its field

_SECRET = re.compile(rf"{PASSWORD}|secure_?text|\bPIN\b", re.IGNORECASE)  # GTK 4.8 has no role for such a field
_DECORATION = ("separator", "scroll_bar", "scroll_thumb", "tooltip")
_FIELDS = {"text_field": "input", "spin_button": "input", "text_area": "textarea", "combo_box": "select"}
_BOXES = {"check_box": "checkbox", "radio_button": "radio"}
_CAPTIONED = {"button": "button", "switch": "button", "static_text": "span", "heading": "h2", "link": "a"}
_CAPTIONED |= {"table_cell": "td", "list_item": "li", "tree_item": "li"}
_HOLDERS = {"table_row": "tr", "menu": "ul", "image": "img", "group": "div"}
_ROLES = ("switch", "tab", "menu", "alert", "status")  # that a page would declare
_RECORDS = ("table_cell", "table_row", "list_item", "tree_item")


@dataclass(eq=False)
class Part:
    """One of the library's elements, with what has been read below it."""

    element: Any
    holder: Part | None = None
    place: int = 0
    children: list[Part] = field(default_factory=list)

    @cached_property
    def key(self) -> object:
        """The same for as long as the element lives."""
        own = self.element.stable_id
        return (self.element.raw.get("bus_name"), own) if own else (self.holder and self.holder.key, self.place)

    @property
    def role(self) -> str:
        role = str(self.element.role)
        return "text_area" if role == "unknown" and self.element.editable else role  # as a formula bar is

    @property
    def name(self) -> str:
        return " ".join((self.element.name or "").split())

    @cached_property
    def sort(self) -> str:
        """The platform's own words for its role."""
        raw = self.element.raw.items()
        return " ".join(
            str(value if "role" in name else name) for name, value in raw if "role" in name or value is True
        )

    @property
    def box(self) -> Box | None:
        bounds = self.element.bounds
        return (bounds.x, bounds.y, bounds.width, bounds.height) if bounds else None


def is_shown(part: Part) -> bool:
    """A record that is only scrolled out of view counts."""
    if part.role in _DECORATION or not part.element.visible:
        return False
    return part.role in _RECORDS or not (part.box and part.box[0] < NOWHERE)


def has_more(part: Part) -> bool:
    """Closed menus hold most of a program's elements, so they are not read."""
    element = part.element
    if part.role == "menu_item":
        return bool(element.selected or element.expanded or element.focused)
    if part.role in ("button", "switch", "table_cell"):
        return not part.name
    return part.role not in (*_BOXES, "text_field", "spin_button", "text_area", "static_text", "image")


def on_top(windows: list[Part]) -> list[Part]:
    """A modal dialog leaves nothing else to act on, but its own popups."""
    modal = [each for each in windows if each.element.modal and _kind(each) != POPUP]
    top = next((each for each in modal if each.element.active), modal[-1] if modal else None)
    return [each for each in windows if top in (None, each) or _kind(each) == POPUP]


def tree_of(name: str, windows: list[Part], ref_of: Callable[[object], int]) -> tuple[Node, dict[int, Part]]:
    builder = _Builder(ref_of)
    real = [each for each in windows if _kind(each) != POPUP]
    dialogs = [each for each in real if _kind(each) == DIALOG]
    likely = (dialogs or real * (len(real) == 1))[-1:]  # while another program is in front
    front = next(iter([each for each in real if each.element.active] or likely), None)
    nodes = [builder.window(each, each is front) for each in windows]
    return Node(PROGRAM, "", {"name": name}, nodes, ref_of(PROGRAM)), builder.elements


def _kind(window: Part) -> str:
    if window.role in ("dialog", "alert"):
        return DIALOG
    if window.role != "window" or not window.name:
        return POPUP
    return DIALOG if window.element.modal else WINDOW


class _Builder:
    def __init__(self, ref_of: Callable[[object], int]) -> None:
        self.ref_of = ref_of
        self.elements: dict[int, Part] = {}
        self.offset = (0, 0)

    def window(self, part: Part, is_in_front: bool) -> Node:
        self.offset = _offset(part)
        kind = _kind(part)
        attrs = {"role": MESSAGE if part.role == "alert" else kind, "title": part.name, "selected": is_in_front}
        title = [Node("h1", part.name, ref=self.ref_of((part.key, "title")))] if part.name else []
        self.elements[ref := self.ref_of(part.key)] = part
        inner = self._all(part.children, part.box) if part.role != "menu" else [self._menu(part)]
        return Node(kind, "", _present(attrs), [*title, *inner], ref, part.box)

    def _all(self, parts: list[Part], view: Box | None) -> list[Node]:
        """Toolkits list children as they were added, and a label is known by standing before its field."""
        nodes = [node for part in parts for node in self._nodes(part, view)]
        nodes = [node for line in _lines(nodes) for node in line] if all(node.box for node in nodes) else nodes
        for label, node in pairwise(nodes):
            if node.attrs.get("type") == "text" and _SECRET.search(label.text):
                node.attrs = _present(node.attrs | {"type": "password", "value": ""})
        return nodes

    def _nodes(self, part: Part, view: Box | None) -> list[Node]:
        """`view` is what the holders leave visible of the screen."""
        role, element = part.role, part.element
        box = self._visible(part, None if role == "menu" else view)
        inside = box or (view if part.box is None else (0, 0, 0, 0))
        if role == "menu_item":
            return [self._entry(part, box)]
        if role == "menu":
            return [self._menu(part)] if part.children else []
        if role == "combo_box" and any(each.role == "text_field" for each in part.children):  # one types into it
            return self._all(part.children, inside)
        if role in _FIELDS or role in _BOXES:
            return [self._field(part, box)]
        if role == "tab":  # its page is no part of it
            return [self._node(part, "div", box, text=part.name), *self._all(part.children, view)]
        children = self._rows(part, inside) if role == "table" else self._all(part.children, inside)
        if role == "table_cell" and children:  # one part for each way of drawing it, of which some are not in use
            drawn = [child for child in children if child.box] or children
            return [self._node(part, "td", box, text=" ".join(dict.fromkeys(filter(None, (c.text for c in drawn)))))]
        tag = "th" if "column header" in part.sort else _CAPTIONED.get(role) or _HOLDERS.get(role, role)
        if role in _CAPTIONED and not children:
            return [self._node(part, tag, box, text=part.name or " ".join((element.value or "").split()))]
        if role in ("group", "image") and not part.name and len(children) < 2:
            return children
        node = self._node(part, tag, box, label=part.name, value=element.value)
        node.children = children
        return [node]

    def _field(self, part: Part, box: Box | None) -> Node:
        element = part.element
        if part.role in _BOXES:
            return self._node(part, "input", box, type=_BOXES[part.role], label=part.name)
        if part.role == "combo_box":  # its name is what it shows
            node = self._node(part, "select", box, value=element.value or part.name)
            node.children = self._all(part.children, None)
            return node
        if _SECRET.search(f"{part.sort} {part.name} {element.description or ''}") and part.role == "text_field":
            return self._node(part, "input", box, type="password", label=part.name)
        tag = _FIELDS[part.role]
        sort = "text" * (tag == "input")
        attrs = {"type": sort, "label": part.name, "value": element.value, "readonly": not element.editable}
        return self._node(
            part, tag, box, "", **attrs, **{"class": "editable" * element.editable}
        )  # it may have no name

    def _entry(self, part: Part, box: Box | None) -> Node:
        """As a fly-out menu on a page has it: the caption, and beside that the open menu."""
        caption = self._node(part, "div", box, text=part.name, role="menuitem")
        menus = [each for each in part.children if each.role == "menu"] or [part]
        opened = [self._menu(each) for each in menus if each.children]
        return Node("entry", "", {}, [caption, *opened], self.ref_of((part.key, "entry")), box)

    def _menu(self, part: Part) -> Node:
        items = [node for each in part.children for node in self._nodes(each, None)]
        return Node("ul", "", {"role": "menu"}, items, self.ref_of((part.key, "menu")), _around(items))

    def _rows(self, table: Part, view: Box | None) -> list[Node]:
        """Some toolkits give a table's cells as one list."""
        cells = [node for part in table.children for node in self._nodes(part, view)]
        if not cells or any(cell.tag not in ("td", "th") for cell in cells):
            return cells
        headings = [cell for cell in cells if cell.tag == "th"]
        cells = [cell for cell in cells if cell.tag == "td"]
        width = len(headings) or max(map(len, _lines([cell for cell in cells if cell.box])), default=1)
        rows = [headings, *(cells[first : first + width] for first in range(0, len(cells), width))]
        return [Node("tr", "", {}, row, self.ref_of((row[0].ref, "row")), _around(row)) for row in rows if row]

    def _node(self, part: Part, tag: str, box: Box | None, text: str = "", **more: Any) -> Node:
        element = part.element
        attrs = {"role": part.role in _ROLES and part.role, "title": element.description}
        attrs |= {"checked": element.checked == "on", "selected": element.selected, "focused": element.focused}
        attrs |= {"disabled": not element.enabled}
        self.elements[ref := self.ref_of(part.key)] = part
        return Node(tag, text, _present(attrs | more), [], ref, box)

    def _visible(self, part: Part, view: Box | None) -> Box | None:
        if not part.box or part.box[0] < NOWHERE:
            return None
        left, top = part.box[0] + self.offset[0], part.box[1] + self.offset[1]
        right, bottom = left + part.box[2], top + part.box[3]
        if view:
            left, top = max(left, view[0]), max(top, view[1])
            right, bottom = min(right, view[0] + view[2]), min(bottom, view[1] + view[3])
        return (left, top, right - left, bottom - top) if right > left and bottom > top else None


def _offset(window: Part) -> tuple[int, int]:
    """GTK 4 counts from the corner of a window's content, and not of the screen."""
    outer, inner = window.box, window.children[0].box if window.children else None
    if not (outer and inner) or inner[:2] != (0, 0):
        return 0, 0
    margin = (outer[2] - inner[2]) // 2
    return outer[0] + margin, outer[1] + outer[3] - inner[3] - margin


def _lines(nodes: list[Node]) -> list[list[Node]]:
    middles = {node.ref: node.box[1] + node.box[3] / 2 for node in nodes if node.box}
    lines: list[list[Node]] = []
    for node in sorted(nodes, key=lambda node: middles[node.ref]):
        if not lines or middles[node.ref] - middles[lines[-1][0].ref] > SAME_LINE:
            lines.append([])
        lines[-1].append(node)
    return [sorted(line, key=lambda node: node.box or ()) for line in lines]


def _around(nodes: list[Node]) -> Box | None:
    if not (boxes := [node.box for node in nodes if node.box]):
        return None
    left, top = min(box[0] for box in boxes), min(box[1] for box in boxes)
    return left, top, max(box[0] + box[2] for box in boxes) - left, max(box[1] + box[3] for box in boxes) - top


def _present(attrs: dict[str, Any]) -> dict[str, str]:
    return {name: "true" if value is True else str(value) for name, value in attrs.items() if value}
