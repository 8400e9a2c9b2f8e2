"""A step in a few words, for the working memory's plan."""

from collections.abc import Mapping
from typing import Any

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.core.phrases import phrase


def narrate(step: w.WorkflowStep, known: Mapping[str, Any], library: Mapping[str, w.Workflow]) -> str:
    match step:
        case w.Act(action="click", value=q.Constant(value=how), target=q.Query() as clicked):
            return f"{how}-click {phrase(clicked, known)}"
        case w.Act():
            value = phrase(step.value, known) if step.value and step.action != "check" else ""
            target = phrase(step.target, known) if step.target else ""
            return " ".join(filter(None, [step.action, value, "in" if value and target else "", target]))
        case w.UseTool():
            return f"call {step.tool}"
        case w.Call():
            return f"run {library[step.workflow].name}" if step.workflow in library else "run another workflow"
        case w.Note():
            return f"note {phrase(step.value, known)}"
        case w.If():
            return f"if {phrase(step.condition, known)}: " + ", ".join(narrate(s, known, library) for s in step.then)
        case w.Each():
            return f"go through {phrase(step.over, known)}"
        case w.Until():
            return f"go on until {phrase(step.condition, known)}"
        case w.Ask() | w.Open():
            return step.question
        case w.End():
            return f"end as {step.ending.replace('_', ' ')}"
