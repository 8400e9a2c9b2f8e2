"""A tree laid out flat. A set of nodes is an int, with one bit for each node in document order.

Any work on such an int takes as long as the tree is large, so what is done for each row uses lists of positions.
"""

import re
from collections.abc import Collection, Iterator
from functools import cached_property

from trodden.core.tree import LIST, LITERAL, OBJECT, STRING, Node

FIELDS = ("input", "textarea", "select")
LONGEST_TEXT = 2000  # a container with more text than this has none to compare
FEW = 16  # nodes, which are quicker to handle one by one


def members(nodes: int) -> Iterator[int]:
    if nodes.bit_count() <= FEW:
        found = []
        while nodes:
            found.append(at := nodes.bit_length() - 1)
            nodes ^= 1 << at
        return reversed(found)
    return (digit.start() for digit in re.finditer("1", bin(nodes)[::-1]))


def set_of(positions: Collection[int]) -> int:
    """The inverse of `members`."""
    if len(positions) <= FEW:
        return sum(1 << at for at in set(positions))
    digits = bytearray(b"0") * (max(positions) + 1)
    for at in positions:
        digits[at] = ord("1")
    return int(digits[::-1], 2)


class Layout:
    def __init__(self, root: Node, echo: str = "") -> None:
        """An element that only repeats `echo`, the instruction, is no part of the app and matches nothing."""
        self.nodes: list[Node] = []
        self.parents: list[int] = []
        pending = [(root, -1)]
        while pending:
            node, parent = pending.pop()
            pending.extend((child, len(self.nodes)) for child in reversed(node.children))
            self.nodes.append(node)
            self.parents.append(parent)
        self.ends = list(range(1, len(self.nodes) + 1))
        for at in range(len(self.nodes) - 1, 0, -1):
            self.ends[self.parents[at]] = max(self.ends[self.parents[at]], self.ends[at])
        self.echo = "".join(echo.split())
        self._places: dict[tuple[int, str], dict[int, int]] = {}

    @cached_property
    def texts(self) -> list[str]:
        """All the text in and below each element. A result's objects and lists have none."""
        texts: list[str | None] = [""] * len(self.nodes)
        for at in range(len(self.nodes) - 1, -1, -1):
            node, parent = self.nodes[at], self.parents[at]
            if node.tag in (STRING, LITERAL):
                texts[at] = node.text
            elif node.text:
                texts[at] = " ".join([*node.text.split(), *(texts[at] or "").split()])
            own = texts[at]
            if parent >= 0 and own != "" and self.nodes[parent].tag not in (OBJECT, LIST, "select"):
                later = texts[parent]
                fits = own is not None and later is not None and len(own) + len(later) <= LONGEST_TEXT
                texts[parent] = f"{own} {later}".rstrip() if fits else None
        return [text or "" for text in texts]

    @cached_property
    def everything(self) -> int:
        nodes = self.span(0)
        if len(self.echo) > 11:
            for at, text in enumerate(self.texts):
                repeats = len(text) >= len(self.echo) and "".join(text.split()) == self.echo
                if repeats and not any(below.tag in FIELDS or not below.full_text for below in self.nodes[at].walk()):
                    nodes &= ~self.span(at)
        return nodes

    @cached_property
    def fields(self) -> int:
        return set_of([at for at, node in enumerate(self.nodes) if node.tag in FIELDS])

    @cached_property
    def positions(self) -> dict[int, int]:
        """Each node's position, by its ref."""
        return {node.ref: at for at, node in enumerate(self.nodes)}

    def span(self, at: int) -> int:
        """A node and all below it."""
        return (1 << self.ends[at]) - (1 << at)

    def ancestors(self, at: int) -> list[int]:
        """Nearest first."""
        found = []
        while (at := self.parents[at]) >= 0:
            found.append(at)
        return found

    def children(self, at: int) -> list[int]:
        found, child = [], at + 1
        while child < self.ends[at]:
            found.append(child)
            child = self.ends[child]
        return found

    def places(self, parent: int, tag: str) -> dict[int, int]:
        if (parent, tag) not in self._places:
            alike = [child for child in self.children(parent) if self.nodes[child].tag == tag]
            self._places[parent, tag] = {child: place for place, child in enumerate(alike, 1)}
        return self._places[parent, tag]
