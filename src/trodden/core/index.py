"""A tree laid out for queries. A set of nodes is an int, with one bit for each node in document order.

Any work on such an int takes as long as the tree is large, so what is done for each row uses lists of positions.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from operator import ge, gt, le, lt
from typing import Any

from trodden.core.facts import FACTS, FIELDS
from trodden.core.tree import LIST, LITERAL, OBJECT, STRING, Node
from trodden.text.values import magnitude
from trodden.text.words import folded, whole_words

ORDERS: dict[str, Callable[[Any, float], Any]] = {"above": gt, "below": lt, "at_least": ge, "at_most": le}
LARGEST_ROW = 120  # nodes
LONGEST_TEXT = 2000  # a container with more text than this has none to compare
_FEW = 16  # nodes, which are quicker to handle one by one

Demand = tuple[str, str, Sequence[str]]  # a fact, an operator, and values of which any will do


def members(nodes: int) -> Iterator[int]:
    if nodes.bit_count() <= _FEW:
        found = []
        while nodes:
            found.append(at := nodes.bit_length() - 1)
            nodes ^= 1 << at
        return reversed(found)
    return (digit.start() for digit in re.finditer("1", bin(nodes)[::-1]))


def set_of(positions: Collection[int]) -> int:
    """The inverse of `members`."""
    if len(positions) <= _FEW:
        return sum(1 << at for at in set(positions))
    digits = bytearray(b"0") * (max(positions) + 1)
    for at in positions:
        digits[at] = ord("1")
    return int(digits[::-1], 2)


class Holders(Mapping[str, int]):
    """The nodes that have each value of a fact. A set is made only when it is asked for."""

    def __init__(self, positions: dict[str, list[int]]) -> None:
        self.positions = positions

    def __getitem__(self, value: str) -> int:
        return set_of(self.positions[value])

    def __iter__(self) -> Iterator[str]:
        return iter(self.positions)

    def __len__(self) -> int:
        return len(self.positions)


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
        case "includes":
            return satisfies(folded(found), "has", folded(wanted))
        case "starts":
            return folded(found).startswith(folded(wanted))
        case "ends":
            return folded(found).endswith(folded(wanted))
    left, right = magnitude(found), magnitude(wanted)
    return left is not None and right is not None and bool(ORDERS[op](left, right))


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
        self._facts: dict[str, list[tuple[str, ...] | None]] = {}
        self._holders: dict[str, Holders] = {}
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
        if name not in self._facts:
            self._facts[name] = [None] * len(self.nodes)
        if (values := self._facts[name][at]) is None:
            values = self._facts[name][at] = tuple(dict.fromkeys(filter(None, FACTS[name](self, at))))
        return values

    def holders(self, fact: str) -> Holders:
        if fact not in self._holders:
            positions: dict[str, list[int]] = {}
            for at in range(len(self.nodes)):
                for value in self.fact(fact, at):
                    positions.setdefault(value, []).append(at)
            self._holders[fact] = Holders(positions)
        return self._holders[fact]

    def matching(self, fact: str, op: str, wanted: str) -> int:
        if (nodes := self._matches.get((fact, op, wanted))) is None:
            nodes = self._matches[fact, op, wanted] = set_of(self._having(fact, op, [wanted]))
        return nodes

    def _having(self, fact: str, op: str, options: Sequence[str]) -> list[int]:
        positions = self.holders(fact).positions
        values = options if op == "is" else (own for own in positions if any(satisfies(own, op, o) for o in options))
        return [at for value in values for at in positions.get(value, ())]

    def meeting(self, top: int, demands: Sequence[Demand]) -> int:
        """The innermost nodes, from `top` down, that meet every demand."""
        if top and not self.echo and self.ends[top] - top <= LARGEST_ROW:  # a loop's item: leave the other rows alone
            found = list(range(top, self.ends[top]))
            for fact, op, options in demands:
                found = [
                    at for at in found if any(satisfies(own, op, one) for own in self.fact(fact, at) for one in options)
                ]
            return set_of(self._without_wrappers(found))
        nodes = self.span(top) & self.everything
        for fact, op, options in demands:
            nodes &= (
                self.matching(fact, op, options[0]) if len(options) == 1 else set_of(self._having(fact, op, options))
            )
        return self.innermost(nodes)

    def innermost(self, nodes: int) -> int:
        """An element and the wrappers around it are one match, not several."""
        if not nodes & (nodes - 1) or not nodes & self._containers:
            return nodes
        if nodes not in self._innermost:
            self._innermost[nodes] = set_of(self._without_wrappers(list(members(nodes))))
        return self._innermost[nodes]

    def _without_wrappers(self, found: list[int]) -> list[int]:
        return [at for at, after in pairwise([*found, len(self.nodes)]) if after >= self.ends[at]]

    def inside(self, top: int, positions: Sequence[int]) -> Sequence[int]:
        """Those of the sorted positions that are `top` or below it."""
        return positions[bisect_left(positions, top) : bisect_left(positions, self.ends[top])]

    def beside(self, candidates: int, anchors: int) -> int:
        return set_of(self.nearest(list(members(candidates)), members(anchors))) if candidates and anchors else 0

    def nearest(self, candidates: Sequence[int], anchors: Iterable[int]) -> set[int]:
        """The candidates nearest to each anchor, unless they belong to another row than it does.

        An anchor outside a list is as near to one of its rows as to any, so it counts only if no other does.
        """
        found, vague = set[int](), set[int]()
        visits: dict[tuple[int, frozenset[str], bool], int] = {}

        def count(top: int) -> int:
            return bisect_left(candidates, self.ends[top]) - bisect_left(candidates, top)

        for anchor in anchors:
            within, rows, above = count(anchor), frozenset[str](), anchor
            while above >= 0 and count(above) == within:
                rows, above = rows | {self.row_kind(above)} - {""}, self.parents[above]
            if above < 0:
                continue
            way = above, rows, (is_outside := count(above) - within > 1 and not self.row_of(anchor))
            visits[way] = visits.get(way, 0) + 1
            if visits[way] > (_FEW if within else 1):  # it would look through the same list, and find the same
                continue
            near = (at for at in self.inside(above, candidates) if not anchor <= at < self.ends[anchor])
            own = [at for at in near if not rows or not rows & self._rows_between(at, above)]
            is_vague = is_outside and len(own) > 1 and above < self.row_of(own[0]) < self.row_of(own[-1])
            (vague if is_vague else found).update(own)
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
