"""A recording's other fields. They may nest, and `metadata.customer.id` names one that does."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from trodden.core.hashing import digest

LIFTED = "metadata."  # readers put its members beside the record's own


def paths(fields: Mapping[str, Any], above: str = "") -> Iterator[tuple[str, Any]]:
    """Every field at every depth, with its path."""
    for name, value in fields.items():
        yield f"{above}{name}", value
        if isinstance(value, dict):
            yield from paths(value, f"{above}{name}.")


def field_at(fields: Mapping[str, Any], path: str) -> Any:
    """None if there is no such field. A name may hold dots itself, as OpenTelemetry's do."""
    if path in fields or "." not in path:
        return fields.get(path)
    found = dict(paths(fields))
    return found.get(path, found.get(path.removeprefix(LIFTED)))


def mark_of(value: Any) -> str:
    """A hash by which a value is known again, without being kept."""
    return digest((value if isinstance(value, str) else msgspec.json.encode(value).decode()).strip())
