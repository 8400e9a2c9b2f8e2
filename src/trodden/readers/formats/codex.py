"""The session logs of the Codex CLI."""

import re
from collections.abc import Iterator
from itertools import pairwise

from trodden.core.hashing import digest
from trodden.core.trajectory import Trajectory
from trodden.readers.chat.conversation import conversation, describe
from trodden.readers.chat.messages import Event, events, result_of, text_of
from trodden.readers.source import Fragment, Source
from trodden.readers.values import Json, dig, first, mapping, string

HAS_BOOKKEEPING = True

_TYPES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_INJECTED = re.compile(r"\s*(# AGENTS\.md instructions|<(environment_context|user_instructions|turn_aborted|skill)>)")
_HEADER = re.compile(  # that the program puts before a result
    r"((?:(?:Chunk ID|Exit code|Wall time|Process|Original token count|Total output lines|Script|Duration)\b.*\n)+)"
    r"Output:\s*?(?:\n+|\Z)"
)
_RUNNING = re.compile(r"(?m)^\w+ running with .*\n")  # it has the id by which later calls go on
_EXIT_CODE = re.compile(r"(?m)^(?:Process exited with code|Exit code:) (-?\d+)")


def recognises(record: Json) -> bool:
    return record.get("type") in _TYPES and isinstance(record.get("payload"), dict)


def is_injected(event: Event) -> bool:
    """The program tells the model about its surroundings in the user's name."""
    return event.kind == "user" and bool(_INJECTED.match(event.value))


def read(record: Json, source: Source) -> Iterator[Fragment]:
    """Only the first line names the session. Other events mirror the items, and `compacted` restates them."""
    kind, payload = record["type"], record["payload"]
    if kind == "session_meta" and (id := string(payload.get("id"))) != source.notes.get("forked from"):
        parent = string(dig(payload, "source", "subagent", "thread_spawn", "parent_thread_id"))
        source.notes.update({"session": id, "parent": parent, "forked from": payload.get("forked_from_id")})
    session, parent = source.notes.get("session", ""), source.notes.get("parent", "")
    if payload.get("type") == "item_completed" and dig(payload, "item", "type") == "UserMessage":  # from 0.147
        payload = {"type": "user_message", "message": text_of(payload["item"].get("content")), "item": True}
        record = record | {"payload": payload}
    wanted = kind == "session_meta" or payload.get("type") == "user_message" or kind == "response_item"
    if wanted and payload.get("type") != "reasoning":
        links = [f"session {id}" for id in (session, parent) if id] or [source.here]
        yield Fragment(links, record | {"session": session, "parent": parent})


def join(lines: list[Json], source: Source) -> Iterator[Trajectory]:
    if all(line.get("timestamp") for line in lines):
        lines.sort(key=lambda line: source.time(line["timestamp"]) or 0)
    session = next((line for line in lines if not line["parent"]), lines[0])["session"]
    main = [line for line in lines if line["session"] == session]
    head: Json = next((line["payload"] for line in main if line["type"] == "session_meta"), {})
    has_user_events = any(line["type"] == "event_msg" for line in main)
    asked = [line for line in main if line["type"] == "event_msg" or line["payload"].get("role") != "user"]
    twice = {id(second) for one, second in pairwise(asked) if _is_mirror(one["payload"], second["payload"])}
    said: dict[object, Event] = {}
    for line in (line for line in lines if id(line) not in twice):
        for event in _said(line, has_user_events, source):
            if event.kind in ("call", "result") or line["session"] == session:
                said.setdefault(digest(event.kind, event.id, event.value) if len(event.id) > 20 else len(said), event)
    recording = conversation(said.values())
    recording.system = text_of(first(head, "base_instructions", "instructions")) or recording.system
    known = {key: head.get(key) for key in ("id", "cwd", "app", "reward")} | {"time": main[0].get("timestamp")}
    yield describe(recording, known | {"session_id": session or None}, source)


def _is_mirror(one: Json, other: Json) -> bool:
    """Some versions log the user's turn in both forms."""
    return one.get("item") != other.get("item") and one.get("message") == other.get("message")


def _said(line: Json, has_user_events: bool, source: Source) -> Iterator[Event]:
    payload, time = line["payload"], source.time(line.get("timestamp"))
    if line["type"] == "event_msg" and (text := string(payload.get("message"))):
        yield Event("user", text, time=time)
    for event in events(payload, time) if line["type"] == "response_item" else ():
        if event.kind == "result":
            code = dig(event.value, "metadata", "exit_code") if isinstance(event.value, dict) else None
            if code is not None:
                event.value = mapping(event.value).get("output")
            elif isinstance(event.value, str) and (told := _EXIT_CODE.search(event.value[:300])):
                code = told[1]
            if isinstance(event.value, str) and (header := _HEADER.match(event.value)):
                event.failed = event.failed or header[1].startswith("Script failed")
                event.value = result_of("".join(_RUNNING.findall(header[1])) + event.value[header.end() :])
            event.failed = event.failed or string(code) not in ("", "0")
        if event.kind != "user" or not (has_user_events or is_injected(event)):
            yield event
