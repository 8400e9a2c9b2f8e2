"""The memory for an agent of the OpenAI Agents SDK, as a wrapper of its model."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from functools import cached_property
from typing import Any, TypeVar

from trodden.adapters import needing
from trodden.adapters.pilot import Answer, Briefing, Call, Pilot
from trodden.core.errors import TroddenError
from trodden.core.trajectory import Tool
from trodden.serving.conversation.history import History, messages_of
from trodden.serving.memory import Memory

with needing("openai-agents"):
    from agents import Agent, FunctionTool, ItemHelpers, Model, ModelResponse, MultiProvider, Usage
    from agents.models.fake_id import FAKE_RESPONSES_ID
    from openai.types import responses

T = TypeVar("T")
TRIES = 3  # for a reply that repeats no write


def with_memory(agent: Agent[T], memory: Memory, **options: Any) -> Agent[T]:
    """A copy of the agent, to be run like any other. The options are those of `Pilot`."""
    return agent.clone(model=_Piloted(agent.model, Pilot(memory, **options)), model_settings=agent.model_settings)


class _Piloted(Model):
    def __init__(self, model: str | Model | None, pilot: Pilot) -> None:
        self._given, self._pilot = model, pilot

    @cached_property
    def _model(self) -> Model:
        return self._given if isinstance(self._given, Model) else MultiProvider().get_model(self._given)

    async def get_response(self, *given: Any, **named: Any) -> ModelResponse:
        turn = _Turn(self._pilot, dict(zip(_ARGUMENTS, given, strict=False)) | named)
        return await self._whole(turn, await turn.move())

    async def stream_response(self, *given: Any, **named: Any) -> AsyncIterator[Any]:
        turn = _Turn(self._pilot, dict(zip(_ARGUMENTS, given, strict=False)) | named)
        move = await turn.move()
        if isinstance(move, Briefing) and not self._pilot.written(turn.items):
            async for event in self._model.stream_response(**turn.briefed(move)):
                if isinstance(event, responses.ResponseCompletedEvent):
                    await turn.record(event.response.output)
                yield event
        else:  # a reply that may have to be asked for again cannot be shown as it comes
            for event in _events(await self._whole(turn, move)):
                yield event

    async def _whole(self, turn: "_Turn", move: Call | Answer | Briefing) -> ModelResponse:
        response = (
            await self._ask(turn, move) if isinstance(move, Briefing) else ModelResponse([_item(move)], Usage(), None)
        )
        await turn.record(response.output)
        return response

    async def _ask(self, turn: "_Turn", briefing: Briefing) -> ModelResponse:
        """A reply that repeats a write never reaches the runner, whatever kind of tool it calls."""
        spent = Usage()
        for _ in range(TRIES):
            response = await self._model.get_response(**turn.briefed(briefing))
            if not (why := turn.refusal(response.output)):
                if spent.requests or spent.total_tokens:
                    response.usage.add(spent)
                return response
            spent.add(response.usage)
            briefing = Briefing(f"{briefing.text}\n\nYour last reply was set aside. {why}")
        raise TroddenError(f"The model asked {TRIES} times to repeat a write that a workflow made. Ask the user.")

    def get_retry_advice(self, request: Any) -> Any:
        return self._model.get_retry_advice(request)

    async def close(self) -> None:
        if "_model" in vars(self):
            await self._model.close()

    async def _cleanup_on_run_end(self, owner: object) -> None:
        if "_model" in vars(self):
            await self._model._cleanup_on_run_end(owner)


_ARGUMENTS = ("system_instructions", "input", "model_settings", "tools", "output_schema", "handoffs", "tracing")


class _Turn:
    """One request to the model."""

    def __init__(self, pilot: Pilot, request: dict[str, Any]) -> None:
        self._pilot, self._request = pilot, request
        self.items = ItemHelpers.input_to_new_input_list(request["input"])
        functions = (tool for tool in request["tools"] if isinstance(tool, FunctionTool))
        self._tools = {tool.name: Tool(tool.name, tool.description, tool.params_json_schema) for tool in functions}
        self._tools |= {each.tool_name: Tool(each.tool_name, each.tool_description) for each in request["handoffs"]}

    async def move(self) -> Call | Answer | Briefing:
        request = self._request
        if request.get("previous_response_id") or request.get("conversation_id"):  # we see only its newest items
            return await asyncio.to_thread(self._pilot.briefing, self.items)
        takes_text = request["output_schema"] is None or request["output_schema"].is_plain_text()
        return await asyncio.to_thread(self._pilot.turn, self.items, list(self._tools.values()), takes_text)

    def briefed(self, briefing: Briefing) -> dict[str, Any]:
        return self._request | {"system_instructions": briefing.after(self._request["system_instructions"]) or None}

    def refusal(self, output: list[Any]) -> str:
        calls = (call for call in History(messages_of(output)).calls if call.tool in self._tools)
        whys = (self._pilot.refusal(self.items, call.id, self._tools[call.tool], call.arguments) for call in calls)
        return next(filter(None, whys), "")

    async def record(self, output: list[Any]) -> None:
        system, tools = self._request["system_instructions"], list(self._tools.values())
        await asyncio.to_thread(self._pilot.record, self.items, output, system, tools)


def _item(move: Call | Answer) -> Any:
    if isinstance(move, Call):
        arguments = json.dumps(move.arguments, ensure_ascii=False)
        return responses.ResponseFunctionToolCall(
            id=FAKE_RESPONSES_ID, type="function_call", call_id=move.id, name=move.tool, arguments=arguments
        )
    text = responses.ResponseOutputText(type="output_text", text=move.text, annotations=[])
    return responses.ResponseOutputMessage(
        id=FAKE_RESPONSES_ID, type="message", role="assistant", status="completed", content=[text]
    )


def _events(whole: ModelResponse) -> list[Any]:
    """A finished reply as a stream."""
    events: list[Any] = []
    for place, item in enumerate(whole.output):
        if text := ItemHelpers.extract_last_text(item):
            events.append(
                responses.ResponseTextDeltaEvent(
                    type="response.output_text.delta",
                    delta=text,
                    item_id=FAKE_RESPONSES_ID,
                    output_index=place,
                    content_index=0,
                    logprobs=[],
                    sequence_number=len(events),
                )
            )
    counts = ("input_tokens", "input_tokens_details", "output_tokens", "output_tokens_details", "total_tokens")
    response = responses.Response(
        id=whole.response_id or FAKE_RESPONSES_ID,
        object="response",
        status="completed",
        created_at=time.time(),
        model="trodden",
        output=whole.output,
        usage=responses.ResponseUsage(**{name: getattr(whole.usage, name) for name in counts}),
        tools=[],
        tool_choice="auto",
        parallel_tool_calls=False,
    )
    last = responses.ResponseCompletedEvent(type="response.completed", response=response, sequence_number=len(events))
    return [*events, last]
