"""What each argument of a search demands of its rows, as told by which rows came back."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from trodden.core.index import ORDERS
from trodden.induction import thresholds
from trodden.induction.app_model.rows import Row, Rows, name_of
from trodden.text.values import magnitude, read_date
from trodden.text.words import folded, spelled, stem, words

DAY = len("2025-03-04")
Sighting = tuple[Any, list[Row]]  # an argument's value, and the rows that came back


@dataclass(frozen=True)
class Demand:
    op: Literal["like", "phrase", "words", "at_least", "at_most"]
    columns: tuple[str, ...]
    by_day: bool = False  # a bound that takes in the whole of its day

    def is_met(self, row: Row, value: Any) -> bool:
        wanted, cells = spelled(value), [spelled(row.get(column)) for column in self.columns]
        if self.op in ORDERS:
            width = DAY if self.by_day else None
            found, bound = magnitude(cells[0][:width]), magnitude(wanted[:width])
            return found is not None and bound is not None and bool(ORDERS[self.op](found, bound))
        if self.op == "words":
            text = " ".join(cells).casefold()
            return all(word in text for word in wanted.casefold().split())
        if self.op == "like":
            return folded(cells[0]) == folded(wanted)
        return any(wanted.casefold() in cell.casefold() for cell in cells)

    def met_in(self, rows: Rows, value: Any) -> int:
        """A search for text is tried only on the rows that have its longest word, since a pool has thousands."""
        plain = folded if self.op == "like" else str.casefold
        word = "" if self.op in ORDERS else max(plain(spelled(value)).split(), key=len, default="")
        near = rows.having(self.columns, plain, word) if word else range(len(rows.rows))
        return rows.set_of([at for at in near if self.is_met(rows.rows[at], value)])

    def takes_in(self, value: Any, narrower: Any) -> bool:
        """Whether asking by the one shows all that asking by the other would."""
        return self.is_met(dict.fromkeys(self.columns, narrower), value)


def demand_of(argument: str, sightings: Sequence[Sighting], pool: Rows) -> Demand | None:
    """None where the rows do not show what it does."""
    found = [(value, rows) for value, rows in sightings if rows and isinstance(value, str | int | float)]
    values = sorted({spelled(value) for value, _ in found})
    named = set(map(stem, words(argument.rpartition(".")[2])))
    ranked: list[tuple[int, int, int, Demand]] = []
    for demand in _candidates(found, pool) if found else ():
        if _failures(demand, found) <= (1 - thresholds.SOUND) * len(found):
            kinship = max(len(named & set(map(stem, words(name_of(column))))) for column in demand.columns)
            taken = sum(demand.is_met(row, value) for value in values[:: len(values) // 8 + 1] for row in pool.rows)
            narrows = taken < len(values[:: len(values) // 8 + 1]) * len(pool.rows)
            if narrows and (kinship or len(values) >= thresholds.WITNESSES):
                ranked.append((-kinship, taken, len(ranked), demand))
    return min(ranked)[-1] if ranked else None


def _failures(demand: Demand, found: Sequence[Sighting]) -> int:
    count = 0
    for value, rows in found:
        count += not all(demand.is_met(row, value) for row in rows)
        if count > (1 - thresholds.SOUND) * len(found):
            break
    return count


def _candidates(found: Sequence[Sighting], pool: Rows) -> Iterator[Demand]:
    sized = [spelled(value) for value, _ in found if magnitude(spelled(value)) is not None]
    is_dated = any(read_date(value[:DAY]) for value in sized)
    for column in pool.columns:
        yield Demand("like", (column,))
        if len(sized) >= thresholds.SOUND * len(found):
            if any(read_date(cell[:DAY]) for cell in pool.places(column)) == is_dated:
                yield from (Demand("at_least", (column,)), Demand("at_most", (column,)))
                yield from [Demand("at_most", (column,), by_day=True)] * is_dated
    yield from (Demand("phrase", (column,)) for column in pool.columns)
    searched = _searched(found, pool)
    yield from (Demand("phrase", searched), Demand("words", searched)) if searched else ()


def _searched(found: Sequence[Sighting], pool: Rows) -> tuple[str, ...]:
    """The columns that have had what was searched for, in every row that came back."""
    having = Counter(
        column
        for value, rows in {spelled(value).casefold(): rows for value, rows in found}.items()
        for column in pool.columns
        if all(value in spelled(row.get(column)).casefold() for row in rows)
    )
    return tuple(
        column
        for column in pool.columns
        if having[column] >= min(thresholds.WITNESSES, max(having.values(), default=1))
    )
