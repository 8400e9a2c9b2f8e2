"""Blobs in a local folder."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from trodden.storage.blobs import Blob, Missing, StoreError


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root

    def get(self, key: str) -> bytes:
        with self.open(key) as file:
            return file.read()

    def open(self, key: str) -> BinaryIO:
        try:
            return (self.root / key).open("rb")
        except FileNotFoundError:
            raise Missing(f"{self.root / key} is missing.") from None
        except OSError as error:
            raise self._failure("read", error) from None

    def put(self, key: str, data: bytes) -> None:
        with self._staged(key, data) as staged:
            staged.replace(self.root / key)

    def create(self, key: str, data: bytes) -> bool:
        with self._staged(key, data) as staged:
            try:
                os.link(staged, self.root / key)
            except FileExistsError:
                return False
            _sync((self.root / key).parent)  # on a journalled disk, this saves the moves before it too
        return True

    def list(self, folder: str) -> Iterator[Blob]:
        try:
            entries = sorted(os.scandir(self.root / folder), key=lambda entry: entry.name)
        except FileNotFoundError:
            return
        except OSError as error:
            raise self._failure("read", error) from None
        for entry in entries:
            key = f"{folder}/{entry.name}".lstrip("/")
            with suppress(FileNotFoundError):  # deleted meanwhile
                if entry.is_dir():
                    yield from self.list(key)
                else:
                    status = entry.stat()
                    yield Blob(key, status.st_size, str(status.st_mtime_ns))

    def delete(self, key: str) -> None:
        try:
            (self.root / key).unlink(missing_ok=True)
        except OSError as error:
            raise self._failure("written", error) from None

    @contextmanager
    def _staged(self, key: str, data: bytes) -> Iterator[Path]:
        """A finished file to move into place. It is on the disk before anything refers to it."""
        staged, folder = self.root / "staging" / uuid.uuid4().hex, (self.root / key).parent
        try:
            staged.parent.mkdir(parents=True, exist_ok=True)
            folder.mkdir(parents=True, exist_ok=True)
            with staged.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            yield staged
        except OSError as error:
            raise self._failure("written", error) from None
        finally:
            with suppress(OSError):
                staged.unlink()

    def _failure(self, done: str, error: OSError) -> StoreError:
        return StoreError(
            f"The store {self.root} could not be {done}: {error.strerror}. Its snapshots are unharmed. "
            "See that it is a folder that you may write, on a disk with free space and hard links, and run again."
        )


def _sync(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
