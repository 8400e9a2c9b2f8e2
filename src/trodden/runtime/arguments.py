"""Checks a caller's arguments against a workflow's parameters."""

from collections.abc import Mapping
from typing import Any

from trodden.core.evaluate import Unresolved
from trodden.core.workflow import Workflow
from trodden.matching.values import converted


def checked(workflow: Workflow, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """A value of its own type for each parameter, and None for an optional one that was left out."""
    names = [parameter.name for parameter in workflow.parameters]
    if unknown := sorted(set(arguments) - set(names)):
        raise Unresolved(f"{workflow.name} has no parameter {unknown[0]}. It takes: {', '.join(names) or 'none'}.")
    return {parameter.name: converted(parameter, arguments.get(parameter.name)) for parameter in workflow.parameters}
