"""A cell of some row within a text that is written: the time of the next visit, in a reminder."""

from collections.abc import Iterator, Sequence

from trodden.induction.synthesis.lesson import Lesson
from trodden.induction.synthesis.queries import Target, selections
from trodden.induction.synthesis.sources import Source
from trodden.induction.synthesis.terms import Term
from trodden.induction.synthesis.values import Need
from trodden.text.words import whole_words

SHORTEST = 4  # characters; a shorter cell stands in some text by chance


def findings(lesson: Lesson, needs: Sequence[Need]) -> Iterator[Term]:
    own = list({need.case: need for need in needs if isinstance(need.value, str) and " " in need.value}.values())
    if len({need.value for need in own}) < 2 or not own[0].origin.operation.writes:
        return
    for source in (each for each in lesson.sources if each.name not in lesson.kinds):
        for column in source.columns:
            targets = [target for need in own if (target := _quoted(source, column, need))]
            if len(targets) == len(own):
                yield from (
                    each.term(column) for each in selections(source, column, targets, ["one"], lesson.given)[:1]
                )


def _quoted(source: Source, column: str, need: Need) -> Target | None:
    rows = source.rows[need.case]
    inside = (text for text in (rows.places(column) if rows else ()) if SHORTEST <= len(text) < len(need.value))
    found = [text for text in inside if text in need.value and text not in need.request]
    whole = [text for text in found if whole_words(text).search(need.value)]
    return Target(need.case, (rows.matching(column, "is", whole[0]),)) if rows and len(whole) == 1 else None
