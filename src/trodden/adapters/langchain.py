"""The memory for LangChain's `create_agent`, as middleware."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from trodden.adapters import needing
from trodden.adapters.pilot import Answer, Briefing, Call, Pilot
from trodden.core.trajectory import Tool
from trodden.serving.memory import Memory

with needing("langchain"):
    from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse, ToolCallRequest
    from langchain_core.messages import AIMessage, SystemMessage, ToolMessage
    from langchain_core.tools import BaseTool
    from langchain_core.utils.function_calling import convert_to_openai_tool

Request = ModelRequest[Any]
Response = ModelResponse[Any]


class TroddenMiddleware(AgentMiddleware[Any, Any, Any]):
    """`create_agent(model, tools, middleware=[TroddenMiddleware(memory)])`. The options are those of `Pilot`."""

    def __init__(self, memory: Memory, **options: Any) -> None:
        self._pilot = Pilot(memory, **options)

    def wrap_model_call(self, request: Request, handler: Callable[[Request], Response]) -> Response:
        turn = self._turn(request)
        return self._recorded(request, turn if isinstance(turn, ModelResponse) else handler(turn))

    async def awrap_model_call(self, request: Request, handler: Callable[[Request], Awaitable[Response]]) -> Response:
        turn = await asyncio.to_thread(self._turn, request)
        response = turn if isinstance(turn, ModelResponse) else await handler(turn)
        return await asyncio.to_thread(self._recorded, request, response)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        return self._refusal(request) or handler(request)

    async def awrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        return self._refusal(request) or await handler(request)

    def _turn(self, request: Request) -> Request | Response:
        """The workflow's reply, or the request to make of the model."""
        match self._pilot.turn(request.messages, _tools(request), takes_text=request.response_format is None):
            case Call(id, name, arguments):
                return ModelResponse([AIMessage("", tool_calls=[{"id": id, "name": name, "args": arguments}])])
            case Answer(text):
                return ModelResponse([AIMessage(text)])
            case Briefing(""):
                return request
            case briefing:
                own = request.system_message.content if request.system_message else ""
                blocks = [{"type": "text", "text": briefing.text}]
                content = briefing.after(own) if isinstance(own, str) else [*own, *blocks]
                return request.override(system_message=SystemMessage(content))

    def _recorded(self, request: Request, response: Response) -> Response:
        self._pilot.record(request.messages, response.result, request.system_prompt, _tools(request))
        return response

    def _refusal(self, request: ToolCallRequest) -> ToolMessage | None:
        call, messages = request.tool_call, request.state["messages"]
        if request.tool and (why := self._pilot.refusal(messages, call["id"], _tool(request.tool), call["args"])):
            return ToolMessage(why, tool_call_id=call["id"], name=call["name"], status="error")
        return None


def _tools(request: Request) -> list[Tool]:
    return [_tool(tool) for tool in request.tools if isinstance(tool, BaseTool)]


def _tool(tool: BaseTool) -> Tool:
    return Tool(tool.name, tool.description, convert_to_openai_tool(tool)["function"].get("parameters", {}))
