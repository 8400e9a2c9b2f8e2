"""Explains the reads that the successes made, so that their results become terms and sources in turn."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from trodden.core import query as q
from trodden.induction import costs, thresholds
from trodden.induction.app_model import Call, Episode, Operation, fresh
from trodden.induction.app_model.rows import Layout, Rows, layout_of, name_of
from trodden.induction.synthesis.lesson import Finding, Instance, Lesson
from trodden.induction.synthesis.sources import Source, at_path
from trodden.induction.synthesis.statements import Calls, Statement, statements
from trodden.induction.synthesis.steps import noun_of, read_steps, steps_of
from trodden.induction.synthesis.terms import Term, is_amount
from trodden.text.values import read_date, read_moment
from trodden.text.words import spelled

MOST_FIELDS = 60  # of one result


def learn_reads(lesson: Lesson, after_a_write: bool = False) -> None:
    """From the earliest on, for as long as one result explains the next call."""
    pending: dict[Operation, Calls] = defaultdict(lambda: defaultdict(list))
    for instance in lesson.successes:
        for episode, call in [(each, call) for each in instance.task.successes for call in each.calls]:
            is_due = (
                call.after_a_write == after_a_write
                or not (after_a_write or lesson.procedure.effect)
                or _goes_on(call, episode)
            )
            if is_due and not (call.failed or call.operation.writes or _is_searched(lesson, call.operation)):
                pending[call.operation][instance].append(call)
    done: set[Any] = lesson.memo.setdefault("reads", set())
    for _ in range(thresholds.DEEPEST_CHAIN):
        known = len(lesson.findings)
        lesson.terms += [term for hook in lesson.idioms.hooks("joins") for term in hook(lesson)]
        for operation in sorted(pending, key=lambda each: (earliness(pending[each]), each)):
            calls = {
                each: left
                for each, own in pending[operation].items()
                if (left := [c for c in own if (each, c.key, c.after_a_write) not in done])
            }
            is_again = any(key[0] == operation for _, key, _ in done)
            if len(calls) >= max(1, (thresholds.USUAL if is_again else thresholds.OFTEN) * len(lesson.successes)):
                if read := _read(lesson, calls, after_a_write):
                    done.update(
                        (each, call.key, call.after_a_write) for each, own in read.calls.items() for call in own
                    )
        if len(lesson.findings) == known:
            return


def _goes_on(call: Call, episode: Episode) -> bool:
    """Whether it goes on through a list that was begun before any write, as when each item is read and then changed."""
    earlier = [each for each in fresh(episode.calls) if each.operation == call.operation]
    return bool(earlier) and all(each.key != call.key for each in earlier)


def earliness(calls: Calls) -> float:
    return fmean(own[0].number for own in calls.values()) if calls else 0


def _is_searched(lesson: Lesson, operation: Operation) -> bool:
    """Its calls need no explaining, since the model knows what any call of it would show."""
    table = lesson.model.tables.get(operation)
    is_known = table and table.is_searchable and len(table.calls) >= thresholds.WELL_KNOWN and table.is_steady
    is_search = table and (table.page or len(table.demands) > 1 or table in lesson.model.directories)
    return bool(is_known and is_search and "searches" in lesson.idioms) or (
        operation in lesson.model.series and lesson.procedure.is_conditional
    )


def _read(lesson: Lesson, calls: Calls, after_a_write: bool) -> Statement | None:
    several = sum(len({call.key for call in own}) > 1 for own in calls.values())
    found = statements(lesson, calls, lesson.given, ["one"])
    if several >= (thresholds.PILE_UP * len(calls) if found else 1) and "reads for each" in lesson.idioms:
        loop = _loop(lesson, calls)
        if loop and (not found or sum(map(len, loop.calls.values())) > 1.5 * len(loop.calls)):
            _gather(lesson, loop)
            return loop
    if not found or found[0].open:
        return None
    read = found[0]
    results = [
        _result(lesson, read, each, made[0], after_a_write) if (made := read.made(each, lesson.optional)) else None
        for each in lesson.instances
    ]
    if read.selection:
        read.selection.query()  # the search that it rests on takes its name first
    name = lesson.define(Finding(read_steps(lesson, read, lesson.next_name), noun=noun_of(read.operation)))
    partial = [
        each.number for each, call in zip(lesson.instances, results, strict=True) if call and _is_cut(lesson, call)
    ]
    expose(
        lesson,
        name,
        [call.layout if call else None for call in results],
        read.cost - costs.STATEMENT + costs.READ,
        read.operation.name,
        partial,
    )
    own = {each: call for each, call in zip(lesson.instances, results, strict=True) if call}
    episodes = [(each, episode) for each in lesson.successes if each.task.effect for episode in each.task.successes]
    before = sum(
        each in own
        and own[each].arguments.keys() <= read.arguments.keys()
        and any(c.key == own[each].key and not (c.failed or c.after_a_write) for c in episode.calls)
        for each, episode in episodes
    )
    if (
        not after_a_write
        and before >= max(thresholds.NEARLY_ALL * len(episodes), 2)
        and len(read.calls) >= thresholds.NEARLY_ALL * len(lesson.successes)
    ):
        lesson.checks.append(name)
    return replace(
        read,
        calls={
            each: [c for c in calls[each] if each in own and c.key == own[each].key] or read.calls.get(each, [])
            for each in calls
        },
    )


def _is_cut(lesson: Lesson, call: Call) -> bool:
    table = lesson.model.tables.get(call.operation)
    return call.partial or bool(table and table.page and len(table.rows(call)) == table.page)


def _result(
    lesson: Lesson, read: Statement, instance: Instance, arguments: dict[str, Any], after_a_write: bool
) -> Call | None:
    asked = Call(read.operation, arguments, {}, after_a_write=after_a_write)
    return lesson.model.recorded(asked, instance.task.episodes) or _narrower(lesson, asked, instance)


def _narrower(lesson: Lesson, asked: Call, instance: Instance) -> Call | None:
    """An agent that had the tool filter a list saw a part of what this call would show."""
    table = lesson.model.tables.get(asked.operation)
    for call in (call for each in instance.task.successes for call in fresh(each.calls)) if table else ():
        is_alike = call.operation == asked.operation and not call.failed and asked.key[1] < call.key[1]
        if is_alike and table and call.arguments.keys() - asked.arguments.keys() <= table.demands.keys():
            return replace(call, partial=True)
    return None


def _loop(lesson: Lesson, calls: Calls) -> Statement | None:
    """A read for each row of a list. Where agents stopped at the row that they were after, it is for all of them."""
    found = [
        each for each in statements(lesson, calls, lesson.given, ["all", "some"]) if each.is_loop and not each.open
    ]
    return next(iter(found), None)


def _gather(lesson: Lesson, loop: Statement) -> None:
    assert loop.selection
    name, item, noun = lesson.next_name, "item", noun_of(loop.operation)
    layouts: list[Layout | None] = []
    partial = []
    for instance in lesson.instances:
        made, rows = loop.made(instance, lesson.optional), loop.selection.rows(instance)
        results = [_result(lesson, loop, instance, arguments, False) for arguments in made or ()]
        gathered = [
            {item: _item(row, loop.selection.source.path), noun: call.result}
            for row, call in zip(rows or (), results, strict=False)
            if call
        ]
        layouts.append(None if made is None else layout_of(gathered))
        partial += [instance.number] * (None in results)
    steps = steps_of(lesson, loop, noun, item)
    name = lesson.define(Finding((steps[-1].but(into=lesson.next_name),), noun=f"{noun}s"))
    expose(lesson, name, layouts, loop.cost + costs.READ_FOR_EACH, loop.operation.name, partial)
    lesson.memo["stops early", name] = any(each.number in partial for each in lesson.successes)


def _item(row: dict[str, Any], path: str) -> Any:
    return row[path] if path in row else {column.removeprefix(f"{path}."): cell for column, cell in row.items()}


def expose(
    lesson: Lesson, name: str, layouts: Sequence[Layout | None], cost: float, tool: str, partial: Sequence[int] = ()
) -> None:
    """Makes terms of a result's fields, and sources of its lists."""
    known = [layout for layout in layouts if layout]
    lesson.memo["result", name] = tool, layouts
    for paths, values in _fields(layouts):
        where = at_path(paths[0]) if len(paths) == 1 else q.Match(fact="path", value=q.Constant(value=list(paths)))
        value = q.Read(query=q.Query(source=name, where=(where,))) if paths[0] else q.Variable(name=name)
        field = lesson.define(Finding(value=value, noun=name_of(paths[0]) or "result"), values)
        first = spelled(next((each for each in values if each is not None), ""))
        kind = "day" if read_date(first) else "moment" if read_moment(first) else "number" if is_amount(first) else ""
        lesson.terms.append(Term(q.Variable(name=field), cost + costs.FIELD, is_read=True, kind=kind))
    for path in dict.fromkeys(path for layout in known for path in layout.lists):
        rows = [Rows(layout.lists.get(path, [])) if layout else None for layout in layouts]
        lesson.sources.append(Source(lesson, name, path, rows, cost, tool, frozenset(partial)))


def _fields(layouts: Sequence[Layout | None]) -> Iterator[tuple[Sequence[str], list[Any]]]:
    """The paths of each, and its values. A result of one value is one field, whatever each recording called it."""
    for path in list(dict.fromkeys(path for each in layouts if each for path in each.fields))[:MOST_FIELDS]:
        yield [path], [each and each.fields.get(path) for each in layouts]
    cells = [
        [*each.fields.items(), *(cell for rows in each.lists.values() for row in rows[:2] for cell in row.items())]
        if each
        else []
        for each in layouts
    ]
    paths = sorted({path for own in cells for path, _ in own})
    if len(paths) > 1 and all(paths) and all(len(own) <= 1 for own in cells):
        yield paths, [own[0][1] if own else None for own in cells]
