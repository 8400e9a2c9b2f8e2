"""Keeps deleting apart from writing. Any number of runs may hold a lease at once, but none beside a collector.

Each side writes its lease and then looks for the other's, so at least one of them sees the other.
"""

import os
import socket
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

import msgspec

from trodden.core.errors import TroddenError
from trodden.storage.blobs import Blobs, Missing

LIFETIME = 600  # seconds without renewal, after which its holder counts as dead
Role = Literal["run", "gc"]


class Busy(TroddenError):
    """A run is at work, so nothing may be deleted now."""


class _Lease(msgspec.Struct):
    machine: str
    process: int
    renewed: float


@contextmanager
def writing(blobs: Blobs) -> Iterator[None]:
    with _held(blobs, "run") as key:
        if blobs.create(key, b"must be refused"):
            raise TroddenError(
                "The store's server ignores If-None-Match, so two runs could overwrite each other's snapshots. "
                "No snapshot was written. Use a server with conditional writes, such as Amazon S3, MinIO or SeaweedFS."
            )
        while _alive(blobs, "gc"):
            time.sleep(0.5)
        yield


@contextmanager
def collecting(blobs: Blobs, patience: float) -> Iterator[None]:
    deadline = time.monotonic() + patience
    while True:
        with _held(blobs, "gc"):
            if not _alive(blobs, "run"):
                yield
                return
        if time.monotonic() >= deadline:
            raise Busy("A run is at work in the store, so nothing was deleted. Run `trodden gc` when it has finished.")
        time.sleep(1)


@contextmanager
def _held(blobs: Blobs, role: Role) -> Iterator[str]:
    key, released = f"leases/{role}/{uuid.uuid4().hex}", threading.Event()

    def renew() -> None:
        blobs.put(key, msgspec.json.encode(_Lease(_machine(), os.getpid(), time.time())))

    def keep() -> None:
        while not released.wait(LIFETIME / 10):
            with suppress(TroddenError):
                renew()

    keeper = threading.Thread(target=keep, daemon=True)
    keeper.start()
    try:
        renew()
        yield key
    finally:
        released.set()
        keeper.join()
        with suppress(TroddenError):
            blobs.delete(key)


def _alive(blobs: Blobs, role: Role) -> bool:
    for blob in blobs.list(f"leases/{role}"):
        with suppress(Missing, msgspec.DecodeError):
            lease = msgspec.json.decode(blobs.get(blob.key), type=_Lease)
            if time.time() - lease.renewed < LIFETIME and (lease.machine != _machine() or _exists(lease.process)):
                return True
        blobs.delete(blob.key)
    return False


def _machine() -> str:
    """Containers may share a host name, yet not see each other's processes."""
    namespace = Path("/proc/self/ns/pid")
    return f"{socket.gethostname()} {namespace.readlink() if namespace.is_symlink() else ''}"


def _exists(process: int) -> bool:
    try:
        if os.name == "posix":  # elsewhere, signal 0 is not a mere question
            os.kill(process, 0)
    except OSError as error:
        return not isinstance(error, ProcessLookupError)
    return True
