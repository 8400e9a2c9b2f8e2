"""Conditions on a number that a tool gives for each day: at any time, in all, on average, or by its growth."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import reduce
from itertools import permutations, product
from typing import Any

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.core.evaluate import aggregate
from trodden.induction import costs
from trodden.induction.app_model.series import Series
from trodden.induction.synthesis.conditions import Guard, Stakes
from trodden.induction.synthesis.lesson import Finding, Lesson
from trodden.induction.synthesis.sources import at_path
from trodden.induction.synthesis.steps import call_step
from trodden.induction.synthesis.terms import Term

# Each measure of a series, with the words that ask for it.
_MEASURES = {
    "all": {"any", "ever", "anytime"},
    "sum": {"total", "during", "over"},
    "mean": {"average", "mean"},
    "last": {"on", "now", "yesterday", "today"},
    "growth": {"grew", "grown", "grow", "growth", "increased", "rose"},
}


@dataclass(frozen=True)
class _Subject:
    """What is counted: one series, or one of a family by a value of the request; with its other arguments."""

    series: dict[str, Series]
    chooser: str = ""
    arguments: tuple[tuple[str, Term], ...] = ()

    @property
    def names(self) -> set[str]:
        return {self.chooser, *(name for _, term in self.arguments for name in term.names)} - {""}


def guards(lesson: Lesson, stakes: Stakes) -> Iterator[Guard]:
    return (each.negated if stakes.is_second else each for each in _guards(lesson))


def _guards(lesson: Lesson) -> Iterator[Guard]:
    subjects = list(_subjects(lesson))
    relations: list[q.Value] = [q.Variable(name=name) for name in lesson.named("comparison")]
    numbers = [q.Variable(name=name) for name in lesson.named("number")]
    for first, last in _ranges(lesson) if subjects else ():
        measured = [(subject, _measures(lesson, subject, first, last)) for subject in subjects]
        cost = first.cost + last.cost + costs.READ + costs.CONTRADICTION * (first == last and lesson.says({"since"}))
        for (_, found), relation, number in product(measured, relations, numbers):
            for measure in _MEASURES.keys() - {"growth"}:
                yield Guard.of(
                    lesson,
                    q.Relation(left=found[measure], relation=relation, right=number),
                    cost + _price(lesson, measure),
                )
            change = q.Relation(left=found["last"], relation=relation, right=found["first"], margin=number)
            yield Guard.of(lesson, change, cost + costs.AGAINST_THE_WORD * (not lesson.says({"percent"})))
        for (one, ours), (other, theirs) in permutations(measured, 2):
            for measure, relation in (
                product(("sum", "growth", "last"), relations or [q.Constant(value="more than")])
                if one.names != other.names
                else ()
            ):
                yield Guard.of(
                    lesson,
                    q.Relation(left=ours[measure], relation=relation, right=theirs[measure]),
                    cost + _price(lesson, measure),
                )


def _price(lesson: Lesson, measure: str) -> float:
    order = list(_MEASURES).index(measure) * costs.STRICT_BOUND
    return order + costs.AGAINST_THE_WORD * (lesson.says({"percent"}) + (not lesson.says(_MEASURES[measure])) / 2)


def _subjects(lesson: Lesson) -> Iterator[_Subject]:
    model = lesson.model
    used = [model.series[operation] for operation in sorted(lesson.operations) if operation in model.series]
    by_name = {series.operation.name: series for series in model.series.values()}
    chosen: set[Series] = set()
    for name, options in lesson.choices.items() if used else ():
        given = set(lesson.values(Term(q.Variable(name=name))))
        for place in (place for place in model.vocabulary.places if not place[0]):
            family = {option: by_name[meant] for option in options if (meant := model.vocabulary.meant(option, place))}
            if given <= family.keys():
                chosen.update(family.values())
                yield _Subject(family, name)
    for series in (each for each in used if each not in chosen):
        terms = [term for term in lesson.terms if term.kind in ("choice", "text")]
        for values in product(terms, repeat=len(series.others)):
            subject = _Subject({"": series}, arguments=tuple(zip(series.others, values, strict=True)))
            if any(_days(lesson, subject, at, {})[0] for at in range(len(lesson.instances))):
                yield subject


def _ranges(lesson: Lesson) -> Iterator[tuple[Term, Term]]:
    """From a day that the request gives, up to today or to another that it gives."""
    days = [term for term in lesson.terms if term.kind == "day" and not term.is_read and not _is_off_by_one(term)]
    today = [term for term in days if term.value == q.Day(of=q.Clock())]
    for first, last in product(
        days, [*today, *(term for term in days if isinstance(term.value, q.Day) and term not in today)]
    ):
        spans = zip(lesson.values(first), lesson.values(last), lesson.values(today[0]), strict=True)
        if first not in today and all(a and b and a <= b and (not now or b <= now) for a, b, now in spans):
            yield first, last


def _is_off_by_one(term: Term) -> bool:
    return isinstance(term.value, q.Shift) and term.value.by == q.Constant(value="1 day")


def _days(lesson: Lesson, subject: _Subject, at: int, bounds: dict[str, Term]) -> tuple[dict[str, float], bool]:
    instance = lesson.instances[at]
    series = subject.series[instance.variables[subject.chooser] if subject.chooser else ""]
    terms = dict(subject.arguments) | {getattr(series, side): term for side, term in bounds.items()}
    return lesson.model.days(
        series, instance.task.episodes, {name: term.on(instance.variables) for name, term in terms.items()}
    )


def _measures(lesson: Lesson, subject: _Subject, first: Term, last: Term) -> dict[str, q.Value]:
    known = [_days(lesson, subject, each.number, {"first": first, "last": last}) for each in lesson.instances]
    name = lesson.define(Finding(_steps(lesson, subject, first, last), noun="daily"))
    every, found = q.Query(source=name, where=(at_path("*"),), pick="all"), dict[str, q.Value]()
    for measure in (*_MEASURES, "first"):
        read = q.Read.model_validate(
            {"query": every, "take": measure}
            if measure in ("sum", "mean", "growth")
            else {"query": every.but(pick=measure)}
        )
        values = [_measured(list(days.values()), measure) for days, _ in known]
        found[measure] = q.Variable(
            name=lesson.define(Finding(value=read), values, (not is_whole for _, is_whole in known))
        )
    return found


def _measured(numbers: list[float], measure: str) -> Any:
    if not numbers or measure in ("all", "first", "last"):
        return {"all": numbers, "first": numbers[0], "last": numbers[-1]}[measure] if numbers else None
    return aggregate(measure, [Decimal(number) for number in numbers])


def _steps(lesson: Lesson, subject: _Subject, first: Term, last: Term) -> tuple[w.WorkflowStep, ...]:
    options: dict[Series, list[str]] = {}
    for option, series in subject.series.items():
        options.setdefault(series, []).append(option)

    def branch(otherwise: tuple[w.WorkflowStep, ...], series: Series) -> tuple[w.WorkflowStep, ...]:
        arguments = {
            name: term.value for name, term in (*subject.arguments, (series.first, first), (series.last, last))
        }
        step = call_step(lesson, series.operation, arguments, lesson.next_name)
        chosen = q.Compare(
            left=q.Variable(name=subject.chooser), op="like", right=q.Constant(value=list(options[series]))
        )
        return (
            (w.If(condition=chosen, then=(step,), otherwise=otherwise),)
            if otherwise
            else (step.but(when=chosen if subject.chooser else None),)
        )

    return reduce(branch, reversed(options), ())
