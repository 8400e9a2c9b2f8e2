"""JSON Schemas, as a model reads them and as the strictest servers take them."""

import json
from typing import Any

Schema = dict[str, Any]

_DEEPEST = 6  # levels that are spelled out; a user's schema may be recursive
_PORTABLE = {"type", "enum", "const", "description", "required", "$ref"}  # and those that hold further schemas


def record(**fields: Schema) -> Schema:
    """The schema of an object with exactly these fields."""
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def outline(schema: Any, definitions: Schema, depth: int = 0) -> str:
    """Such as {"names": [string], "met": "yes"|"no"}. Some servers ignore a schema, and none shows it to the model."""
    if not isinstance(schema, dict) or depth > _DEEPEST:
        return "any"
    if "$ref" in schema:
        return outline(definitions.get(schema["$ref"].rpartition("/")[2]), definitions, depth + 1)
    if "enum" in schema:
        return "|".join(json.dumps(each, ensure_ascii=False) for each in schema["enum"])
    if "anyOf" in schema:
        return "|".join(outline(each, definitions, depth + 1) for each in schema["anyOf"])
    if "properties" in schema:
        fields = (f'"{name}": {outline(each, definitions, depth + 1)}' for name, each in schema["properties"].items())
        return f"{{{', '.join(fields)}}}"
    return (
        f"[{outline(schema['items'], definitions, depth + 1)}]" if "items" in schema else str(schema.get("type", "any"))
    )


def portable(schema: Any) -> Schema:
    """Without bounds, which the reply is checked against anyway. Raises ValueError if it allows any value or key."""
    if not isinstance(schema, dict) or not schema.keys() & {"type", "enum", "const", "anyOf", "$ref"}:
        raise ValueError("it allows any value")
    kept = {word: value for word, value in schema.items() if word in _PORTABLE}
    for word in ("properties", "$defs"):
        kept |= {word: {name: portable(each) for name, each in schema[word].items()}} if word in schema else {}
    kept |= {"anyOf": list(map(portable, schema["anyOf"]))} if "anyOf" in schema else {}
    kept |= {"items": portable(schema.get("items"))} if schema.get("type") == "array" else {}
    if schema.get("type") == "object" and schema.get("additionalProperties", "properties" not in schema):
        raise ValueError("it allows any key")
    return kept | ({"additionalProperties": False} if schema.get("type") == "object" else {})
