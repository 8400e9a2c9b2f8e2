"""Cuts a stream of JSON into records: lines, the items of an array, or whole documents."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from trodden.readers.files.unpacking import Chunks, peek
from trodden.readers.problems import Unreadable, cut_short, invalid, too_deep, too_large

REMARKS = (b"#", b"//", b"```")  # a line that starts so is skipped

_BETWEEN = re.compile(r"(?:[\s,\x1e]+|\xef\xbb\xbf|(?:#|//)[^\n]*\n|```\w*)*+")
_STARTS_A_RECORD = re.compile(rb'(?m)^[\s\x1e]*(\{\s*["\'}]|\[\s*([\[\]{]|\Z))')
_SPREAD = re.compile(  # over lines: an array, or an object whose first line is left open
    rb"(?:\s|(?:#|//|```).*\n)*+(\[|\{\s*?\n|\{.*[\[{,:]\s*?\n(?!\s*\n|\{)|\{.*\[\s*?\n\{.*,\s*?\n)"
)
_skim = json.JSONDecoder(strict=False, parse_int=len, parse_float=len, object_pairs_hook=len).raw_decode


class Record(NamedTuple):
    line: int
    content: bytes | Unreadable
    array: int = 0  # which top-level array of the file it is an item of, from 1


def looks_like_json(head: bytes) -> bool:
    return head.lstrip()[:1] == b"{" or bool(_STARTS_A_RECORD.search(head))


def records(chunks: Chunks, megabytes: int) -> Iterator[Record]:
    head, chunks = peek(chunks)
    return _Documents(chunks, megabytes).records() if _SPREAD.match(head) else _lines(chunks, megabytes)


def _lines(chunks: Chunks, megabytes: int) -> Iterator[Record]:
    for number, line in enumerate(split_lines(chunks, megabytes << 20), 1):
        if line is None:
            yield Record(number, too_large(megabytes))
        elif line := line.removeprefix(codecs.BOM_UTF8).strip(b" \t\r\0\x1e,"):  # as left by joining files
            yield from [] if line.startswith(REMARKS) else [Record(number, line)]


def split_lines(chunks: Chunks, limit: int, keep_ends: bool = False) -> Iterator[bytes | None]:
    """Each line, or None for one over the limit, which is never held whole."""
    pieces: list[bytes] = []
    size = 0
    for chunk in chunks:
        start = 0
        while (end := chunk.find(b"\n", start)) >= 0:
            yield b"".join([*pieces, chunk[start : end + keep_ends]]) if size + end - start <= limit else None
            pieces, size, start = [], 0, end + 1
        size += len(chunk) - start
        pieces.append(chunk[start:])
        if size > limit:
            pieces.clear()
    yield b"".join(pieces) if size <= limit else None


def run_together(content: bytes, megabytes: int) -> list[Record]:
    """The records of a line that holds several, or an array of them; nothing if any is damaged."""
    found = list(_Documents(iter([content]), megabytes).records())
    return found if all(isinstance(record.content, bytes) for record in found) else []


class _Documents:
    """JSON spread over lines. The text is held as Latin-1, so that its offsets are those of the bytes."""

    def __init__(self, chunks: Chunks, megabytes: int) -> None:
        self.chunks, self.megabytes = chunks, megabytes
        self.text, self.at, self.line, self.indent = "", 0, 1, ""

    def records(self) -> Iterator[Record]:
        arrays, inside = 0, False
        while first := self._next_character():
            if first == ("]" if inside else "["):
                arrays, inside = arrays + (not inside), not inside
                self._advance(self.at + 1)
                continue
            line = self.line
            try:
                yield Record(line, self._value(), arrays if inside else 0)
            except Unreadable as error:
                yield Record(line, error)
                if not self._recover():
                    return
                inside = inside and self.text[self.at] != "["
        if inside:
            yield Record(self.line, cut_short())

    def _next_character(self) -> str:
        while True:
            start, end = _BETWEEN.match(self.text, self.at).span()  # type: ignore[union-attr]  # it matches ""
            if (newline := self.text.rfind("\n", start, end)) >= 0:
                self.indent = self.text[newline + 1 : end]
            self._advance(end)
            if self.at < len(self.text) or not self._more():
                return self.text[self.at : self.at + 1]

    def _value(self) -> bytes:
        while True:
            try:
                end = _skim(self.text, self.at)[1]
                break
            except RecursionError:
                raise too_deep() from None
            except json.JSONDecodeError as error:
                if error.pos < len(self.text) - 12 and not error.msg.startswith("Unterminated"):
                    line = self.line + self.text.count("\n", self.at, error.pos)
                    raise invalid(f"{error.msg} on line {line}") from None
            if len(self.text) - self.at > self.megabytes << 20:
                raise too_large(self.megabytes)
            if not self._more():
                raise cut_short()
        if end - self.at > self.megabytes << 20:
            raise too_large(self.megabytes)
        content = self.text[self.at : end].encode("latin-1")
        self._advance(end)
        return content

    def _recover(self) -> bool:
        """Goes on to the next line that opens a record at the damaged one's indentation."""
        opening = re.compile(rf"\n(?:{re.escape(self.indent)}(?=\{{)|(?=\[))")
        while not (found := opening.search(self.text, self.at)):
            self._advance(max(self.at, len(self.text) - len(self.indent) - 1))
            if not self._more():
                return False
        self._advance(found.end())
        if self.at > 1 << 16:  # each error counts the lines before it
            self.text, self.at = self.text[self.at :], 0
        return True

    def _advance(self, to: int) -> None:
        self.line += self.text.count("\n", self.at, to)
        self.at = to

    def _more(self) -> bool:
        """Doubles what is held, so that a long value is parsed only a few times."""
        pieces = [self.text[self.at :]]
        wanted = min(len(pieces[0]), (self.megabytes << 20) - len(pieces[0]))
        for chunk in self.chunks:
            pieces.append(chunk.decode("latin-1"))
            if (wanted := wanted - len(chunk)) < 0:
                break
        self.text, self.at = "".join(pieces), 0
        return len(pieces) > 1
