"""Checks a caller's arguments against a workflow's parameters."""

from collections.abc import Mapping
from typing import Any

from trodden.core import query as q
from trodden.core.evaluate import Unresolved
from trodden.core.workflow import Workflow
from trodden.matching.values import converted
from trodden.text.values import read_date


def checked(workflow: Workflow, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """A value of its own type for each parameter, and None for an optional one that was left out."""
    names = [parameter.name for parameter in workflow.parameters]
    if unknown := sorted(set(arguments) - set(names)):
        raise Unresolved(f"{workflow.name} has no parameter {unknown[0]}. It takes: {', '.join(names) or 'none'}.")
    values = {each.name: converted(each, arguments.get(each.name)) for each in workflow.parameters}
    for name in (each.name for each in workflow.parameters if each.type == "date" and values[each.name]):
        variable = q.Variable(name=name)
        is_passed_on = variable in workflow.parts(q.Variable) and all(
            day.of != variable for day in workflow.parts(q.Day)
        )
        if is_passed_on and not read_date(values[name]):  # no step would work out which day "tomorrow" is
            raise Unresolved(f"The {name} must be a whole date, such as 2026-03-02.")
    return values
