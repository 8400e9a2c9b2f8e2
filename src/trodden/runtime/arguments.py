"""Checks a caller's arguments against a workflow's parameters."""

import re
from collections.abc import Mapping
from typing import Any

from trodden.core.evaluate import Unresolved
from trodden.core.transforms import split_list
from trodden.core.workflow import Parameter, Workflow
from trodden.text.values import FORMS, read_number
from trodden.text.words import folded, spelled


def checked(workflow: Workflow, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """A value of its own type for each parameter, and None for an optional one that was left out."""
    names = [parameter.name for parameter in workflow.parameters]
    if unknown := sorted(set(arguments) - set(names)):
        raise Unresolved(f"{workflow.name} has no parameter {unknown[0]}. It takes: {', '.join(names) or 'none'}.")
    return {parameter.name: converted(parameter, arguments.get(parameter.name)) for parameter in workflow.parameters}


def converted(parameter: Parameter, value: Any) -> Any:
    if value is None or value == "":
        if parameter.required:
            raise Unresolved(f"No {parameter.name} was given. Give it and run again.")
        return None
    if parameter.type == "list":
        return list(value) if isinstance(value, list | tuple) else split_list(spelled(value))
    text = value.isoformat() if hasattr(value, "isoformat") else spelled(value)
    if parameter.choices and folded(text) not in map(folded, parameter.choices):
        raise Unresolved(f"The {parameter.name} must be one of: {', '.join(parameter.choices)}.")
    if parameter.type in ("integer", "number"):
        number = read_number(text) if re.fullmatch(r"[-−+]?[\d.,]+(st|nd|rd|th)?|[^\W\d]+", text) else None
        if number is not None and (number == int(number) or parameter.type == "number"):
            return int(number) if number == int(number) else number
    elif parameter.type == "text":
        return value if isinstance(value, dict | list | bool) else text
    elif re.fullmatch(FORMS[parameter.type], text.strip()):
        return text
    article = "an" if parameter.type == "integer" else "a"
    raise Unresolved(f"The {parameter.name} must be {article} {parameter.type}.")
