"""The tables. A later version may add columns, and never changes or removes one."""

import pyarrow as pa

_text, _whole, _flag = pa.string(), pa.int64(), pa.bool_()

_RECORDING = {
    "key": _text,
    "content": _text,
    "task": _text,
    "id": _text,
    "app": _text,
    "day": _text,
    "time": pa.timestamp("us", "UTC"),
    "source": _text,
    "format": _text,
    "instruction": _text,
    "actions": _whole,
    "reward": pa.float64(),
    "replayed": _flag,
    "origin": _text,  # shared with its later forms, in a file that is written again
    "task_id": _text,  # as recorded
    "fields": _text,  # JSON
    "marks": pa.map_(_text, _text),  # hashes of the fields that were masked, by which `forget` finds them
    "links": pa.list_(_text),  # shared with its other parts, where it may go on in another file
    "body": _text,  # a hash of what is stored
    "recording": pa.large_string(),  # JSON, without the pages and media
    "pages": pa.large_string(),
    "media": pa.map_(_text, pa.large_binary()),
}
_PICK = {
    "key": _text,
    "content": _text,
    "task": _text,
    "body": _text,
    "shape": _text,
    "wording": _text,
    "status": _text,
    "actions": _whole,
}
_PLACE = {"part": _text, "row": _whole}
_ENTRY = {
    "name": _text,
    "app": _text,
    "level": _text,
    "behaviour": _text,
    "aliases": pa.list_(_text),
    "support": _whole,
    "reason": _text,
    "entry": pa.large_string(),  # JSON
}

_COLUMNS = {
    "recordings": _RECORDING,
    "rejections": {"source": _text, "where": _text, "reason": _text, "detail": _text},
    "filtered": dict.fromkeys(("key", "id", "app", "reason", "detail", "shape", "wording"), _text),
    "verdicts": dict.fromkeys(("key", "id", "app", "day", "evaluator", "version", "status", "basis"), _text),
    "ledger": _PICK
    | dict.fromkeys(("id", "app", "day", "reason", "basis", "instruction"), _text)
    | {"replayed": _flag}
    | _PLACE,
    "picks": _PICK | _PLACE,
    "samples": _RECORDING | {"status": _text},
    "drafts": {"app": _text, "behaviour": _text, "draft": pa.large_string()},
    "merged": {"app": _text, "behaviour": _text, "draft": pa.large_string()},
    "dedup": dict.fromkeys(("app", "behaviour", "verdict", "other"), _text) | {"explanations": pa.list_(_text)},
    "known": {"key": _text, "result": pa.large_string()},
    "tested": _ENTRY,
    "trials": {"app": _text, "key": _text, "trial": _text},
    "support": {"request": _text, "content": _text},
    "workflows": _ENTRY,
    "flips": dict.fromkeys(("key", "id", "app", "day", "old", "new", "basis"), _text),
}
SCHEMAS = {table: pa.schema(columns.items()) for table, columns in _COLUMNS.items()}
