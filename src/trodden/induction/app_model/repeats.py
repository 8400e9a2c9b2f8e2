"""Reads that were repeated: page after page, or until something had finished. Each run of them becomes one call."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise, takewhile
from typing import Any

from trodden.core.workflow import Paging
from trodden.induction import thresholds
from trodden.induction.app_model.calls import Arguments, Call, Episode, Operation
from trodden.runtime.paging import rows_at, with_rows
from trodden.safety.private import is_private


def pagings(episodes: Sequence[Episode]) -> dict[Operation, Paging]:
    """Reads whose one changed argument is a cursor from the last result, or the next number."""
    seen: dict[Operation, Counter[tuple[Any, ...]]] = defaultdict(Counter)
    for before, call in _pairs(episodes):
        changed = [name for name, value in call.arguments.items() if before.arguments.get(name) != value]
        lists = [path.removesuffix("[]") for path in before.layout.lists if path.count("[") == 1 and path[-1] == "]"]
        if len(changed) == len(lists) == 1 and call.result != before.result:
            seen[call.operation][_turn(before, call, changed[0], lists[0])] += 1
    found = {}
    for operation, turns in seen.items():
        (by, argument, rows, size, detail), count = max(turns.items(), key=lambda pair: (pair[1], repr(pair[0])))
        starts = {run[0].arguments.get(argument) for run in _runs(episodes) if run[0].operation == operation}
        if by and count >= thresholds.USUAL * turns.total() and len(starts - {None}) <= 1:
            paging = Paging(by=by, argument=argument, rows=rows, size=size)
            first = next(iter(starts - {None}), int(detail == 1))
            found[operation] = paging.but(field=detail) if by == "cursor" else paging.but(step=detail, first=first)
    return found


def _turn(before: Call, call: Call, name: str, rows: str) -> tuple[Any, ...]:
    new, old, size = call.arguments[name], before.arguments.get(name), len(before.layout.lists[f"{rows}[]"])
    if cursor := next(
        (path for path, value in before.layout.fields.items() if value == new and isinstance(new, str)), None
    ):
        return "cursor", name, rows, size, cursor
    if type(new) is int and type(old) in (int, type(None)):
        step = new - old if old is not None else size if new == size else 1
        return "number" if step in (1, size) else "", name, rows, size, step
    return "", name, rows, size, None


def waits(episodes: Sequence[Episode]) -> dict[Operation, tuple[str, Any]]:
    """Reads that were repeated as they were until a field had some value, with that field and value."""
    found: dict[Operation, tuple[str, Any]] = {}
    runs = [run for run in _runs(episodes) if len({call.key for call in run}) == 1]
    for operation in {run[0].operation for run in runs if run[0].result != run[-1].result}:
        own = [run for run in runs if run[0].operation == operation]
        earlier = [call for run in own for call in run[:-1] if call.result != run[-1].result]
        for path, value in own[0][-1].layout.fields.items():
            ends = all(run[-1].layout.fields.get(path) == value for run in own) and not is_private(value, len(own))
            if ends and all(call.layout.fields.get(path) != value for call in earlier):
                found.setdefault(operation, (path, value))
    return found


def joined(calls: list[Call], paging: dict[Operation, Paging], waiting: dict[Operation, tuple[str, Any]]) -> list[Call]:
    kept: list[Call] = []
    for call in calls:
        reads = takewhile(lambda each: not each.operation.writes, reversed(kept))
        before = next((each for each in reads if each.operation == call.operation and not each.failed), None)
        if (pages := paging.get(call.operation)) and not call.failed:
            rows = rows_at(call.result, pages.rows) or []
            more = bool(rows_at(call.result, pages.field)) if pages.by == "cursor" else len(rows) == pages.size
            if call.arguments.get(pages.argument, pages.first) == pages.first:
                call = replace(call, arguments=unpaged(call.arguments, pages), partial=more)
            elif before and before.partial:
                whole = with_rows(before.result, pages.rows, [*rows_at(before.result, pages.rows), *rows])
                kept[kept.index(before)] = replace(before, result=whole, partial=more)
                continue
        elif before and call.operation in waiting and before.key == call.key:
            kept.remove(before)
        kept.append(call)
    return kept


def unpaged(arguments: Arguments, paging: Paging) -> Arguments:
    return {name: value for name, value in arguments.items() if name != paging.argument}


def _runs(episodes: Sequence[Episode]) -> Iterator[list[Call]]:
    """The reads of one operation between two writes. Another read among them is a stray."""
    for episode in episodes:
        for writes, calls in groupby((c for c in episode.calls if not c.failed), lambda call: call.operation.writes):
            own: dict[Operation, list[Call]] = defaultdict(list)
            for call in () if writes else calls:
                own[call.operation].append(call)
            yield from own.values()


def _pairs(episodes: Sequence[Episode]) -> Iterator[tuple[Call, Call]]:
    return (pair for run in _runs(episodes) for pair in pairwise(run))
