"""Makes a call that was written for an earlier form of a workflow."""

from collections.abc import Mapping
from typing import Any

from trodden.core.errors import TroddenError
from trodden.core.evidence import FormerCall
from trodden.core.workflow import Parameter, Workflow
from trodden.matching.values import bare, converted, has_type
from trodden.text.values import read_number
from trodden.text.words import spelled


def as_of_today(former: FormerCall, workflow: Workflow, given: Mapping[str, Any]) -> tuple[Workflow, dict[str, Any]]:
    arguments: dict[str, Any] = dict(former.implied)
    for name, value in given.items():
        if (built_in := former.fixed.get(name)) is None:
            arguments[former.renamed.get(name, name)] = value
        elif built_in and value is not None and bare(spelled(value)) not in map(bare, built_in):
            raise TroddenError(f"{workflow.name} now works only where the {name} is {' or '.join(built_in)}.")
    parameters = []
    for parameter in workflow.parameters:
        way, value = former.read_as.get(parameter.name), arguments.get(parameter.name)
        if way and isinstance(value, str) and value:
            if way == "number" and not has_type(parameter, value) and (number := read_number(value)) is not None:
                arguments[parameter.name] = number
            elif way == "text" and not _keeps(parameter, value):
                parameter = parameter.but(type="text", choices=())
        parameters.append(parameter)
    return workflow.but(parameters=tuple(parameters)), arguments


def _keeps(parameter: Parameter, text: str) -> bool:
    """As a number, "007" would lose its zeros."""
    return has_type(parameter, text) and (
        parameter.type not in ("integer", "number") or spelled(converted(parameter, text)) == text
    )
