"""A tool that gives a number for each day of a range."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import Any

from trodden.induction import thresholds
from trodden.induction.app_model.calls import Arguments, Call, canonical
from trodden.text.values import read_date


def is_series(result: Any) -> bool:
    numbers = isinstance(result, dict) and all(type(value) in (int, float) for value in result.values())
    return numbers and bool(result) and all(len(key) == len("2025-03-04") and read_date(key) for key in result)


class Series:
    def __init__(self, calls: Sequence[Call], first: str, last: str) -> None:
        """`first` and `last` are the arguments that bound the range."""
        self.operation, self.first, self.last = calls[0].operation, first, last
        counts = Counter(name for call in calls for name in call.arguments if name not in (first, last))
        self.others = sorted(name for name, count in counts.items() if count >= thresholds.OFTEN * len(calls))
        self._days: dict[Hashable, dict[str, float]] = defaultdict(dict)
        self._ranges: dict[Hashable, set[tuple[str, str]]] = defaultdict(set)
        self.agrees = True
        for call in calls:
            days = self._days[self._subject(call.arguments)]
            self.agrees &= all(days.setdefault(day, number) == number for day, number in call.result.items())
            self._ranges[self._subject(call.arguments)].add(self._range(call.arguments))

    @classmethod
    def of(cls, calls: Sequence[Call]) -> Series | None:
        shown = [call for call in calls if is_series(call.result)]
        bounds = [_bound(shown, side) for side in (min, max)]
        if len(shown) < thresholds.USUAL * sum(bool(call.result) for call in calls) or not all(bounds):
            return None
        return cls([call for call in calls if is_series(call.result) or call.result == {}], *bounds)

    def answer(self, arguments: Arguments) -> tuple[dict[str, float], bool]:
        """The days that are known, and whether those are all."""
        (first, last), subject = self._range(arguments), self._subject(arguments)
        days = {day: number for day, number in sorted(self._days.get(subject, {}).items()) if first <= day <= last}
        newest = max(self._days.get(subject, ()), default=last)  # nothing is known to come after it
        return days, any(start <= first and min(last, newest) <= end for start, end in self._ranges.get(subject, ()))

    def _range(self, arguments: Arguments) -> tuple[str, str]:
        return str(arguments.get(self.first, ""))[:10], str(arguments.get(self.last, "9"))[:10]

    def _subject(self, arguments: Arguments) -> Hashable:
        return frozenset(
            (name, canonical(value)) for name, value in arguments.items() if name not in (self.first, self.last)
        )


def _bound(calls: Sequence[Call], side: Any) -> str:
    """The argument that no day of a result lies beyond."""
    counts = Counter(name for call in calls for name in call.arguments)
    for name in sorted(counts, key=lambda name: (-counts[name], name)):
        given = [(str(call.arguments[name])[:10], call.result) for call in calls if name in call.arguments]
        held = sum(bool(read_date(bound)) and side(bound, *days) == bound for bound, days in given)
        if held >= thresholds.SOUND * len(given) and any(len(days) > 1 for _, days in given):
            return name
    return ""
