"""A set of Python functions as a world."""

from collections.abc import Callable, Mapping
from typing import Any

from trodden.core.tree import decoded
from trodden.runtime.flow import Flow
from trodden.runtime.world import Action, Failed, World
from trodden.safety.results import failure_in


class Tools(World):
    """Functions by name, sync or async. Each is called with keyword arguments, and one that raises has failed."""

    def __init__(self, functions: Mapping[str, Callable[..., Any]]) -> None:
        self.functions = dict(functions)

    def perform(self, action: Action) -> Flow[Any]:
        if action.kind != "call":
            raise Failed("This workflow works on a page. Give it a Browser.")
        if action.name not in self.functions:
            raise Failed(f"There is no tool named {action.name}. Add it to Tools.")
        try:
            result = decoded((yield self.functions[action.name](**action.arguments)))
        except Exception as error:
            unsure = " It may have taken effect, so it was not repeated." if action.writes else ""
            raise Failed(f"{action.name} failed: {type(error).__name__}: {str(error).rstrip('.')}.{unsure}") from error
        if reported := failure_in(result, action.writes):
            raise Failed(f"{action.name} failed: {reported.rstrip('.')}.")
        return result
