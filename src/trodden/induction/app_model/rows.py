"""A result as fields and lists of rows, by the same paths as queries use."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trodden.core.facts import step_of
from trodden.core.index import ORDERS, members, satisfies
from trodden.text.values import magnitude
from trodden.text.words import folded, records_in, spelled

Row = dict[str, Any]  # plain values, by their whole path, such as results[].id


@dataclass
class Layout:
    fields: Row = field(default_factory=dict)  # what stands outside any list
    lists: dict[str, list[Row]] = field(default_factory=dict)  # by the path of an item, such as results[]


def layout_of(result: Any) -> Layout:
    layout = Layout()

    def visit(value: Any, path: str, row: Row) -> None:
        if isinstance(value, list):
            layout.lists.setdefault(f"{path}[]", [])
            for item in value:
                item_of(item, f"{path}[]")
        elif isinstance(value, dict):
            for key, item in value.items():
                below = f"{path}.{step_of(key)}" if path else step_of(key)
                item_of(item, below) if step_of(key) == "*" else visit(item, below, row)
        else:
            row[path] = value

    def item_of(value: Any, path: str) -> None:
        row: Row = {}
        layout.lists.setdefault(path, []).append(row)
        visit(value, path, row)

    visit(result, "", layout.fields)
    if isinstance(result, str) and (records := records_in(result)):
        visit(records, "", {})
    return layout


def name_of(path: str) -> str:
    """The field's own name: "id" for results[].id."""
    return path.replace("[]", "").replace("*", "").strip(".").rpartition(".")[2]


class Rows:
    """A set of them is an int, with one bit for each."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows, self.everything = rows, (1 << len(rows)) - 1
        self.cited: dict[tuple[object, str], tuple[int, ...]] = {}  # by task and column, those that its answer gives
        self._places: dict[str, dict[str, list[int]]] = {}
        self._matches: dict[tuple[str, str, str], int] = {}
        self._joined: dict[object, tuple[str, list[int]]] = {}
        self._sizes: dict[str, NDArray[np.float64]] = {}
        self._folded: dict[str, dict[str, list[str]]] = {}

    @cached_property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for row in self.rows for column in row))

    def places(self, column: str) -> dict[str, list[int]]:
        """The rows that have each value."""
        if column not in self._places:
            found = defaultdict(list)
            for at, row in enumerate(self.rows):
                if column in row:
                    found[spelled(row[column])].append(at)
            self._places[column] = dict(found)
        return self._places[column]

    def sizes(self, column: str) -> NDArray[np.float64]:
        """NaN for a cell that has none."""
        if column not in self._sizes:
            self._sizes[column] = np.full(len(self.rows), np.nan)
            for text, places in self.places(column).items():
                self._sizes[column][places] = magnitude(text)
        return self._sizes[column]

    def matching(self, column: str, op: str, wanted: str) -> int:
        if (key := (column, op, wanted)) not in self._matches:
            if op in ORDERS:
                size = magnitude(wanted)
                self._matches[key] = 0 if size is None else _set_where(ORDERS[op](self.sizes(column), size))
            else:
                self._matches[key] = self.set_of(
                    [at for text in self._texts(column, op, wanted) for at in self.places(column)[text]]
                )
        return self._matches[key]

    def _texts(self, column: str, op: str, wanted: str) -> Iterable[str]:
        if column not in self._folded:
            self._folded[column] = defaultdict(list)
            for text in self.places(column):
                self._folded[column][folded(text)].append(text)
        alike, part = self._folded[column], folded(wanted)
        near = (
            alike.get(part, ())
            if op in ("is", "like")
            else (text for key in alike if op == "not" or part in key for text in alike[key])
        )
        return (text for text in near if satisfies(text, op, wanted))

    def having(self, columns: tuple[str, ...], plain: Callable[[str], str], word: str) -> Iterator[int]:
        """The rows in whose `plain` cells the word occurs."""
        if (columns, plain) not in self._joined:
            lines = [" ".join(plain(spelled(row.get(column))) for column in columns) + " " for row in self.rows]
            self._joined[columns, plain] = "".join(lines), list(accumulate(map(len, lines)))
        (text, ends), start = self._joined[columns, plain], 0
        while (found := text.find(word, start)) >= 0:
            yield (at := bisect_right(ends, found))
            start = ends[at]

    def ahead_of(self, rows: int, column: str, least: bool) -> int | None:
        """Those that rank before the best of some rows, or beside it. None if these have no size."""
        sizes = self.sizes(column) * (1 if least else -1)
        best = sizes[list(members(rows))].min()
        return None if np.isnan(best) else _set_where(~(sizes > best))

    def set_of(self, places: list[int]) -> int:
        bits = bytearray(len(self.rows) // 8 + 1)
        for at in places:
            bits[at >> 3] |= 1 << (at & 7)
        return int.from_bytes(bits, "little")


def _set_where(marks: Any) -> int:
    return int.from_bytes(np.packbits(marks, bitorder="little").tobytes(), "little")
