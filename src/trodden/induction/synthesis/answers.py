"""The value that a procedure gives back: what the answers of its successes cite."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, Literal

from trodden.core import query as q
from trodden.core.evaluate import aggregate
from trodden.induction import costs, thresholds
from trodden.induction.app_model.demands import DAY
from trodden.induction.app_model.rows import name_of
from trodden.induction.app_model.vocabulary import stems_of
from trodden.induction.synthesis.filters import filters_of
from trodden.induction.synthesis.lesson import Finding, Instance, Lesson
from trodden.induction.synthesis.queries import Kept, Target, narrowings, selections
from trodden.induction.synthesis.sources import Selection, Source
from trodden.induction.synthesis.terms import Term, is_amount
from trodden.text.results import scalars
from trodden.text.values import read_moment, read_number
from trodden.text.words import folded, spelled, whole_words

MOST_FIELDS = 6
Take = Literal["count", "sum", "mean"]


def is_cited(instance: Instance, value: Any) -> bool:
    """Whether the answer of some success gives all of the value."""
    parts = scalars(value)
    return bool(parts) and any(all(map(instance.task.answers[each].cites, parts)) for each in instance.task.successes)


def answers(lesson: Lesson, after_a_write: bool = False) -> list[Term]:
    """Best first. After a write, only what it led to is a result."""
    found = [term for term in lesson.terms if term.is_read and _is_usual(lesson, term)]
    if after_a_write:
        return [term for term in found if lesson.needs(term.names) & lesson.memo.get("writes", set())][-1:]
    fields = [[term] for term in found]
    for source in reversed(lesson.sources):
        fields += filter(None, (_cells(lesson, source, column) for column in source.columns))
    numbers = [term for source in reversed(lesson.sources) for term in _aggregates(lesson, source)]
    if not fields or (numbers and lesson.says({"many", "count", "total", "sum", "average", "number", "much"})):
        return sorted([*numbers, *(terms[0] for terms in fields)], key=lambda term: term.cost)[
            : thresholds.ALTERNATIVES
        ]
    distinct: dict[str, list[Term]] = {}
    for terms in sorted(fields, key=lambda terms: terms[0].cost):
        distinct.setdefault(spelled(lesson.values(terms[0])), terms)
    named = {_noun(lesson, terms[0]): terms for terms in reversed(distinct.values())}
    asked = {
        noun: terms
        for noun, terms in named.items()
        if all(stems_of(noun) & stems_of(each.task.request) for each in lesson.successes)
    }
    own = asked if asked and len(asked) < len(named) and not any(each.startswith("id") for each in asked) else named
    if len(own) == 1:
        return next(iter(own.values()))
    chosen = {noun: own[noun][0] for noun in sorted(own)[:MOST_FIELDS]}
    return [
        Term(
            q.Record(fields={noun: term.value for noun, term in chosen.items()}),
            max(term.cost for term in chosen.values()),
        )
    ]


def whole_result(lesson: Lesson) -> list[Term]:
    """Where no one value stands out, the caller gets what the answers rest on: the last read that all of them made."""
    results = [key[1] for key in lesson.memo if isinstance(key, tuple) and key[0] == "result"]
    for name in reversed(results):
        layouts = lesson.memo["result", name][1]
        shown = [
            [
                *layout.fields.values(),
                *(cell for rows in layout.lists.values() for row in rows for cell in row.values()),
            ]
            if (layout := layouts[each.number])
            else []
            for each in lesson.successes
        ]
        is_drawn_on = sum(
            any(_is_news(each, value) and is_cited(each, value) for value in values)
            for each, values in zip(lesson.successes, shown, strict=True)
        )
        is_drawn_on = max(is_drawn_on, sum(map(is_cited, lesson.successes, shown)))
        if all(shown) and (
            is_drawn_on >= thresholds.USUAL * len(shown) or not any(_is_question(each) for each in lesson.successes)
        ):
            return [Term(q.Variable(name=name), costs.OCCASIONAL_CONSTANT)]
    return []


def _is_question(instance: Instance) -> bool:
    return instance.task.answers[instance.task.successes[0]].is_question


def _noun(lesson: Lesson, term: Term) -> str:
    noun = lesson.findings[next(iter(term.names))].noun
    return noun if noun.isidentifier() else "value"


def _is_news(instance: Instance, value: Any) -> bool:
    return isinstance(value, list) or not whole_words(folded(spelled(value))).search(instance.task.request.casefold())


def _is_usual(lesson: Lesson, term: Term) -> bool:
    values = [term.on(each.variables) for each in lesson.successes]
    cited = [value for each, value in zip(lesson.successes, values, strict=True) if is_cited(each, value)]
    news = sum(_is_news(each, value) for each, value in zip(lesson.successes, values, strict=True))
    varies = (
        len(set(map(spelled, cited))) > 1
        or len(values) < thresholds.WITNESSES
        or lesson.says(stems_of(_noun(lesson, term)))
    )
    return len(cited) >= thresholds.USUAL * len(values) and 2 * news > len(values) and varies


def _cells(lesson: Lesson, source: Source, column: str) -> list[Term]:
    targets = []
    for each in lesson.successes:
        if rows := source.rows[each.number]:
            if (key := (each.task, column)) not in rows.cited:  # a pool has thousands, and many searches ask
                cited: dict[str, int] = defaultdict(int)
                for text in rows.places(column):
                    if text != "null" and is_cited(each, text) and _is_news(each, text):
                        cited[_as_cited(each, text)] |= rows.matching(column, "is", text)
                rows.cited[key] = tuple(cited.values())
            targets += [Target(each.number, rows.cited[key])] * bool(rows.cited[key])
    if len(targets) < thresholds.USUAL * len(lesson.successes):
        return []
    terms = [each.term(column) for each in selections(source, column, targets, ["one", "all"], lesson.given)[:3]]
    return [term for term in terms if _is_usual(lesson, term)]


def _as_cited(instance: Instance, text: str) -> str:
    """An answer that gives a moment's day alone could mean any row of that day."""
    answers = " ".join(each.recording.answer or "" for each in instance.task.successes)
    return text[:DAY] if read_moment(text) and text[DAY + 1 : DAY + 6] not in answers else text


def _aggregates(lesson: Lesson, source: Source) -> Iterator[Term]:
    """How many rows there are, or the sum or the mean of a column."""
    said = {
        each: numbers
        for each in lesson.successes
        if (numbers := each.task.answers[each.task.successes[0]].numbers) and source.rows[each.number]
    }
    if len(said) < thresholds.USUAL * len(lesson.successes) or not any(
        len(rows.rows) > 1 for rows in source.rows if rows
    ):
        return
    first = next(rows.rows[0] for rows in source.rows if rows and rows.rows)
    takes: list[tuple[Take, str]] = [("count", "")]
    takes += [
        (take, column)
        for column, cell in first.items()
        if is_amount(spelled(cell)) and not column.endswith("id")
        for take in ("sum", "mean")
    ]

    def wrong(kept: Kept, take: Take, column: str) -> int:
        values = ((each, _aggregate(Selection(source, (), kept), each, take, column)) for each in said)
        return sum(value is None or round(value, 2) not in said[each] for each, value in values)

    def loss(kept: Kept) -> float:
        return min(wrong(kept, *each) for each in takes) * costs.CONTRADICTION

    found: list[tuple[float, int, Selection, Take, str]] = []
    for state in narrowings(source, filters_of(source), loss, lesson.given):
        for take, column in takes:
            if (missed := wrong(state.kept, take, column)) <= (1 - thresholds.NEARLY_ALL) * len(said):
                found.append(
                    (
                        missed + state.cost - costs.UNUSED_VALUE * len(state.uses & lesson.kinds.keys()),
                        len(found),
                        state,
                        take,
                        column,
                    )
                )
    for _, _, state, take, column in sorted(found)[:2]:
        finding = Finding(value=q.Read(query=state.query(column), take=take), noun=name_of(column) or take)
        name = lesson.define(finding, (_aggregate(state, each, take, column) for each in lesson.instances))
        yield Term(q.Variable(name=name), state.cost + costs.AGGREGATE, is_read=True)


def _aggregate(selection: Selection, instance: Instance, take: Take, column: str) -> float | None:
    if take == "count":
        return selection.kept[instance.number].bit_count() if selection.source.rows[instance.number] else None
    amounts = [read_number(spelled(row.get(column))) for row in selection.rows(instance) or ()]
    return None if None in amounts else aggregate(take, [Decimal(str(amount)) for amount in amounts])
