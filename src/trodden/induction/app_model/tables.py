"""A tool that lists rows: its key, its arguments, its page limit and order, and the rows that it has shown."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

from trodden.core.workflow import Paging
from trodden.induction import thresholds
from trodden.induction.app_model.calls import Arguments, Call, canonical
from trodden.induction.app_model.demands import DAY, Demand, demand_of
from trodden.induction.app_model.rows import Row, Rows, name_of
from trodden.runtime.paging import rows_at, with_rows
from trodden.safety.private import is_private
from trodden.text.values import magnitude
from trodden.text.words import spelled, words

PAGE_UNIT = 5  # limits are round numbers


class Table:
    def __init__(self, path: str, calls: Sequence[Call], is_joined: bool) -> None:
        """`path` is that of an item of its list, and `calls` are those that worked before any write."""
        self.path, self.operation, self.is_joined = path, calls[0].operation, is_joined
        self.calls = list({(call.key, spelled(call.result)): call for call in calls}.values())
        self.key = self._key()
        self.pool = View(self, self.calls)
        sightings = defaultdict(list)
        for call in self.calls:
            for name, value in call.arguments.items():
                sightings[name].append((value, self.rows(call)))
        found = {name: demand_of(name, seen, self.pool.rows) for name, seen in sorted(sightings.items())}
        usual = sorted(found, key=lambda name: len(sightings[name]))  # of two that do the same, the rarer is a slip
        self.demands = {
            name: demand
            for demand, name in sorted({found[name]: name for name in usual}.items(), key=lambda pair: pair[1])
            if demand
        }
        self.required = {name for name, seen in sightings.items() if len(seen) == len(self.calls)}
        self.limits_elsewhere: set[int] = set()  # of the app's other tools
        self.lists_all = any(not call.arguments and self.rows(call) for call in self.calls)

    def rows(self, call: Call) -> list[Row]:
        return call.layout.lists.get(self.path, [])

    @property
    def is_searchable(self) -> bool:
        """Whether the model can say what a call that no one made would show."""
        return bool(self.demands) and self.required <= self.demands.keys()

    def identity(self, row: Row) -> Hashable:
        return row.get(self.key) if self.key else tuple(row.items())

    def _key(self) -> str:
        lists = [rows for call in self.calls if (rows := self.rows(call))]
        for column in lists[0][0]:
            is_named = words(name_of(column))[-1:] in (["id"], ["key"], ["uuid"])
            if is_named and all(len({row.get(column) for row in rows}) == len(rows) for rows in lists):
                return column
        return ""

    @property
    def page(self) -> int:
        """The most rows that it shows at a time; 0 if there is no sign of a limit, or its pages have been joined."""
        if self.is_joined:
            return 0
        return self.longest if self.shows_a_limit or self.longest in self.limits_elsewhere else 0

    @cached_property
    def longest(self) -> int:
        return max(len(self.rows(call)) for call in self.calls)

    @cached_property
    def shows_a_limit(self) -> bool:
        lengths = Counter(len(rows) for call in self.calls if (rows := self.rows(call)))
        most = self.longest
        full = [call for call in self.calls if len(self.rows(call)) == most]
        if most < 2 or len(full) < 2:
            return False
        is_cut = self.is_searchable and sum(map(self.pool.leaves_out, full)) >= thresholds.PILE_UP * len(full)
        is_cut = is_cut and self.pool.agrees(short_of=most) and len(lengths) > 1
        piles_up = len(full) >= max(thresholds.PILE_UP * lengths.total(), 2 * lengths[most - 1], thresholds.WITNESSES)
        return is_cut or (piles_up and most % PAGE_UNIT == 0 and len(lengths) > 1)

    @cached_property
    def is_steady(self) -> bool:
        return self.pool.agrees(self.page)

    @cached_property
    def order(self) -> tuple[str, bool] | None:
        """The column that its rows are sorted by, and whether the greatest come first."""
        lists = [rows for call in self.calls if len(rows := self.rows(call)) > 2]
        for column in self.pool.rows.columns if len(lists) >= thresholds.WITNESSES else ():
            sizes = [[magnitude(spelled(row.get(column))) for row in rows] for rows in lists]
            steps = [{(a > b) - (a < b) for a, b in pairwise(s) if a is not None and b is not None} for s in sizes]
            for descending, sign in ((False, -1), (True, 1)):
                sorted_ = sum(-sign not in each for each in steps) >= thresholds.SOUND * len(lists)
                if sorted_ and sum(sign in each for each in steps) >= thresholds.WITNESSES:
                    return column, descending
        return None

    @cached_property
    def paging(self) -> Paging | None:
        if not self.page:
            return None
        paging = Paging(rows=self.path.removesuffix("[]"), size=self.page, splits=dict(self._splits()))
        column, descending = self.order or ("", False)
        for name, demand in self.demands.items():
            if (demand.op, demand.columns) == ("at_most" if descending else "at_least", (column,)):
                field = column.removeprefix(f"{self.path}.")
                return paging.but(by="order", argument=name, field=field, width=DAY * demand.by_day)
        return paging

    def _splits(self) -> Iterable[tuple[str, tuple[Any, ...]]]:
        """Splitting by a column whose values are only partly known would lose rows."""
        for name, demand in self.demands.items():
            if demand.op in ("like", "phrase") and (values := self.pool.terms.get(demand.columns[0])):
                if len(demand.columns) == 1 and all(
                    row.get(demand.columns[0]) in values for row in self.pool.rows.rows
                ):
                    yield name, values


class View:
    """The rows that some calls of a table showed, as one state of the app."""

    def __init__(self, table: Table, calls: Sequence[Call]) -> None:
        self.table, self.calls = table, calls
        seen: dict[Hashable, Row] = {}
        self.items: dict[Hashable, Any] = {}  # as the tool gave them
        self.changed: set[Hashable] = set()
        for call in calls:
            items = rows_at(call.result, table.path.removesuffix("[]"))
            for row, item in zip(table.rows(call), items if isinstance(items, list) else (), strict=False):
                known = seen.setdefault(key := table.identity(row), row)
                self.items.setdefault(key, item)
                if any(known.get(column, cell) != cell for column, cell in row.items()):
                    self.changed.add(key)
        self.rows = Rows(list(seen.values()))
        self.places = {key: at for at, key in enumerate(seen)}
        self._met: dict[tuple[str, str], int] = {}
        self._complete: dict[Hashable, bool] = {}

    @cached_property
    def terms(self) -> dict[str, tuple[Any, ...]]:
        return {
            column: found
            for column in self.rows.columns
            if (found := terms_of([row.get(column) for row in self.rows.rows]))
        }

    def matching(self, arguments: Arguments) -> int:
        found = self.rows.everything
        for name, value in arguments.items():
            if (key := (name, spelled(value))) not in self._met:
                self._met[key] = self.table.demands[name].met_in(self.rows, value)
            found &= self._met[key]
        return found

    def leaves_out(self, call: Call) -> bool:
        """Whether a call did not show a row that it asked for, and that others have shown."""
        if call.partial or not call.arguments.keys() <= self.table.demands.keys():
            return False
        return self.matching(call.arguments).bit_count() > len(self.table.rows(call))

    def agrees(self, short_of: int = 0) -> bool:
        """Whether its calls saw one state of the app, leaving aside those that filled a page."""
        calls = [call for call in self.calls if not short_of or len(self.table.rows(call)) != short_of]
        allowed = 1 - thresholds.SOUND
        is_steady = len(self.changed) <= allowed * len(self.places)
        return is_steady and sum(map(self.leaves_out, calls)) <= allowed * len(calls)

    def is_complete(self, arguments: Arguments) -> bool:
        """Whether a recorded call that was not cut short has shown all the rows that these arguments ask for."""
        key = frozenset((name, canonical(value)) for name, value in arguments.items())
        if key not in self._complete:
            demands: dict[str, Demand] = self.table.demands
            self._complete[key] = any(
                all(
                    name in arguments and demands[name].takes_in(value, arguments[name])
                    for name, value in call.arguments.items()
                )
                for call in self.calls
                if call.arguments.keys() <= arguments.keys() and not call.partial
                if len(self.table.rows(call)) != (self.table.page or -1)
            )
        return self._complete[key]

    def answer(self, arguments: Arguments) -> Any:
        """What the tool would give, as far as its rows are known."""
        found = self.matching(arguments)
        keys = [key for key, at in self.places.items() if found >> at & 1]
        if order := self.table.order:
            sizes = self.rows.sizes(order[0])
            keys.sort(key=lambda key: float(sizes[self.places[key]]), reverse=order[1])
        model = next(call.result for call in self.table.calls if self.table.rows(call))
        return with_rows(
            model, self.table.path.removesuffix("[]"), [self.items[key] for key in keys[: self.table.page or None]]
        )


def terms_of(values: Sequence[Any]) -> tuple[Any, ...]:
    """The values of a field, if they are a closed set of the app's own words, such as statuses."""
    counts = Counter(value for value in values if value is not None)
    novel = sum(count == 1 for count in counts.values())
    if not 0 < len(counts) <= thresholds.MOST_TERMS or novel > thresholds.NOVELTY * counts.total():
        return ()
    is_own = all(isinstance(value, str) and is_term(value, count) for value, count in counts.items())
    return tuple(sorted(counts)) if is_own and counts.total() >= thresholds.WITNESSES else ()


def is_term(value: str, uses: int) -> bool:
    is_short = 0 < len(words(value)) <= thresholds.LONGEST_TERM and not any(map(str.isdigit, value))
    return is_short and not is_private(value, max(uses, thresholds.WITNESSES))
