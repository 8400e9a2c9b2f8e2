"""Reads a catalogue of any format. The Parquet files never need a migration: their tables only gain columns."""

from typing import Any

import msgspec
from msgspec.structs import replace

from trodden.core.catalogue import Catalogue
from trodden.storage.log import FORMAT


class _Header(msgspec.Struct):
    format: int = 1


def catalogue_in(data: bytes) -> Catalogue:
    """Format 3 added guides to the memory, which an earlier version cannot read, and left the catalogue as it was."""
    if msgspec.json.decode(data, type=_Header).format > 1:
        return replace(msgspec.json.decode(data, type=Catalogue), format=FORMAT)
    return msgspec.convert(_from_format_1(msgspec.json.decode(data)), Catalogue)


def _from_format_1(old: dict[str, Any]) -> dict[str, Any]:
    """Its receipts had no kind, and held their results in a dictionary."""

    def typed(slot: str, receipt: dict[str, Any]) -> dict[str, Any]:
        results: dict[str, Any] = receipt.pop("facts", {})
        # An evaluator that raised was taken to have failed the recording, so that is judged again.
        again = {"provisional": True} if results.get("broken") else {}
        return receipt | results | again | {"kind": slot.partition("\t")[0]}

    def all_typed(receipts: dict[str, Any]) -> dict[str, Any]:
        return {slot: typed(slot, receipt) for slot, receipt in receipts.items()}

    parts = [part for batch in old.get("batches", ()) for part in batch["parts"]]
    return old | {
        "format": FORMAT,
        "done": all_typed(old.get("done", {})),
        "earned": {app: all_typed(kinds) for app, kinds in old.get("earned", {}).items()},
        "privacy": parts[-1].get("privacy", {}) if parts else {},
    }
