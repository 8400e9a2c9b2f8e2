"""Chat messages of any provider or framework, as a list of events."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, Literal

import msgspec

from trodden.core.trajectory import Tool
from trodden.readers.problems import Unreadable
from trodden.readers.values import Json, decoded, dig, first, mapping, objects, string
from trodden.text.results import mcp_content

Role = Literal["system", "user", "assistant", "result"]

_ROLES: dict[str, Role] = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human", "customer"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "agent", "chatbot", "gpt", "tool-call"), "assistant"),
    **dict.fromkeys(("tool", "function", "ipython", "tool-response", "tool_result", "observation"), "result"),
    **dict.fromkeys(("toolresult", "exit"), "result"),  # mini-swe-agent gives its last command's output as "exit"
}
_TELLING: dict[str, Role] = {"tool_calls": "assistant", "tool_call_id": "result"}  # whatever the role is called
_TEXTS = (None, "text", "input_text", "output_text", "refusal")
_PARTS = {"system-prompt": "system", "user-prompt": "user", "text": "assistant", "retry-prompt": "tool"}  # Pydantic AI
_CALLS = ("tool_use", "tool-use", "tool_call", "tool-call", "toolCall", "function", "function_call", "server_tool_call")
_RESULTS = ("tool_result", "tool-result", "tool_call_response", "tool-return", "server_tool_call_response")
_TYPED = {"type", "kind", "object"}
_ATTACHMENTS = ("image", "input_image", "image_url", "document", "input_file", "audio")


class Event(msgspec.Struct):
    kind: Role | Literal["call", "search", "unread"]
    value: Any = None  # the text, the arguments, the result, or the name of a field that is not understood
    id: str = ""  # pairs a result with its call
    name: str = ""
    failed: bool = False
    time: datetime | None = None


def events(messages: Any, time: datetime | None = None) -> list[Event]:
    """From a message or a list of them."""
    if isinstance(messages, list):
        return [event for message in messages for event in events(message, time)]
    found = list(_message(messages)) if isinstance(messages, dict) else []
    for event in found:
        event.time = time
    return found


def transcript(messages: Any) -> list[Event]:
    """From what must be a list of messages. One that cannot be understood would leave a gap, so it is refused."""
    if not isinstance(messages, list):
        raise Unreadable('Its messages are not a list. Write "messages": [{"role": ..., "content": ...}].')
    said = []
    for number, message in enumerate(messages, 1):
        said += (found := events(message))
        if not found and not (isinstance(message, dict) and (role_of(message) or message.keys() & _TYPED)):
            raise Unreadable(f'Message {number} has no known role. Use "system", "user", "assistant" or "tool".')
    return said


def role_of(message: Json) -> Role | None:
    name = first(message, "role", "type")
    return (
        _ROLES.get(name.strip().lower().removeprefix("messagerole.").removesuffix("message"))
        if type(name) is str
        else None
    )


def _message(message: Json) -> Iterator[Event]:
    if "lc" in message and isinstance(message.get("id"), list):  # as LangChain serialises it
        message = {"type": string(message["id"][-1]).removesuffix("Chunk"), **mapping(message.get("kwargs"))}
    elif isinstance(message.get("data"), dict) and "content" in message["data"]:
        message = {"type": message.get("type"), **message["data"]}
    role = role_of(message) or next((role for key, role in _TELLING.items() if message.get(key)), None)
    if role is None:
        yield from _item(message)
        return
    content = first(message, "content", "parts", "contents", "refusal", "text")
    blocks = [block if isinstance(block, dict) else {"text": block} for block in content] if _is_blocks(content) else []
    acts = [event for block in blocks for event in _block(block)]
    if role == "result" and not acts:
        failed = bool(first(message, "is_error", "isError", "error")) or message.get("status") == "error"
        answered = string(first(message, "tool_call_id", "toolCallId", "call_id", "id"))
        value = _returned(message, message.get("content", content)) if content else dig(message, "error", "message")
        yield Event("result", message.get("content") if value is None else value, answered, _name(message), failed)
        return
    yield from (event for event in acts if event.kind == "result" and role != "assistant")
    if role != "result" and (text := text_of(content)):
        yield Event(role, text)
    yield from (event for event in acts if event.kind != "result" or role == "assistant")
    if not any(event.kind == "call" for event in acts):  # frameworks list the provider's calls a second time
        listed = first(message, "tool_calls", "toolCalls") or dig(message, "additional_kwargs", "tool_calls")
        for each in objects(listed) or objects([decoded(listed or message.get("function_call"))]):
            yield from _answered_call(each)
        if isinstance(listed, str) and listed == decoded(listed):
            yield Event("unread", "tool_calls")


def _is_blocks(content: Any) -> bool:
    return isinstance(content, list) and all(isinstance(block, dict | str) for block in content)


def _name(record: Json) -> str:
    return string(first(record, "name", "toolName", "tool_name", "function_name", "tool"))


def call(record: Json, time: datetime | None = None) -> Event:
    inner = mapping(record.get("function") or record.get("custom")) or record
    arguments = arguments_of(first(inner, "arguments", "args", "input", "parameters"))
    id = string(first(record, "call_id", "tool_call_id", "toolCallId", "tool_id", "id"))
    name = _name(inner) or (record["function"] if isinstance(record.get("function"), str) else "")
    return Event("call", arguments, id, name, time=time)


def _answered_call(record: Json) -> Iterator[Event]:
    """Some formats keep the result inside the call."""
    yield (made := call(record))
    error = first(record, "error", "errorText")
    if (value := first(record, "result", "output")) is not None or error:
        yield Event("result", result_of(error if value is None else value), made.id, made.name, bool(error))


def _returned(record: Json, content: Any) -> Any:
    """An MCP tool's structured content may stand beside its text."""
    given = first(record, *_STRUCTURED) or (
        first(mapping(record["artifact"]), *_STRUCTURED) if "artifact" in record else None
    )
    return result_of(content if given is None else {"structuredContent": given})


def _block(block: Json) -> Iterator[Event]:
    kind = string(block.get("type"))
    if kind in _CALLS or kind.endswith("_tool_use"):
        yield from _answered_call(block)
    elif kind in _RESULTS or kind.endswith("_tool_result"):
        answered = string(first(block, "tool_use_id", "toolCallId", "tool_call_id", "tool_id", "id"))
        content = next((block[key] for key in ("content", "response", "result", "output") if key in block), None)
        failed = bool(first(block, "is_error", "isError")) or block.get("status") == "error"
        yield Event("result", _returned(block, content), answered, _name(block), failed)
    elif "toolCallId" in block or "toolInvocation" in block:  # the AI SDK's messages for a user interface
        yield from _answered_call(mapping(block.get("toolInvocation")) or {"toolName": kind[len("tool-") :]} | block)
    elif kind == "tool" and isinstance(block.get("state"), dict):  # OpenCode
        yield from _answered_call(block | block["state"])
    elif inner := mapping(first(block, "function_call", "functionCall", "toolUse")):
        yield call({"id": inner.get("toolUseId"), **inner})
    elif inner := mapping(first(block, "function_response", "functionResponse", "toolResult")):
        value, answered = result_of(first(inner, "response", "content")), string(first(inner, "id", "toolUseId"))
        yield Event("result", value, answered, _name(inner), inner.get("status") == "error")
    elif kind not in (*_TEXTS, *_ATTACHMENTS) and (_name(block) and block.keys() & _GIVEN or "tool" in kind):
        yield Event("unread", f"content of type {kind or 'none'}")


def is_item(record: Json) -> bool:
    """Whether it is a piece of a conversation that has no role."""
    kind = string(record.get("type"))
    is_typed = kind.endswith(("_call", "_call_output")) or kind in ("reasoning", "tool_use", "tool_result")
    return is_typed or record.get("object") == "response" or record.get("kind") in ("request", "response")


def _item(item: Json) -> Iterator[Event]:
    """An item of OpenAI's Responses API, or a message of Pydantic AI."""
    kind, paired = string(item.get("type")), string(first(item, "call_id", "id"))
    if item.get("object") == "response":
        yield from events(objects(item.get("output")))
    elif item.get("kind") in ("request", "response"):
        for part in objects(item.get("parts")):
            name = string(part.get("part_kind")).removeprefix("builtin-")
            role = _PARTS.get(name) if name != "retry-prompt" or part.get("tool_name") else None
            yield from _message(part | {"role": role, "is_error": True}) if role else _block(part | {"type": name})
    elif kind in ("tool_use", "tool_result"):
        yield from _block(item)
    elif kind.endswith(("_call_output", "_search_output")):
        value = result_of(item.get("output", item.get("tools")))
        yield Event("result", value, paired, failed=item.get("status") == "failed")
    elif kind in ("function_call", "custom_tool_call"):
        yield call(item)
    elif kind == "web_search_call":
        yield Event("search", mapping(item.get("action")), paired)
    elif kind.endswith("_call"):  # a built-in tool
        given = first(item, "arguments", "action", "operation")
        arguments = arguments_of(given or {key: item[key] for key in ("queries", "code", "actions") if key in item})
        yield Event("call", arguments, paired, _name(item) or kind.removesuffix("_call"))
        if "call_id" not in item:  # the provider ran it, so no output follows
            value = result_of(first(item, "error", "output", "outputs", "results"))
            yield Event("result", value, paired, failed=bool(item.get("error")) or item.get("status") == "failed")
    elif _name(item) and item.keys() & _GIVEN and kind != "mcp_approval_request":
        yield Event("unread", f"messages of type {kind or 'none'}")


def text_of(content: Any) -> str:
    """What was said, without reasoning and attachments."""
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_of, content)))
    if isinstance(content, dict):
        if content.get("type") not in _TEXTS or content.get("thought"):
            return ""
        return text_of(first(content, "text", "content", "refusal", "value"))
    return string(content)


def arguments_of(value: Any) -> Json:
    """Input that is no object, such as a patch or broken JSON, is kept as the argument `input`."""
    if isinstance(value, str) and value.startswith('"{'):  # encoded twice
        value = next(iter(objects([decoded(item) for item in decoded(f"[{value}]")])), value)
    value = decoded(value)
    return value if isinstance(value, dict) else {} if value in (None, "") else {"input": value}


def result_of(value: Any) -> Any:
    """A tool's result, out of the content blocks that carry it."""
    value = decoded(value)
    if isinstance(value, dict) and value.keys() <= _MCP_RESULT and not first(value, "isError", "is_error"):
        if (given := first(value, *_STRUCTURED)) is not None:
            return mcp_content({"structuredContent": given})  # what a run takes from such a result
        value = value["content"] if _are_blocks(value.get("content")) else value
    if _are_blocks(value):
        records = [block.get("json", decoded(block.get("text"))) for block in value]
        if all(isinstance(record, dict) for record in records) or (len(value) == 1 and "json" in value[0]):
            return records if records[1:] else records[0]
        return decoded("\n".join(text_of(block) or f"({block.get('type', 'empty')})" for block in value))
    return value


def _are_blocks(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(map(_is_content, value))


def _is_content(block: Any) -> bool:
    if not isinstance(block, dict):
        return False
    if block.get("type") in _ATTACHMENTS:
        return bool(block.keys() & {"source", "image_url", "data", "file_data", "file_id"})
    return bool(block.keys() & {"text", "json"}) and block.get("type") in _TEXTS and block.keys() <= _BLOCK_KEYS


_BLOCK_KEYS = {
    "type",
    "text",
    "json",
    "annotations",
    "cache_control",
    "citations",
    "meta",
    "_meta",
    "cache_prompt",
    "internal",
    "refusal",
}
_STRUCTURED = ("structuredContent", "structured_content")
_MCP_RESULT = {"content", "isError", "is_error", "meta", "_meta", "resultType", "result_type", *_STRUCTURED}
_GIVEN = {"arguments", "args", "input", "parameters", "params"}


def tools_of(listed: Any) -> list[Tool]:
    tools = {}
    for entry in objects(listed):
        inner = mapping(entry.get("function") or entry.get("custom")) or entry
        hint = dig(inner, "annotations", "readOnlyHint") if "annotations" in inner else inner.get("read_only")
        schema = mapping(first(inner, "parameters", "input_schema", "inputSchema", "parameters_json_schema"))
        if name := _name(inner) or string(entry.get("type")):
            tools[name] = Tool(name, string(inner.get("description")), schema, hint if type(hint) is bool else None)
    return list(tools.values())
