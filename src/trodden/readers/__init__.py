"""Reads recordings of any format, chosen by content, into masked trajectories."""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from trodden.core.settings import Settings
from trodden.core.trajectory import Rejection, Trajectory
from trodden.readers.files.texts import files_under, is_clutter
from trodden.readers.masking import mask
from trodden.readers.problems import Unreadable
from trodden.readers.reading import Reading
from trodden.readers.source import Fragment, Opener, Source, open_local

Piece = Fragment  # its former name, which readers that users wrote import

__all__ = ["VERSION", "Fragment", "Source", "Unreadable", "files_under", "is_clutter", "mask", "read", "read_path"]

VERSION = 2  # raise it when the same file would be read differently


def read(
    name: str, stream: BinaryIO, settings: Settings, opener: Opener | None = None
) -> Iterator[Trajectory | Rejection]:
    """One file's recordings. Bad input gives rejections; only a failure of the stream itself is raised.

    `opener` opens files that lie beside it, such as frames, where they are not on the local disk.
    """
    with Reading(settings) as reading:
        yield from reading.file(Source(name, settings.reading, opener or open_local), stream)
        yield from reading.joined()


def read_path(path: str | Path, settings: Settings | None = None) -> Iterator[Trajectory | Rejection]:
    """The recordings of a local file or folder, with those that lie in several of its files joined."""
    settings = settings or Settings()
    with Reading(settings) as reading:
        for file in files_under(Path(path)):
            try:
                with file.open("rb") as stream:
                    yield from reading.file(Source(str(file), settings.reading), stream)
            except OSError as error:
                detail = f"It cannot be opened: {error.strerror}. Check the path and its permissions."
                yield Rejection(str(file), "unreadable", detail)
        yield from reading.joined()
