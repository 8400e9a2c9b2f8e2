"""What an agent can choose from: tools, actions on a page, workflows, and a few moves of its own."""

import copy
import inspect
import re
from collections.abc import Callable, Mapping
from typing import Any

from trodden.core.workflow import Parameter, Workflow
from trodden.llm import Option
from trodden.llm.schemas import Schema, record
from trodden.runtime.patches import Patch
from trodden.runtime.tools import described

_TEXT, _ELEMENT = {"type": "string"}, {"type": "integer"}
_TYPES: dict[str, Schema] = {
    "integer": {"type": "integer"},
    "number": {"type": "number"},
    "list": {"type": "array", "items": _TEXT},
}

ON_A_PAGE = (
    Option("click", "Click the element with that [number].", record(element=_ELEMENT)),
    Option("type", "Replace the text of a field.", record(element=_ELEMENT, text=_TEXT)),
    Option("select", "Choose the option with that text.", record(element=_ELEMENT, text=_TEXT)),
    Option("press", "Press a key, such as Enter, in an element.", record(element=_ELEMENT, key=_TEXT)),
    Option("hover", "Rest the mouse on an element.", record(element=_ELEMENT)),
    Option("navigate", "Go to an address of this site.", record(url=_TEXT)),
)
FINISH = Option(
    "finish", "The task is done. Give the bare value that was asked for, or an empty one.", record(result=_TEXT)
)
STOP = Option("stop", "The task cannot or may not be done, or is ambiguous.", record(reason=_TEXT))
ASK = Option("ask", "Ask the user.", record(question=_TEXT))
REMEMBER = Option(
    "remember",
    "Patch the working memory. Each finding names its source: the number of the observation that shows it.",
    Patch.model_json_schema(),
)


def for_tool(name: str, function: Callable[..., Any]) -> Option:
    tool = described(name, function)
    schema = copy.deepcopy(tool.parameters)
    if schema.get("type") != "object":
        named = [
            p
            for p in inspect.signature(function).parameters.values()
            if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)
        ]
        required = [parameter.name for parameter in named if parameter.default is parameter.empty]
        schema = {"type": "object", "properties": {parameter.name: {} for parameter in named}, "required": required}
    for field in schema.get("properties", {}).values():
        field.pop("title", None)
    return Option(name, " ".join(tool.description.split()), schema)


def for_workflow(workflow: Workflow) -> Option:
    schema = record(**{parameter.name: _schema(parameter) for parameter in workflow.parameters})
    schema["required"] = [parameter.name for parameter in workflow.parameters if parameter.required]
    limits = "".join(f" Not when: {limit}" for limit in workflow.does_not_apply)
    return Option(workflow.name, f"A tested workflow. {workflow.goal}{limits}", schema)


def _schema(parameter: Parameter) -> Schema:
    return {"enum": list(parameter.choices)} if parameter.choices else _TYPES.get(parameter.type, _TEXT)


def renamed(option: Option, taken: Mapping[str, object]) -> Option:
    """Under a name that the API accepts, and that no other option has."""
    name = re.sub(r"[^A-Za-z0-9_-]+", "_", option.name)[:56] or "_"
    name = next(n for n in (name, *(f"{name}_{count}" for count in range(2, len(taken) + 3))) if n not in taken)
    return Option(name, option.description, option.parameters)
