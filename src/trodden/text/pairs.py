"""Finds the named values in free text: settings, headers, flags, XML, pieces of JSON, and the cells of tables."""

import re
from collections.abc import Iterator
from typing import NamedTuple


class Pair(NamedTuple):
    name: str
    start: int  # of the value, without its quotes
    end: int
    whole: bool  # quotes or a layout mark its end; else it is the rest of a line, and may run into a sentence


_NAME = r"(?<![\w.-])(?P<name>[^\W\d][\w.-]{0,60})"
_QUOTED = r"""\\?"(?P<a>(?:[^"\\\n]|\\[^"\n]){1,500})\\?"|'(?P<b>[^'\n]{1,500})'"""
_FORMS = [
    re.compile(rf"(?={form})")  # pairs may hold pairs, as a header holds a URL
    for form in (
        rf"""{_NAME}\\?["']?\]?[ \t]{{0,40}}(?::=|=>|[:=])[ \t]{{0,40}}(?:{_QUOTED}|(?P<rest>[^\s"'][^\n]{{0,200}}))""",
        rf"(?<!\S)--(?P<name>[\w-]{{1,60}})[ =](?:{_QUOTED}|(?P<rest>[^\s\"'-]\S{{0,200}}))",
        r"<(?:\w{1,20}:)?(?P<name>[\w.-]{1,60})(?: [^<>]{0,300})?>(?:<!\[CDATA\[)?(?P<a>[^<>\n]{1,500}?)(?:\]\]>)?</",
        rf"""\b(?:name|key)=["'](?P<name>[^"'\n]{{1,60}})["'] +value=(?:{_QUOTED})""",
    )
]
_CELLS = {mark: re.compile(rf'(?:^|(?<=[{mark}])) *(?:"((?:[^"]|"")*)"|([^{mark}]*))') for mark in "|\t,;"}


def pairs_in(text: str) -> Iterator[Pair]:
    for form in _FORMS:
        for match in form.finditer(text):
            group = match.lastgroup or ""
            yield Pair(match["name"], *match.span(group), group != "rest")
    yield from _cells(text)


def _cells(text: str) -> Iterator[Pair]:
    """A table is a run of lines with as many cells as its first, which names them."""
    for mark, cell in _CELLS.items() if "\n" in text else ():
        names: list[str] = []
        for line in re.finditer(r"[^\r\n]+", text) if mark in text else ():
            cells = list(cell.finditer(line[0]))
            values = [found[found.lastindex or 0].rstrip() for found in cells]
            if len(cells) != len(names) and not re.fullmatch(r"[-+=:| ]+", line[0]):
                names = values
            elif len(names) > 1:
                for name, found, value in zip(names, cells, values, strict=False):
                    if value.strip("-+=:"):
                        start = line.start() + found.start(found.lastindex or 0)
                        yield Pair(name, start, start + len(value), True)
