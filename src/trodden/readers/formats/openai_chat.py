"""OpenAI chat messages: one conversation a record, or a log of requests and completions."""

from trodden.readers.chat.exchanges import join, messages_of, read, request_of, response_of
from trodden.readers.values import Json, objects

__all__ = ["join", "read", "recognises"]


def recognises(record: Json) -> bool:
    request = request_of(record)
    if "messages" in request or messages_of(request) is not None:
        return True
    return any("message" in choice for choice in objects(response_of(record).get("choices")))
