"""OpenAI chat messages."""

from collections.abc import Iterator

from trodden.core.trajectory import Trajectory
from trodden.readers.conversation import conversation, describe
from trodden.readers.messages import events, tools_of
from trodden.readers.source import Source
from trodden.readers.values import Json, first


def recognises(record: Json) -> bool:
    return "messages" in record


def read(record: Json, source: Source) -> Iterator[Trajectory]:
    recording = conversation(events(record["messages"]))
    recording.tools = tools_of(first(record, "tools", "functions"))
    yield describe(recording, record, source)
