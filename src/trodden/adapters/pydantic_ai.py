"""The memory for a Pydantic AI agent, as a capability."""

import asyncio
from dataclasses import replace
from typing import Any

from trodden.adapters import needing
from trodden.adapters.pilot import Answer, Briefing, Call, Pilot
from trodden.core.trajectory import Tool
from trodden.serving.memory import Memory

with needing("pydantic-ai"):
    from pydantic_ai import InstructionPart, ModelResponse, RunContext, TextPart, ToolCallPart, ToolDefinition
    from pydantic_ai.capabilities import AbstractCapability
    from pydantic_ai.exceptions import ToolFailed
    from pydantic_ai.models import ModelRequestContext


class TroddenCapability(AbstractCapability[Any]):
    """`Agent(model, tools=…, capabilities=[TroddenCapability(memory)])`. The options are those of `Pilot`."""

    def __init__(self, memory: Memory, **options: Any) -> None:
        super().__init__()
        self._pilot = Pilot(memory, **options)

    @classmethod
    def get_serialization_name(cls) -> None:
        """A memory cannot be written in an agent's spec."""

    async def wrap_model_request(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, handler: Any
    ) -> ModelResponse:
        messages, parameters = list(request_context.messages), request_context.model_request_parameters
        tools, own = list(map(_tool, parameters.function_tools)), parameters.instruction_parts or []
        takes_text = parameters.allow_text_output and parameters.output_object is None
        match await asyncio.to_thread(self._pilot.turn, messages, tools, takes_text):
            case Call(id, name, arguments):
                response = ModelResponse([ToolCallPart(name, arguments, id)], model_name="trodden")
            case Answer(text):
                response = ModelResponse([TextPart(text)], model_name="trodden")
            case Briefing(text):
                if text:
                    parts = [*own, InstructionPart(text, dynamic=True)]
                    request_context.model_request_parameters = replace(parameters, instruction_parts=parts)
                response = await handler(request_context)
        await asyncio.to_thread(self._pilot.record, messages, [response], InstructionPart.join(own), tools)
        return response

    async def before_tool_execute(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: ToolDefinition, args: dict[str, Any]
    ) -> dict[str, Any]:
        if why := self._pilot.refusal(ctx.messages, call.tool_call_id, _tool(tool_def), call.args_as_dict()):
            raise ToolFailed(why)
        return args


def _tool(tool: ToolDefinition) -> Tool:
    return Tool(tool.name, tool.description or "", tool.parameters_json_schema)
