"""OpenAI's Responses API: requests, responses, or both."""

from trodden.readers.chat.exchanges import join, read, request_of, response_of
from trodden.readers.values import Json, objects

__all__ = ["join", "read", "recognises"]


def recognises(record: Json) -> bool:
    request = request_of(record)
    if response_of(record).get("object") == "response":
        return True
    if "messages" in request:
        return False
    if isinstance(request.get("input"), str):
        return "model" in request or any("type" in item for item in objects(response_of(record).get("output")))
    return any("role" in item or "call_id" in item for item in objects(request.get("input")))
