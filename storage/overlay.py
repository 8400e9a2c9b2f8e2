"""Blobs that are read from one place and written to another, for a dry run."""

from collections.abc import Iterator
from typing import BinaryIO

from trodden.storage.blobs import Blob, Blobs, Missing


class Overlay:
    def __init__(self, scratch: Blobs, base: Blobs) -> None:
        self.scratch, self.base = scratch, base

    def get(self, key: str) -> bytes:
        try:
            return self.scratch.get(key)
        except Missing:
            return self.base.get(key)

    def open(self, key: str) -> BinaryIO:
        try:
            return self.scratch.open(key)
        except Missing:
            return self.base.open(key)

    def put(self, key: str, data: bytes) -> None:
        self.scratch.put(key, data)

    def create(self, key: str, data: bytes) -> bool:
        return self.scratch.create(key, data)

    def list(self, folder: str) -> Iterator[Blob]:
        return iter({blob.key: blob for blobs in (self.base, self.scratch) for blob in blobs.list(folder)}.values())

    def delete(self, key: str) -> None:
        self.scratch.delete(key)
