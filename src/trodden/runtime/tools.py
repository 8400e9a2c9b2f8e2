"""A set of Python functions, or of an agent framework's tools, as a world."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from pydantic import PydanticUserError, TypeAdapter

from trodden.core.errors import UsageError
from trodden.core.trajectory import Tool
from trodden.core.tree import decoded
from trodden.runtime.flow import Flow
from trodden.runtime.frameworks import FrameworkTool, adopted
from trodden.runtime.world import Action, Failed, World
from trodden.safety.results import failure_in


class Tools(World):
    """Tools by name, or a list of them. Each is called with keyword arguments, and one that raises has failed.

    A tool is a function, sync or async, or a tool of the OpenAI Agents SDK, Pydantic AI or LangChain.
    `context` is what such a tool gets as its `context` or its `deps`.
    """

    def __init__(self, functions: Mapping[str, Any] | Iterable[Any], context: Any = None) -> None:
        named = functions.items() if isinstance(functions, Mapping) else ((None, each) for each in functions)
        self.functions: dict[str, Callable[..., Any]] = {}
        for name, given in named:
            function = adopted(given, context) or given
            name = name or getattr(function, "__name__", None)
            if not (name and callable(function)):
                raise UsageError(f"A {type(given).__name__} is no named function. Give tools as {{name: function}}.")
            if name in self.functions:
                raise UsageError(f"Two tools are named {name}. Give them as {{name: function}}.")
            self.functions[name] = function

    def perform(self, action: Action) -> Flow[Any]:
        if action.kind != "call":
            raise Failed("This workflow works on a page or in a window. Give it a Browser or a Desktop.")
        if (function := self.functions.get(action.name)) is None:
            raise Failed(f"There is no tool named {action.name}. Add it to Tools.")
        if isinstance(function, FrameworkTool):
            if function.is_guarded:
                raise Failed(f"{action.name} has checks that only its framework can make. Use the agent's adapter.")
            function = function.deferred
        try:
            result = decoded((yield function(**action.arguments)))
        except Exception as error:
            unsure = " It may have taken effect, so it was not repeated." if action.writes else ""
            raise Failed(f"{action.name} failed: {type(error).__name__}: {str(error).rstrip('.')}.{unsure}") from error
        if reported := failure_in(result, action.writes):
            raise Failed(f"{action.name} failed: {reported.rstrip('.')}.")
        return result


def described(name: str, function: Any) -> Tool:
    """By its own schema, else by its docstring and annotations."""
    if isinstance(function, FrameworkTool):
        return Tool(name, function.description, function.schema)
    try:
        schema = TypeAdapter(function).json_schema()
    except (PydanticUserError, NameError, TypeError, ValueError):  # its annotations have no form in JSON Schema
        schema = {}
    return Tool(name, inspect.getdoc(function) or "", schema)
