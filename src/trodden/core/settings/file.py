"""Reads a settings file as people save it, and says what is wrong with it in their terms."""

import difflib
import json
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from trodden.core.errors import UsageError

MAX_BYTES = 1 << 20
SLIPS = {
    r"[“”‘’«»]": 'write straight quotes (")',
    r'"[^"]*\\': "write / in a path, or put the path in single quotes",
    r"=\s*\d+,\d": "write a point in a number, as in 0.5",
    r"=\s*(True|False|TRUE|FALSE)\b": "write true or false in lower case",
    r"\u00a0|\u200b": "remove the invisible character, such as a no-break space",
    r"^\s*\w+\s*:": "write = in place of :",
    r"=\s*[^\s\"'\[{\d]": "put text in quotes",
}

M = TypeVar("M", bound=BaseModel)


def parse(file: Path, model: type[M]) -> M:
    table = _table(file)
    hidden = [name for name, field in model.model_fields.items() if field.exclude and name in table]
    try:
        problems = [_unknown(model, (name,), table) for name in hidden]
        if not problems:
            return model.model_validate(table)
    except ValidationError as error:
        problems = [_explain(problem, model, table) for problem in error.errors()]
    raise UsageError("\n".join(f"{file}: {problem}" for problem in dict.fromkeys(problems)))


def _table(file: Path) -> dict[str, Any]:
    text = _text(file).replace("\r\n", "\n").replace("\r", "\n")
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise UsageError(f"{file} is nested too deeply. Settings need three levels at most; flatten it.") from None
    except ValueError as error:
        number = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(number[1]) - 1] if number else text.rstrip().rpartition("\n")[2]
        remedy = next((remedy for slip, remedy in SLIPS.items() if re.search(slip, line[:500])), "correct that line")
        raise UsageError(f"{file} is not valid TOML: {error}; {remedy}.") from None


def _text(file: Path) -> str:
    try:
        with file.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(
            f"The settings file {file} cannot be read: {error.strerror}. Check the path, or run `trodden init`."
        ) from None
    if len(data) > MAX_BYTES:
        raise UsageError(f"{file} is over 1 MB, too large for settings. Give --config a TOML file of settings.")
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{file}, line {line}: the text is neither UTF-8 nor UTF-16. Save it as UTF-8.") from None


def _explain(problem: ErrorDetails, model: type[BaseModel], table: dict[str, Any]) -> str:
    place, given = problem["loc"], problem["input"]
    name = _spelled(place, table)
    match problem["type"]:
        case "extra_forbidden":
            return _unknown(model, place, table)
        case "missing":
            return f"{name} is missing. Add it."
        case "union_tag_not_found":
            return f'{name} has no kind. Add one, such as kind = "reward".'
        case "union_tag_invalid" | "literal_error":
            context = problem["ctx"]
            choices = re.findall(r"'([^']*)'", context.get("expected_tags") or context["expected"])
            word = str(context.get("tag", given))
            return f'{name} cannot be "{word}". {_nearest(word, choices) or "Write one of " + ", ".join(choices) + "."}'
        case "tuple_type" if isinstance(given, dict):
            return f"{name} is a list of tables. Write [[{name}]], with double brackets."
        case "tuple_type":
            return f"{name} must be a list. Put its value in square brackets."
        case "model_type" | "model_attributes_type":
            return f"{name} must be a table. Write its keys under a heading, as `trodden init` shows."
    return f"{name}: {problem['msg'].removeprefix('Value error, ')}. Correct the value."


def _unknown(model: type[BaseModel], place: tuple[int | str, ...], table: dict[str, Any]) -> str:
    *section, key = (part for part in place if isinstance(part, str))
    known = list(_keys(model))
    beside = [path[-1] for path in known if list(path[:-1]) == section]
    homes = sorted({f"under [{path[0]}]" if path[1:] else "above all headings" for path in known if path[-1] == key})
    moved = homes and f"Move it: it belongs {' or '.join(homes)}.".replace("[evaluators]", "[[evaluators]]")
    elsewhere = section and any(path[0] == section[0] and path[-1] == key for path in known)
    remedy = (not elsewhere and moved) or _nearest(key, beside) or f"Remove it; the keys there are {', '.join(beside)}."
    return f"{_spelled(place, table)} is not a setting. {remedy}"


def _nearest(word: str, choices: list[str]) -> str:
    close = difflib.get_close_matches(word.lower().replace("-", "_"), choices, n=1)
    return f'Did you mean "{close[0]}"?' if close else ""


def _keys(annotation: Any, above: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    """The path of every setting. As in pydantic's errors, an evaluator's kind is a part of it."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        if kind := annotation.model_fields.get("kind"):
            above = (*above, kind.default)
        for name, field in annotation.model_fields.items():
            if not field.exclude:
                yield (*above, name)
                yield from _keys(field.annotation, (*above, name))
    for argument in get_args(annotation):
        yield from _keys(argument, above)


def _spelled(place: tuple[int | str, ...], value: Any) -> str:
    """The place as the file has it: `evaluators[2].at_least`, counted from one."""
    name = ""
    for number, part in enumerate(place, 1):
        if isinstance(part, int):
            name, value = f"{name}[{part + 1}]", value[part]
        elif isinstance(value, dict) and (part in value or number == len(place)):
            name, value = f"{name}.{part}", value.get(part)
    return name.lstrip(".")
