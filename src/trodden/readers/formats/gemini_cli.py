"""The sessions of the Gemini CLI: one document, or a log of lines that write, amend and take back messages."""

import re
from collections.abc import Iterator

from trodden.core.trajectory import Trajectory
from trodden.readers.chat.conversation import conversation, describe
from trodden.readers.chat.messages import Event, call, events, result_of, text_of
from trodden.readers.problems import Unreadable
from trodden.readers.source import Fragment, Source
from trodden.readers.values import Json, first, mapping, objects, string

_NOT_A_REQUEST = re.compile(r"\s*(/[\w:-]+\s*\Z|<(session|hook)_context>)")
_ATTACHED = "\n--- Content from referenced files ---"


def recognises(record: Json) -> bool:
    return "sessionId" in record and "projectHash" in record


def read(record: Json, source: Source) -> Iterator[Fragment]:
    """Only the first line names the session."""
    if recognises(record):
        source.notes.update(log="gemini-cli", session=string(record["sessionId"]))
    elif not record.keys() & {"id", "$set", "$patch", "$rewindTo"}:
        raise Unreadable("It is no known line of a Gemini CLI session. Upgrade Trodden, or remove the line.")
    yield Fragment([f"session {source.notes['session']}"], record)


def join(records: list[Json], source: Source) -> Iterator[Trajectory]:
    head: Json = {}
    messages: dict[object, Json] = {}  # one that is written again replaces its earlier form
    for record in records:
        if recognises(record) or "$set" in record:
            head |= (known := mapping(record.get("$set")) or record)
            messages = {} if "$set" in record and "messages" in known else messages
            messages |= {string(each.get("id")) or id(each): each for each in objects(known.get("messages"))}
        elif "$rewindTo" in record:
            while messages and messages.popitem()[0] != record["$rewindTo"]:
                pass
        elif patch := mapping(record.get("$patch")):
            for update in (patch, *objects(patch.get("updates"))):
                _amend(messages.get(update.get("id"), {}), update)
            for removed in patch.get("removeIds") or ():
                messages.pop(removed, None)
        else:
            messages[string(record.get("id"))] = record
    recording = conversation(event for message in messages.values() for event in _said(message, source))
    known = {"id": head["sessionId"], "session_id": head["sessionId"], "time": head.get("startTime")}
    yield describe(recording, known | {key: head.get(key) for key in ("app", "reward", "projectHash")}, source)


def _amend(message: Json, update: Json) -> None:
    calls = {each.get("id"): each for each in objects(message.get("toolCalls"))}
    for each in objects(update.get("toolCalls")):
        calls[each.get("id")] = calls.get(each.get("id"), {}) | each
    message.update(update, toolCalls=list(calls.values()))


def _said(message: Json, source: Source) -> Iterator[Event]:
    """Other types of message are the program's own notices."""
    time, text = source.time(message.get("timestamp")), text_of(first(message, "displayContent", "content"))
    if message.get("type") == "user":
        yield from (each for each in events({"role": "user", "parts": message.get("content")}) if each.kind == "result")
        if (text := text.partition(_ATTACHED)[0].strip()) and not _NOT_A_REQUEST.match(text):
            yield Event("user", text, time=time)
    elif message.get("type") in ("gemini", "qwen"):
        yield from [Event("assistant", text, time=time)] if text else []
        for each in objects(message.get("toolCalls")):
            yield (made := call(each, time))
            failed = each.get("status") in ("error", "cancelled")
            if failed or each.get("result") is not None or each.get("status") == "success":
                yield Event("result", _result(each), made.id, failed=failed)


def _result(made: Json) -> object:
    parts = objects(made.get("result")) or objects([made.get("result")])
    for part in parts:
        if response := mapping(mapping(part.get("functionResponse")).get("response")):
            return result_of(response["output"]) if response.keys() == {"output"} else response
    return result_of(text_of(made.get("result")) or made.get("resultDisplay"))
