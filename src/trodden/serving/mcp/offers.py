"""Workflows as typed tools."""

import re
from collections.abc import Collection
from typing import Any

from mcp.types import Tool, ToolAnnotations

from trodden.core.hashing import digest
from trodden.core.query import Constant, Query
from trodden.core.windows import PROGRAM
from trodden.core.workflow import Act, Parameter, UseTool, Workflow
from trodden.serving.outline import Library, sentence
from trodden.serving.procedure import callees, layout, one_line, sections

_TYPES: dict[str, dict[str, Any]] = {
    "text": {"type": "string"},
    "integer": {"type": "integer"},
    "number": {"type": "number"},
    "date": {"type": "string", "description": "A date, such as 2025-12-31."},
    "time": {"type": "string", "description": "A time of day, such as 14:30."},
    "duration": {"type": "string", "description": "A length of time, such as 30 minutes."},
    "comparison": {"type": "string", "description": "Such as: more than, less than, at least."},
    "list": {"type": "array", "items": {"type": "string"}},
}
_DESCRIBING = ("Use it for requests like", "Use it when", "Do not use it when", "The result is")


def upstream_name(recorded: str, offered: Collection[str]) -> str | None:
    """Some agents record a server's tool as mcp__server__tool."""
    names = (recorded, re.sub(r"^mcp__.+?__", "", recorded))
    return next((name for name in names if name in offered), None)


def tools_needed(workflow: Workflow, library: Library) -> set[str]:
    return {step.tool for each in (workflow, *callees(workflow, library)) for step in each.parts(UseTool)}


def needs_page(workflow: Workflow, library: Library) -> bool:
    return any(any(each.parts(Act)) for each in (workflow, *callees(workflow, library)))


def program_of(workflow: Workflow) -> str | None:
    """The desktop program that it works in."""
    queries = (query for query in workflow.parts(Query) if Constant(value=PROGRAM) in query.parts(Constant))
    names = (
        each for query in queries for match in query.where if match.fact == "name" for each in match.parts(Constant)
    )
    return next((str(name.value) for name in names), None)


def tool_name(name: str, reserved: Collection[str]) -> str:
    plain = re.sub(r"[^A-Za-z0-9_-]", "", name)[:64]
    if plain != name or name in reserved:  # models take no other names for tools
        return f"{plain[:55].strip('-_') or 'workflow'}-{digest(name)[:8]}"
    return name


def as_tool(workflow: Workflow, library: Library, reserved: Collection[str]) -> Tool:
    about = [layout(section) for section in sections(workflow, library) if section.title in _DESCRIBING]
    return Tool(
        name=tool_name(workflow.name, reserved),
        title=workflow.name,
        description="\n".join([one_line(f"{sentence(workflow.goal)} For {workflow.app}."), *about]),
        input_schema={
            "type": "object",
            "properties": {parameter.name: _property(parameter) for parameter in workflow.parameters},
            "required": [parameter.name for parameter in workflow.parameters if parameter.required],
            "additionalProperties": False,
        },
        annotations=ToolAnnotations(read_only_hint=not any(e.writes for e in (workflow, *callees(workflow, library)))),
    )


def _property(parameter: Parameter) -> dict[str, Any]:
    choices = {"enum": list(parameter.choices)} if parameter.choices and parameter.type == "text" else {}
    return _TYPES[parameter.type] | choices | ({"writeOnly": True} if parameter.secret else {})
