"""Runs a workflow on a recorded task, with the app model for its world, and judges it by its effect."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from msgspec.structs import replace

from trodden.core.trajectory import Step, Trajectory
from trodden.core.workflow import Each, If, Paging, Workflow
from trodden.induction.app_model import AppModel, Call, Operation
from trodden.induction.app_model.repeats import unpaged
from trodden.induction.calls.tasks import Task
from trodden.runtime import Action, Failed, Flow, World, drive, execute
from trodden.runtime.flow import finished
from trodden.runtime.paging import rows_at, with_rows
from trodden.safety.private import is_identifier
from trodden.text.results import scalars
from trodden.text.words import spelled, whole_words

CONSENT = "@yes"  # among a case's arguments, the answer to a workflow's checks and requests for consent


@dataclass(frozen=True)
class Rehearsed:
    """On a task that only failed, it is right if it does none of what the failures did."""

    result: Literal["right", "stopped", "wrong", "untested"]
    detail: str
    recording: Trajectory  # of this run
    answer: Any = None  # that it gave, where it was not right


class Modelled(World):
    live = False

    def __init__(self, model: AppModel, task: Task) -> None:
        self.model, self.task = model, task
        self.steps: list[Step] = []
        self.writes: list[Call] = []
        self.is_unsure = False

    def perform(self, action: Action) -> Flow[Any]:
        call = Call.of(action.name, action.arguments, action.writes)
        call.after_a_write = bool(self.writes)
        result = self._write(call) if action.writes else self._read(call)
        self.steps.append(Step("call", action.name, action.arguments, result))
        return finished(result)

    def _write(self, call: Call) -> Any:
        self.writes.append(call)
        own = [each for episode in self.task.episodes for each in episode.calls if each.operation == call.operation]
        worked = [each for each in (*own, *self.model.calls.get(call.operation, ())[:100]) if not each.failed]
        if not worked:
            return None
        like = max(worked, key=lambda each: len(each.key[1] & call.key[1]))
        others = {
            spelled(like.arguments[name]): call.arguments[name] for name in like.arguments.keys() & call.arguments
        }
        return _about(like.result, {old: new for old, new in others.items() if is_identifier(old)})

    def _read(self, call: Call) -> Any:
        model, own = self.model, self.task.episodes
        table, series = model.tables.get(call.operation), model.series.get(call.operation)
        if paging := model.pagings.get(call.operation):
            pages = (each for episode in own for each in model.unjoined[episode] if each.key == call.key)
            known = next((each for each in pages if not each.failed), None)
        else:
            known = model.recorded(call, own)
        arguments = unpaged(call.arguments, paging) if paging else call.arguments
        if known:
            return known.result
        if series:
            result, is_whole = model.days(series, own, call.arguments)
        elif table and arguments.keys() <= table.demands.keys():
            view = model.view(table, own)
            result, is_whole = _page(view.answer(arguments), paging, call.arguments), view.is_complete(arguments)
        else:
            self.is_unsure = True
            raise Failed(f"No recording shows what {call.operation.name} gives for {spelled(call.arguments)}.")
        self.is_unsure |= not is_whole
        return result


def _page(result: Any, paging: Paging | None, arguments: Mapping[str, Any]) -> Any:
    """The page that was asked for. The model has no cursors, so it gives all the rows at once for those."""
    if paging is None or paging.by == "cursor":
        return with_rows(result, paging.field, None) if paging else result
    start = (arguments.get(paging.argument, paging.first) - paging.first) // paging.step * paging.size
    return with_rows(result, paging.rows, rows_at(result, paging.rows)[start : start + paging.size])


def _about(result: Any, others: Mapping[str, Any]) -> Any:
    """What a write gave for one record, as it would be for another."""
    if isinstance(result, dict):
        return {key: _about(item, others) for key, item in result.items()}
    if isinstance(result, list):
        return [_about(item, others) for item in result]
    for old, new in others.items() if isinstance(result, str) else ():
        result = spelled(new).join(re.split(whole_words(old).pattern, result, flags=re.IGNORECASE))
    return others.get(spelled(result), result) if type(result) is int else result


def rehearse(
    workflow: Workflow,
    task: Task,
    arguments: Mapping[str, Any],
    model: AppModel,
    detours: Collection[str] = (),
    library: Mapping[str, Workflow] | None = None,
) -> Rehearsed:
    world, names = Modelled(model, task), {parameter.name for parameter in workflow.parameters}
    outcome = drive(
        execute(
            workflow, {name: value for name, value in arguments.items() if name in names}, world, library, now=task.now
        )
    )
    is_refused = False
    while (question := outcome.question) and (answer := arguments.get(question.into or CONSENT)) is not None:
        outcome, is_refused = outcome.resume(answer), not (question.into or answer)
    first = task.episodes[0].recording
    recording = replace(first, steps=world.steps, answer=None if workflow.writes else first.answer)
    writes = [
        (call.operation, call.arguments)
        for call in world.writes
        if not (any(workflow.parts(Each)) and model.changes_nothing(call.arguments, task.episodes))
    ]
    passed: dict[Operation, set[str]] = {}
    for call in world.writes:
        passed.setdefault(call.operation, set()).update(call.arguments)

    def is_like(episode: Any) -> bool:
        parts = scalars(outcome.result)
        is_whole = workflow.returns is not None and workflow.returns.kind == "variable" and len(parts) != 1
        cites = workflow.writes or workflow.returns is None or is_whole or all(map(task.answers[episode].cites, parts))
        return task.had(episode, writes, passed, detours) and cites

    if is_refused and not world.writes:
        return Rehearsed("right", "", recording)  # it asked before a write that the success did not make
    is_half = not workflow.writes or any(workflow.parts(If))
    if outcome.question and is_half and not (task.successes or world.writes):
        return Rehearsed("right", "", recording)  # it knows that something needs doing, where an attempt did nothing
    if outcome.status == "stopped" and not world.writes:
        return Rehearsed("untested" if world.is_unsure else "stopped", outcome.reason, recording)
    is_alike = outcome.status == "done" and any(map(is_like, task.successes or task.failures))
    if is_alike == bool(task.successes):
        return Rehearsed("right", "", recording)
    detail = (
        outcome.reason
        if outcome.status == "stopped"
        else "It does just what a failed recording did."
        if is_alike
        else "Its effect is not that of the success."
    )
    return Rehearsed("untested" if world.is_unsure else "wrong", detail, recording, outcome.result)
