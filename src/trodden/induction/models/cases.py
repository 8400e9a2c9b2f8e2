"""Which recordings a model's workflow speaks of, and how it fares on one. The judges are those of any other draft."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product
from typing import Any, Literal

from trodden.core.evidence import Case
from trodden.core.query import Constant, Query, Variable
from trodden.core.trajectory import Step, Trajectory
from trodden.core.workflow import Act, Ask, BaseStep, Open, UseTool, Workflow
from trodden.induction.calls.rehearsal import CONSENT, rehearse
from trodden.induction.calls.tasks import Task
from trodden.induction.demonstration import Demonstration, request_of
from trodden.induction.models.app import App
from trodden.induction.parameters import parameter_of
from trodden.induction.replay import replay
from trodden.llm.describe import action_text, value_text
from trodden.matching.exact import fitted

MOST_GUESSES = 40  # at what the recorded agent decided
MOST_TOLD = 6  # calls of a run, in a counterexample
LONGEST_TOLD = 300  # characters of each


@dataclass(frozen=True)
class Trial:
    case: Case  # with the answers to the workflow's questions
    result: Literal["right", "stopped", "wrong", "untested"]
    detail: str
    contrast: str = ""  # what it did, beside what the recording did; it holds a subject's data, so it is never stored


def cases_of(workflow: Workflow, recordings: Sequence[Trajectory]) -> Iterator[Case]:
    """By the request where there are wordings, whatever was then done: the gate must meet what does not fit."""
    found = (_by_request(workflow, each) if workflow.wordings else _by_actions(workflow, each) for each in recordings)
    return filter(None, found)


def with_forms(workflow: Workflow, demonstrations: Sequence[Demonstration]) -> Workflow:
    """A parameter keeps the form of its recorded values, so that it cannot swallow a further demand."""
    parameters = []
    for parameter in workflow.parameters:
        if parameter.type == "text" and any(parameter.name in each.arguments for each in demonstrations):
            recorded = parameter_of(parameter.name, demonstrations, quoted=True)
            parameter = parameter.but(type=recorded.type, pattern=recorded.pattern, secret=recorded.secret)
        parameters.append(parameter)
    return workflow.but(parameters=tuple(parameters))


def without_idle_picks(workflow: Workflow, results: Callable[[Workflow], list[str]]) -> Workflow:
    """Where no recording had a choice, "the first" is a guess. As "the only", it stops at a namesake."""
    picks = [q for q in workflow.parts(Query) if q.pick in ("first", "last") or q.number == Constant(value=1)]
    before = results(workflow) if picks else []
    for pick in picks:
        strict = _with_only_one(pick, workflow)
        if strict != workflow and results(strict) == before:
            workflow = strict
    return workflow


def _with_only_one(query: Query, workflow: Workflow) -> Workflow:
    return workflow.rewritten(lambda part: part.but(pick="one", number=None) if part == query else part)


def trial(workflow: Workflow, case: Case, recording: Trajectory, task: Task | None, app: App) -> Trial:
    """By its effect where there is a task of the app model, else step by step.

    A judgement cannot be tested, so it is given the answer that the recorded agent acted on, and the rest is.
    """
    if not any(step.kind == "call" or step.page for step in recording.steps) and recording.steps:
        return Trial(case, "untested", "It has no element data, so only a live trial can test the workflow.")
    if task and (any(workflow.parts(Open)) or any(workflow.parts(Ask))):
        case = case.but(arguments=case.arguments | {CONSENT: bool(task.effect) or not workflow.writes})
    decided = [step.into for step in workflow.parts(BaseStep) if isinstance(step, Open | Ask) and step.into]
    guesses = islice(product(*(_answers(name, workflow, recording) for name in decided)), MOST_GUESSES)
    tried = []
    for guess in guesses:
        answered = case.but(arguments=case.arguments | dict(zip(decided, guess, strict=True)))
        tried.append(
            _rehearsed(workflow, answered, task, app) if task else _replayed(workflow, answered, recording, app)
        )
        if tried[-1].result == "right":
            return tried[-1]
    return tried[0]


def _answers(name: str, workflow: Workflow, recording: Trajectory) -> list[Any]:
    """What was passed where the workflow passes the answer; failing that, anything that the agent gave or said."""
    given = [(step.name, *pair) for step in recording.steps for pair in step.arguments.items() if pair[1] is not None]
    uses = {
        (s.tool, key) for s in workflow.parts(UseTool) for key, v in s.arguments.items() if v == Variable(name=name)
    }
    passed = [value for tool, key, value in reversed(given) if (tool, key) in uses]
    return passed or [*filter(None, [recording.answer]), "yes", "no", *(value for _, _, value in reversed(given))]


def _rehearsed(workflow: Workflow, case: Case, task: Task, app: App) -> Trial:
    done = rehearse(workflow, task, case.arguments, app.model)
    if done.result == "right" or not task.successes:
        return Trial(case, done.result, done.detail)
    success, made = task.successes[0].recording, done.recording.steps
    wanted = [success.steps[call.number] for call in task.effect]
    gave = f" It returned: {value_text(done.answer)[:LONGEST_TOLD]}." * (done.answer is not None)
    theirs = f"The success wrote: {_told(wanted)}. Its answer was: {(success.answer or '')[:LONGEST_TOLD]}"
    return Trial(case, done.result, done.detail, f"It called: {_told(made)}.{gave} {theirs}")


def _replayed(workflow: Workflow, case: Case, recording: Trajectory, app: App) -> Trial:
    done = replay(workflow, Demonstration.of(recording, case), app.writers)
    return Trial(
        case, done.result, done.detail, f"The recording did: {_told(recording.steps[slice(*case.span or [None])])}."
    )


def _told(steps: Sequence[Step]) -> str:
    earlier = f"{len(steps) - MOST_TOLD} others, then " * (len(steps) > MOST_TOLD)
    return earlier + "; ".join(action_text(step)[:LONGEST_TOLD] for step in steps[-MOST_TOLD:]) or "nothing"


def _by_request(workflow: Workflow, recording: Trajectory) -> Case | None:
    parameters, request = {each.name: each for each in workflow.parameters}, request_of(recording)
    fits = filter(None, (fitted(wording, parameters, request) for wording in workflow.wordings))
    best = max(fits, key=lambda fit: fit.rank, default=None)
    return best and Case(recording=recording.ids.key, task=recording.ids.task, arguments=best.arguments)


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
