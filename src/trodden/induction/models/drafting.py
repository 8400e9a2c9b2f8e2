"""From a model's sketch to a draft: its cases among the recordings, and how it fares on those the model saw."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from trodden.core.evidence import Case, Draft, Explanation
from trodden.core.query import Variable
from trodden.core.settings.learning import InductionSettings
from trodden.core.trajectory import Step, Trajectory
from trodden.core.workflow import Act, BaseStep, UseTool, Workflow
from trodden.induction.demonstration import Demonstration, request_of
from trodden.induction.models.compiling import Compiler
from trodden.induction.models.sketch import Sketch
from trodden.induction.models.sources import check_steps, check_values, particular_values
from trodden.induction.parameters import parameter_of
from trodden.induction.replay import replay
from trodden.safety.writes import Writes
from trodden.text.wording import fill, literal_text, unquoted


@dataclass(frozen=True)
class Tried:
    draft: Draft
    remarks: tuple[str, ...]  # for the model, on each recording that the draft does not reproduce


@dataclass(frozen=True)
class Lesson:
    """What a model is shown at one time, numbered from 1 with the failures last, and what is kept from it."""

    examples: Sequence[Trajectory]
    counterexamples: Sequence[Trajectory]
    successes: Sequence[Trajectory]  # all of the app's
    failures: Sequence[Trajectory]
    settings: InductionSettings

    @property
    def shown(self) -> list[Trajectory]:
        return [*self.examples, *self.counterexamples]

    @property
    def keys(self) -> list[str]:
        return [recording.ids.key for recording in self.shown]

    def tried(self, sketch: Sketch, origin: str, seen: frozenset[str] = frozenset()) -> Tried:
        """Raises ValueError with what the model should mend. `seen` are further tasks that it has learned from."""
        check_steps(sketch, self.examples)
        check_values(sketch, self._particular)
        failed = [recording.ids.key for recording in self.counterexamples]
        workflow = Compiler(self.shown, self._writes.writers, failed).workflow(sketch)
        cases = {case.recording: case for case in _cases(workflow, self.successes)}
        own = {
            number: Demonstration.of(recording, cases[recording.ids.key])
            for number, recording in enumerate(self.examples, 1)
            if recording.ids.key in cases
        }
        if not own:
            raise ValueError("no recording has one of these requests; copy a request exactly, but for its variables")
        workflow = _with_forms(workflow, list(own.values()))
        faults = {number: fault for number, each in own.items() if (fault := self._fault(workflow, each))}
        seen |= {recording.ids.task for recording in self.shown}
        draft = Draft(
            explanations=(Explanation(workflow=workflow, fit=1 - len(faults) / len(own)),),
            sources=tuple(case for case in cases.values() if case.task in seen),
            held_out=tuple(case for case in cases.values() if case.task not in seen),
            counterexamples=tuple(_cases(workflow, self.failures)) if workflow.wordings else (),
            origin=origin,
        )
        return Tried(draft, tuple(f"recording {number}: {fault}" for number, fault in faults.items()))

    def _fault(self, workflow: Workflow, demonstration: Demonstration) -> str:
        steps = demonstration.recording.steps
        if not any(step.kind == "call" or step.page for step in steps):
            return "it has no element data, so only a live trial can test the workflow"
        replayed = replay(workflow, demonstration, self._writes.writers)
        return "" if replayed.result == "right" else f"{replayed.result}: {replayed.detail}"

    @cached_property
    def _writes(self) -> Writes:
        return Writes([*self.successes, *self.failures], self.settings)

    @cached_property
    def _particular(self) -> set[str]:
        return particular_values(self.shown, [*self.successes, *self.failures])


def _cases(workflow: Workflow, recordings: Sequence[Trajectory]) -> Iterator[Case]:
    """By the request where there are wordings, whatever was then done: the gate must meet what does not fit."""
    for recording in recordings:
        case = _by_request(workflow, recording) if workflow.wordings else _by_actions(workflow, recording)
        if case:
            yield case


def _by_request(workflow: Workflow, recording: Trajectory) -> Case | None:
    for wording in sorted(workflow.wordings, key=lambda wording: -len(literal_text(wording))):
        if (found := fill(wording, request_of(recording))) is not None:
            arguments = {name: unquoted(text) for name, text in found.items()}
            return Case(recording=recording.ids.key, task=recording.ids.task, arguments={**arguments})
    return None


def _by_actions(workflow: Workflow, recording: Trajectory) -> Case | None:
    """A part of a task is wherever its actions first come in order. They give the arguments."""
    wanted = [step for step in workflow.parts(BaseStep) if isinstance(step, Act | UseTool)]
    remaining, numbers = enumerate(recording.steps), []
    arguments: dict[str, Any] = {}
    for step in wanted:
        if (found := next(((n, recorded) for n, recorded in remaining if _is_like(step, recorded)), None)) is None:
            return None
        numbers.append(found[0])
        inputs = step.arguments if isinstance(step, UseTool) else {"text": step.value}
        for key, value in inputs.items():
            if isinstance(value, Variable) and key in found[1].arguments:
                arguments.setdefault(value.name, found[1].arguments[key])
    if not numbers:
        return None
    end = numbers[-1] + 1
    while (
        end < len(recording.steps) and wanted[-1] not in workflow.steps and _is_like(wanted[-1], recording.steps[end])
    ):
        end += 1  # the further rounds of a loop
    given = {p.name: arguments[p.name] for p in workflow.parameters if p.name in arguments}
    return Case(recording=recording.ids.key, task=recording.ids.task, arguments=given, span=(numbers[0], end))


def _is_like(step: Act | UseTool, recorded: Step) -> bool:
    return recorded.name == step.tool if isinstance(step, UseTool) else recorded.kind == step.action


def _with_forms(workflow: Workflow, demonstrations: Sequence[Demonstration]) -> Workflow:
    """A parameter keeps the form of its recorded values, so that it cannot swallow a further demand."""
    parameters = []
    for parameter in workflow.parameters:
        if any(parameter.name in each.arguments for each in demonstrations):
            recorded = parameter_of(parameter.name, demonstrations, quoted=False)
            parameter = parameter.but(pattern=recorded.pattern, secret=recorded.secret)
        parameters.append(parameter)
    return workflow.but(parameters=tuple(parameters))
