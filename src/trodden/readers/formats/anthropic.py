"""Anthropic Messages: requests, replies, or both."""

from trodden.readers.chat.exchanges import join, messages_of, read, request_of, response_of
from trodden.readers.values import Json, objects

__all__ = ["join", "read", "recognises"]


def recognises(record: Json) -> bool:
    request = request_of(record)
    contents = (message.get("content") for message in objects(messages_of(request)))
    blocks = (block for content in contents if isinstance(content, list) for block in objects(content))
    if any(block.get("type") in ("tool_use", "tool_result") for block in blocks):
        return True
    if "messages" in request and any("input_schema" in tool for tool in objects(request.get("tools"))):
        return True
    response = response_of(record)
    return response.get("type") == "message" and "stop_reason" in response and "model" in response
