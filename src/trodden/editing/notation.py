"""A workflow's data in short: a constant is itself, a variable is $name, and a demand is `fact op: value`."""

from collections.abc import Iterator
from datetime import date
from typing import Any, get_args, get_origin

from trodden.core import query as q
from trodden.core.workflow import UseTool

TAGS = ("do", "kind")  # say which sort of step or expression it is


def shortened(part: Any) -> Any:
    match part:
        case q.Constant(value=str() | int() | float() as value) if not str(value).startswith("$"):
            return value
        case q.Variable():
            return f"${part.name}"
        case q.Match():
            return {part.fact if part.op == "is" else f"{part.fact} {part.op}": shortened(part.value)}
        case q.Data():
            fields = type(part).model_fields
            names = [
                name for name in fields if name in (*TAGS, "writes") or getattr(part, name) != fields[name].default
            ]
            return {name: shortened(getattr(part, name)) for name in sorted(names, key=_place)}
        case tuple():
            return list(map(shortened, part))
        case dict():
            return {name: shortened(item) for name, item in part.items()}
    return part


def expanded(short: Any, annotation: Any) -> Any:
    """As pydantic reads it. What is not understood is left as it is, for pydantic to refuse."""
    models = list(_models(annotation))
    if isinstance(short, date):
        short = str(short)
    if not models or short is None:
        return short
    if get_origin(annotation) is tuple:
        return [expanded(item, get_args(annotation)[0]) for item in short] if isinstance(short, list) else short
    if get_origin(annotation) is dict:
        inner = get_args(annotation)[1]
        return {name: expanded(item, inner) for name, item in short.items()} if isinstance(short, dict) else short
    if not isinstance(short, dict):
        if q.Constant not in models:
            return short
        is_variable = isinstance(short, str) and short.startswith("$")
        return {"kind": "variable", "name": short[1:]} if is_variable else {"kind": "constant", "value": short}
    if models == [q.Match] and len(short) == 1:
        ((demand, value),) = short.items()
        fact, _, op = str(demand).partition(" ")
        short = {"fact": fact, "op": op or "is", "value": value}
    if (model := next((each for each in models if _is_tagged_as(short, each)), None)) is None:
        return short
    fields = model.model_fields
    whole = {name: expanded(item, fields[name].annotation) if name in fields else item for name, item in short.items()}
    return {"parses": True} | whole if model is UseTool else whole


def _place(field: str) -> int:
    return -1 if field in TAGS else int(field in ("when", "expect", "signs", "why"))


def _models(annotation: Any) -> Iterator[type[q.Data]]:
    if isinstance(annotation, type) and issubclass(annotation, q.Data):
        yield annotation
    for argument in get_args(annotation):
        yield from _models(argument)


def _is_tagged_as(short: dict[str, Any], model: type[q.Data]) -> bool:
    return all(short.get(tag) == model.model_fields[tag].default for tag in TAGS if tag in model.model_fields)
