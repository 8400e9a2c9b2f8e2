"""The file of one recording. It grows a line at a time, so a crash keeps it, and no secret is ever written to it."""

from pathlib import Path
from threading import RLock
from typing import Any

import msgspec

from trodden.core.settings.reading import PrivacySettings
from trodden.core.trajectory import Trajectory
from trodden.readers import native
from trodden.readers.masking import Masker, mask


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.steps = 0
        self._parts: list[bytes] = []  # unmasked, and only ever in memory
        self._masker = Masker(PrivacySettings())
        self._lock = RLock()

    def add(self, **fields: Any) -> None:
        """Add fields of a Trajectory, or `files`. Steps and turns follow the earlier ones."""
        with self._lock:
            known = len(self._masker.pseudonyms)
            self._parts.append(msgspec.json.encode(fields))
            self.steps += len(fields.get("steps", ()))
            line = self._masked(self._parts[-1])
            if len(self._masker.pseudonyms) == known:
                with self.path.open("ab") as file:
                    file.write(line)
            else:  # earlier lines, such as the instruction's, may mention what has turned out to be a secret
                fresh = self.path.with_name(f".{self.path.name}")
                fresh.write_bytes(b"".join(map(self._masked, self._parts)))
                fresh.replace(self.path)

    def _masked(self, part: bytes) -> bytes:
        fields = msgspec.json.decode(part)
        recording = msgspec.convert({"id": "", "app": "", "instruction": ""} | fields, Trajectory)
        mask(recording, self._masker.privacy, self._masker)
        masked = {name: getattr(recording, name, value) for name, value in fields.items()}
        return native.part(self.path.stem, **masked) + b"\n"
