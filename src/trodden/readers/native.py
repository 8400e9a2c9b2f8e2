"""Trodden's own recordings: `{"trodden": 1}` and the fields of a Trajectory."""

from collections.abc import Iterator
from typing import Any

import msgspec

from trodden.core.trajectory import Trajectory, Turn
from trodden.readers.problems import Unreadable
from trodden.readers.source import Fragment, Source
from trodden.readers.values import Json, objects, outcome, string

VERSION = 1


def dumps(trajectory: Trajectory) -> bytes:
    """One line of JSON, without the line break. A value that JSON has no form for is written as its text."""
    return _line(msgspec.to_builtins(msgspec.structs.replace(trajectory, identity=None), enc_hook=str, str_keys=True))


def part(id: str, **fields: Any) -> bytes:
    """One line of a recording that is written as it goes, so that a crash keeps the lines before.

    Lists such as `steps` add to those of earlier lines, mappings such as `media` too, and other fields replace them.
    `files` lists media that lie beside the recording, by their relative paths.
    """
    return _line({"id": id, "part": True, **fields})


def _line(fields: Json) -> bytes:
    return msgspec.json.encode(msgspec.to_builtins({"trodden": VERSION, **fields}, enc_hook=str, str_keys=True))


def recognises(record: Json) -> bool:
    return "trodden" in record and ("instruction" in record or "part" in record)


def read(record: Json, source: Source) -> Iterator[Trajectory | Fragment]:
    if string(record["trodden"]) != str(VERSION):
        raise Unreadable(f"It is not in version {VERSION} of Trodden's format. Upgrade Trodden.")
    if record.get("part"):
        began = source.notes.setdefault(f"began {record['id']}", record.get("time"))
        yield Fragment([f"{record['id']} {began or source.name}"], record)
    else:
        yield _recording(record, source)


def join(parts: list[Json], source: Source) -> Iterator[Trajectory]:
    whole: Json = {}
    for name, value in (field for each in parts for field in each.items()):
        if name in ("steps", "turns", "tools", "files"):
            whole.setdefault(name, []).extend(value)
        elif name in ("media", "fields"):
            whole.setdefault(name, {}).update(value)
        else:
            whole[name] = value
    yield _recording({"instruction": ""} | whole, source)


def _recording(record: Json, source: Source) -> Trajectory:
    record = record | {
        "id": string(record.get("id")),
        "app": string(record.get("app")),
        "time": source.time(record.get("time")),
        "reward": outcome(record.get("reward")),
        "identity": None,
    }
    for step in objects(record.get("steps")):
        step["time"] = source.time(step.get("time"))
    try:
        recording = msgspec.convert(record, Trajectory)
    except msgspec.ValidationError as error:
        place = str(error).rpartition(" - at ")[2] if " - at " in str(error) else "its top level"
        raise Unreadable(f"It does not follow Trodden's format at {place}. Mend it, or record it again.") from None
    if not recording.turns:
        recording.turns = [Turn("user", recording.instruction, 0)]
        if recording.answer:
            recording.turns.append(Turn("assistant", recording.answer, len(recording.steps)))
    for name in record.get("files", ()):
        if (content := source.beside(name)) is not None:
            recording.media[name] = content
    return recording
