"""Makes a record of a table's row, and gives a warehouse's own columns the names that readers know."""

import re
from typing import Any

from trodden.core.settings.reading import ReadingSettings
from trodden.readers.files.tables import column_name
from trodden.readers.problems import Unreadable
from trodden.readers.values import Json, unquoted

_CONTENT = ("messages", "role", "tool")  # a row is a recording, a message or a call
_TELLING = (*_CONTENT, "conversations", "conversation", "traj", "trajectory", "history", "transcript", "request")
_OF_TRACERS = ("trace_id", "context_trace_id", "span_id", "session_id", "dotted_order", "run_type", "input")
_ID = "conversation_id"  # of the recording that a message or a call belongs to
_NULLS = ("", "NULL", "null", "\\N", "NaN", "nan")
_TEXTS = ("content", "instruction", "answer", "system")  # what was said stays as it is, unless it is a list of blocks
_VERBATIM = (*_TEXTS, "result", "input", "output", ".value")  # their spaces may mean something
_FLAGS = dict.fromkeys(("true", "t", "yes", "y", "1", "1.0"), True)
_FLAGS |= dict.fromkeys(("false", "f", "no", "n", "0", "0.0", "none", "n/a", "-"), False)
_PADDING = " \t\r\n\0"  # as columns of a fixed width have it


def known(settings: ReadingSettings) -> set[str]:
    """The columns by which the header of a table of recordings is told from a title, or from other text."""
    return {*_TELLING, *_OF_TRACERS, *map(column_name, settings.columns.values())}


def from_row(row: Json, settings: ReadingSettings) -> Json:
    record = {_spelled(name): cell for name, cell in row.items() if not name.startswith("__index_level_")}
    own = {column_name(name) for name in record}
    if _is_mapped(own, settings):
        if missing := [name for name in settings.columns.values() if column_name(name) not in own]:
            raise Unreadable(f"It has no column {', '.join(missing)}. Correct [reading.columns].", "unrecognised")
        record = _renamed(record, settings)
    return {name: _value(name, cell) for name, cell in record.items()}


def mapped(record: Json, settings: ReadingSettings) -> Json:
    """A row that was exported as JSON. Records that lack the column that holds the content are left alone."""
    if not _is_mapped(set(map(column_name, record)), settings):
        return record
    renamed = _renamed(record, settings)
    return {name: _value(name, cell) if name in (*settings.columns, _ID) else cell for name, cell in renamed.items()}


def _renamed(record: Json, settings: ReadingSettings) -> Json:
    own = {column_name(name): name for name in record}
    taken = {name: own[key] for name, column in settings.columns.items() if (key := column_name(column)) in own}
    named = {name: record[column] for name, column in taken.items()}
    record = {name: value for name, value in record.items() if name not in taken.values()} | named
    if "id" in named and "messages" not in record:
        record[_ID] = record.pop("id")
    return record


def _is_mapped(own: set[str], settings: ReadingSettings) -> bool:
    content = [settings.columns[name] for name in _CONTENT if name in settings.columns] or _CONTENT
    return bool(settings.columns) and any(column_name(name) in own for name in content)


def _spelled(name: str) -> str:
    """A name in a format's own spelling stays, such as `traceId` or `attributes.ai.toolCall.name`."""
    return name if re.fullmatch(r"[a-z_$][\w.$]*", name) else ".".join(map(column_name, name.split(".")))


def _value(name: str, cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    if name in _TEXTS and not re.match(r"""\[\s*\{\s*["'](type|text)["']""", cell):
        return None if cell in ("", "NULL", "\\N") else cell
    if (text := cell.strip(_PADDING)) in _NULLS:
        return None
    if re.fullmatch(r"is_?error|error|replayed", name, re.IGNORECASE):
        return _FLAGS.get(text.lower(), text)
    return unquoted(cell if name.endswith(_VERBATIM) else text)
