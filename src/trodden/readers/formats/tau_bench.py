"""tau-bench results. `info` holds the task's ground truth, and is never read."""

import re
from collections.abc import Iterable, Iterator

from trodden.core.trajectory import Trajectory
from trodden.readers.chat.conversation import conversation, describe
from trodden.readers.chat.messages import Event, transcript
from trodden.readers.source import Source
from trodden.readers.values import Json, decoded, string

_CONTROL = re.compile(r"###(STOP|TRANSFER|OUT-OF-SCOPE)###")


def recognises(record: Json) -> bool:
    return "traj" in record and "task_id" in record


def read(record: Json, source: Source) -> Iterator[Trajectory]:
    recording = conversation(without_control_tokens(transcript(decoded(record["traj"]))))
    recording.id = f"{string(record['task_id'])}-{string(record.get('trial', 0))}"
    yield describe(recording, {key: value for key, value in record.items() if key != "info"}, source)


def without_control_tokens(said: Iterable[Event]) -> Iterator[Event]:
    """The simulated user ends a conversation with a token that no person would say."""
    for event in said:
        if event.kind == "user":
            event.value = _CONTROL.sub("", event.value).strip()
        if event.kind != "user" or event.value:
            yield event
