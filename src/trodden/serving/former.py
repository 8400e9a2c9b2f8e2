"""Makes a call that was written for an earlier form of a workflow."""

from collections import ChainMap
from collections.abc import Mapping
from typing import Any

from trodden.core.errors import TroddenError
from trodden.core.evidence import FormerCall
from trodden.core.query import Lookup, Variable
from trodden.core.workflow import Call, Parameter, Workflow
from trodden.matching.values import bare, converted, has_type
from trodden.text.values import read_number
from trodden.text.words import folded, spelled


def as_of_today(
    former: FormerCall, workflow: Workflow, given: Mapping[str, Any], library: Mapping[str, Workflow]
) -> tuple[Workflow, dict[str, Any], Mapping[str, Workflow]]:
    """The workflow, the arguments and the library to run it with."""
    arguments: dict[str, Any] = dict(former.implied)
    for name, value in given.items():
        if (built_in := former.fixed.get(name)) is None:
            arguments[former.renamed.get(name, name)] = value
        elif built_in and value is not None and bare(spelled(value)) not in map(bare, built_in):
            raise TroddenError(f"{workflow.name} now works only where the {name} is {' or '.join(built_in)}.")
    parts: dict[str, Workflow] = {}
    for parameter in workflow.parameters:
        way, value = former.read_as.get(parameter.name), arguments.get(parameter.name)
        if way and isinstance(value, str) and value:
            if way == "number" and not has_type(parameter, value) and (number := read_number(value)) is not None:
                arguments[parameter.name] = number
            elif way == "text" and not _keeps(parameter, value):
                workflow = _taking(workflow, parameter.name, value, library, parts)
    return workflow, arguments, ChainMap(parts, library) if parts else library  # type: ignore[arg-type]


def _taking(
    workflow: Workflow, name: str, text: str, library: Mapping[str, Workflow], parts: dict[str, Workflow]
) -> Workflow:
    """A copy whose parameter takes this text as it is. `parts` gets such copies of those that it passes it to."""
    variable = Variable(name=name)
    for call in workflow.parts(Call):
        for own, value in call.arguments.items():
            if value == variable and (part := parts.get(call.workflow) or library.get(call.workflow)):
                parts[call.workflow] = _taking(part, own, text, library, parts)

    def widened(part: Any) -> Any:
        if isinstance(part, Lookup) and part.of == variable:
            only_respells = all(bare(key) == bare(spelled(term)) for key, term in part.pairs.items())
            return part.but(pairs={folded(text): text} | part.pairs) if only_respells else part
        return part

    parameters = tuple(each.but(type="text", choices=()) if each.name == name else each for each in workflow.parameters)
    return workflow.rewritten(widened).but(parameters=parameters)


def _keeps(parameter: Parameter, text: str) -> bool:
    """As a number, "007" would lose its zeros."""
    return has_type(parameter, text) and (
        parameter.type not in ("integer", "number") or spelled(converted(parameter, text)) == text
    )
