"""Inspect's logs, as JSON or as the members of an `.eval` archive. Targets and scorers' words are never read."""

from collections.abc import Iterator
from typing import Any

from trodden.core.trajectory import Trajectory
from trodden.readers.chat.conversation import conversation, describe, set_reward
from trodden.readers.chat.messages import Event, tools_of, transcript
from trodden.readers.problems import Unreadable
from trodden.readers.source import Source
from trodden.readers.unread import UNREAD
from trodden.readers.values import Json, dig, first, mapping, objects, string

_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}  # correct, partly so, incorrect, no answer


def recognises(record: Json) -> bool:
    if isinstance(record.get("eval"), dict):
        return "version" in record and "task" in record["eval"]
    return record.keys() >= {"id", "epoch", "input", "target", "messages"}


def read(record: Json, source: Source) -> Iterator[Trajectory | Unreadable]:
    if "eval" in record:
        source.notes["eval"] = record["eval"]  # in an archive, the samples follow it
        if not record.get("samples") and "samples follow" not in source.notes:
            raise Unreadable("The log has no samples. Run the evaluation with its samples logged.", "empty")
    for number, sample in enumerate(objects(record.get("samples")) if "eval" in record else [record], 1):
        try:
            yield _recording(sample, source.notes.get("eval", {}), source)
        except Unreadable as error:
            yield Unreadable(f"Sample {number}: {error}")


def _recording(sample: Json, run: Json, source: Source) -> Trajectory:
    attached, logged = mapping(sample.get("attachments")), objects(sample.get("events"))
    said = transcript(_resolved(sample.get("messages"), attached) or _input(_resolved(sample.get("input"), attached)))
    made = {event.id for event in said if event.kind == "call"}
    if any(event.get("event") == "tool" and event.get("id") not in made for event in logged):
        said.append(Event("unread", "events (calls that are not among the messages)"))
    recording = conversation(said)
    offered: Any = next(
        (event["tools"] for event in logged if event.get("event") == "model" and event.get("tools")), []
    )
    recording.tools = tools_of(_resolved(offered, attached))
    known = {
        "id": f"{string(sample['id'])}-{string(sample.get('epoch', 1))}",
        "task_id": sample["id"],
        "app": run.get("task"),
        "model": run.get("model"),
        "time": sample.get("started_at") or first(logged[0] if logged else {}, "timestamp") or run.get("created"),
    }
    describe(recording, known, source)
    name, value = _score(sample, source.settings.score)
    if isinstance(value, dict | list):
        recording.fields.setdefault(UNREAD, []).append(f"scores.{name} (name one of its values as reading.score)")
    elif value is not None:
        set_reward(recording, _GRADES.get(string(value), value), source, name)
    return recording


def _input(given: Any) -> Any:
    return [{"role": "user", "content": given}] if isinstance(given, str) else given


def _resolved(value: Any, attached: Json) -> Any:
    if isinstance(value, str) and value.startswith("attachment://"):
        return attached.get(value.removeprefix("attachment://"), value)
    if isinstance(value, dict):
        return {key: _resolved(item, attached) for key, item in value.items()}
    return [_resolved(item, attached) for item in value] if isinstance(value, list) else value


def _score(sample: Json, name: str | None) -> tuple[str, Any]:
    """That of the named scorer, else of the first. A scorer may give several values: `scorer.value` names one."""
    scores = mapping(sample.get("scores")) or {"score": sample.get("score")}
    values = {scorer: mapping(score).get("value") for scorer, score in scores.items()}
    scorer, value = next(iter(values.items()))
    if name and name.partition(".")[0] in values:
        return name, dig(values, *name.split("."))
    return (name, value[name]) if name and isinstance(value, dict) and name in value else (scorer, value)
