"""MiniWoB++ demonstrations. `fields` is the task's ground truth, and is never decoded."""

import re
from collections.abc import Iterator
from typing import Any, TypedDict

import msgspec

from trodden.core.hashing import digest
from trodden.core.trajectory import Trajectory, Turn
from trodden.readers.formats.miniwob_steps import Replay, State
from trodden.readers.source import Source
from trodden.readers.values import Json, dig, first, outcome, string


class _Demonstration(TypedDict, total=False):
    taskName: Any
    utterance: Any
    states: list[State] | None
    reward: Any
    rawReward: Any
    id: Any
    app: Any
    time: Any


_decode = msgspec.json.Decoder(_Demonstration).decode
_SAVED_AS = re.compile(r"([\w-]+_(?:\d{10}|[A-Z0-9]{30}_d\d+))[^/]*$")  # the recorder's only id is its file's name


def skim(content: bytes) -> Json | None:
    """A demonstration with its pages left as bytes, which is several times faster than decoding it."""
    if b'"recordingTarget"' not in content:
        return None
    try:
        record = dict(_decode(content))
    except ValueError:
        return None
    return record if recognises(record) else None


def recognises(record: Json) -> bool:
    return "utterance" in record and ("states" in record or "rawReward" in record)


def read(record: Json, source: Source) -> Iterator[Trajectory]:
    states = record.get("states") or []
    if states and not isinstance(states[0], State):
        states = msgspec.json.decode(msgspec.json.encode(states), type=list[State])
    utterance = record["utterance"]
    instruction = " ".join(string(dig(utterance, "utterance") if isinstance(utterance, dict) else utterance).split())
    saved = _SAVED_AS.search(source.name[-300:])
    own_id = saved[1] if saved else digest(outcome(record.get("reward")), [state.time for state in states])[:16]
    recording = Trajectory(
        id=string(record.get("id")) or own_id,
        app=string(first(record, "app", "taskName")),
        instruction=instruction,
        reward=outcome(first(record, "rawReward", "reward")),  # `reward` is scaled down by the time taken
        time=source.time(record.get("time")),
        turns=[Turn("user", instruction, 0)],
    )
    if states:
        replay = Replay(states)
        recording.steps = replay.steps
        recording.first_page, recording.last_page = replay.pages[0].root, replay.pages[replay.last].root
    yield recording
