"""The tool objects of agent frameworks, as functions. No framework is imported before one of its tools is met."""

import json
import uuid
from collections.abc import Awaitable, Callable
from contextvars import copy_context
from copy import copy
from dataclasses import dataclass
from typing import Any

from pydantic_core import to_jsonable_python

from trodden.runtime.flow import Slow

Arguments = dict[str, Any]


@dataclass
class FrameworkTool:
    name: str
    description: str
    schema: dict[str, Any]
    call_async: Callable[[Arguments], Awaitable[Any]]
    call: Callable[[Arguments], Any] | None = None  # where it has a sync form
    is_guarded: bool = False  # by an approval, a guardrail or a condition, which a direct call would go round

    def __post_init__(self) -> None:
        self.__name__ = self.name

    def __call__(self, /, **arguments: Any) -> Any:
        if self.call:
            return self.call(arguments)
        import asyncio
        from concurrent.futures import ThreadPoolExecutor

        async def call() -> Any:
            return await self.call_async(arguments)

        with ThreadPoolExecutor(1) as pool:  # this thread may have an event loop already, as under Playwright
            return pool.submit(copy_context().run, asyncio.run, call()).result()

    def deferred(self, /, **arguments: Any) -> Slow:
        """The call, for a sync or an async driver to make."""
        return Slow(lambda: self(**arguments), lambda: self.call_async(arguments))


def adopted(tool: Any, context: Any) -> FrameworkTool | None:
    """None if it is no framework's function tool."""
    kinds = (f"{kind.__module__.partition('.')[0]}.{kind.__name__}" for kind in type(tool).__mro__)
    return next((_ADOPTERS[kind](tool, context) for kind in kinds if kind in _ADOPTERS), None)


def _of_openai_agents(tool: Any, context: Any) -> FrameworkTool:
    from agents.tool import invoke_function_tool, set_function_tool_failure_error_function
    from agents.tool_context import ToolContext

    raising = set_function_tool_failure_error_function(copy(tool), None)  # else an error comes back as a result
    raising.timeout_behavior = "raise_exception"

    async def call(arguments: Arguments) -> Any:
        text = json.dumps(arguments)
        within = ToolContext(context, tool_name=tool.name, tool_call_id=uuid.uuid4().hex, tool_arguments=text)
        return _plain(await invoke_function_tool(function_tool=raising, context=within, arguments=text))

    checks = tool.needs_approval, tool.tool_input_guardrails, tool.tool_output_guardrails, tool.is_enabled is not True
    return FrameworkTool(tool.name, tool.description, tool.params_json_schema, call, is_guarded=any(checks))


def _of_pydantic_ai(tool: Any, context: Any) -> FrameworkTool:
    import asyncio

    from pydantic_ai import RunContext, RunUsage, ToolReturn
    from pydantic_ai.models.test import TestModel

    function = tool.function_schema

    async def call(arguments: Arguments) -> Any:
        within = RunContext(deps=context, model=TestModel(), usage=RunUsage(), tool_name=tool.name)  # it needs a model
        valid = function.validator.validate_json(json.dumps(arguments))
        result = await asyncio.wait_for(function.call(valid, within), tool.timeout)
        return _plain(result.return_value if isinstance(result, ToolReturn) else result)

    checks = tool.requires_approval, tool.args_validator, tool.prepare
    return FrameworkTool(tool.name, tool.description or "", function.json_schema, call, is_guarded=any(checks))


def _of_langchain(tool: Any, context: Any) -> FrameworkTool:
    from langchain_core.utils.function_calling import convert_to_openai_tool

    def asked(arguments: Arguments) -> Arguments:
        """As a tool call, the answer says whether the tool handled an error of its own."""
        return {"type": "tool_call", "name": tool.name, "args": arguments, "id": uuid.uuid4().hex}

    def answered(message: Any) -> Any:
        if message.status == "error":
            raise RuntimeError(message.text)
        return message.content

    def call(arguments: Arguments) -> Any:
        return answered(tool.invoke(asked(arguments)))

    async def call_async(arguments: Arguments) -> Any:
        return answered(await tool.ainvoke(asked(arguments)))

    schema, has_sync_form = convert_to_openai_tool(tool)["function"]["parameters"], getattr(tool, "func", True)
    return FrameworkTool(tool.name, tool.description, schema, call_async, call if has_sync_form else None)


def _plain(result: Any) -> Any:
    return to_jsonable_python(result, fallback=str)


_ADOPTERS = {
    "agents.FunctionTool": _of_openai_agents,
    "pydantic_ai.Tool": _of_pydantic_ai,
    "langchain_core.BaseTool": _of_langchain,
}
