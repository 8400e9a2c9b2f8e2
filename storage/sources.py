"""Files of recordings, on the local disk, under an s3:// prefix, or as the days of a tracing service."""

import hashlib
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, cast

from trodden.core.batches import Source
from trodden.core.errors import TroddenError, UsageError
from trodden.storage.blobs import Missing, StoreError

if TYPE_CHECKING:
    from trodden.storage.bucket import Bucket

CHUNK = 8 << 20


class Unreachable(TroddenError):
    """A source could not be fetched. Unlike a failure of the store, it does not end the run."""


def is_service(name: str) -> bool:
    return bool(re.match(r"(langfuse|phoenix)\+https?://", name))


def is_remote(name: str) -> bool:
    return name.startswith("s3://") or is_service(name)


def hashed(stream: BinaryIO, size: int) -> str:
    """Of the first so many bytes. The stream is left at its start."""
    hasher = hashlib.sha256()
    while size and (chunk := stream.read(min(size, CHUNK))):
        hasher.update(chunk)
        size -= len(chunk)
    stream.seek(0)
    return hasher.hexdigest()[:32]


class Sources:
    def __init__(self) -> None:
        self._buckets: dict[str, Bucket] = {}
        self.empty: Sequence[str] = ()  # the listed prefixes with nothing under them

    def list(self, paths: Iterable[str], leave: Collection[str], is_clutter: Callable[[str], bool]) -> list[Source]:
        """Every file once, but for clutter and whatever lies at the places to `leave`, such as the store itself."""
        left = {place if is_remote(place) else os.path.realpath(place) for place in leave}
        found = {}
        for path in paths:
            listed = self._objects(path, left, is_clutter) if is_remote(path) else _files(path, left, is_clutter)
            found.update({source.name: source for source in listed})
        return list(found.values())

    def open(self, name: str) -> BinaryIO:
        """A seekable stream. An object is fetched once, however often it is read."""
        if not is_remote(name):
            return Path(name).open("rb")
        if is_service(name):
            from trodden.storage import services

            return services.fetch(name)
        bucket, key = self._bucket(name)
        copy = tempfile.SpooledTemporaryFile(CHUNK)  # noqa: SIM115 (the caller closes it)
        try:
            shutil.copyfileobj(bucket.open(key, CHUNK), copy, CHUNK)
        except (Missing, StoreError) as error:
            copy.close()
            raise FileNotFoundError(2, "No such object") if isinstance(error, Missing) else Unreachable(error) from None
        copy.seek(0)
        return cast(BinaryIO, copy)

    def still_holds(self, source: Source) -> bool:
        """Whether the file still begins with the bytes that were read."""
        if is_service(source.name):
            from trodden.storage import services

            return services.still_holds(source)
        with suppress(OSError, Unreachable), self.open(source.name) as stream:
            return hashed(stream, source.size) == source.digest
        return False

    def _objects(self, url: str, left: set[str], is_clutter: Callable[[str], bool]) -> Iterator[Source]:
        bucket, prefix = self._bucket(url.rstrip("/"))
        blobs = list(bucket.list(prefix))
        if not blobs and prefix:
            with suppress(Missing):
                blobs = [bucket.describe(prefix)]
        self.empty = self.empty if blobs else (*self.empty, url.rstrip("/"))
        for key, size, stamp in blobs:
            name = f"{bucket.url}/{key}"
            hidden = any(map(is_clutter, key.removeprefix(prefix).split("/")))
            if not hidden and not any(name.startswith(f"{place}/") for place in left):
                yield Source(name, size, stamp)

    def _bucket(self, url: str) -> "tuple[Bucket, str]":
        from trodden.storage.bucket import Bucket

        name, _, key = url.removeprefix("s3://").partition("/")
        if name not in self._buckets:
            self._buckets[name] = Bucket(f"s3://{name}")
        return self._buckets[name], key


def _files(path: str, left: set[str], is_clutter: Callable[[str], bool]) -> Iterator[Source]:
    root = Path(path).expanduser()
    try:
        status = root.stat()
    except OSError as error:
        remedy = "Give a file, a folder, an s3:// prefix, or a project such as phoenix+https://HOST/PROJECT."
        raise UsageError(f"{path}: {error.strerror}. {remedy}") from None
    if stat.S_ISREG(status.st_mode):
        yield _source(str(root.absolute().parent.resolve() / root.name), status)
        return
    if not stat.S_ISDIR(status.st_mode):
        raise UsageError(f"{path} is a pipe or a device, which cannot be read twice. Save it as a file first.")

    pending, seen = [str(root.resolve())], set(left)
    while pending:
        folder = pending.pop()
        if (real := os.path.realpath(folder)) in seen:  # links may lead in a circle
            continue
        seen.add(real)
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError:
            yield Source(folder, 0, "")  # reading it gives the rejection
            continue
        for entry in entries:
            if not is_clutter(entry.name) and entry.path not in left:
                with suppress(OSError):  # deleted meanwhile, or a link to nothing
                    if entry.is_dir():
                        pending.append(entry.path)
                    elif entry.is_file():
                        yield _source(entry.path, entry.stat())


def _source(name: str, status: os.stat_result) -> Source:
    printable = name.encode(errors="backslashreplace").decode()  # a name that is not UTF-8 is then rejected
    return Source(printable, status.st_size, f"{status.st_mtime_ns:x}-{status.st_ctime_ns:x}")
