"""The values that a step could be using: parameters, and their respellings."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from trodden.core.evaluate import Scope, Unresolved, plain
from trodden.core.index import Index
from trodden.core.query import NOW, PAGE, Data, Given, Query, Transform, Value, Variable
from trodden.core.transforms import DAY_FIRST, MONTH_FIRST, TRANSFORMS
from trodden.text.values import NUMBER_WORDS, read_date, read_time
from trodden.text.words import PSEUDONYM, spelled

DATES = ("YYYY-MM-DD", "MM/DD/YYYY", "DD/MM/YYYY", "DD.MM.YYYY", "M/D/YYYY", "Month D, YYYY", "Mon D, YYYY")
_DATES = (*DATES, "D Month YYYY", "YYYYMMDD", "Month YYYY", "YYYY-MM")
_DATE_PARTS = ("D", "Month", "Mon", "YYYY", "M", "DD", "MM")
TIMES = ("HH:mm", "HH:mm:ss", "h:mm AM", "hh:mm AM", "H:mm")
_TIME_PARTS = ("HH", "h", "mm", "AM")
_PAGE_SIZES = (10, 5, 3, 4, 20, 25, 50, 100, 2)


@dataclass(frozen=True, eq=False)
class Term:
    value: Value
    cost: float = 0.0  # how much less likely it is than a plain parameter
    fresh: bool = True  # no other step is known to use it
    kind: str = ""  # text, choice, number, duration, time, day or moment, where filters and idioms can use it
    is_read: bool = False  # it comes from a result

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(variable.name for variable in self.value.parts(Variable))

    def on(self, variables: Mapping[str, Any], page: Index | None = None) -> Any:
        """None where it has no value."""
        if isinstance(self.value, Variable):
            return plain(variables.get(self.value.name))
        if self._inputs is None:
            return self._worked_out(variables, page)
        key = tuple(map(variables.get, self._inputs))
        try:
            return self._known[key] if key in self._known else self._known.setdefault(key, self._worked_out(variables))
        except TypeError:  # a list or an object
            return self._worked_out(variables)

    def _worked_out(self, variables: Mapping[str, Any], page: Index | None = None) -> Any:
        try:
            return Scope(variables, page).value(self.value)
        except Unresolved:
            return None

    @cached_property
    def _inputs(self) -> tuple[str, ...] | None:
        """The variables that alone decide its value; None if it has a query."""
        parts = list(self.value.parts(Data))
        is_plain = not any(isinstance(part, Query) for part in parts)
        return (NOW, *(part.name for part in parts if isinstance(part, Variable))) if is_plain else None

    @cached_property
    def _known(self) -> dict[tuple[Any, ...], Any]:
        return {}


def variables_in(part: Data) -> set[str]:
    """Those that an expression or a step depends on."""
    parts = list(part.parts(Data))
    named = {each.name for each in parts if isinstance(each, Variable | Given)}
    return named | {each.source for each in parts if isinstance(each, Query)} - {PAGE}


def respellings(text: str) -> list[str]:
    """Other ways to write the same date, time or number."""
    options = [("date", layout) for layout in _DATES[:-2]] + [("time", layout) for layout in TIMES]
    options += [("number", "")] if is_amount(text) else []
    return [spelled(other) for name, option in options if (other := TRANSFORMS[name](text, option)) is not None]


def terms_of(base: Value, values: Sequence[Any], cost: float = 0.0) -> list[Term]:
    """The value itself and the transforms that fit it, without those that come out the same as a simpler one."""
    texts = [spelled(value) for value in values if value is not None]
    terms = [Term(base, cost)]
    if not texts or any(isinstance(value, dict | list) for value in values) or any(map(PSEUDONYM.search, texts)):
        return terms
    seen = {repr([value for value in values if value is not None])}
    for name, option, extra in _fitting(texts):
        results = [TRANSFORMS[name](text, option) for text in texts]
        constant = len(set(results)) == 1 < len(set(texts))
        if None not in results and repr(results) not in seen and not constant:
            seen.add(repr(results))
            terms.append(Term(Transform(name=name, of=base, option=option), cost + extra))
    return terms


def terms_for(arguments: Sequence[Mapping[str, Any]]) -> list[Term]:
    names = sorted({name for each in arguments for name in each})
    return [term for name in names for term in terms_of(Variable(name=name), [each.get(name) for each in arguments])]


def after(steps: Sequence[Data], terms: Sequence[Term]) -> list[Term]:
    """The terms, with those that these steps have used no longer fresh."""
    used = {variable.name for step in steps for variable in step.parts(Variable)}
    return [replace(t, fresh=False) if t.names & used else t for t in terms]


def _fitting(texts: list[str]) -> Iterator[tuple[str, str, float]]:
    if all(map(read_date, texts)):
        numeric = [text for text in texts if re.match(r"\d\d?[./-]", text)]
        usual = (MONTH_FIRST, DAY_FIRST) if all("/" in text for text in numeric) else (DAY_FIRST, MONTH_FIRST)
        for doubt, order in enumerate(usual if numeric else [""]):
            yield from (("date", order + layout, 0.02 + doubt * 0.02) for layout in _DATES)
            yield from (("date", order + part, 0.05 + doubt * 0.02) for part in _DATE_PARTS)
    elif all(map(read_time, texts)):
        yield from (("time", layout, 0.02) for layout in TIMES)
        yield from (("time", part, 0.05) for part in _TIME_PARTS)
    elif all(map(is_amount, texts)):
        yield from (("number", "", 0.01), ("text", "", 0.01), ("times", "100", 0.2))
        yield from (("plus", step, 0.25) for step in ("-1", "1"))
        if not all(text.lstrip("-").isdigit() and int(text) < 1 for text in texts[:1]):
            yield from (
                (name, str(size), 0.2 + n / 200) for n, size in enumerate(_PAGE_SIZES) for name in ("page", "place")
            )
    else:
        yield from (("upper", "", 0.03), ("lower", "", 0.03), ("title", "", 0.04))
        yield from (("joined", glue, 0.06) for glue in "_-")
        yield from (("word", place, 0.12) for place in ("1", "-1", "2"))
        yield from ((side, mark, 0.15) for mark in ":@,#-/" for side in ("after", "before"))
        yield "number", "", 0.15


def is_amount(text: str) -> bool:
    return text in NUMBER_WORDS or bool(re.fullmatch(r"[$€£]?-?\d[\d,]*(?:\.\d+)?(?:st|nd|rd|th)?", text))
