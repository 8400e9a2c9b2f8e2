"""What a reader is, and what it is told about the file."""

import os
import posixpath
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Protocol

from trodden.core.settings.reading import ReadingSettings
from trodden.core.trajectory import Trajectory
from trodden.readers.files.unpacking import DAMAGE
from trodden.readers.problems import Unreadable
from trodden.readers.values import Json, moment

Opener = Callable[[str], BinaryIO]
_ABSENT: tuple[type[Exception], ...] = (*DAMAGE, KeyError, Unreadable)
LOCAL = "~"  # starts a link that leads to no other file
_NO_APP = re.compile(r"(\w+=)?((19|20)\d\d([-_.]?\d\d){0,2}([T_ -]\d\d[\d:-]*)?|\d\d)|.*\.zip")


def open_local(name: str) -> BinaryIO:
    return Path(name).open("rb")


@dataclass(frozen=True)
class Source:
    name: str  # a path or a URL; an archive counts as a folder
    settings: ReadingSettings
    opener: Opener = open_local
    archive: str = ""  # that the file is a member of
    array: str = ""  # tells the file's arrays apart, for a record that is an item of one
    notes: dict[str, Any] = field(default_factory=dict)  # what a reader keeps from one record of the file to the next

    @property
    def folder(self) -> str:
        """The name of the nearest folder that is no date and no archive: one app's nights belong together."""
        name = self.name.replace(self.archive, f"{self.archive}.zip", 1) if self.archive else self.name
        path = name.partition("://")[2] or Path(os.path.normpath(Path.cwd() / name)).as_posix()
        names = [name for name in path.split("/")[:-1] if name and not _NO_APP.fullmatch(name)]
        return names[-1] if names else "default"

    @property
    def here(self) -> str:
        """A link for fragments that belong together only because they lie in one file or array."""
        return f"{LOCAL}{self.name} {self.array}"

    def time(self, value: Any) -> datetime | None:
        return moment(value, self.settings.timezone)

    def near(self, relative: str) -> str | None:
        """The name of a file in or below this one's folder; None for a path that leaves it."""
        relative = posixpath.normpath(relative.replace("\\", "/"))
        if relative.startswith(("/", "../")) or relative == ".." or ":" in relative:
            return None
        return posixpath.join(posixpath.dirname(self.name), relative)

    def beside(self, relative: str) -> bytes | None:
        """The content of a companion file, if it is there and within the size limit."""
        name, limit = self.near(relative), self.settings.max_megabytes << 20
        if name is None:
            return None
        if self.opener is open_local and not Path(name).resolve().is_relative_to(Path(self.name).parent.resolve()):
            return None  # a link that leads out
        try:
            with self.opener(name) as stream:
                content = stream.read(limit + 1)
        except _ABSENT:
            return None
        return content if len(content) <= limit else None


class Fragment(NamedTuple):
    """Part of a recording, such as a span. Fragments that share a link, in any file, are joined."""

    links: list[str]
    data: Any  # JSON values


class Reader(Protocol):
    """Usually a module. If `read` gives fragments, it has `join(data: list, source) -> Iterable[Trajectory]`."""

    def recognises(self, record: Json) -> bool: ...

    def read(self, record: Json, source: Source) -> Iterable[Trajectory | Fragment | Unreadable]: ...
