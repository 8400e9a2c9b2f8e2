"""Explains the calls of one operation: each argument by a known value, or by the rows of a query."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from trodden.core import query as q
from trodden.core.index import members
from trodden.induction import costs, thresholds
from trodden.induction.app_model import Arguments, Call, Operation, changes_in
from trodden.induction.app_model.calls import canonical
from trodden.induction.app_model.rows import Row
from trodden.induction.synthesis.lesson import Instance, Lesson
from trodden.induction.synthesis.queries import Target, selections
from trodden.induction.synthesis.sources import Selection, Source
from trodden.induction.synthesis.terms import Term
from trodden.induction.synthesis.values import Explained, Need, explain
from trodden.text.values import read_moment
from trodden.text.words import spelled

CELL = "row:"  # before a column, names the variable that has the current row's value in it
LOOSELY = 0.95  # how well a value fits that is right but for its case or its type
MOST_ROWS = 20  # that have a call's value in one column, and are tried as its row
Calls = dict[Instance, list[Call]]


@dataclass(frozen=True, eq=False)
class Statement:
    operation: Operation
    calls: Calls  # those that it accounts for
    arguments: dict[str, Term] = field(default_factory=dict)
    selection: Selection | None = None
    open: tuple[str, ...] = ()  # arguments that nothing explains
    into: str = ""

    @cached_property
    def cost(self) -> float:
        cost = costs.STATEMENT + sum(term.cost for term in self.arguments.values())
        return cost + (self.selection.cost if self.selection else 0)

    @cached_property
    def names(self) -> frozenset[str]:
        own = frozenset(name for term in self.arguments.values() for name in term.names)
        return own | self.selection.uses if self.selection else own

    @property
    def is_loop(self) -> bool:
        return self.selection is not None and self.selection.pick == "all"

    def made(self, instance: Instance, optional: Collection[str] = ()) -> list[Arguments] | None:
        """The arguments of each call that it would make; None where it would stop."""
        rows = self.selection.rows(instance) if self.selection else [{}]
        if rows is None or (len(rows) != 1 and not self.is_loop):
            return None
        made = []
        for row in rows:
            variables = instance.variables | cells(row) if row else instance.variables
            values = {name: term.on(variables) for name, term in self.arguments.items()}
            if any(
                value is None and not _may_be_left_out(self.arguments[name], optional) for name, value in values.items()
            ):
                return None
            made.append({name: value for name, value in values.items() if value is not None})
        return made


def _may_be_left_out(term: Term, optional: Collection[str]) -> bool:
    return isinstance(term.value, q.Variable) and term.value.name in optional


def cells(row: Row) -> dict[str, Any]:
    return {CELL + column: value for column, value in row.items()}


def alike(recorded: Any, value: Any) -> float:
    if recorded == value and isinstance(recorded, bool) == isinstance(value, bool):
        return 1.0
    return LOOSELY if value is not None and canonical(recorded) == canonical(value) else 0.0


def statements(
    lesson: Lesson, calls: Calls, unused: Collection[str], picks: Collection[str] = ("one", "all")
) -> list[Statement]:
    """Best first. Failing one for nearly all the tasks, there may be one for some, or one with open arguments."""
    operation = next(iter(calls.values()))[0].operation
    whole = _by_terms(lesson, Statement(operation, calls), thresholds.NEARLY_ALL)
    if not whole[0].open:
        return whole
    if found := _by_rows(lesson, whole[0], unused, picks):
        return found
    if not operation.writes:
        return []
    partial = _by_terms(lesson, Statement(operation, calls), 0)
    found = _by_rows(lesson, partial[0], unused, picks, nearly_all=False) if partial[0].open else partial
    return found if found and len(found[0].calls) >= (1 if lesson.procedure.is_conditional else 2) else whole


def _by_terms(lesson: Lesson, statement: Statement, share: float) -> list[Statement]:
    """Narrows the calls down, argument by argument, to those that one explanation fits."""
    calls, arguments, left = statement.calls, dict[str, list[Term]](), []
    counts = Counter(name for own in calls.values() for name in {name for call in own for name in call.arguments})
    for name in sorted(counts):
        needs = [
            lesson.need(each, c.arguments[name], c, name)
            for each, own in calls.items()
            for c in own
            if name in c.arguments
        ]
        having = {need.case for need in needs}
        found = _explained(lesson, needs) if needs else []
        if len(having) < thresholds.USUAL * len(calls):  # other successes do without it, unless they were not given it
            without = [each for each in calls if each.number not in having]
            found = [
                f
                for f in found
                if isinstance(f.value, q.Variable)
                and all(each.variables.get(f.value.name, "") is None for each in without)
            ]
            if not found:
                continue
        found = [
            each
            for each in found
            if len(each.cases) >= share * len(having)
            and (len(each.cases) == len(having) or share or any(each.value.parts(q.Variable)))
        ]
        if not found:
            left.append(name)
            continue
        best = [each for each in found if each.cases == found[0].cases and len(each.hits) >= len(found[0].hits)][:3]
        arguments[name] = [
            Term(each.value, each.cost) for each in best if sum(each.hits.values()) >= sum(found[0].hits.values())
        ]
        fitting = {need.origin for need in found[0].hits}
        calls = {
            each: kept
            for each, own in calls.items()
            if (kept := [c for c in own if c in fitting or name not in c.arguments])
        }
    first = replace(
        statement, calls=calls, arguments={name: terms[0] for name, terms in arguments.items()}, open=tuple(left)
    )
    return [
        first,
        *(
            replace(first, arguments=first.arguments | {name: other})
            for name, terms in arguments.items()
            for other in terms[1:]
        ),
    ]


def _explained(lesson: Lesson, needs: Sequence[Need], more: Sequence[Term] = ()) -> list[Explained]:
    cases = len({need.case for need in needs})
    found = explain(needs, [*lesson.terms, *more], cases, alike)
    if not found or found[0].score < cases - costs.FIXED_TIME:
        if findings := [term for hook in lesson.idioms.hooks("findings") for term in hook(lesson, needs)]:
            found = explain(needs, [*lesson.terms, *more, *findings], cases, alike)
    # Of two that fit alike, the one that fits more of a loop's calls.
    return sorted(found, key=lambda each: -each.score - len(each.hits) / len(needs) * costs.FILTER)


def _by_rows(
    lesson: Lesson, statement: Statement, unused: Collection[str], picks: Collection[str], nearly_all: bool = True
) -> list[Statement]:
    unused = set(unused) - (lesson.needs(statement.names) - lesson.repeated)
    found: list[Statement] = []
    for name in statement.open:
        for source in list(lesson.sources):
            for column in source.columns:
                found += _from_column(lesson, statement, name, source, column, unused, picks, nearly_all)
        if any(not each.open for each in found):
            break

    def rank(each: Statement) -> float:
        wrong = sum(not _reproduces(lesson, each, instance) for instance in statement.calls)
        return (
            each.cost
            + wrong * costs.CONTRADICTION
            + len(each.open)
            - costs.UNUSED_VALUE * len(lesson.needs(each.names) & unused)
        )

    return sorted(found, key=rank)[: thresholds.ALTERNATIVES]


def _reproduces(lesson: Lesson, statement: Statement, instance: Instance) -> bool:
    made, recorded = statement.made(instance, lesson.optional), statement.calls.get(instance, [])
    own = [{name: canonical(call.arguments.get(name)) for name in statement.arguments} for call in recorded]
    fitting = sum({name: canonical(each.get(name)) for name in statement.arguments} in own for each in made or ())
    return bool(fitting) and (statement.is_loop or not statement.operation.writes or len(recorded) == 1)


def _from_column(
    lesson: Lesson,
    statement: Statement,
    name: str,
    source: Source,
    column: str,
    unused: Collection[str],
    picks: Collection[str],
    nearly_all: bool,
) -> Iterator[Statement]:
    """Statements in which that argument is that column of the selected rows, or the list of its values."""
    rows_of: dict[Call, list[int]] = {}
    shown, is_list = {}, False
    for instance, own in statement.calls.items():
        if rows := source.rows[instance.number]:
            for call in own:
                value = call.arguments.get(name)
                is_list |= isinstance(value, list)
                rows_of[call] = [
                    rows.matching(column, "like", spelled(each))
                    for each in (value if isinstance(value, list) else [value])
                ]
            kept = [call for call in own if all(rows_of[call])]
            if len(kept) == len(own) or (kept and not statement.operation.writes):
                shown[instance] = kept
    # A row that a success acted on may have been shown only after a write, and so be unknown.
    if not shown or len(shown) < (thresholds.USUAL * len(statement.calls) if nearly_all else 2):
        return
    statement = replace(statement, calls=shown, open=tuple(other for other in statement.open if other != name))
    if is_list:
        targets = [Target(each.number, tuple(rows_of[own[0]])) for each, own in shown.items()]
        for selection in selections(source, column, targets, ["all"], unused)[:2]:
            yield replace(statement, arguments=statement.arguments | {name: selection.term(column)})
        return
    rows_for = {call: rows[0] for call, rows in rows_of.items()}
    statement = replace(statement, arguments=statement.arguments | {name: Term(q.Variable(name=CELL + column))})
    for other in statement.open:
        statement = _with_row(lesson, statement, other, source, rows_for, unused)
    targets = list(_targets(lesson, statement, source, rows_for, picks))
    found = selections(source, column, targets, picks, unused)
    if "some" in picks and not found and source.allows(()):
        found = [Selection(source, (), source.everything, cost=source.cost)]
    yield from (replace(statement, selection=each) for each in found)


def _targets(
    lesson: Lesson, statement: Statement, source: Source, rows_for: dict[Call, int], picks: Collection[str]
) -> Iterator[Target]:
    for instance in lesson.successes:
        wanted = [rows_for[call] for call in statement.calls.get(instance, ())]
        if not statement.operation.writes and "all" not in picks:
            wanted = wanted[-1:]  # the agent looked at others first
        did_nothing = statement.operation.writes and not instance.task.effect and not lesson.procedure.is_conditional
        if wanted or (did_nothing and "empty successes" in lesson.idioms):
            yield Target(instance.number, tuple(dict.fromkeys(wanted)), _unchanged(lesson, statement, source, instance))


def _unchanged(lesson: Lesson, statement: Statement, source: Source, instance: Instance) -> int:
    """The rows that already have what an update would give them."""
    table, rows = (
        next((each for each in lesson.model.tables.values() if each.operation.name == source.tool), None),
        source.rows[instance.number],
    )
    if not (table and rows and statement.operation.writes and "idle writes" in lesson.idioms):
        return 0
    changes = changes_in({name: term.on(instance.variables) for name, term in statement.arguments.items()}, table)
    found = rows.everything if changes else 0
    for column, value in changes.items():
        found &= rows.matching(column, "like", spelled(value))
    return found


def _with_row(
    lesson: Lesson, statement: Statement, name: str, source: Source, rows_for: dict[Call, int], unused: Collection[str]
) -> Statement:
    """Explains a further argument, by the same row if it can, and else by a query of its own."""
    needs, places = [], {}
    for instance, own in statement.calls.items():
        rows = source.rows[instance.number]
        for call in own:
            for at in list(members(rows_for[call]))[:MOST_ROWS] if rows and name in call.arguments else ():
                assert rows
                needs.append(lesson.need(instance, call.arguments[name], call, name, **cells(rows.rows[at])))
                places[needs[-1]] = at
    first = needs[0].variables if needs else {}
    terms = [
        Term(
            q.Variable(name=CELL + column),
            costs.FIELD,
            is_read=True,
            kind="moment" if read_moment(spelled(first.get(CELL + column))) else "",
        )
        for column in source.columns
    ]
    found = _explained(lesson, needs, terms) if needs else []
    if found and len(found[0].cases) >= thresholds.NEARLY_ALL * len(statement.calls):
        for call in {need.origin for need in found[0].hits}:
            rows_for[call] = sum(1 << places[need] for need in found[0].hits if need.origin is call)
        term = Term(found[0].value, found[0].cost)
    elif others := _by_rows(lesson, Statement(statement.operation, statement.calls, open=(name,)), unused, ["one"]):
        assert others[0].selection or others[0].arguments
        chosen, value = others[0].selection, others[0].arguments[name].value
        term = (
            chosen.term(value.name.removeprefix(CELL))
            if chosen and isinstance(value, q.Variable)
            else others[0].arguments[name]
        )
    else:
        return statement
    return replace(
        statement,
        arguments=statement.arguments | {name: term},
        open=tuple(each for each in statement.open if each != name),
    )
