"""A statement as the steps of a workflow."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Any

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.induction import thresholds
from trodden.induction.app_model import Operation
from trodden.induction.app_model.rows import name_of
from trodden.induction.synthesis.lesson import Lesson
from trodden.induction.synthesis.sources import at_path
from trodden.induction.synthesis.statements import CELL, Statement
from trodden.text.verbs import READING
from trodden.text.words import words

MOST_POLLS = 40
_LOOKING = READING | {"open", "select"}


def noun_of(operation: Operation) -> str:
    """What its result is called: "orders" for list_orders."""
    parts = words(operation.name)
    noun = "_".join(parts[1:] if parts[1:] and parts[0] in _LOOKING else parts)
    return noun if noun.isidentifier() else "result"


def call_step(lesson: Lesson, operation: Operation, arguments: Mapping[str, q.Value], into: str) -> w.UseTool:
    """Statements in a language are spelled as the successes most often did."""
    given = dict(arguments)
    own = [
        call
        for each in lesson.instances
        for episode in each.task.successes
        for call in episode.calls
        if call.operation == operation
    ]
    calls = [call for call in own or lesson.model.calls[operation] if not call.failed]
    for name, _ in operation.statements:
        counts = Counter((call.spellings[name].pieces, call.spellings[name].names) for call in calls)
        pieces, holes = min(counts, key=lambda each: (-counts[each], len("".join(each[0])), each))
        values = tuple(given.pop(f"{name}.{hole}") for hole in holes)
        given[name] = q.Statement(language=calls[0].spellings[name].language, pieces=pieces, holes=values)
    table = lesson.model.tables.get(operation)
    paging = lesson.model.pagings.get(operation) or (table.paging if table else None)
    if paging and operation in lesson.model.wants_a_page:
        given[paging.argument] = q.Constant(value=paging.first)
    step = w.UseTool(
        tool=operation.tool,
        arguments=dict(sorted(given.items())),
        into=into,
        writes=operation.writes,
        signs=lesson.model.signs(operation),
    )
    return step.but(paging=paging) if "paging" in lesson.idioms else step


def steps_of(lesson: Lesson, statement: Statement, into: str, item: str = "") -> tuple[w.WorkflowStep, ...]:
    selection = statement.selection
    item = item or (selection and _item_name(statement)) or "item"

    def with_cell(part: Any) -> Any:
        if not (selection and isinstance(part, q.Variable) and part.name.startswith(CELL)):
            return part
        column = part.name.removeprefix(CELL)
        if not statement.is_loop:
            return q.Read(query=selection.query(column))
        return (
            q.Variable(name=item)
            if column == selection.source.path
            else q.Read(query=q.Query(source=item, where=(at_path(column),)))
        )

    arguments = {name: term.value.rewritten(with_cell) for name, term in statement.arguments.items()}
    call = call_step(
        lesson,
        statement.operation,
        arguments | {name: q.Variable(name=open_name(name)) for name in statement.open},
        into,
    )
    if not (selection and statement.is_loop):
        return (call,)
    is_given = selection.source.name in lesson.kinds
    over = q.Variable(name=selection.source.name) if is_given else q.Read(query=selection.query())
    return (w.Each(item=item, over=over, steps=(call,)),)


def read_steps(lesson: Lesson, read: Statement, into: str) -> tuple[w.WorkflowStep, ...]:
    """A read that the recordings repeated until something had finished is repeated so."""
    steps = steps_of(lesson, read, into)
    if read.operation not in lesson.model.waits or "waiting" not in lesson.idioms:
        return steps
    path, value = lesson.model.waits[read.operation]
    state = q.Read(query=q.Query(source=into, where=(at_path(path),)))
    finished = q.Compare(left=state, op="like", right=q.Constant(value=value))
    return (*steps, w.Until(condition=finished, steps=steps, limit=MOST_POLLS, waits=True))


def open_name(argument: str) -> str:
    return "_".join(words(argument.rpartition(".")[2])[: thresholds.LONGEST_TERM]) or "value"


def _item_name(statement: Statement) -> str:
    columns = [name.removeprefix(CELL) for name in sorted(statement.names) if name.startswith(CELL)]
    named = (name_of(column) for column in columns if words(name_of(column))[1:][-1:] == ["id"])
    return "_".join(words(next(named, "item id"))[:-1])
