"""What can be wrong with a written workflow that has the right form."""

import re
from collections.abc import Iterator, Sequence

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.core.facts import FACTS
from trodden.core.transforms import TRANSFORMS
from trodden.text.wording import pieces

Faults = Iterator[tuple[str, str]]  # the text in the file that is at fault; the cause and the remedy


def faults_of(workflow: w.Workflow, later: Sequence[w.Workflow]) -> Faults:
    """`later` are those after it in its file, which it may call."""
    if not re.fullmatch(r"\w[\w-]{0,99}", workflow.name):
        yield workflow.name, "a name has only letters, digits, - and _. Choose another"
    if workflow.guide or not workflow.steps:
        yield "steps", "a workflow needs steps, and a guide cannot be written. Add a step"
    yield from _of_names(workflow)
    for part in workflow.parts(q.Data):
        match part:
            case q.Match() if part.fact not in FACTS:
                yield part.fact, f"there is no fact `{part.fact}`. Choose one of: {', '.join(FACTS)}"
            case q.Transform() if part.name not in TRANSFORMS:
                yield part.name, f"there is no transform `{part.name}`. Choose one of: {', '.join(TRANSFORMS)}"
            case q.Statement() if len(part.pieces) != len(part.holes) + 1:
                yield "holes", "a statement has one more piece than holes. Add a piece, which may be empty"
            case w.Each() | w.Until() if not part.steps:
                yield part.do, "a loop needs steps. Add one"
            case w.Act() if part.action not in ("navigate", "reload", "press") and not part.target:
                yield part.action, f"`{part.action}` needs a target. Add one"
            case w.Call() if part.workflow not in [each.name for each in later if each.app == workflow.app]:
                yield part.workflow, f"the app has no `{part.workflow}` further down in this file. Add it after ---"
            case w.Parameter():
                try:
                    re.compile(part.pattern)
                except re.error as error:
                    yield part.pattern, f"the pattern is no regular expression ({error}). Correct it"


def _of_names(workflow: w.Workflow) -> Faults:
    parameters, parts = {each.name for each in workflow.parameters}, list(workflow.parts(q.Data))
    known = parameters | {q.PAGE} | {vars(part).get(field) for part in parts for field in ("into", "item")}
    used = {part.name: f"${part.name}" for part in parts if isinstance(part, q.Variable)}
    used |= {part.source: part.source for part in parts if isinstance(part, q.Query)}
    used |= {part.name: part.name for part in parts if isinstance(part, q.Given)}
    for name in sorted(used.keys() - known):
        yield used[name], f"`{name}` is neither a parameter nor a step's `into`. Check its spelling"
    asked = " ".join(part.question for part in parts if isinstance(part, w.Ask))
    hands_over = any(isinstance(part, w.Open) for part in parts)  # the agent has the request, with all its values
    for name in sorted(name for name in parameters - used.keys() if f"{{{name}}}" not in asked and not hands_over):
        yield name, f"no step uses the parameter `{name}`, so a part of the request would be ignored. Use or remove it"
    for wording in workflow.wordings:
        for name in sorted({name for _, name in pieces(wording) if name} - parameters):
            yield wording, f"`{name}` in this wording is no parameter. Add it to `parameters`"
