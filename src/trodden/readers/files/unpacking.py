"""Takes off compression and text encodings, as a stream."""

import codecs
import json
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

import zstandard
from isal import igzip_lib

from trodden.readers.problems import Unreadable

GZIP, ZSTD, ZIP = b"\x1f\x8b", b"\x28\xb5\x2f\xfd", (b"PK\x03\x04", b"PK\x05\x06")
CHUNK, HEAD = 1 << 20, 4096
MAX_LAYERS = 4  # of compression and archives within each other
FREE_EXPANSION = 64 << 20  # so much may be unpacked whatever the ratio
_IsalError: Any = igzip_lib.IsalError  # its stubs call it an instance
DAMAGE: tuple[type[Exception], ...] = (
    *(OSError, EOFError, ValueError, RuntimeError, lzma.LZMAError),
    *(zlib.error, _IsalError, zstandard.ZstdError, zipfile.BadZipFile),
)

Chunks = Iterator[bytes]


class Interrupted(Exception):
    """The disk or the network failed, which says nothing of the file. Its cause is raised to the caller."""


class Budget:
    """How much one file may unpack to, all its layers and members together."""

    def __init__(self, ratio: int) -> None:
        self.ratio, self.packed, self.unpacked = ratio, 0, 0

    def earning(self, chunks: Chunks) -> Chunks:
        try:
            for chunk in chunks:
                self.packed += len(chunk)
                yield chunk
        except OSError as error:
            raise Interrupted from error

    def spending(self, chunks: Chunks) -> Chunks:
        try:
            for chunk in chunks:
                yield chunk
                self.spend(len(chunk))
        except DAMAGE as error:
            raise Unreadable(f"The compressed data is damaged or cut short ({error}). Copy the file again.") from None

    def spend(self, size: int) -> None:
        self.unpacked += size
        self.check(0)

    def check(self, more: int) -> None:
        if self.unpacked + more > max(FREE_EXPANSION, self.packed * self.ratio):
            remedy = "Unpack it yourself, or raise reading.max_expansion."
            raise Unreadable(f"It unpacks to more than {self.ratio} times its size. {remedy}", "too_large")


def chunks_of(read: Callable[[int], bytes]) -> Chunks:
    return iter(lambda: read(CHUNK), b"")


def peek(chunks: Chunks, size: int = HEAD) -> tuple[bytes, Chunks]:
    """The first `size` bytes, and the whole stream again. Damage further on is raised when it is reached."""
    head = b""
    try:
        while len(head) < size and (chunk := next(chunks, b"")):
            head += chunk
    except Unreadable as error:
        if not head:
            raise
        chunks = _failing(error)
    return head[:size], chain([head] if head else [], chunks)


def _failing(error: Exception) -> Chunks:
    raise error
    yield


def decompressed(chunks: Chunks, budget: Budget) -> tuple[bytes, Chunks]:
    """The start and the whole of what lies under any gzip and zstd."""
    for _ in range(MAX_LAYERS):
        head, chunks = peek(chunks)
        if head.startswith(GZIP):
            chunks = budget.spending(_gunzipped(chunks))
        elif head.startswith(ZSTD) or head[1:4] == b"\x2a\x4d\x18":  # pzstd begins with a skippable frame
            chunks = budget.spending(_unzstded(chunks))
        else:
            return head, chunks
    raise too_many_layers()


def too_many_layers() -> Unreadable:
    return Unreadable(f"It is packed {MAX_LAYERS} or more times over. Unpack it first.", "too_deep")


def _gunzipped(chunks: Chunks) -> Chunks:
    unpacker = igzip_lib.IgzipDecompressor(flag=igzip_lib.DECOMP_GZIP)
    for chunk in chunks:
        while chunk or not (unpacker.needs_input or unpacker.eof):
            if unpacker.eof:  # a file that was appended to has several members
                if not (chunk := chunk.lstrip(b"\0")):
                    break
                unpacker = igzip_lib.IgzipDecompressor(flag=igzip_lib.DECOMP_GZIP)
            if unpacked := unpacker.decompress(chunk, CHUNK):
                yield unpacked
            chunk = unpacker.unused_data if unpacker.eof else b""
    if not unpacker.eof:
        raise EOFError("it ends early")


def _unzstded(chunks: Chunks) -> Chunks:
    """Its output cannot be capped, so it is fed little at a time."""
    decompressor = zstandard.ZstdDecompressor()
    unpacker = decompressor.decompressobj()
    for piece in (chunk[start : start + 512] for chunk in chunks for start in range(0, len(chunk), 512)):
        while piece:
            if unpacker.eof:
                unpacker = decompressor.decompressobj()
            if unpacked := unpacker.decompress(piece):
                yield unpacked
            piece = unpacker.unused_data if unpacker.eof else b""
    if not unpacker.eof:
        raise EOFError("it ends early")


def as_utf8(head: bytes, chunks: Chunks) -> Chunks:
    """UTF-8 with no byte-order mark, from any encoding of Unicode."""
    encoding = json.detect_encoding(head)
    if encoding == "utf-8":
        yield from chunks
    elif encoding == "utf-8-sig":
        yield from filter(None, chain([next(chunks).removeprefix(codecs.BOM_UTF8)], chunks))
    else:
        try:  # half of a pair is passed on, so that its line alone is rejected
            for text in codecs.iterdecode(chunks, encoding, "surrogatepass"):
                yield text.encode(errors="surrogatepass")
        except UnicodeDecodeError:
            raise Unreadable(f"Its {encoding.upper()} is damaged or cut short. Save it again, as UTF-8.") from None
