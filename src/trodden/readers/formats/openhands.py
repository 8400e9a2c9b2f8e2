"""OpenHands events, of the application and of its SDK: in a list, in an evaluation's output, or one a file."""

import posixpath
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from trodden.core.trajectory import Trajectory
from trodden.readers.chat.conversation import conversation, describe
from trodden.readers.chat.messages import Event, call, result_of, text_of, tools_of
from trodden.readers.source import Fragment, Source
from trodden.readers.values import Json, dig, first, mapping, objects, string

_NO_CALLS = ("null", "change_agent_state", "recall", "condensation", "condensation_request", "initialize", "start")
_ONE_A_FILE = re.compile(r"(\d+|event-\d+-[\w-]+)\.json")


def recognises(record: Json) -> bool:
    return _is_event(record) or any(map(_is_event, _listed(record)[:3]))


def _is_event(record: Json) -> bool:
    if isinstance(record.get("kind"), str):
        return record.keys() >= {"id", "timestamp", "source"} and record["source"] in ("user", "agent", "environment")
    is_action, is_observation = "action" in record and "args" in record, "observation" in record and "extras" in record
    return (is_action or is_observation) and ("source" in record or "message" in record)


def _listed(record: Json) -> list[Json]:
    """Older outputs have pairs of an action and its observation."""
    listed = first(record, "history", "events", "trajectory")
    return [each for item in listed for each in objects(item) or objects([item])] if isinstance(listed, list) else []


def read(record: Json, source: Source) -> Iterator[Trajectory | Fragment]:
    if _is_event(record):
        folder, name = posixpath.split(source.name)
        yield Fragment([folder if _ONE_A_FILE.fullmatch(name) and not source.array else source.here], record)
        return
    known = {key: value for key, value in record.items() if key not in ("instance", "test_result", "instruction")}
    resolved = dig(record, "report", "resolved")
    given = {"id": record.get("instance_id"), "task_id": record.get("instance_id"), "reward": resolved}
    yield describe(_recording(_listed(record), source), given | known, source)


def join(logged: list[Json], source: Source) -> Iterator[Trajectory]:
    if all(type(event.get("id")) is int for event in logged):
        logged = sorted({(each["id"], each.get("timestamp")): each for each in logged}.values(), key=lambda e: e["id"])
    yield _recording(logged, source)


def _recording(logged: list[Json], source: Source) -> Trajectory:
    said: list[Event] = []
    tools = None
    for event in logged:
        said += (_of_the_sdk if "kind" in event else _of_the_application)(event, source.time(event.get("timestamp")))
        tools = tools or event.get("tools") or dig(event, "args", "tools")
    recording = conversation(said)
    recording.tools = tools_of(tools)
    return recording


def _of_the_application(event: Json, time: datetime | None) -> Iterator[Event]:
    action, arguments, told = event.get("action"), mapping(event.get("args")), mapping(event.get("tool_call_metadata"))
    if action in ("message", "system"):
        role: Any = "system" if action == "system" else "user" if event.get("source") == "user" else "assistant"
        yield from [Event(role, text, time=time) for text in [string(arguments.get("content"))] if text]
    elif action and action not in _NO_CALLS and event.get("source", "agent") == "agent":
        choices = objects(dig(told, "model_response", "choices"))
        calls = [call(each) for choice in choices for each in objects(dig(choice, "message", "tool_calls"))]
        made = next((each.value for each in calls if each.id == told.get("tool_call_id")), None)
        if told or action != "finish":
            given = {name: value for name, value in arguments.items() if name != "thought"} if made is None else made
            yield Event("call", given, string(event.get("id")), string(told.get("function_name") or action), time=time)
        if action == "finish" and (words := string(first(arguments, "final_thought", "thought"))):
            yield Event("assistant", words, time=time)
    elif (kind := event.get("observation")) not in (None, "agent_state_changed", *_NO_CALLS):
        extras = mapping(event.get("extras"))
        code = extras.get("exit_code", dig(extras, "metadata", "exit_code"))
        failed = kind in ("error", "user_rejected") or code not in (None, 0, -1)  # -1: it is still running
        yield Event("result", result_of(event.get("content")), string(event.get("cause")), failed=failed)


def _of_the_sdk(event: Json, time: datetime | None) -> Iterator[Event]:
    kind, id = event["kind"], string(event.get("tool_call_id"))
    if kind == "SystemPromptEvent":
        yield Event("system", text_of(event.get("system_prompt")), time=time)
    elif kind == "MessageEvent" and event["source"] != "environment":
        if text := text_of(dig(event, "llm_message", "content")):
            yield Event("user" if event["source"] == "user" else "assistant", text, time=time)
    elif kind == "ActionEvent":
        arguments = call(mapping(event.get("tool_call")) or {"arguments": event.get("action")}).value
        yield Event("call", arguments, id, string(event.get("tool_name")), time=time)
        if dig(event, "action", "kind") == "FinishAction":
            yield Event("assistant", string(dig(event, "action", "message")), time=time)
    elif id:
        seen = mapping(event.get("observation"))
        value = first(seen, "content", "output") or first(event, "error", "rejection_reason")
        failed = not seen or seen.get("is_error") is True or seen.get("exit_code") not in (None, 0, -1)
        yield Event("result", result_of(value), id, failed=failed)
