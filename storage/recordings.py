"""A recording as a row. Pages and media have columns of their own, so that what needs neither reads neither."""

from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from trodden.core.hashing import digest
from trodden.core.trajectory import Trajectory
from trodden.core.tree import Node
from trodden.storage.artifacts import Row, checksum


class _Pages(msgspec.Struct):
    distinct: list[Node]
    places: list[int | None]  # the first page, the last, then each step's


_encode = msgspec.json.Encoder().encode
_recording, _pages = msgspec.json.Decoder(Trajectory), msgspec.json.Decoder(_Pages)


def columns(pages: bool = True, media: bool = False) -> list[str]:
    return ["key", "recording", *(["pages"] if pages else []), *(["media"] if media else [])]


def to_row(recording: Trajectory, source: str, links: Sequence[str] = ()) -> Row:
    ids = recording.ids
    shown = [recording.first_page, recording.last_page, *(step.page for step in recording.steps)]
    distinct = {id(page): page for page in shown if page is not None}
    bare, pages = recording, b""
    if distinct or recording.media:
        places = {page: place for place, page in enumerate(distinct)}
        pages = _encode(_Pages(list(distinct.values()), [places.get(id(page)) for page in shown]))
        steps = [replace(step, page=None) for step in recording.steps]
        bare = replace(recording, steps=steps, first_page=None, last_page=None, media={})
    text = _encode(bare)
    return {
        "key": ids.key,
        "content": ids.content,
        "task": ids.task,
        "id": recording.id,
        "app": recording.app,
        "day": recording.day,
        "time": recording.time,
        "source": source,
        "format": recording.format,
        "instruction": recording.instruction,
        "actions": len(recording.steps),
        "reward": recording.reward,
        "replayed": recording.replayed,
        "origin": digest(recording.id, recording.app, recording.instruction, recording.time),
        "task_id": recording.task,
        "fields": _encode(recording.fields),
        "marks": list(recording.marks.items()),
        "links": list(links),
        "body": checksum(b"".join((text, pages, *map(str.encode, recording.media)))),
        "recording": text,
        "pages": pages or None,
        "media": list(recording.media.items()),
    }


def size_of(row: Row) -> int:
    return len(row["recording"]) + len(row["pages"] or "") + sum(len(data) for _, data in row["media"])


def from_row(row: Row) -> Trajectory:
    recording = _recording.decode(row["recording"])
    if row.get("pages"):
        pages = _pages.decode(row["pages"])
        shown = [None if place is None else pages.distinct[place] for place in pages.places]
        recording.first_page, recording.last_page = shown[:2]
        for step, page in zip(recording.steps, shown[2:], strict=True):
            step.page = page
    recording.media = dict(row.get("media") or ())
    return recording
