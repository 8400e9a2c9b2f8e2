"""What a span's attributes say, by the conventions of OpenTelemetry GenAI, OpenInference and their dialects."""

import re
from typing import Any

from trodden.readers.chat.messages import Event, events, text_of, tools_of
from trodden.readers.chat.payloads import asked, replied, tool_input, tool_output
from trodden.readers.chat.spans import Span, as_tool
from trodden.readers.values import Json, first, mapping, objects, string, unquoted

_KINDS = ("openinference.span.kind", "traceloop.span.kind", "langsmith.span.kind", "langfuse.observation.type")
_MODEL_CALLS = ("llm", "generation", "chat", "chat_model", "text_completion", "generate_content", "call_llm")
_TOOL_NAME = ("gen_ai.tool.name", "tool.name", "ai.toolCall.name", "traceloop.entity.name")
_CALL_ID = ("gen_ai.tool.call.id", "tool_call.id", "tool.id", "ai.toolCall.id")
_ARGUMENTS = (
    *("gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args", "gen_ai.tool.args", "gen_ai.tool.arguments"),
    *("gen_ai.tool.input", "tool_arguments", "ai.toolCall.args", "ai.toolCall.input"),
)
_RESULT = (
    *("gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "gen_ai.tool.result", "gen_ai.tool.output"),
    *("tool_response", "ai.toolCall.result", "ai.toolCall.output"),
)
_INPUT = (
    *("input.value", "traceloop.entity.input", "langfuse.observation.input", "mlflow.spanInputs"),
    *("gen_ai.prompt", "ai.prompt.messages", "ai.prompt", "gcp.vertex.agent.llm_request"),
)
_OUTPUT = (
    *("output.value", "traceloop.entity.output", "langfuse.observation.output", "mlflow.spanOutputs"),
    *("gen_ai.completion", "gen_ai.output", "gcp.vertex.agent.llm_response", "final_result"),
)
_CONTENT = re.compile(r"(gen_ai|llm|input|output|tool|ai|gcp|mlflow|logfire|telemetry|http|retrieval|embedding)[._]")
_WRAPPERS = ("message", "message_content", "tool_call", "tool")
_SPAN_NAME = re.compile(r"^(execute_tool|running tool:|tools/call|tool:|ai\.toolCall)\s*|\.tool$", re.IGNORECASE)


def interpret(span: Span, name: str, attributes: Json, logged: list[Json], error: str | None, ended: bool) -> Span:
    """Fills in the span. `logged` holds its events, each as its attributes with its `event.name`."""
    kind = _kind(name, attributes)
    span.fields = fields_in(attributes)
    logged = logged + objects(attributes.get("events"))
    if kind == "tool":
        return _tool(span, name, attributes, logged, error, ended)
    if not kind and not any(map(_CONTENT.match, attributes)) and not logged and not first(attributes, *_INPUT):
        return span
    for event in logged:  # newer conventions put the same attributes on an event
        told = mapping(event.get("body")) | event
        attributes = {key: value for key, value in told.items() if key.startswith("gen_ai.")} | attributes
    span.inputs, span.outputs = _inputs(attributes, logged), _outputs(attributes, logged)
    if kind in _MODEL_CALLS or (not kind and any(key.startswith(("llm.", "gen_ai.")) for key in attributes)):
        span.kind = "model"
    schemas = [mapping(tool.get("json_schema")) for tool in _listed(attributes, "llm.tools")]
    offered = objects(attributes.get("gen_ai.tool.definitions")) or _listed(attributes, "llm.request.functions")
    span.tools = tools_of(schemas or offered or mapping(first(attributes, *_INPUT)).get("tools"))
    return span


def fields_in(attributes: Json) -> Json:
    fields = {key: value for key, value in attributes.items() if not _CONTENT.match(key) or key.endswith("n.id")}
    if score := attributes.get("gen_ai.evaluation.name"):
        fields[string(score)] = attributes.get("gen_ai.evaluation.score.value")
    flat = {key.removeprefix("metadata."): value for key, value in fields.items() if key.startswith("metadata.")}
    own = {key: value for key, value in fields.items() if key not in (*_INPUT, *_OUTPUT)}
    return own | flat | mapping(fields.get("metadata"))


def _kind(name: str, attributes: Json) -> str:
    operation = string(attributes.get("gen_ai.operation.name"))
    kind = string(unquoted(first(attributes, *_KINDS, "mlflow.spanType"))).lower()
    if "(merged" in name:  # Google's ADK sums up parallel calls in one more span
        return "summary"
    if operation == "execute_tool" or kind == "tool" or "ai.toolCall.name" in attributes:
        return "tool"
    if not (kind or operation) and first(attributes, "gen_ai.tool.name", "tool.name"):
        return "tool"
    if "ai.prompt.messages" in attributes:
        return "llm"
    return "chain" if "ai.prompt" in attributes else kind or operation


def _tool(span: Span, name: str, attributes: Json, logged: list[Json], error: str | None, ended: bool) -> Span:
    by_name = {event.get("event.name"): event for event in logged}
    given = first(attributes, *_ARGUMENTS, *_INPUT, "tool.parameters")
    given = by_name.get("gen_ai.tool.message", {}).get("content") if given is None else given
    returned = first(attributes, *_RESULT, *_OUTPUT)
    returned = by_name.get("gen_ai.choice", {}).get("message") if returned is None else returned
    tool = string(first(attributes, *_TOOL_NAME)) or _SPAN_NAME.sub("", name)
    call = Event("call", tool_input(given), string(first(attributes, *_CALL_ID)), tool)
    result = tool_output(returned)
    for event in (event for each in (attributes, *logged) for event in _messages(each)):
        if event.kind == "call" and given is None:
            call.value = event.value
        elif event.kind == "result" and returned is None:
            result = event.value, event.failed
    if error is not None or attributes.get("gen_ai.tool.status") == "error" or "error.type" in attributes:
        error = error or string(by_name.get("exception", {}).get("exception.message") or attributes.get("error.type"))
    return as_tool(span, call, result, error, ended)


def _messages(attributes: Json) -> list[Event]:
    return asked(attributes.get("gen_ai.input.messages")) + replied(attributes.get("gen_ai.output.messages"))


def _inputs(attributes: Json, logged: list[Json]) -> list[Event]:
    system = text_of(unquoted(attributes.get("gen_ai.system_instructions")))
    return [Event("system", system)] * bool(system) + (
        asked(attributes.get("gen_ai.input.messages"))
        or events(_listed(attributes, "llm.input_messages") or _listed(attributes, "gen_ai.prompt"))
        or events([_as_message(event) for event in logged if string(event.get("event.name")).endswith(".message")])
        or asked(first(attributes, *_INPUT))
    )


def _outputs(attributes: Json, logged: list[Json]) -> list[Event]:
    listed = _listed(attributes, "llm.output_messages") or _listed(attributes, "gen_ai.completion")
    vercel = {"content": attributes.get("ai.response.text"), "tool_calls": attributes.get("ai.response.toolCalls")}
    return (
        replied(attributes.get("gen_ai.output.messages"))
        or events([{"role": "assistant", **message} for message in (*listed, vercel)])
        or events([_as_message(event) for event in logged if event.get("event.name") == "gen_ai.choice"])
        or replied(first(attributes, *_OUTPUT))
        or [Event("assistant", text) for text in [string(attributes.get("gen_ai.output"))] if text[:1] == "{"]
    )


def _as_message(event: Json) -> Json:
    """From an event such as `gen_ai.user.message` or `gen_ai.choice`."""
    role = event["event.name"].removeprefix("gen_ai.").removesuffix(".message").replace("choice", "assistant")
    body = event | mapping(first(event, "gen_ai.event.content", "body"))
    message = {"role": role, **(mapping(body.get("message")) or body)}
    content = first(message, "content", "message")
    content = mapping(content).get("parts", content)  # Google's ADK
    return message | {"content": objects(content) or content}


def _listed(attributes: Json, prefix: str) -> list[Json]:
    """Flattened attributes such as `llm.input_messages.0.message.role`, as a list of objects again."""
    tree: Json = {}
    for key, value in attributes.items():
        if key.startswith(f"{prefix}."):
            *path, last = [part for part in key[len(prefix) + 1 :].split(".") if part not in _WRAPPERS] or [""]
            branch = tree
            for part in path:
                branch = branch.setdefault(part, {}) if isinstance(branch.get(part, {}), dict) else {}
            branch[last] = value
    return objects(_with_lists(tree))


def _with_lists(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    if value and all(map(str.isdecimal, value)):
        return [_with_lists(value[index]) for index in sorted(value, key=int)]
    return {key: _with_lists(item) for key, item in value.items()}
