"""What a workflow will do, as far as that can be told without running it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.core.settings.learning import InductionSettings
from trodden.safety.writes import Writes
from trodden.serving.conversation.history import History, PastCall
from trodden.text.words import stems

_WISH = re.compile(r"\b(?:like|want|need|hoping|looking) to (\w+)")


class Plan:
    def __init__(self, workflow: w.Workflow, library: Mapping[str, w.Workflow]) -> None:
        self.workflow, self.library = workflow, library
        self.parameters = {parameter.name: parameter for parameter in workflow.parameters}
        self.calls = list(_calls(workflow.steps, library))
        self.writes = any(call.writes for call in self.calls)
        self.loop = next((step for step in workflow.steps if isinstance(step, w.Each)), None)
        self.hands_over = any(isinstance(step, w.End) and step.ending == "handed_over" for step in workflow.steps)
        fallbacks = [step.then for step in workflow.steps if isinstance(step, w.If) and step.then]
        self.defaults = self._noted([steps[0] for steps in fallbacks])
        self._shapes = self._noted([steps[-1] for steps in fallbacks])
        first = _variables(self.calls[0]) if self.calls else []
        self.opening = [name for name, each in self.parameters.items() if name in first or each.required]

    def _noted(self, steps: Sequence[w.WorkflowStep]) -> dict[str, q.Value]:
        return {step.into: step.value for step in steps if isinstance(step, w.Note) and step.into in self.parameters}

    @cached_property
    def verbs(self) -> frozenset[str]:
        """The stems of the verbs by which users asked for it."""
        return stems(" ".join(_WISH.findall(" ".join(self.workflow.wordings))))

    @property
    def subject(self) -> str | None:
        """The parameter that says what its last call acts on: the one that was looked up last."""
        acted_on = [name for name in _variables(self.calls[-1]) if name in self.parameters]
        looked_up = (name for call in reversed(self.calls[:-1]) for name in _variables(call) if name in acted_on)
        return next(looked_up, next(iter(acted_on), None))

    def fields(self, name: str) -> list[str]:
        """For a parameter that is a list of records, the fields that the call takes."""
        shape = self._shapes.get(name)
        return list(shape.value.fields) if isinstance(shape, q.Collect) and isinstance(shape.value, q.Record) else []

    def resumed(self, history: History) -> dict[str, Any]:
        """The parameters as the conversation's own latest reads set them."""
        found: dict[str, Any] = {}
        for step in self.calls:
            made = [call for call in history.calls if call.tool == step.tool and call.worked]
            if made and not step.writes and not (self.loop and step in self.loop.steps):
                given = ((value, made[-1].arguments.get(name)) for name, value in step.arguments.items())
                found |= {value.name: used for value, used in given if isinstance(value, q.Variable)}
        return {name: value for name, value in found.items() if name in self.parameters}

    def results(self, followed: Sequence[PastCall]) -> dict[str, Any]:
        """The variables that hold results, after these calls."""
        made = {call.tool: call for call in followed}
        return {step.into: made[step.tool].tree for step in self.calls if step.tool in made}


def writing_by(workflows: Sequence[w.Workflow], settings: InductionSettings | None = None) -> Writes:
    """Tells whether a call writes, where all that is known of its tool is how these workflows use it."""
    calls = [call for workflow in workflows for call in workflow.parts(w.UseTool)]
    readers = {call.tool for call in calls} - {call.tool for call in calls if call.writes}
    return Writes((), settings or InductionSettings(), readers)


def _variables(call: w.UseTool) -> list[str]:
    return [variable.name for value in call.arguments.values() for variable in value.parts(q.Variable)]


def _calls(steps: Sequence[w.WorkflowStep], library: Mapping[str, w.Workflow]) -> Iterator[w.UseTool]:
    """The calls that it always makes, those of its parts included, in order."""
    for step in steps:
        if isinstance(step, w.Each):
            yield from _calls(step.steps, library)
        elif isinstance(step, w.Call) and step.workflow in library:
            yield from _calls(library[step.workflow].steps, library)
        elif isinstance(step, w.UseTool):
            yield step
