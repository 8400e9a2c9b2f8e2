"""Blobs under a prefix of an S3 bucket. The endpoint and keys come from boto3's usual variables and files."""

import io
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import boto3
from botocore.config import Config
from botocore.exceptions import (
    BotoCoreError,
    ClientError,
    IncompleteReadError,
    NoCredentialsError,
    ReadTimeoutError,
    ResponseStreamingError,
)

from trodden.core.errors import UsageError
from trodden.storage.blobs import Blob, Missing, StoreError

ATTEMPTS = 4  # for what boto3 does not retry itself
KEYS = "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, to keys that may use it."
REMEDIES = {
    "NoSuchBucket": "Create the bucket, or correct its name.",
    "AccessDenied": KEYS,
    "InvalidAccessKeyId": KEYS,
    "SignatureDoesNotMatch": KEYS,
    "NotImplemented": "Use a server with conditional writes, such as Amazon S3, MinIO or SeaweedFS.",
}
OUTAGE = "Nothing is lost. Check the server (AWS_ENDPOINT_URL) and run again."


class Bucket:
    def __init__(self, url: str) -> None:
        self.url = url.rstrip("/")
        self.name, _, prefix = self.url.removeprefix("s3://").partition("/")
        self.prefix = f"{prefix}/" if prefix else ""
        if not self.name:
            raise UsageError(f"{url} names no bucket. Write s3://bucket/prefix.")
        try:
            self.client: Any = boto3.Session().client("s3", config=_config())
        except (BotoCoreError, ValueError) as error:
            raise UsageError(f"{url} cannot be opened: {error}. Correct the AWS_ variables or profile.") from None

    def get(self, key: str, **conditions: str) -> bytes:
        with self._errors(key):
            for attempts_left in reversed(range(ATTEMPTS)):
                body = self.client.get_object(**self._at(key), **conditions)["Body"]
                try:
                    return bytes(body.read())
                except (IncompleteReadError, ReadTimeoutError, ResponseStreamingError):
                    if not attempts_left:
                        raise
        raise AssertionError("unreachable")

    def open(self, key: str, buffer: int = 1 << 18) -> BinaryIO:
        return io.BufferedReader(_Ranges(self, self.describe(key)), buffer)

    def describe(self, key: str) -> Blob:
        with self._errors(key):
            head = self.client.head_object(**self._at(key))
        return Blob(key, head["ContentLength"], head["ETag"])

    def put(self, key: str, data: bytes) -> None:
        with self._errors(key):
            self.client.put_object(**self._at(key), Body=data)

    def create(self, key: str, data: bytes) -> bool:
        with self._errors(key):
            for attempt in range(ATTEMPTS):
                try:
                    self.client.put_object(**self._at(key), Body=data, IfNoneMatch="*")
                    return True
                except (BotoCoreError, ClientError) as error:
                    # The write may have landed and its answer been lost; even a refusal may be of boto3's retry.
                    try:
                        return self.get(key) == data
                    except Missing:
                        racing = _code(error) in ("ConditionalRequestConflict", "PreconditionFailed")
                        if not racing or attempt == ATTEMPTS - 1:
                            raise error from None
                time.sleep(0.1 * 2**attempt)
        raise AssertionError("unreachable")

    def list(self, folder: str) -> Iterator[Blob]:
        below = self.prefix + (f"{folder}/" if folder else "")
        with self._errors(folder):
            for page in self.client.get_paginator("list_objects_v2").paginate(Bucket=self.name, Prefix=below):
                for item in page.get("Contents", ()):
                    if not item["Key"].endswith("/"):
                        yield Blob(item["Key"].removeprefix(self.prefix), item["Size"], item["ETag"])

    def delete(self, key: str) -> None:
        with self._errors(key):
            self.client.delete_object(**self._at(key))

    def keeps_versions(self) -> bool | None:
        """None if these keys may not ask."""
        try:
            return "Status" in self.client.get_bucket_versioning(Bucket=self.name)
        except (BotoCoreError, ClientError):
            return None

    def _at(self, key: str) -> dict[str, str]:
        return {"Bucket": self.name, "Key": self.prefix + key}

    @contextmanager
    def _errors(self, key: str) -> Iterator[None]:
        try:
            yield
        except (BotoCoreError, ClientError) as error:
            if _code(error) in ("NoSuchKey", "404"):
                raise Missing(f"{self.url}/{key} is missing.") from None
            remedy = KEYS if isinstance(error, NoCredentialsError) else REMEDIES.get(_code(error), OUTAGE)
            raise StoreError(f"{self.url}/{key}: {str(error).rstrip('.')}. {remedy}") from None


def _config() -> Config:
    """A new one each time, since boto3 writes into it."""
    return Config(
        retries={"mode": "standard"},
        connect_timeout=10,
        max_pool_connections=32,
        # Not every server takes boto3's checksums, and an artifact's name holds its own.
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
    )


def _code(error: Exception) -> str:
    return str(error.response.get("Error", {}).get("Code", "")) if isinstance(error, ClientError) else ""


class _Ranges(io.RawIOBase):
    """An object as a seekable file. A read fails if the object has been replaced meanwhile."""

    def __init__(self, bucket: Bucket, blob: Blob) -> None:
        self.bucket, self.blob, self.position = bucket, blob, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self.position = offset + (0, self.position, self.blob.size)[whence]
        return self.position

    def readinto(self, buffer: Any) -> int:
        end = min(self.position + len(buffer), self.blob.size)
        if end <= self.position:
            return 0
        data = self.bucket.get(self.blob.key, Range=f"bytes={self.position}-{end - 1}", IfMatch=self.blob.stamp)
        buffer[: len(data)] = data
        self.position += len(data)
        return len(data)

    def readall(self) -> bytes:
        buffer = bytearray(max(self.blob.size - self.position, 0))
        return bytes(buffer[: self.readinto(buffer)])
