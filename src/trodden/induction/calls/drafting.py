"""From requests that were answered with tool calls to drafts: one for each program."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from pydantic import TypeAdapter

from trodden.core.evidence import Case, Draft, Explanation, TestResult
from trodden.core.hashing import digest
from trodden.core.trajectory import Trajectory
from trodden.induction import thresholds
from trodden.induction.app_model import AppModel
from trodden.induction.calls.grouping import procedures_of
from trodden.induction.calls.heads import Head
from trodden.induction.calls.rehearsal import rehearse
from trodden.induction.calls.tasks import Task, tasks_of
from trodden.induction.calls.wordings import Procedure, Wording, wordings_of
from trodden.induction.searches import Searches
from trodden.induction.synthesis.idioms import Idioms
from trodden.induction.synthesis.lesson import Lesson, choices_of
from trodden.induction.synthesis.search import Synthesis, synthesise

_STORED: TypeAdapter[Synthesis | None] = TypeAdapter(Synthesis | None)


def call_drafts(app: str, model: AppModel, idioms: Idioms, searches: Searches) -> Iterator[Draft]:
    synthesiser = _Synthesiser(model, idioms, searches)
    wordings = wordings_of(model, tasks_of(model, "idle writes" in idioms))
    for procedure in procedures_of(wordings, synthesiser.run, synthesiser.explains, idioms):
        with searches.contained(_example(procedure)):
            if found := synthesiser.run(procedure):
                yield _draft(app, procedure, found, synthesiser)


@dataclass
class _Synthesiser:
    """A search whose tasks, and whose tools' part of the app model, are as they were is not made again."""

    model: AppModel
    idioms: Idioms
    searches: Searches

    def run(self, procedure: Procedure, without: Task | None = None) -> Synthesis | None:
        tasks = [task for task in _sample(procedure) if task is not without]
        most = 1 if without else thresholds.MOST_EXPLANATIONS

        def search() -> Synthesis | None:
            return synthesise(Lesson(procedure, tasks, self.model, self.idioms), most)

        return self.searches.run(
            digest(self._fingerprint(procedure, tasks), most), _STORED, search, _example(procedure)
        )

    def explains(self, found: Synthesis, procedure: Procedure, wording: Wording) -> bool:
        with self.searches.contained(_example(procedure)):
            head = Head("", procedure, found.workflows, self.model)
            workflow = head.runnable(found.workflows[0])
            runs = (
                rehearse(workflow, task, head.given(task), self.model, found.detours)
                for task in wording.values
                if task.successes
            )
            return all(run.result == "right" for run in runs)
        return False

    def _fingerprint(self, procedure: Procedure, tasks: Sequence[Task]) -> str:
        operations = {call.operation for task in tasks for each in task.episodes for call in each.calls}
        wordings = [
            (each.literals, names, [task.fingerprint for task in each.values], list(each.values.values()))
            for each, names in procedure.members
        ]
        choices = choices_of(procedure, self.model.vocabulary)
        return digest(
            wordings,
            [task.fingerprint for task in tasks],
            choices,
            self.model.fingerprint(operations),
            self.idioms.names,
        )


def _sample(procedure: Procedure) -> list[Task]:
    """Some of each wording's, the newest wording first, and successes before failures."""
    own = [sorted(wording.values, key=lambda task: not task.successes) for wording, _ in reversed(procedure.members)]
    tasks = [task for row in zip_longest(*own) for task in row if task][: thresholds.MOST_INSTANCES]
    return sorted(tasks, key=lambda task: task.id)


def _example(procedure: Procedure) -> Trajectory:
    return next(iter(procedure.arguments)).episodes[0].recording


def _draft(app: str, procedure: Procedure, found: Synthesis, synthesiser: _Synthesiser) -> Draft:
    model, tasks = synthesiser.model, sorted(procedure.arguments, key=lambda task: task.id)
    head = Head(app, procedure, found.workflows, model)
    workflows = list({each.behaviour: each for each in map(head.finished, found.workflows)}.values())
    proven, left_out = [task for task in tasks if task.successes], []
    for task in proven[: thresholds.MOST_LEFT_OUT] if len(proven) > 1 else ():
        test = TestResult(
            behaviour="",
            kind="held_out",
            change="another task",
            case=task.episodes[0].recording.ids.key,
            result="stopped",
        )
        if other := synthesiser.run(procedure, without=task):
            rehearsed = rehearse(head.runnable(other.workflows[0]), task, head.given(task), model, other.detours)
            left_out.append(test.but(result=rehearsed.result, detail=rehearsed.detail))
        else:
            left_out.append(test.but(detail="The other tasks give no program."))

    def cases(chosen: Sequence[Task]) -> tuple[Case, ...]:
        episodes = ((task, each) for task in chosen for each in task.successes or task.failures)
        return tuple(
            Case(recording=each.recording.ids.key, task=task.id, arguments=head.arguments(task))
            for task, each in episodes
        )

    return Draft(
        explanations=tuple(Explanation(workflow=each, fit=found.fit) for each in workflows),
        sources=cases(proven),
        counterexamples=cases([task for task in tasks if not task.successes]),
        left_out=tuple(left_out),
        detours=found.detours,
    )
