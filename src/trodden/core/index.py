"""A tree laid out for queries. A set of nodes is an int, with one bit for each node in document order."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from operator import ge, gt, le, lt

from trodden.core.facts import FACTS, FIELDS
from trodden.core.tree import LIST, LITERAL, OBJECT, STRING, Node
from trodden.text.values import magnitude
from trodden.text.words import folded, whole_words

ORDERS: dict[str, Callable[[float, float], bool]] = {"above": gt, "below": lt, "at_least": ge, "at_most": le}
LARGEST_ROW = 120  # nodes
LONGEST_TEXT = 2000  # a container with more text than this has none to compare


def members(nodes: int) -> Iterator[int]:
    while nodes:
        lowest = nodes & -nodes
        yield lowest.bit_length() - 1
        nodes ^= lowest


def satisfies(found: str, op: str, wanted: str) -> bool:
    match op:
        case "is":
            return found == wanted
        case "like":
            return folded(found) == folded(wanted)
        case "not":
            return folded(found) != folded(wanted)
        case "has":
            return bool(wanted) and wanted in found and bool(whole_words(wanted).search(found))
        case "starts":
            return folded(found).startswith(folded(wanted))
        case "ends":
            return folded(found).endswith(folded(wanted))
    left, right = magnitude(found), magnitude(wanted)
    return left is not None and right is not None and ORDERS[op](left, right)


class Index:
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
        self._facts: dict[tuple[str, int], tuple[str, ...]] = {}
        self._holders: dict[str, dict[str, int]] = {}
        self._matches: dict[tuple[str, str, str], int] = {}
        self._innermost: dict[int, int] = {}
        self._rows: dict[int, Counter[str]] = {}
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
        return sum(self.matching("tag", "is", tag) for tag in FIELDS)

    @cached_property
    def _containers(self) -> int:
        return int("".join("1" if node.children else "0" for node in reversed(self.nodes)), 2)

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

    def fact(self, name: str, at: int) -> tuple[str, ...]:
        if (name, at) not in self._facts:
            self._facts[name, at] = tuple(dict.fromkeys(filter(None, FACTS[name](self, at))))
        return self._facts[name, at]

    def holders(self, fact: str) -> dict[str, int]:
        """The nodes that have each value of a fact."""
        if fact not in self._holders:
            holders = self._holders[fact] = {}
            for at in range(len(self.nodes)):
                for value in self.fact(fact, at):
                    holders[value] = holders.get(value, 0) | 1 << at
        return self._holders[fact]

    def matching(self, fact: str, op: str, wanted: str) -> int:
        if op == "is":
            return self.holders(fact).get(wanted, 0)
        if (fact, op, wanted) not in self._matches:
            nodes = 0
            for value, holders in self.holders(fact).items():
                if satisfies(value, op, wanted):
                    nodes |= holders
            self._matches[fact, op, wanted] = nodes
        return self._matches[fact, op, wanted]

    def innermost(self, nodes: int) -> int:
        """An element and the wrappers around it are one match, not several."""
        if not nodes & (nodes - 1) or not nodes & self._containers:
            return nodes
        if nodes not in self._innermost:
            outer = (at for at in members(nodes & self._containers) if nodes & self.span(at) != 1 << at)
            self._innermost[nodes] = nodes - sum(1 << at for at in outer)
        return self._innermost[nodes]

    def beside(self, candidates: int, anchors: int) -> int:
        """The candidates nearest to each anchor, unless they belong to another row than it does.

        An anchor outside a list is as near to one of its rows as to any, so it counts only if no other does.
        """
        found = vague = 0
        for anchor in members(anchors):
            others, rows = candidates & ~self.span(anchor), set[str]()
            for above in (anchor, *self.ancestors(anchor)):
                if near := others & self.span(above):
                    own = [at for at in members(near) if not rows & self._rows_between(at, above)]
                    if len(own) > 1 and above < self.row_of(own[0]) < self.row_of(own[-1]) and not self.row_of(anchor):
                        vague |= sum(1 << at for at in own)
                    else:
                        found |= sum(1 << at for at in own)
                    break
                rows |= {self.row_kind(above)} - {""}
        return found or vague

    def row_kind(self, at: int) -> str:
        """What makes a node one of several like records; empty for any other node."""
        node = self.nodes[at]
        if node.tag == OBJECT:
            listed = at and (self.nodes[self.parents[at]].tag == LIST or "".join(self.fact("path", at)).endswith("*"))
            return f"record of {node.children[0].attrs['key']}" if listed and node.children else ""
        if node.tag in ("tr", "li") or node.attrs.get("role") in ("row", "listitem"):
            return node.tag
        classes = node.attrs.get("class", "").split()
        return f"{node.tag}.{classes[0]}" if classes and self.ends[at] - at > 2 else ""

    def is_row(self, at: int) -> bool:
        """Whether it is a record of a list or a table, or has a sibling of its own kind."""
        kind = self.row_kind(at)
        if not kind or not at or "." not in kind:
            return bool(kind)
        if (parent := self.parents[at]) not in self._rows:
            self._rows[parent] = Counter(map(self.row_kind, self.children(parent)))
        return self._rows[parent][kind] > 1

    def row_of(self, at: int) -> int:
        """The widest repeated record around a node, short of a whole list of them; the root if there is none."""
        rows = [above for above in (at, *self.ancestors(at)) if self.is_row(above)]
        return next((row for row in reversed(rows) if self.ends[row] - row <= LARGEST_ROW), rows[0] if rows else 0)

    def _rows_between(self, at: int, top: int) -> set[str]:
        return {self.row_kind(above) for above in (at, *self.ancestors(at)) if above > top}
