"""A file of JSON Lines that only grows is read on from where it ended, so a night costs what it added."""

import io
from typing import Any, BinaryIO

from trodden.core.batches import Source
from trodden.storage.artifacts import Row
from trodden.storage.sources import CHUNK, hashed

LINEWISE = ("openai-chat", "openai-responses", "anthropic")  # formats whose lines owe nothing to the lines before
WORTH_IT = 1 << 20  # bytes


def stands_alone(row: Row) -> bool:
    return row["format"] in LINEWISE and not row["links"]


def whole_lines(stream: BinaryIO, source: Source) -> int:
    """The length of the file's finished lines, if each of them gave one recording; else 0."""
    stream.seek(0)
    if source.size < WORTH_IT or stream.read(2) != b'{"':  # packed, or not UTF-8
        return 0
    lines, end = 0, 0
    while (start := stream.tell()) < source.size and (chunk := stream.read(min(CHUNK, source.size - start))):
        lines += chunk.count(b"\n")
        end = start + chunk.rindex(b"\n") + 1 if b"\n" in chunk else end
    unfinished = end < source.size
    return end if lines == source.recordings and sum(source.rejected.values()) <= unfinished else 0


def after(stream: BinaryIO, before: Source) -> BinaryIO | None:
    """What was added since, behind an empty line for each that was read, so that lines keep their numbers."""
    if not before.read_to or hashed(stream, before.size) != before.digest:
        return None
    stream.seek(before.read_to)
    return io.BufferedReader(_Chain(io.BytesIO(b"\n" * before.recordings), stream))


class _Chain(io.RawIOBase):
    def __init__(self, first: BinaryIO, second: BinaryIO) -> None:
        self.first, self.second = first, second

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.first.read(len(buffer)) or self.second.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)
