"""What is kept outside snapshots, readable at once: a model's replies, and the outcomes that callers report."""

import re
import uuid
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec

from trodden.core.catalogue import Result
from trodden.core.errors import UsageError
from trodden.core.hashing import digest
from trodden.storage.blobs import Blobs, Missing

OUTCOME = re.compile(r"outcomes/(\w+)/(\d{8}T\d{6}Z)-(right|stopped|wrong)-\w+\.json")
TIME = "%Y%m%dT%H%M%SZ"


class _Reply(msgspec.Struct):
    reply: str
    about: list[str]


class Replies:
    def __init__(self, blobs: Blobs) -> None:
        self.blobs = blobs

    def get(self, key: str) -> str | None:
        stored = self._read(f"replies/{digest(key)}.json")
        return stored.reply if stored else None

    def put(self, key: str, reply: str, about: Sequence[str] = ()) -> None:
        """`about` has the keys of the recordings in the prompt, so that forgetting one deletes the reply."""
        name, data = f"replies/{digest(key)}.json", msgspec.json.encode(_Reply(reply, list(about)))
        if not self.blobs.create(name, data) and self._read(name) is None:
            self.blobs.put(name, data)

    def forget(self, keys: Collection[str]) -> None:
        for blob in self.blobs.list("replies"):
            stored = self._read(blob.key)
            if stored is None or any(key in keys for key in stored.about):
                self.blobs.delete(blob.key)

    def _read(self, name: str) -> _Reply | None:
        try:
            return msgspec.json.decode(self.blobs.get(name), type=_Reply)
        except (Missing, msgspec.DecodeError, UnicodeDecodeError):
            return None


class Reported(NamedTuple):
    behaviour: str
    time: datetime
    status: str


def add_outcome(blobs: Blobs, behaviour: str, status: Result) -> None:
    # All that the pipeline needs is in the name, so a listing is enough.
    key = f"outcomes/{behaviour}/{datetime.now(UTC):{TIME}}-{status}-{uuid.uuid4().hex}.json"
    if not OUTCOME.fullmatch(key):
        raise UsageError(f'"{status}" is not an outcome of a workflow. Report "right", "stopped" or "wrong".')
    blobs.put(key, b"{}")


def outcomes(blobs: Blobs) -> list[Reported]:
    names = filter(None, (OUTCOME.fullmatch(blob.key) for blob in blobs.list("outcomes")))
    return [Reported(name[1], datetime.strptime(name[2], TIME).replace(tzinfo=UTC), name[3]) for name in names]
