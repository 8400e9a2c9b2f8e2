"""Messages or Responses items with nothing around them: an array, or one a line, as early Codex wrote its logs."""

from collections.abc import Iterator

from trodden.core.trajectory import Trajectory
from trodden.readers.chat.conversation import conversation, describe
from trodden.readers.chat.messages import events, role_of
from trodden.readers.chat.spans import conversation_id
from trodden.readers.formats.codex import is_injected
from trodden.readers.source import Fragment, Source
from trodden.readers.values import Json, first, string


def recognises(record: Json) -> bool:
    if "role" in record or "content" in record:
        return role_of(record) is not None or "summary" in record
    kind = string(record.get("type"))
    return (
        kind.endswith(("_call", "_call_output")) or kind == "reasoning" or "record_type" in record or _is_head(record)
    )


def _is_head(record: Json) -> bool:
    return record.keys() >= {"id", "timestamp", "instructions"}


def read(record: Json, source: Source) -> Iterator[Fragment]:
    id = conversation_id(record)
    yield Fragment([f"conversation {id}" if id else source.here], record)


def join(records: list[Json], source: Source) -> Iterator[Trajectory]:
    timed = [(source.time(first(record, "timestamp", "time", "created_at")), record) for record in records]
    if all(time for time, _ in timed):
        timed.sort(key=lambda pair: pair[0] or 0)
    said = (event for time, record in timed for event in events(record, time))
    recording = conversation(event for event in said if not is_injected(event))
    recording.id = conversation_id(records[0])
    for _, record in timed:
        known = record if _is_head(record) else {key: record.get(key) for key in ("app", "reward", "task_id")}
        describe(recording, known, source)
    yield recording
