"""One action of a recording, with its page and the nodes that it may have been meant for."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from trodden.core.evaluate import Located, located
from trodden.core.facts import role_of
from trodden.core.index import Index, members
from trodden.core.trajectory import Step
from trodden.core.tree import TEXT, Node
from trodden.induction import costs
from trodden.safety.results import failure_in

CONTROLS = frozenset(("button", "link", "checkbox", "radio", "textbox", "combobox", "option", "tab", "menuitem"))
_SEARCH = re.compile(
    r"search(?:box|(?! for:)\b.*|_.*)|q|query", re.IGNORECASE
)  # "Search for:" goes with "Replace with:"
INPUTS = ("type", "select", "check")


@dataclass(eq=False)
class Move:
    kind: str  # a step's kind, or "check"
    step: Step
    number: int  # of the step in its recording
    page: Index | None = None
    at: int | None = None  # the target's position in the page
    value: Any = None
    after: Index | None = field(default=None, repr=False)
    confirmed: bool = False  # in the browser's own dialog

    @property
    def node(self) -> Node | None:
        return self.page.nodes[self.at] if self.page and self.at is not None else None

    @property
    def order(self) -> tuple[int, int]:
        """The hovers that lead to a click have its number, and their targets stand before its own."""
        return self.number, self.at or 0

    @property
    def failed(self) -> bool:
        return bool(self.step.error or not self.step.answered or failure_in(self.step.result, writes=False))

    @property
    def searches(self) -> bool:
        return self.page is not None and self.at is not None and is_for_searching(self.page, self.at)

    @cached_property
    def result(self) -> Located:
        return located(self.step.result)

    @cached_property
    def changes_page(self) -> bool:
        if not (self.page and self.after) or self.page.nodes[0].partial:
            return True  # nothing shows that it did not
        return content_of(self.page) != content_of(self.after)

    @cached_property
    def targets(self) -> dict[int, float]:
        """The nodes that a click here may have been meant for, each with how well it stands for the one clicked."""
        page, at = self.page, self.at
        if page is None or at is None:
            return {}
        targets = {at: 1.0}
        if self.kind not in ("click", "hover"):
            return targets
        for above in page.ancestors(at)[:4] if not is_control(page.nodes[at]) and not page.is_row(at) else ():
            inner = page.nodes[min(targets)]
            if is_control(page.nodes[above]) and len(page.texts[above]) < 100:
                targets |= {at: costs.INSIDE_A_CONTROL, above: 1.0}
                break
            # An icon in a toolbar means itself. One beside a caption, and any text in a row, may mean the whole.
            captioned = page.ends[above] - above <= 4 and page.texts[above]
            whole = not above or page.ends[above] - above > 40 or page.nodes[above].tag == "svg"
            whole = whole or (not page.is_row(above) and any(map(is_control, page.nodes[above].walk())))
            whole = whole or (page.ends[above] - above > 8 and not page.row_of(at))  # a panel, and no record
            running_text = inner.tag != TEXT and any(child.tag == TEXT for child in page.nodes[above].children)
            whole = whole or (not page.is_row(above) and _has_twin(page, min(targets)))
            if whole or (running_text and inner.full_text) or not (inner.full_text or captioned):
                break
            targets[above] = costs.WHOLE_OR_PART
            if page.is_row(above):
                break
        inside = [below for below in range(at + 1, page.ends[at]) if page.nodes[below].tag != TEXT]
        if len(inside) <= 2 and not is_control(page.nodes[at]):
            targets |= dict.fromkeys(inside, costs.WHOLE_OR_PART)
        return targets | dict.fromkeys(_caption_in_drawing(page, at), costs.CAPTION_OF_A_SHAPE)


def is_control(node: Node) -> bool:
    return role_of(node) in CONTROLS or node.attrs.get("role") in CONTROLS


def is_for_searching(page: Index, at: int) -> bool:
    """A search box, or its button. It is one way to a record among others."""
    names = (text for fact in ("name", "type", "placeholder", "label", "role") for text in page.fact(fact, at))
    own = page.fact("text", at) if role_of(page.nodes[at]) == "button" else ()
    return any(_SEARCH.fullmatch(text) for text in (*names, *own))


def is_for_files(node: Node | None) -> bool:
    return node is not None and node.attrs.get("type") == "file"


def _has_twin(page: Index, at: int) -> bool:
    """One of several like headings or tabs means itself, and not their holder."""

    def look(node: Node) -> tuple[str, str]:
        return node.tag, node.attrs.get("class", "").partition(" ")[0] or role_of(node)

    own = look(page.nodes[at])
    return bool(own[1]) and sum(look(sibling) == own for sibling in page.nodes[page.parents[at]].children) > 1


def _caption_in_drawing(page: Index, at: int) -> list[int]:
    """In a drawing, a shape is known by the text that lies nearest to its middle."""
    shape = page.nodes[at]
    drawing = next((up for up in page.ancestors(at) if page.nodes[up].tag == "svg"), None)
    if drawing is None or shape.full_text or not shape.box:
        return []
    left, top, width, height = shape.box
    distances = {}
    for text in members(page.innermost(page.span(drawing))):
        if page.texts[text] and (box := page.nodes[text].box):
            across, down = box[0] + box[2] / 2 - left - width / 2, box[1] + box[3] / 2 - top - height / 2
            if abs(across) < width / 2 and abs(down) < height / 2:
                distances[text] = (across**2 + down**2) * (text > at + 2 or text < at)
    return sorted(distances, key=distances.__getitem__)[:1]


def content_of(page: Index) -> list[tuple[str, str, str | None, str | None]]:
    return [(node.tag, node.text, node.attrs.get("value"), node.attrs.get("checked")) for node in page.nodes]
