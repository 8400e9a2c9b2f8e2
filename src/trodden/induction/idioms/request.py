"""The request's own values: as they are, respelled, or as the app's terms."""

from collections.abc import Iterator
from dataclasses import replace

from trodden.core import query as q
from trodden.induction import costs
from trodden.induction.app_model.rows import Rows
from trodden.induction.synthesis.lesson import Lesson
from trodden.induction.synthesis.sources import Source
from trodden.induction.synthesis.terms import TIMES, Term, terms_of

DEAREST = 0.2  # respellings that cost more, such as a place on a page, are for pages


def terms(lesson: Lesson) -> Iterator[Term]:
    for name, kind in lesson.kinds.items():
        variable = q.Variable(name=name)
        given = lesson.values(Term(variable))
        if kind == "duration":
            minutes = q.Transform(name="minutes", of=variable)
            yield from (Term(variable, kind="duration"), Term(minutes, costs.LAYOUT, kind="number"))
            yield Term(q.Transform(name="text", of=minutes), 2 * costs.LAYOUT)
            yield Term(q.Transform(name="number", of=variable), costs.FIELD)
        elif kind == "time":
            for name, doubt in (("time", 0), ("daytime", costs.LAYOUT)):
                yield from (
                    Term(q.Transform(name=name, of=variable, option=layout), costs.LAYOUT + doubt, kind="time")
                    for layout in TIMES
                )
            yield Term(variable)
        elif kind == "date":
            yield Term(variable, 2 * costs.CLOCK)  # passed on as it was said
        else:
            plain, *others = terms_of(variable, given)
            yield replace(plain, kind="" if name in lesson.choices or kind in ("list", "comparison") else kind)
            yield from (term for term in others if term.cost <= DEAREST)
            if any("\\n" in str(value) for value in given):
                yield Term(q.Transform(name="lines", of=variable), costs.LAYOUT)


def choices(lesson: Lesson) -> Iterator[Term]:
    """A request says "front-end" where one tool wants "Front end", and another "front_end"."""
    vocabulary, tools = lesson.model.vocabulary, {operation.name for operation in lesson.operations}
    for name, options in lesson.choices.items():
        given, seen = set(lesson.values(Term(q.Variable(name=name)))) - {None}, []
        for place in (place for place in vocabulary.places if place[0] in tools):
            pairs = {option: meant for option in options if (meant := vocabulary.meant(option, place))}
            if given <= pairs.keys() and pairs not in seen:
                seen.append(pairs)
                yield Term(q.Lookup(of=q.Variable(name=name), pairs=dict(pairs)), costs.TERM_OF_THE_APP, kind="choice")


def lists(lesson: Lesson) -> Iterator[Source]:
    for name in lesson.named("list"):
        rows: list[Rows | None] = [
            Rows([{"[]": item} for item in each.variables[name] or ()]) for each in lesson.instances
        ]
        yield Source(lesson, name, "[]", rows, 0)
