"""How a stored row is known for one that must be forgotten."""

import msgspec

from trodden.core.catalogue import Forgotten
from trodden.core.fields import field_at, mark_of
from trodden.storage.artifacts import Row

COLUMNS = ["key", "content", "origin", "links", "fields", "marks"]


def is_forgotten(row: Row, forgotten: Forgotten) -> bool:
    if forgotten.marks and not forgotten.marks.isdisjoint((row["content"], row["origin"], *row["links"])):
        return True
    if not forgotten.values:
        return False
    fields, masked = msgspec.json.decode(row["fields"]), dict(row.get("marks") or ())
    return any(
        field_at(masked, name) in marks or ((value := field_at(fields, name)) is not None and mark_of(value) in marks)
        for name, marks in forgotten.values.items()
    )
