"""Finds the nodes of a tree that meet a query's demands, and the rows that they are in."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from operator import ge, gt, le, lt
from typing import Any

from trodden.core.facts import Facts, role_of
from trodden.core.layout import FEW, members, set_of
from trodden.core.tree import LIST, OBJECT, Node
from trodden.text.values import magnitude
from trodden.text.words import folded, whole_words

ORDERS: dict[str, Callable[[Any, float], Any]] = {"above": gt, "below": lt, "at_least": ge, "at_most": le}
__all__ = ["ANY_NUMBER", "ANY_TEXT", "NUMBER", "ORDERS", "Index", "members", "satisfies", "set_of"]

ANY_NUMBER, ANY_TEXT = "<number>", "<text>"  # in the form that a text fits
NUMBER = re.compile(r"\d(?:[\d.,]*\d)?")
LARGEST_ROW = 120  # nodes

Demand = tuple[str, str, Sequence[str]]  # a fact, an operator, and values of which any will do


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
        case "fits":
            return bool(_pattern(wanted).fullmatch(" ".join(found.split())))
        case "starts":
            return folded(found).startswith(folded(wanted))
        case "ends":
            return folded(found).endswith(folded(wanted))
    left, right = magnitude(found), magnitude(wanted)
    return left is not None and right is not None and bool(ORDERS[op](left, right))


@lru_cache(maxsize=1024)
def _pattern(form: str) -> re.Pattern[str]:
    holes = {ANY_NUMBER: NUMBER.pattern, ANY_TEXT: r"(?:(?<!\w)|(?!\w)).*(?:(?<!\w)|(?!\w))"}
    parts = re.split(f"({'|'.join(map(re.escape, holes))})", form)
    return re.compile("".join(holes.get(part) or re.escape(part) for part in parts), re.IGNORECASE)


class Index(Facts):
    def __init__(self, root: Node, echo: str = "") -> None:
        super().__init__(root, echo)
        self._holders: dict[str, Holders] = {}
        self._matches: dict[tuple[str, str, str], int] = {}
        self._innermost: dict[int, int] = {}
        self._rows: dict[int, Counter[str]] = {}

    @cached_property
    def _containers(self) -> int:
        return int("".join("1" if node.children else "0" for node in reversed(self.nodes)), 2)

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
            is_outside = count(above) - within > 1 and not 0 < self.row_of(anchor) <= above
            way = above, rows, is_outside
            visits[way] = visits.get(way, 0) + 1
            if visits[way] > (FEW if within else 1):  # it would look through the same list, and find the same
                continue
            near = (at for at in self.inside(above, candidates) if not anchor <= at < self.ends[anchor])
            own = [at for at in near if not rows or not rows & self._rows_between(at, above)]
            is_vague = is_outside and len(own) > 1 and above < self.row_of(own[0]) < self.row_of(own[-1])
            (vague if is_vague else found).update(own)
        return found or vague

    def are_one_link(self, positions: Sequence[int]) -> bool:
        """A page may list one record twice. Namesakes lead to different places."""
        places = {self.nodes[at].attrs.get("href", "") for at in positions}
        return len(places) == 1 and bool(re.search(r"\w", place := places.pop())) and not place.startswith("javascript")

    def row_kind(self, at: int) -> str:
        """What makes a node one of several like records; empty for any other node."""
        node = self.nodes[at]
        if node.tag == OBJECT:
            listed = at and (self.nodes[self.parents[at]].tag == LIST or "".join(self.fact("path", at)).endswith("*"))
            return f"record of {node.children[0].attrs['key']}" if listed and node.children else ""
        if node.tag in ("tr", "li", "article") or node.attrs.get("role") in ("row", "listitem"):
            return node.tag
        classes = node.attrs.get("class", "").split()
        mark = classes or [child.tag for child in node.children if role_of(child) == "heading"]  # a card's own title
        return f"{node.tag}.{mark[0]}" if mark and self.ends[at] - at > 2 else ""

    def is_row(self, at: int) -> bool:
        """Whether it is a record of a list or a table, or has a sibling of its own kind."""
        kind = self.row_kind(at)
        if not kind or not at or "." not in kind:
            return bool(kind and at)
        if (parent := self.parents[at]) not in self._rows:
            self._rows[parent] = Counter(map(self.row_kind, self.children(parent)))
        return self._rows[parent][kind] > 1

    def row_of(self, at: int) -> int:
        """The widest repeated record around a node, short of a whole list of them; the root if there is none."""
        rows = [above for above in (at, *self.ancestors(at)) if self.is_row(above)]
        return next((row for row in reversed(rows) if self.ends[row] - row <= LARGEST_ROW), rows[0] if rows else 0)

    def _rows_between(self, at: int, top: int) -> set[str]:
        return {self.row_kind(above) for above in (at, *self.ancestors(at)) if above > top}
