"""Named bytes, in a folder or a bucket."""

from collections.abc import Iterator
from typing import BinaryIO, NamedTuple, Protocol

from trodden.core.errors import TroddenError


class StoreError(TroddenError):
    """The store could not be read or written. Trying again may help."""


class Missing(TroddenError):
    """There is no such blob."""


class Damaged(TroddenError):
    """An artifact is lost, or is not what was written."""

    def __init__(self, key: str) -> None:
        super().__init__(key)
        self.key = key

    def __str__(self) -> str:
        return f"The artifact {self.key} is damaged or missing. `trodden check` names the rerun that mends it."


class Blob(NamedTuple):
    key: str
    size: int
    stamp: str  # changes when it is written again


class Blobs(Protocol):
    def get(self, key: str) -> bytes: ...

    def open(self, key: str) -> BinaryIO:
        """For reading parts of it."""

    def put(self, key: str, data: bytes) -> None:
        """Readers see all of it or none."""

    def create(self, key: str, data: bytes) -> bool:
        """Writes only if the key is free. Of several writers with different data, one gets True."""

    def list(self, folder: str) -> Iterator[Blob]:
        """All that lies below the folder, at any depth."""

    def delete(self, key: str) -> None: ...
