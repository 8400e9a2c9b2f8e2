"""Finds the JSON text and the tables in a folder, a file or an archive."""

import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import IO, BinaryIO, NamedTuple, cast

from trodden.readers import columns
from trodden.readers.files import tables, unpacking
from trodden.readers.files.records import looks_like_json
from trodden.readers.files.unpacking import Budget, Chunks
from trodden.readers.problems import Unreadable
from trodden.readers.source import Source


class Table(NamedTuple):
    rows: tables.Rows


Text = tuple[Source, Chunks | Table | Unreadable]

MAX_MEMBERS = 200_000
_CLUTTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"}
_MEDIA = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF....WEBP|\x1a\x45\xdf\xa3|....ftyp", re.DOTALL)
_OTHERS = {
    b"\x80": "a Python pickle, which would run code if it were opened. Export it as JSON",
    b"BZh": "packed with bzip2. Unpack it, or use gzip, zstd or zip",
    b"\xfd7zXZ": "packed with xz. Unpack it, or use gzip, zstd or zip",
    b"version https://git-lfs": "a Git LFS pointer. Fetch the file itself with `git lfs pull`",
}


def is_clutter(name: str) -> bool:
    """Whether a file or folder of this name is the system's or an editor's, not the user's."""
    return name.startswith((".", "~$")) or name.endswith("~") or name in _CLUTTER


def files_under(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(name for name in folders if not is_clutter(name))
        files = (Path(folder, name) for name in sorted(names) if not is_clutter(name))
        yield from filter(Path.is_file, files)


def texts(source: Source, stream: BinaryIO, stack: ExitStack) -> Iterator[Text]:
    """The file's text in UTF-8, or that of each member. Frames and video are their recordings' to read."""
    budget = Budget(source.settings.max_expansion)
    return _texts(source, budget.earning(unpacking.chunks_of(stream.read)), budget, stack, unpacking.MAX_LAYERS)


def _texts(source: Source, chunks: Chunks, budget: Budget, stack: ExitStack, layers: int) -> Iterator[Text]:
    try:
        if not layers:
            raise unpacking.too_many_layers()
        head, chunks = unpacking.decompressed(chunks, budget)
        if head.startswith(unpacking.ZIP):
            for member, content in _members(source, chunks, stack):
                yield from _texts(member, budget.spending(content), budget, stack, layers - 1)
        elif head.startswith(tables.PARQUET):
            with ExitStack() as own:
                yield source, Table(tables.parquet(_seekable(chunks, own), budget))
        elif not _MEDIA.match(head):
            yield source, _text(source, head, chunks)
    except Unreadable as error:
        yield source, error


def _text(source: Source, head: bytes, chunks: Chunks) -> Chunks | Table:
    for magic, what in _OTHERS.items():
        if head.startswith(magic):
            raise Unreadable(f"It is {what}.", "unrecognised")
    if head[257:262] == b"ustar":
        raise Unreadable("It is a tar archive. Unpack it, or use zip.", "unrecognised")
    head, chunks = unpacking.peek(unpacking.as_utf8(head, chunks))
    if len(head) < unpacking.HEAD and not head.strip():
        raise Unreadable("It is empty. If it is still being written, the next run reads it.", "empty")
    if head[:1] != b"{" and (layout := tables.layout(head, columns.known(source.settings))):
        return Table(tables.delimited(head, chunks, *layout, source.settings.max_megabytes))
    if head.strip() and not looks_like_json(head):
        remedy = "If it holds recordings, export it as JSON Lines, or name its columns under [reading.columns]."
        raise Unreadable(f"It is not JSON, nor a table with known columns. {remedy}", "unrecognised")
    return chunks


def _seekable(chunks: Chunks, stack: ExitStack) -> IO[bytes]:
    """Zip and Parquet have their index at the end."""
    copy = stack.enter_context(tempfile.SpooledTemporaryFile(16 << 20))  # noqa: SIM115
    for chunk in chunks:
        copy.write(chunk)
    return copy


def _members(source: Source, chunks: Chunks, stack: ExitStack) -> Iterator[tuple[Source, Chunks]]:
    if sys.version_info >= (3, 14):
        import zipfile

        from compression.zstd import ZstdError
    else:  # Inspect packs its members with zstd
        from backports.zstd import ZstdError, zipfile

    copy = _seekable(chunks, stack)
    damage: tuple[type[Exception], ...] = (*unpacking.DAMAGE, zipfile.BadZipFile)
    try:
        archive = zipfile.ZipFile(copy)
    except damage:
        raise Unreadable("The zip archive is damaged or cut short. Copy the file again.") from None
    names = sorted({name for name in archive.namelist() if not name.endswith("/")})
    if len(names) > MAX_MEMBERS:
        raise Unreadable(f"The archive has more than {MAX_MEMBERS:,} files. Unpack it first.", "too_large")
    if "[Content_Types].xml" in names:
        raise Unreadable("It is an Office document. Save recordings as CSV or JSON Lines.", "unrecognised")

    def opener(name: str) -> BinaryIO:
        try:
            return cast(BinaryIO, archive.open(name.removeprefix(f"{source.name}/")))
        except (RuntimeError, ValueError, zipfile.BadZipFile) as error:
            raise Unreadable("It is damaged, encrypted, or packed by a rare method. Unpack it first.") from error

    def content(name: str) -> Chunks:
        try:
            with opener(name) as member:
                yield from unpacking.chunks_of(member.read)
        except (zipfile.BadZipFile, ZstdError) as error:
            raise ValueError("a member of the archive") from error

    traces = [name for name in names if name.endswith(".trace")]  # Playwright's other members are what pages loaded
    heads: list[str] = [name for name in ("header.json", "_journal/start.json") if name in names]
    log = heads[:1] and [heads[0], *(name for name in names if name.startswith("samples/"))]  # Inspect's others sum up
    shared = {"samples follow": True} if log[1:] else None
    for name in traces or (log if shared else names):
        if not any(map(is_clutter, name.removeprefix("./").split("/"))):
            member = f"{source.name}/{name}"
            yield replace(source, name=member, opener=opener, archive=source.name, notes=shared or {}), content(name)
