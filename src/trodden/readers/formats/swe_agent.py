"""SWE-agent's `.traj` files. Their `history` has demonstrations too, and may be shortened."""

import posixpath
from collections.abc import Iterator

from trodden.core.trajectory import Trajectory
from trodden.readers.chat.conversation import conversation, describe
from trodden.readers.chat.messages import Event, events, result_of
from trodden.readers.source import Source
from trodden.readers.values import Json, objects, string


def recognises(record: Json) -> bool:
    steps = objects(record.get("trajectory")) if "history" in record else []
    return bool(steps) and steps[0].keys() >= {"action", "observation"}


def read(record: Json, source: Source) -> Iterator[Trajectory]:
    history = events([message for message in objects(record["history"]) if not message.get("is_demo")])
    said = [event for kind in ("system", "user") for event in [each for each in history if each.kind == kind][:1]]
    steps = [step for step in objects(record["trajectory"]) if string(step.get("action")).strip()]
    calls = [event for event in history if event.kind == "call"]
    if len(calls) != len(steps):  # the model wrote commands, and called no functions
        calls = [Event("call", {"command": string(step["action"]).strip()}, name="bash") for step in steps]
    for made, step in zip(calls, steps, strict=True):
        said += [made, Event("result", result_of(step.get("observation")), made.id)]
    task = posixpath.basename(source.name).partition(".traj")[0]
    known = {key: record.get(key) for key in ("app", "reward", "time")}
    yield describe(conversation(said), known | {"id": record.get("id", task)}, source)
