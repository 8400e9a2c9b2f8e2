"""Reads the data in a tool's result, however the tool wrote it down."""

import ast
import csv
import json
import re
import warnings
from collections.abc import Iterator
from typing import Any

from trodden.text.words import words

LONGEST = 5_000_000  # characters; a longer text stays text
DEEPEST = 100  # levels of nesting, below which strings stay strings
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,17})(?:\.\d{1,12})?")
_FENCED = re.compile(r"```\w*\n(.*)\n```", re.DOTALL)
_RULE = re.compile(r"[|+]? *:?-+:? *(?:[|+] *:?-+:? *)*[|+]?")
_HEADING = re.compile(r"[^\W\d][\w .()*%#/-]{0,40}")
_FIELD = re.compile(r"(?:[-*] )?([^\W\d][\w-]{0,30}(?: [^\W\d]{1,20}){0,3}):(?:\s+(.*))?")
_BETWEEN_FIELDS = re.compile(r" ?[,;|] (?=[^\W\d][\w ]{0,30}: )")
_ROW_COUNT = re.compile(r"\(?\d+ rows?\b.*")
_MCP_KEYS = {"content", "structuredContent", "isError", "_meta", "meta"}


def structured(result: Any) -> Any:
    """JSON for JSON in a string, MCP content, a Python repr, a table or `key: value` lines. All else is unchanged.

    Within a record only JSON is read: the body of an email stays text, even if it looks like a table.
    """
    if isinstance(result, str):
        read = _read(result.strip()) if len(result) <= LONGEST else None
        return result if read is None else structured(read)
    content = mcp_content(result)
    return _within(result, 0) if content is None else structured(content)


def leaves(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """The plain values in a JSON value, each with the nearest key above it."""
    if isinstance(value, dict):
        for name, part in value.items():
            if isinstance(part, (dict, list)):
                yield from leaves(part, str(name))
            else:  # most are, and a generator for each is slow
                yield str(name), part
    elif isinstance(value, list):
        for part in value:
            yield from leaves(part, key)
    else:
        yield key, value


def scalars(value: Any) -> list[Any]:
    """The same without their keys, and without nulls."""
    return [part for _, part in leaves(value) if part is not None]


def _read(text: str) -> Any:
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1].strip()
    if text[:1] in ("{", "[", "("):
        return next((read for reader in (_json, _python, _json_lines) if (read := reader(text)) is not None), None)
    if len(lines := text.splitlines()) < 2:
        return None
    return next((read for reader in (_markdown, _fields, _delimited) if (read := reader(lines)) is not None), None)


def _within(value: Any, depth: int) -> Any:
    if isinstance(value, str):
        read = _json(value) if value[:1] in ("{", "[") else None
        return value if read is None else _within(read, depth + 1)
    if depth > DEEPEST:
        return value
    if isinstance(value, dict):
        record = {key: _within(item, depth + 1) for key, item in value.items()}
        return _with_named_rows(record) if "columns" in record else record
    return [_within(item, depth + 1) for item in value] if isinstance(value, list | tuple) else value


def mcp_content(result: Any) -> Any:
    """What an MCP result holds. One that reports an error keeps its wrapping, which says so."""
    blocks = result
    if isinstance(result, dict):
        if not result.keys() <= _MCP_KEYS or result.get("isError"):
            return None
        if (given := result.get("structuredContent")) is not None:
            return given["result"] if isinstance(given, dict) and given.keys() == {"result"} else given
        blocks = result.get("content")
    if not (isinstance(blocks, list) and blocks and all(map(_is_text_block, blocks))):
        return None
    texts = [block["text"] for block in blocks]
    return texts[0] if len(texts) == 1 else texts


def _is_text_block(block: Any) -> bool:
    is_block = isinstance(block, dict) and block.keys() <= {"type", "text", "annotations", "_meta", "meta"}
    return is_block and block.get("type") == "text" and isinstance(block.get("text"), str)


def _with_named_rows(record: dict[str, Any]) -> Any:
    """Columns with rows become records. Other fields, such as a count or a cursor, stay beside them."""
    key = next((key for key in ("rows", "data", "values") if isinstance(record.get(key), list)), None)
    if key is None or not isinstance(record["columns"], list) or not record["columns"]:
        return record
    names = [column.get("name") if isinstance(column, dict) else column for column in record["columns"]]
    if not all(isinstance(name, str) for name in names) or len(set(names)) < len(names):
        return record
    if not all(isinstance(row, list) and len(row) == len(names) for row in record[key]):
        return record
    rows = [dict(zip(names, row, strict=True)) for row in record[key]]
    others = {name: value for name, value in record.items() if name not in ("columns", key)}
    return others | {key: rows} if others else rows


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _json_lines(text: str) -> Any:
    records = [_json(line) for line in text.splitlines() if line.strip()]
    return records if all(isinstance(record, dict) for record in records) else None


def _python(text: str) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):  # of odd escapes in the text
            value = _literal(ast.parse(text, mode="eval").body)
        return value if isinstance(value, dict | list) else None
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return None


def _literal(node: ast.expr | None) -> Any:
    """Beyond `ast.literal_eval`, what database drivers and data frames print. Nothing is run."""
    match node:
        case ast.Dict():
            return {str(_literal(key)): _literal(item) for key, item in zip(node.keys, node.values, strict=True)}
        case ast.List() | ast.Tuple():
            return [_literal(item) for item in node.elts]
        case ast.Name(id="nan" | "NaT"):
            return None
        case ast.Call(func=ast.Name(id="Decimal" | "Timestamp" | "UUID"), args=[ast.Constant(value=str() as text)]):
            return _cell(text)
        case ast.Call(func=ast.Attribute(attr="date" | "datetime" as kind), keywords=[]):
            form = "{:04}-{:02}-{:02}" + " {:02}:{:02}:{:02}" * (kind == "datetime")
            return form.format(*map(_literal, node.args), *[0] * 6)
    if node is None or not isinstance(value := ast.literal_eval(node), str | int | float | None):
        raise ValueError("not JSON")
    return value


def _markdown(lines: list[str]) -> Any:
    """Also the tables that psql and mysql draw. One with other text around it stays text, so that none is lost."""
    lines = [line.strip() for line in lines if line.strip()]
    if not any("|" in line for line in lines[:2]) or not any(map(_RULE.fullmatch, lines[1:3])):
        return None
    lines = [line for line in lines if not (_RULE.fullmatch(line) and "--" in line) and not _ROW_COUNT.fullmatch(line)]
    cells = (re.split(r"(?<!\\)\|", line.removeprefix("|").removesuffix("|")) for line in lines)
    rows = [[cell.strip().replace("\\|", "|") for cell in row] for row in cells]
    return _records(rows[:1] + rows[2:] if lines[1:] and _RULE.fullmatch(lines[1]) else rows)


def _delimited(lines: list[str]) -> Any:
    delimiter = "\t" if "\t" in lines[0] else ","
    try:
        rows = list(filter(None, csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, strict=True)))
    except csv.Error:
        return None
    return _records(rows) if len(rows[0]) > 1 and all(map(_HEADING.fullmatch, rows[0])) else None


def _records(rows: list[list[str]]) -> Any:
    if not rows or len(set(rows[0])) < len(rows[0]) or any(len(row) != len(rows[0]) for row in rows):
        return None
    return [dict(zip(rows[0], map(_cell, row), strict=True)) for row in rows[1:]]


def _fields(lines: list[str]) -> Any:
    """A name that comes again begins the next record."""
    records: list[dict[str, Any]] = [{}]
    for line in (part for whole in lines for part in _BETWEEN_FIELDS.split(whole)):
        if not line.strip(" -="):
            continue
        if not (field := _FIELD.fullmatch(line.strip())):
            return None
        if (key := "_".join(words(field[1]))) in records[-1]:
            records.append({})
        records[-1][key] = _cell(field[2] or "")
    return records if len(records) > 1 else records[0] or None


def _cell(text: str) -> Any:
    return json.loads(text) if _NUMBER.fullmatch(text) else text
