"""ShareGPT conversations, and ToolBench's answers. ToolBench's `win` is the agent's own claim, and is no reward."""

from collections.abc import Iterator

from trodden.core.trajectory import Trajectory
from trodden.readers.chat.conversation import conversation, describe
from trodden.readers.chat.messages import Event, tools_of, transcript
from trodden.readers.problems import Unreadable
from trodden.readers.source import Source
from trodden.readers.values import Json, decoded, first, mapping, objects, string

_ROLES = {"chatgpt": "assistant", "bing": "assistant", "bard": "assistant", "function_response": "tool"}
_LISTS = ("conversations", "conversation", "messages", "items")


def recognises(record: Json) -> bool:
    if "answer_generation" in record:
        return True
    listed = first(record, *_LISTS)
    opening = mapping(listed[0]) if isinstance(listed, list) and listed else {}
    return "from" in opening and "value" in opening or "conversations" in record and "role" in opening


def read(record: Json, source: Source) -> Iterator[Trajectory]:
    if answer := mapping(record.get("answer_generation")):
        if not answer.get("train_messages"):
            raise Unreadable("The search found no answer, so it has no conversation. Leave the file out.", "empty")
        messages, tools, record = answer["train_messages"][-1], answer.get("function"), {}  # each repeats the last
    else:
        messages, tools = list(_messages(first(record, *_LISTS))), first(record, "tools", "functions")
    system = string(first(record, "system", "system_prompt"))
    said = [Event("system", system)] * bool(system) + transcript(messages)
    for event in said:
        if event.kind == "user":
            event.value = event.value.strip().removesuffix("\nBegin!").strip()  # ToolBench's prompt
    recording = conversation(said)
    if recording.steps and recording.answer is None:
        recording.answer = string(recording.steps[-1].arguments.get("final_answer")) or None
    recording.tools = tools_of(tools)
    yield describe(recording, record, source)


def _messages(turns: list[Json]) -> Iterator[Json]:
    calls: list[Json] = []
    for turn in turns:
        role, value = string(first(turn, "from", "role")).lower().replace("-", "_"), first(turn, "value", "content")
        if role in ("function_call", "tool_call"):
            calls = objects(value) or [mapping(value)]
            yield {"role": "assistant", "tool_calls": calls}
        elif role == "observation" and isinstance(each := decoded(value), list) and len(each) == len(calls) > 1:
            yield from ({"role": "tool", "content": result} for result in each)
        else:
            yield turn | {"role": _ROLES.get(role, role), "content": value}
