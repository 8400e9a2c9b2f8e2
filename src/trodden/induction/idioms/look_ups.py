"""A record that a value names, for what further searches need of it: a pet's id, and then its owner's."""

from collections.abc import Iterator
from typing import Literal

from trodden.induction import costs, thresholds
from trodden.induction.app_model.rows import name_of
from trodden.induction.synthesis.filters import kept_by
from trodden.induction.synthesis.lesson import Lesson
from trodden.induction.synthesis.sources import Filter, Selection, Source
from trodden.induction.synthesis.terms import Term
from trodden.text.words import folded, spelled

_NAMING: tuple[Literal["like", "includes"], ...] = ("like", "includes")


def joins(lesson: Lesson) -> Iterator[Term]:
    """The cells of a source's one row for a known value, where agents went on to search by them."""
    keys = [term for term in lesson.terms if term.kind == "text" or (term.is_read and not term.kind)]
    for source in (each for each in lesson.sources if each.name not in lesson.kinds):
        for key in (each for each in keys if source.name not in lesson.needs(each.names)):
            if (source, key) not in lesson.memo:
                lesson.memo[source, key] = found = next(_named(source, key), None)
                yield from map(found.term, _searched_by(found)) if found else ()


def _named(source: Source, key: Term) -> Iterator[Selection]:
    """A name must be whole words of the cell: "Ann" is not "Joanna"."""
    lesson = source.lesson
    for op in _NAMING[: 1 if key.is_read else 2]:
        for column in source.columns:
            kept = tuple(
                kept_by(rows, column, op, value) for rows, value in zip(source.rows, lesson.values(key), strict=True)
            )
            found = [
                kept[each.number].bit_count() == 1 and key.on(each.variables) is not None for each in lesson.successes
            ]
            own = Filter(column, op, key, costs.FILTER, kept, lesson.needs(key.names))
            if sum(found) >= thresholds.NEARLY_ALL * len(found) and source.allows([own]):
                yield Selection(source, (own,), kept, "one", cost=source.cost + key.cost + costs.FIELD)


def _searched_by(selection: Selection) -> Iterator[str]:
    """Its columns whose cells went into the searches of another tool."""
    source, lesson = selection.source, selection.source.lesson
    for column in (each for each in source.columns if each != selection.filters[0].column and name_of(each)):
        used = 0
        for each in lesson.successes:
            cells = {folded(spelled(row.get(column))) for row in selection.rows(each) or ()}
            calls = (call for episode in each.task.successes for call in episode.calls if not call.failed)
            searches = (
                call for call in calls if call.operation in lesson.model.tables and call.operation.name != source.tool
            )
            given = {folded(spelled(value)) for call in searches for value in call.arguments.values()}
            used += bool(cells & given) and not any(cell in each.task.request.casefold() for cell in cells)
        if used >= thresholds.MOST * len(lesson.successes):
            yield column
