"""Queries on a tool's rows, whatever calls the recordings made. Filters become arguments, and are checked again."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from trodden.core import query as q
from trodden.induction import costs, thresholds
from trodden.induction.app_model.demands import DAY, Demand
from trodden.induction.app_model.tables import Table, View
from trodden.induction.synthesis.lesson import Finding, Instance, Lesson
from trodden.induction.synthesis.sources import Filter, Selection, Source
from trodden.induction.synthesis.steps import call_step, noun_of
from trodden.induction.synthesis.terms import Term
from trodden.text.values import read_date
from trodden.text.words import spelled

_PUSHED = {
    "like": ("like", "phrase", "words"),
    "includes": ("phrase", "words"),
    "starts": ("at_least", "at_most", "like", "phrase"),
    "at_least": ("at_least",),
    "above": ("at_least",),
    "at_most": ("at_most",),
    "below": ("at_most",),
}


def sources(lesson: Lesson) -> Iterator[Source]:
    for operation, tasks in sorted(lesson.operations.items()):
        table = lesson.model.tables.get(operation)
        if (
            table
            and table.is_searchable
            and table not in lesson.model.directories
            and tasks >= thresholds.NOVELTY * len(lesson.instances)
        ):
            views = [lesson.model.view(table, each.task.episodes) for each in lesson.instances]
            cost = costs.READ + costs.UNFLOWED * (tasks < thresholds.OFTEN * len(views))
            yield Search(
                lesson,
                operation.name,
                table.path,
                [view.rows for view in views],
                cost,
                operation.name,
                table=table,
                views=views,
            )


@dataclass(eq=False, kw_only=True)
class Search(Source):
    table: Table
    views: list[View]
    _pushed: dict[tuple[Filter, str], Term] = field(default_factory=dict)

    def allows(self, filters: Sequence[Filter]) -> bool:
        taken = {
            name for name, demand in self.table.demands.items() if any(self._takes(demand, each) for each in filters)
        }
        return self.table.required <= taken and bool(taken or self.table.lists_all)

    def is_complete(self, instance: Instance, filters: Sequence[Filter]) -> bool:
        values = {name: term.on(instance.variables) for name, term in self._arguments(filters).items()}
        return self.views[instance.number].is_complete(
            {name: value for name, value in values.items() if value is not None}
        )

    def variable(self, selection: Selection) -> str:
        lesson, arguments = self.lesson, {name: term.value for name, term in self._arguments(selection.filters).items()}
        step = call_step(lesson, self.table.operation, arguments, lesson.next_name)
        is_first = self.table.order == (selection.by, selection.pick == "greatest") and selection.pick in (
            "least",
            "greatest",
        )
        if step.paging and (is_first or selection.pick == "any"):
            step = step.but(
                paging=step.paging.but(
                    enough=q.Exists(query=selection.query(source=step.into).but(pick="one", by=None))
                )
            )
        key = ("search", step.model_dump_json().replace(f'"{step.into}"', ""))
        if key not in lesson.memo:
            lesson.memo[key] = lesson.define(Finding((step,), noun=noun_of(self.table.operation)))
        return str(lesson.memo[key])

    def _takes(self, demand: Demand, each: Filter) -> bool:
        is_plain = isinstance(each.term.value, q.Variable) or not each.term.names & self.lesson.optional
        return (
            each.column in demand.columns
            and demand.op in _PUSHED.get(each.op, ())
            and is_plain
            and not isinstance(each.term.value, q.Items)
        )

    def _arguments(self, filters: Sequence[Filter]) -> dict[str, Term]:
        """Where two filters could use one argument, the narrower does."""
        found = {}
        for name, demand in self.table.demands.items():
            if fitting := [each for each in filters if self._takes(demand, each)]:
                each = min(fitting, key=lambda each: sum(map(int.bit_count, each.kept)))
                if (each, name) not in self._pushed:
                    self._pushed[each, name] = Term(self._spelled(each, name, demand))
                found[name] = self._pushed[each, name]
        return found

    def _spelled(self, each: Filter, name: str, demand: Demand) -> q.Value:
        """As the recordings gave that argument: a day, a moment or a number."""
        given = [call.arguments[name] for call in self.table.calls if name in call.arguments]
        if each.term.kind not in ("day", "moment"):
            is_text = isinstance(given[0], str) and each.term.kind == "number"
            return q.Transform(name="text", of=each.term.value) if is_text else each.term.value
        moments = [text for text in map(spelled, given) if not read_date(text)]
        has_time = any(len(cell) > DAY for cell in self.table.pool.rows.places(each.column))
        if demand.by_day or not has_time or (2 * len(moments) <= len(given) and demand.op != "at_most"):
            return each.term.value if each.term.kind == "day" else q.Day(of=each.term.value)
        model = moments[0] if moments else "2025-03-04 00:00:00"
        if each.term.kind == "moment" and model[DAY] == " ":
            return each.term.value
        is_end = demand.op == "at_most" and (each.op == "starts" or each.term.kind == "moment")
        time = model[DAY] + ("23:59:59" if is_end else "00:00:00") + "Z" * model.endswith("Z")
        return q.Join(
            pieces=(each.term.value if each.term.kind == "day" else q.Day(of=each.term.value), q.Constant(value=time))
        )
