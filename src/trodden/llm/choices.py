"""An agent's choices, as native tool calls or, for models without them, as schema-bound JSON."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from trodden.llm.schemas import Schema, outline, record
from trodden.llm.server import Completion

MOST_AT_ONCE = 4


@dataclass(frozen=True)
class Option:
    """Something that an agent can do."""

    name: str
    description: str
    parameters: Schema = field(default_factory=record)

    @property
    def as_tool(self) -> Schema:
        return {"type": "function", "function": vars(self)}

    @property
    def as_text(self) -> str:
        fields = self.parameters.get("properties", {})
        notes = [f" {name}: {f['description']}" for name, f in fields.items() if "description" in f]
        takes = outline(self.parameters, self.parameters.get("$defs", {}))
        return f"- {self.name}({takes}): {self.description}{''.join(notes)}"


@dataclass(frozen=True)
class Choice:
    name: str
    arguments: dict[str, Any]


def schema_of(options: Sequence[Option]) -> Schema:
    """One reply that holds a few calls."""
    definitions = {name: part for option in options for name, part in option.parameters.get("$defs", {}).items()}
    calls = [
        record(name={"enum": [o.name]}, arguments={k: v for k, v in o.parameters.items() if k != "$defs"})
        for o in options
    ]
    reply = record(calls={"type": "array", "items": {"anyOf": calls}, "minItems": 1, "maxItems": MOST_AT_ONCE})
    return reply | ({"$defs": definitions} if definitions else {})


def read_choices(completion: Completion, options: Sequence[Option]) -> list[Choice]:
    """Raises ValueError with what the model should mend."""
    import jsonschema

    if completion.calls:
        calls = [{"name": name, "arguments": json.loads(arguments or "{}")} for name, arguments in completion.calls]
    else:
        reply = json.loads(json_text(completion.text))
        calls = reply.get("calls", []) if isinstance(reply, dict) else []
    if not calls or not isinstance(calls, list) or not all(isinstance(call, dict) for call in calls):
        raise ValueError("it holds no call")
    schemas = {option.name: option.parameters for option in options}
    for call in calls:
        if (name := str(call.get("name"))) not in schemas:
            raise ValueError(f"there is no {name}; there are {', '.join(schemas)}")
        if not isinstance(call.setdefault("arguments", {}), dict):
            raise ValueError(f"the arguments of {name} are not an object")
        if error := next(jsonschema.Draft202012Validator(schemas[name]).iter_errors(call["arguments"]), None):
            raise ValueError(f"{name}{error.json_path[1:]}: {error.message[:200]}")
    return [Choice(call["name"], call["arguments"]) for call in calls]


def json_text(reply: str) -> str:
    """The object in a reply. Servers that ignore the schema let models wrap it in fences or thoughts."""
    reply = reply.rpartition("</think>")[2] if not reply.lstrip().startswith("{") else reply
    return reply[reply.find("{") : reply.rfind("}") + 1] if "{" in reply else reply
