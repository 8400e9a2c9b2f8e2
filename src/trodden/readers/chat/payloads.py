"""The input and output of a model call or an agent's run, in whatever shape a framework logged them."""

from typing import Any, Literal

from trodden.readers.chat.messages import Event, arguments_of, events, result_of, role_of, text_of
from trodden.readers.values import Json, decoded, dig, first, mapping, objects, unquoted

_ASKED = ("messages", "contents", "input", "prompt", "new_message", "message", "query", "question", "task", "request")
_REPLIED = ("choices", "generations", "candidates", "messages", "message", "output", "content", "answer", "response")


def asked(value: Any) -> list[Event]:
    value = unquoted(value)
    system = first(value, "system", "instructions", "system_instruction") if isinstance(value, dict) else None
    system = system or dig(value, "config", "system_instruction")
    return [Event("system", text_of(system))] * bool(text_of(system)) + _said(value, "user", _ASKED)


def replied(value: Any) -> list[Event]:
    return _said(unquoted(value), "assistant", _REPLIED)


def _said(value: Any, role: Literal["user", "assistant"], keys: tuple[str, ...]) -> list[Event]:
    if isinstance(value, str):
        return [Event(role, value)] if value.strip() else []
    if isinstance(value, list):
        if len(value) == 2 and isinstance(value[0], str) and role_of({"role": value[0]}):
            return events({"role": value[0], "content": value[1]})
        return [event for item in value for event in _said(item, role, keys)]
    if not isinstance(value, dict):
        return []
    if found := events(value):
        return found
    if role_of(value):
        return []
    if value.keys() & {"parts", "tool_calls"} or value.get("type") in ("text", "tool_use"):
        return events({"role": role, **value} if "type" not in value else {"role": role, "content": [value]})
    if (inner := first(value, *keys, "text", "kwargs")) is None:
        return []
    return _said(objects(inner)[:1] if "choices" in value else decoded(inner), role, keys)


def tool_input(value: Any) -> Json:
    """A tool's arguments, without the tracer's wrapping."""
    arguments = arguments_of(unquoted(value))
    if arguments.get("type") == "tool_call" and "args" in arguments:
        return arguments_of(arguments["args"])
    if "kwargs" in arguments and arguments.keys() <= {"args", "kwargs", "sanitize_inputs_outputs"}:
        given = arguments.get("args") or []
        return (mapping(given[0]) or {"input": given[0]} if len(given) == 1 else {}) | mapping(arguments["kwargs"])
    if arguments.keys() == {"input"} and isinstance(inner := decoded(arguments["input"]), dict):
        return inner
    return arguments


def tool_output(value: Any) -> tuple[Any, bool]:
    """A tool's result without the tracer's wrapping, and whether that marks it as failed."""
    value = unquoted(value)
    if isinstance(value, dict) and ("lc" in value or "tool_call_id" in value or "tool_call_id" in _data(value)):
        for event in events({"role": "tool", **value} if "content" in value else value):
            return event.value, event.failed
    if isinstance(value, dict) and value.keys() >= {"name", "response"} and "id" in value:  # Google's ADK
        value = value["response"]
    return result_of(value), False


def _data(value: Json) -> Json:
    return value["data"] if isinstance(value.get("data"), dict) else {}
