"""The server: tools to search, read and report on workflows, and to run those that its world can."""

import json
import sys
import uuid
from collections.abc import Awaitable, Callable, Iterable
from contextlib import AsyncExitStack
from dataclasses import asdict
from functools import partial
from importlib.metadata import version
from typing import Any, Literal

import anyio
import anyio.to_thread
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import NotificationOptions, Server
from mcp.server.stdio import stdio_server
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged
from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError

from trodden.core.errors import TroddenError
from trodden.core.evidence import at_least
from trodden.core.workflow import Workflow
from trodden.runtime import Browser, Outcome, World
from trodden.serving.mcp.offers import as_tool, needs_page, program_of, tool_name, tools_needed, upstream_name
from trodden.serving.mcp.worlds import Functions, Places, browser_page, upstream_tools
from trodden.serving.memory import Memory, Served, has_a_model, registry_of
from trodden.serving.procedure import callees, procedure
from trodden.serving.prompt import prompt_for

GUIDE_TOKENS = 2000
MOST_WAITING = 100  # runs that wait for an answer; the oldest is dropped
INSTRUCTIONS = """A memory of tested workflows. Before a task, call search_workflows. If one fits, call its tool where \
it has one, or else read it and follow its steps. Afterwards, call report_outcome. Where none fits, go by the guide \
that the search may give."""


class _Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Search(_Arguments):
    """Find the workflows that fit a task, best first. Finds none where nothing fits. It may add a guide to read."""

    instruction: str = Field(description="The task, in the user's words.")
    app: str | None = Field(None, description="Search only this site, program or set of tools.")
    k: int = Field(3, ge=1, le=20, description="The most matches to give.")


class Read(_Arguments):
    """Read a workflow: when it applies and when it does not, its steps, its pitfalls and its evidence."""

    name: str


class Report(_Arguments):
    """Report how a workflow went. Repeated failures get it tested again."""

    name: str
    result: Literal["right", "stopped", "wrong"] = Field(
        description="right: it did the job. stopped: it could not be finished. wrong: it did the wrong thing."
    )


class Resume(_Arguments):
    """Go on with a run that stopped at a question. One of the kind "ask" is the user's to answer, not yours."""

    run: str = Field(description="As the stopped run gave it.")
    answer: JsonValue = Field(description='The value that was asked for, or "yes" or "no".')


class Run(_Arguments):
    """Do a task by the workflow that fits it, or stop and say why. It reads the arguments from the words."""

    instruction: str = Field(description="The whole task, in the user's words.")


OWN: dict[str, type[_Arguments]] = {
    "search_workflows": Search,
    "read_workflow": Read,
    "report_outcome": Report,
    "resume_workflow": Resume,
    "run_instruction": Run,
}


class Service:
    def __init__(
        self,
        memory: Memory,
        app: str | None,
        min_level: Served,
        upstream: Functions,
        page: Any,
        places: Places,
    ) -> None:
        self.memory, self.app, self.min_level, self.upstream, self.page = memory, app, min_level, upstream, page
        self.places = places
        self.changes = InMemorySubscriptionBus()
        self._waiting: dict[str, Outcome] = {}
        self._one_run = anyio.Lock()
        self._offer()

    async def list_tools(self, context: ServerRequestContext[Any], _: Any) -> types.ListToolsResult:
        await self._refresh(context)
        own = [
            types.Tool(
                name=name,
                description=model.__doc__,
                input_schema=model.model_json_schema(),
                annotations=types.ToolAnnotations(read_only_hint=model in (Search, Read)),
            )
            for name, model in OWN.items()
            if model not in (Resume, Run) or (self._can_run if model is Run else self._has_a_world)
        ]
        return types.ListToolsResult(tools=[*own, *self._offers.values()])

    async def call_tool(
        self, context: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        await self._refresh(context)
        try:
            if call.name in OWN:
                return await self._answer(OWN[call.name].model_validate(call.arguments or {}))
            return await self._run(call.name, call.arguments or {})
        except ValidationError as error:
            faults = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
            return _result(f"{faults}. Call {call.name} again, by its schema.", failed=True)
        except TroddenError as error:
            return _result(str(error), failed=True)

    async def _answer(self, request: _Arguments) -> types.CallToolResult:
        registry = registry_of(self.memory)
        match request:
            case Search():
                found = self.memory.search(request.instruction, app := self.app or request.app, request.k)
                matches = [
                    {"name": match.name, "app": match.app, "level": match.level, "goal": match.goal}
                    | {"tool": self._offers[match.name].name if match.name in self._offers else None}
                    for match in found
                ]
                advice = prompt_for(registry, request.instruction, app, request.k, GUIDE_TOKENS, with_workflows=False)
                guide = {"guide": str(advice)} if advice else {}
                return _result({"snapshot": found.snapshot, "matches": matches} | guide)
            case Read():
                entry = registry.named(request.name)
                if not at_least(entry.level, "guide") or self.app not in (None, entry.workflow.app):
                    raise TroddenError(f"{request.name} is not served. Call search_workflows for those that are.")
                parts = [registry.named(part.name) for part in callees(entry.workflow, registry)]
                return _result("\n\n".join(procedure(each, registry, width=None) for each in (entry, *parts)))
            case Report():
                await anyio.to_thread.run_sync(self.memory.report, request.name, request.result)
                return _result("Recorded.")
            case Run():
                if not self._can_run:
                    raise TroddenError("This server has no model, or nothing to run on. Call a workflow's own tool.")
                run = partial(self.memory.run_async, request.instruction, app=self.app, min_level=self.min_level)
                offered = (registry.named(name).workflow for name in self._offers)
                return await self._within({tool for each in offered for tool in tools_needed(each, registry)}, run)
            case Resume() if request.run in self._waiting:
                paused = self._waiting.pop(request.run)
                if paused.workflow in self._offers:
                    async with self._one_run:
                        return self._outcome(await paused.resume_async(request.answer))
        raise TroddenError("That run is no longer waiting for an answer. Start the workflow again.")

    async def _run(self, tool: str, arguments: dict[str, Any]) -> types.CallToolResult:
        registry = registry_of(self.memory)
        names = (name for offered in self._offers for name in (offered, *registry.named(offered).aliases))
        name = next((name for name in names if tool_name(name, OWN) == tool), None)
        if name is None:
            raise TroddenError(
                f"There is no tool named {tool}; its workflow may have been revoked. List the tools again."
            )
        needed = tools_needed(registry.named(name).workflow, registry)
        return await self._within(needed, partial(self.memory.call_async, name, arguments, min_level=self.min_level))

    @property
    def _can_run(self) -> bool:
        """Without a model of ours, the client's does better at binding than the matcher alone."""
        return has_a_model(self.memory) and self._has_a_world

    @property
    def _has_a_world(self) -> bool:
        return bool(self.upstream or self.page or self.places.program)

    async def _within(self, needed: Iterable[str], run: Callable[[World], Awaitable[Outcome]]) -> types.CallToolResult:
        functions = {each: self.upstream[upstream_name(each, self.upstream) or each] for each in needed}
        world = self.places.world(functions, self.page)
        async with self._one_run:
            outcome = await run(world)
            self.page = world.page if isinstance(world, Browser) else None  # a click may have opened a tab
        return self._outcome(outcome)

    def _outcome(self, outcome: Outcome) -> types.CallToolResult:
        value: dict[str, Any] = {"status": outcome.status, "result": outcome.result, "reason": outcome.reason}
        if outcome.status == "done":
            files = {"downloads": [str(each.absolute()) for each in outcome.downloads]} if outcome.downloads else {}
            return _result(value | {"ending": outcome.ending} | files)
        value["working_memory"] = outcome.working_memory.model_dump(mode="json")
        if outcome.screenshot:
            value["screenshot"] = str(outcome.screenshot.absolute())
        if outcome.question:
            value |= {"question": asdict(outcome.question), "run": uuid.uuid4().hex}
            self._waiting = dict([*self._waiting.items(), (value["run"], outcome)][-MOST_WAITING:])
        return _result(value, failed=not outcome.question)

    def _offer(self) -> None:
        registry = registry_of(self.memory)
        entries = registry.entries(self.min_level, self.app) if self._has_a_world else []
        self._offers = {
            workflow.name: as_tool(workflow, registry, OWN)
            for workflow in (entry.workflow for entry in entries)
            if (not needs_page(workflow, registry) or self._can_act_for(workflow))
            and all(upstream_name(tool, self.upstream) for tool in tools_needed(workflow, registry))
        }

    def _can_act_for(self, workflow: Workflow) -> bool:
        program = self.places.program
        return program_of(workflow) == program.name if program else bool(self.page) and not program_of(workflow)

    async def _refresh(self, context: ServerRequestContext[Any]) -> None:
        try:
            changed = await anyio.to_thread.run_sync(self.memory.refresh)
        except TroddenError as error:
            print(f"trodden: still serving snapshot {self.memory.snapshot}. {error}", file=sys.stderr)
            return
        if changed:
            self._offer()
            await self.changes.publish(ToolsListChanged())
            await context.session.send_tool_list_changed()  # for clients of the protocol's earlier versions


async def serve(memory: Memory, app: str | None, min_level: Served, places: Places) -> None:
    """Answers on stdin and stdout until the client leaves."""
    async with AsyncExitStack() as stack:
        try:
            functions = await upstream_tools(stack, places.upstream) if places.upstream else {}
            page = await browser_page(stack, places.url, places.cdp, places.login) if places.url or places.cdp else None
        except TroddenError:
            await stack.aclose()  # or its task groups would wrap the error in theirs
            raise
        service = Service(memory, app, min_level, functions, page, places)
        server: Server[Any] = Server(
            "trodden",
            version=version("trodden"),
            instructions=INSTRUCTIONS,
            on_list_tools=service.list_tools,
            on_call_tool=service.call_tool,
            on_subscriptions_listen=ListenHandler(service.changes),
        )
        reading, writing = await stack.enter_async_context(stdio_server())
        await server.run(
            reading, writing, server.create_initialization_options(NotificationOptions(tools_changed=True))
        )


def _result(value: str | dict[str, Any], failed: bool = False) -> types.CallToolResult:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    structured = None if isinstance(value, str) else value
    return types.CallToolResult(content=[types.TextContent(text=text)], structured_content=structured, is_error=failed)
