"""Each real framework behind one interface, with a scripted model. A script tests plumbing, and nothing of quality.

A reply in a script is an answer's text, or a tool's name with its arguments.
"""

import asyncio
import itertools
import json
from dataclasses import dataclass, field

from pydantic import BaseModel

POLICY = "You work at the lending desk."
IDS = (f"call_{number}" for number in itertools.count())


class Verdict(BaseModel):
    weeks: int


@dataclass
class Framework:
    functions: list
    memory: object
    options: dict = field(default_factory=dict)
    needs_approval: str = ""  # a tool's name
    typed: bool = False  # the answer is a Verdict
    script: list = field(default_factory=list)
    systems: list = field(default_factory=list)  # what the model was told, at each of its turns
    inputs: list = field(default_factory=list)
    history: list = field(default_factory=list)

    def will(self, *replies):
        self.script.extend(replies)
        return self

    def reply(self, system, messages):
        self.systems.append(system or "")
        self.inputs.append(str(messages))
        return self.script.pop(0)


class OpenAIAgents(Framework):
    def tool(self, function, guarded=False):
        from agents import function_tool

        return function_tool(function, needs_approval=guarded)

    def ask(self, text, streamed=False, approve=None):
        from agents import Agent, Runner
        from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call

        from trodden.adapters.openai_agents import with_memory

        def respond(call):
            reply = self.reply(call.system_instructions, call.input)
            if isinstance(reply, tuple):
                return [function_call(*reply, call_id=next(IDS))]
            return [assistant_message(reply if isinstance(reply, str) else json.dumps(reply))]

        tools = [self.tool(each, each.__name__ == self.needs_approval) for each in self.functions]
        model = ScriptedModel([ModelStep.respond(respond) for _ in self.script])
        plain = Agent(
            "desk", instructions=POLICY, tools=tools, model=model, output_type=Verdict if self.typed else None
        )
        agent = with_memory(plain, self.memory, **self.options)

        async def run():
            asked = [*self.history, {"role": "user", "content": text}]
            if streamed:
                result = Runner.run_streamed(agent, asked)
                self.events = [event async for event in result.stream_events()]
                return result
            result = await Runner.run(agent, asked)
            if result.interruptions:
                state = result.to_state()
                (state.approve if approve() else state.reject)(result.interruptions[0])
                return await Runner.run(agent, state)
            return result

        result = asyncio.run(run())
        self.history = result.to_input_list()
        return result.final_output


class PydanticAI(Framework):
    def tool(self, function, guarded=False):
        from pydantic_ai import Tool

        return Tool(function, requires_approval=guarded)

    def ask(self, text, streamed=False, approve=None):
        from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults, ModelResponse, TextPart, ToolCallPart
        from pydantic_ai.models.function import DeltaToolCall, FunctionModel

        from trodden.adapters.pydantic_ai import TroddenCapability

        def respond(messages, info):
            reply = self.reply(info.instructions, messages)
            reply = (info.output_tools[0].name, reply) if isinstance(reply, dict) else reply
            return ModelResponse([TextPart(reply) if isinstance(reply, str) else ToolCallPart(*reply, next(IDS))])

        async def stream(messages, info):
            (part,) = respond(messages, info).parts
            if isinstance(part, TextPart):
                yield part.content
            else:
                yield {0: DeltaToolCall(part.tool_name, part.args_as_json_str(), tool_call_id=part.tool_call_id)}

        agent = Agent(
            FunctionModel(respond, stream_function=stream),
            instructions=POLICY,
            tools=[self.tool(each, each.__name__ == self.needs_approval) for each in self.functions],
            output_type=[Verdict if self.typed else str, DeferredToolRequests],
            capabilities=[TroddenCapability(self.memory, **self.options)],
        )

        async def run():
            if streamed:
                async with agent.run_stream(text, message_history=self.history) as result:
                    return await result.get_output(), result.all_messages()
            result = await agent.run(text, message_history=self.history)
            if isinstance(result.output, DeferredToolRequests):
                decided = DeferredToolResults(approvals={result.output.approvals[0].tool_call_id: approve()})
                result = await agent.run(message_history=result.all_messages(), deferred_tool_results=decided)
            return result.output, result.all_messages()

        output, self.history = asyncio.run(run())
        return output


class LangChain(Framework):
    def tool(self, function, guarded=False):
        from langchain_core.tools import tool

        return tool(function)

    def ask(self, text, streamed=False, approve=None):
        from langchain.agents import create_agent
        from langchain.agents.middleware import HumanInTheLoopMiddleware
        from langchain_core.language_models import BaseChatModel
        from langchain_core.messages import AIMessage
        from langchain_core.outputs import ChatGeneration, ChatResult
        from langgraph.checkpoint.memory import InMemorySaver
        from langgraph.types import Command

        from trodden.adapters.langchain import TroddenMiddleware

        class Scripted(BaseChatModel):
            _llm_type = property(lambda _: "scripted")

            def bind_tools(model, *_, **__):
                return model

            def _generate(model, messages, *_, **__):
                reply = self.reply(messages[0].text, messages[1:])
                reply = ("Verdict", reply) if isinstance(reply, dict) else reply
                calls = [] if isinstance(reply, str) else [{"name": reply[0], "args": reply[1], "id": next(IDS)}]
                return ChatResult(
                    generations=[ChatGeneration(message=AIMessage("" if calls else reply, tool_calls=calls))]
                )

        approving = [HumanInTheLoopMiddleware({self.needs_approval: True})] if self.needs_approval else []
        agent = create_agent(
            Scripted(),
            list(map(self.tool, self.functions)),
            system_prompt=POLICY,
            response_format=Verdict if self.typed else None,
            middleware=[TroddenMiddleware(self.memory, **self.options), *approving],
            checkpointer=InMemorySaver(),
        )
        asked, thread = {"messages": [*self.history, ("user", text)]}, {"configurable": {"thread_id": "1"}}

        async def stream():
            return [state async for state in agent.astream(asked, thread, stream_mode="values")][-1]

        state = asyncio.run(stream()) if streamed else agent.invoke(asked, thread)
        if "__interrupt__" in state:
            state = agent.invoke(
                Command(resume={"decisions": [{"type": "approve" if approve() else "reject"}]}), thread
            )
        self.history = state["messages"]
        return state["structured_response"] if self.typed else self.history[-1].text


FRAMEWORKS = [OpenAIAgents, PydanticAI, LangChain]
