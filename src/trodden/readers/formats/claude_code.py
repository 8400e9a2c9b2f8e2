"""The session logs of Claude Code, and the stream that it prints as JSON."""

import re
from collections import defaultdict
from collections.abc import Iterator

from trodden.core.hashing import digest
from trodden.core.trajectory import Trajectory
from trodden.readers.chat.conversation import conversation, describe
from trodden.readers.chat.messages import Event, events
from trodden.readers.source import Fragment, Source
from trodden.readers.values import Json, dig, first, mapping, string

HAS_BOOKKEEPING = True

_BOOKKEEPING = ("leafUuid", "isSnapshotUpdate")
_WRAPPED = re.compile(
    r"<((?:system-reminder|ide_\w+|local-command-\w+|command-message|bash-\w+))>.*?(</\1>|\Z)", re.DOTALL
)
_COMMAND = re.compile(r"\s*<command-name>([^<]*)</command-name>\s*(?:<command-args>(.*)</command-args>)?", re.DOTALL)
_NOT_THE_USERS = (
    "[Request interrupted",
    "Caveat: The messages below",
    "This session is being continued",
    "<task-notif",
)
_KEPT = (
    "uuid",
    "parentUuid",
    "timestamp",
    "message",
    "isSidechain",
    "parent_tool_use_id",
    "isMeta",
    "isCompactSummary",
)


def recognises(record: Json) -> bool:
    if "type" not in record or "messages" in record:
        return False
    if "sessionId" in record or any(key in record for key in _BOOKKEEPING):
        return "traceId" not in record
    return "session_id" in record and (isinstance(record.get("message"), dict) or "subtype" in record)


def read(record: Json, source: Source) -> Iterator[Fragment]:
    if not (session := string(first(record, "sessionId", "session_id"))) or not first(record, "uuid", "message"):
        return
    line = {key: record[key] for key in (*_KEPT, "cwd", "gitBranch", "app", "reward") if record.get(key) is not None}
    if record["type"] not in ("user", "assistant", "tool_result") or record.get("isApiErrorMessage"):
        line.pop("message", None)  # but it holds the tree together
    if prompt := _queued(mapping(record.get("attachment"))):
        line |= {"message": {"role": "user", "content": prompt}, "queued": True}
    elif record["type"] == "progress" and (inner := dig(record, "data", "message", "message")):
        line["progress"] = inner  # a sub-agent's message
    links = [f"session {session}"]
    if "parentUuid" not in line and len(string(line.get("uuid"))) >= 32:  # a resumed session repeats it under a new id
        links.append(digest(line["uuid"], line.get("timestamp"), line.get("message")))
    last, earlier = source.notes.get("last line", (None, session))
    if earlier != session and last and last == line.get("parentUuid"):  # or goes on from it in the same file
        links.append(f"session {earlier}")
    source.notes["last line"] = (line.get("uuid"), session)
    yield Fragment(links, line | {"session": session})


def _queued(attachment: Json) -> object:
    """What the person typed while a turn was running. The program queues its own notices in the same way."""
    is_typed = attachment.get("commandMode", "prompt") == "prompt" and not attachment.get("isMeta")
    is_theirs = dig(attachment, "origin", "kind") in (None, "human")
    return attachment.get("type") == "queued_command" and is_typed and is_theirs and attachment.get("prompt")


def join(fragments: list[Json], source: Source) -> Iterator[Trajectory]:
    lines = list(
        {
            (line.get("uuid"), digest(line.get("message"))) if "uuid" in line else id(line): line for line in fragments
        }.values()
    )
    if all("timestamp" in line for line in lines):
        lines.sort(key=lambda line: source.time(line["timestamp"]) or 0)
    main = [line for line in lines if not _is_sub_agents(line)] or lines
    abandoned, own = _abandoned(main), set(map(id, main))
    said = []
    seen = set()
    for line in lines:
        for event in _said(line, source) if line.get("uuid") not in abandoned else ():
            key = (event.kind, event.id) if event.kind in ("call", "result") else None
            if key not in seen and (key or id(line) in own):
                said.append(event)
                seen |= {key} if key and event.id else set()
    recording = conversation(said)
    recording.id = main[0]["session"]
    known = {key: line[key] for line in main for key in ("cwd", "gitBranch", "app", "reward") if key in line}
    yield describe(recording, known | {"session_id": recording.id}, source)


def _is_sub_agents(line: Json) -> bool:
    return bool(line.get("isSidechain") or line.get("parent_tool_use_id"))


def _said(line: Json, source: Source | None = None) -> Iterator[Event]:
    time = source.time(line.get("timestamp")) if source else None
    yield from (event for event in events(line.get("progress"), time) if event.kind in ("call", "result"))
    for event in events(mapping(line.get("message")), time):
        if event.kind == "user":
            event.value = "" if line.get("isMeta") or line.get("isCompactSummary") else _typed(event.value)
        if event.kind != "user" or event.value:
            yield event


def _typed(text: str) -> str:
    """What the person wrote, without what the program added. A command counts only with its arguments."""
    text = _WRAPPED.sub("", text).strip()
    if command := _COMMAND.match(text):
        return f"{command[1]} {command[2]}".strip() if (command[2] or "").strip() and command[1] != "/model" else ""
    return "" if text.startswith(_NOT_THE_USERS) else text


def _abandoned(lines: list[Json]) -> set[str]:
    """Going back and asking anew leaves the earlier request, and all that followed it, as a dead branch."""
    children = defaultdict(list)
    for line in lines:
        if "parentUuid" in line and "uuid" in line:
            children[line["parentUuid"]].append(line)
    pending = []
    for siblings in (siblings for siblings in children.values() if len(siblings) > 1):
        typed = [line for line in siblings if not line.get("queued")]
        pending += [line for line in typed if [event.kind for event in _said(line)] == ["user"]][:-1]
    dead = set()
    while pending:
        dead.add(uuid := pending.pop()["uuid"])
        pending += children.pop(uuid, ())
    return dead
