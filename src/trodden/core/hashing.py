"""Stable hashes of content."""

import hashlib
from typing import Any

import msgspec
from pydantic import BaseModel


def _plain(value: Any) -> Any:
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    raise NotImplementedError(f"cannot hash a {type(value).__name__}")


_canonical = msgspec.json.Encoder(enc_hook=_plain, order="deterministic")


def digest(*parts: Any) -> str:
    """128 bits of SHA-256 over canonical JSON: equal content gives an equal digest on every machine."""
    return hashlib.sha256(_canonical.encode(parts)).hexdigest()[:32]
