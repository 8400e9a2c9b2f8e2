"""One message or call a record, with nothing around it: an array, a table's rows, or an early log of Codex."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from trodden.core.trajectory import Trajectory
from trodden.readers.chat.conversation import TIMES, conversation, describe
from trodden.readers.chat.messages import Event, arguments_of, events, is_item, result_of, role_of, tools_of
from trodden.readers.chat.spans import conversation_id
from trodden.readers.formats.codex import is_injected
from trodden.readers.problems import Unreadable
from trodden.readers.source import Fragment, Source
from trodden.readers.values import Json, first, string
from trodden.safety.secrets import masked

_OF_A_ROW = frozenset(("id", "role", "type", "content", "name", "position", "tool", "arguments", "result", "error"))
_OF_A_ROW |= {"tool_calls", "tool_call_id", "parts", "text"}
_SPOKEN = ("system", "instruction", "answer")


def recognises(record: Json) -> bool:
    if "tool" in record and "arguments" in record:
        return bool(conversation_id(record)) or "instruction" in record
    if "role" in record or "content" in record:
        return role_of(record) is not None or "summary" in record or record.get("role") == "exit" or is_item(record)
    return is_item(record) or "record_type" in record or _is_head(record)


def _is_head(record: Json) -> bool:
    return record.keys() >= {"id", "timestamp", "instructions"}


def read(record: Json, source: Source) -> Iterator[Fragment]:
    id = conversation_id(record)
    if not id and (source.notes.get("table") or "tool" in record):
        remedy = 'Fill in its id, or name that column, as id = "…" under [reading.columns].'
        raise Unreadable(f"Nothing says which conversation the row belongs to. {remedy}")
    yield Fragment([f"conversation {id}" if id else source.here], record)


def join(records: list[Json], source: Source) -> Iterator[Trajectory]:
    try:
        yield _joined(records, source)
    except Unreadable as error:  # its rows lie on many lines, so its id says where to look
        id = masked(conversation_id(records[0]))[:80]
        raise Unreadable(f'In the rows of "{id}": {error}', error.reason) if id else error from None


def _joined(records: list[Json], source: Source) -> Trajectory:
    timed = [(source.time(first(record, "timestamp", "time", "created_at")), record) for record in records]
    if all(first(record, "position") is not None for record in records):
        timed.sort(key=lambda pair: float(pair[1]["position"]))
    elif all(time for time, _ in timed):
        timed.sort(key=lambda pair: pair[0] or 0)
    recording = conversation(event for event in _said(timed) if not is_injected(event))
    recording.id = conversation_id(records[0])
    recording.tools = tools_of(next((record["tools"] for record in records if record.get("tools")), None))
    others = ({key: row[key] for key in row if key not in (*_OF_A_ROW, *_SPOKEN, *TIMES)} for _, row in timed)
    describe(recording, _agreed(list(others)) if recording.id else {}, source)
    for _, record in timed:
        own = ("app", "reward", "task_id", source.settings.score or "reward")
        describe(recording, record if _is_head(record) else {key: record.get(key) for key in own}, source)
    return recording


def _agreed(rows: list[Json]) -> Json:
    """What no two rows differ in, member by member. A table may give a value in one row alone."""
    given: dict[str, list[Any]] = {}
    for key, value in (pair for row in rows for pair in row.items() if pair[1] is not None):
        given.setdefault(key, []).append(value)
    objects = {key: _agreed(own) for key, own in given.items() if all(isinstance(each, dict) for each in own)}
    return {key: own[0] for key, own in given.items() if own.count(own[0]) == len(own)} | objects


def _said(timed: list[tuple[datetime | None, Json]]) -> Iterator[Event]:
    """A table may repeat the system message, the request and the answer in every row."""
    told: Json = {}
    for time, row in timed:
        new = {name: text for name in _SPOKEN if (text := string(row.get(name))) and text != told.get(name)}
        told |= new
        yield from [Event("system", new["system"], time=time)] if "system" in new else []
        yield from [Event("user", new["instruction"], time=time)] if "instruction" in new else []
        role, tool, id = role_of(row), string(row.get("tool")), string(row.get("tool_call_id"))
        if role != "result":
            yield from events(row, time) if role or not tool else ()
        if "tool" in row and not tool and role != "result" and first(row, "arguments", "result") is not None:
            yield Event("unread", "calls with no name")
        if tool and (role != "result" or row.get("arguments") is not None):
            yield Event("call", arguments_of(row.get("arguments")), id, tool, time=time)
        if tool and (first(row, "result", "error") or ("result" in row and not role)):
            value = first(row, "result", "content", "error")
            yield Event("result", result_of(value), id, tool, failed=bool(row.get("error")))
        elif role == "result":
            yield from events(row | {"id": None} if conversation_id(row) else row, time)  # that id is the row's own
    yield from [Event("assistant", told["answer"])] if "answer" in told else []
