"""A conversation so far, read from chat messages."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from trodden.core.errors import UsageError
from trodden.core.evaluate import Located, located
from trodden.core.trajectory import Turn
from trodden.core.tree import decoded
from trodden.safety.consent import Exchange, exchanges
from trodden.safety.results import failure_in
from trodden.text.results import leaves, structured
from trodden.text.words import spelled

_RECENT = 4  # exchanges
_TEXTS = ("text", "input_text", "output_text")
_ROLES = {"human": "user", "ai": "assistant", "tool": "tool", "system": "system"}  # by LangChain's types


@dataclass(eq=False)
class PastCall:
    tool: str
    arguments: dict[str, Any]
    id: Any = None
    result: Any = None
    answered: bool = False
    failed: bool = False

    @property
    def worked(self) -> bool:
        return self.answered and not self.failed

    @cached_property
    def tree(self) -> Located:
        return located(self.result)

    def is_like(self, tool: str, arguments: Mapping[str, Any], defaults: Mapping[str, Any] | None = None) -> bool:
        """Whether that is the same call. An argument that is left out is null, or has its default."""
        own, other = (_given(defaults or {}) | _given(each) for each in (self.arguments, arguments))
        return tool == self.tool and own == other


class History:
    """Takes OpenAI's chat messages or Responses items, Anthropic's messages or LangChain's. All else is skipped."""

    def __init__(self, messages: Sequence[Mapping[str, Any]]) -> None:
        self.calls: list[PastCall] = []
        self.turns: list[Turn] = []
        self.system: list[str] = []
        turns = self.turns
        for message in messages:
            role, content = message.get("role") or _ROLES.get(str(message.get("type"))), message.get("content")
            if message.get("type") == "function_call":
                self.calls.append(_call(message))
            elif message.get("type") == "function_call_output":
                self._answer(message.get("call_id"), message.get("output"), False)
            elif role == "tool":
                self._answer(message.get("tool_call_id"), content, message.get("status") == "error")
            elif role in ("system", "developer"):
                self.system.append(_text(content))
            elif role in ("user", "assistant"):
                for block in _blocks(content, "tool_result"):
                    self._answer(block.get("tool_use_id"), block.get("content"), block.get("is_error") is True)
                if text := _text(content):
                    turns.append(Turn("user" if role == "user" else "assistant", text, len(self.calls)))
                self.calls += _calls(message)
        self.exchanges = list(exchanges(turns))
        has_spoken = bool(turns) and turns[-1].role == "assistant" and turns[-1].position == len(self.calls)
        self.is_waiting = has_spoken or any(not call.answered for call in self.since)  # for the user, or for a tool

    def _answer(self, call_id: Any, content: Any, failed: bool) -> None:
        waiting = [call for call in self.calls if not call.answered]
        for call in [call for call in waiting if call.id == call_id][:1] or waiting[:1]:
            call.result = decoded(_text(content) if any(_blocks(content, *_TEXTS)) else content)
            call.answered, call.failed = True, failed or bool(failure_in(call.result, writes=False))

    @property
    def latest(self) -> Exchange:
        return self.exchanges[-1] if self.exchanges else Exchange("", "", 0)

    @property
    def since(self) -> list[PastCall]:
        """The calls since the user last spoke."""
        return self.calls[self.latest.position :]

    @property
    def recent(self) -> list[str]:
        """The turns in which the details of a write are looked for, latest first."""
        return [text for each in reversed(self.exchanges[-_RECENT:]) for text in (each.reply, each.statement)]

    @property
    def has_just_failed(self) -> bool:
        return any(call.failed for call in self.since[-1:])

    @property
    def fresh(self) -> list[Exchange]:
        """What the user has said that no call followed until their latest turn."""
        return [each for each in self.exchanges if each.position == self.latest.position]

    @cached_property
    def keys(self) -> dict[Any, set[str]]:
        """For each value that a result showed, the fields that held it."""
        found = defaultdict(set)
        for call in self.calls:
            for key, value in leaves(structured(call.result)) if call.worked else ():
                found[value].add(key)
        return dict(found)


def messages_of(conversation: Any) -> list[Mapping[str, Any]]:
    """A history often mixes dictionaries with an SDK's own objects."""
    if isinstance(conversation, list | tuple):
        messages = [message for each in conversation for message in _dumped(each)]
        if all(isinstance(message, Mapping) for message in messages):
            return messages
    raise UsageError('Give the instruction as text, or as a list of messages like {"role": "user", "content": "…"}.')


def _dumped(message: Any) -> list[Any]:
    if hasattr(message, "model_dump"):
        return [message.model_dump()]
    return list(map(_of_part, message.parts)) if hasattr(message, "parts") else [message]


def _of_part(part: Any) -> dict[str, Any]:
    """Pydantic AI's messages are made of parts."""
    match part.part_kind:
        case "system-prompt" | "user-prompt":
            pieces = [part.content] if isinstance(part.content, str) else part.content
            texts = (text for piece in pieces if isinstance(text := getattr(piece, "content", piece), str))
            return {"role": part.part_kind.removesuffix("-prompt"), "content": "\n".join(texts)}
        case "text":
            return {"role": "assistant", "content": part.content}
        case "tool-call":
            return {"type": "function_call", "call_id": part.tool_call_id, "name": part.tool_name, "args": part.args}
        case "tool-return" | "retry-prompt" if part.tool_name:
            worked = getattr(part, "outcome", "") == "success"
            content = part.model_response_str() if worked else str(part.content)
            status = "success" if worked else "error"
            return {"role": "tool", "tool_call_id": part.tool_call_id, "content": content, "status": status}
    return {}


def _given(value: Any) -> Any:
    """Without nulls, and with 17 and "17" alike."""
    if isinstance(value, Mapping):
        return {name: _given(item) for name, item in value.items() if item is not None}
    return list(map(_given, value)) if isinstance(value, list) else spelled(value)


def _blocks(content: Any, *kinds: str) -> Iterator[Mapping[str, Any]]:
    blocks = content if isinstance(content, list) else ()
    return (block for block in blocks if isinstance(block, Mapping) and block.get("type") in kinds)


def _text(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(str(block.get("text", "")) for block in _blocks(content, *_TEXTS))


def _calls(message: Mapping[str, Any]) -> Iterator[PastCall]:
    listed = message.get("tool_calls")
    for call in listed if listed and isinstance(listed, list) else _blocks(message.get("content"), "tool_use"):
        if isinstance(call, Mapping) and isinstance(call.get("function", call), Mapping):
            yield _call(call)


def _call(call: Mapping[str, Any]) -> PastCall:
    function = call.get("function", call)
    arguments = decoded(function.get("arguments", function.get("args", function.get("input"))))
    call_id = call.get("call_id") or call.get("id")
    return PastCall(str(function.get("name")), arguments if isinstance(arguments, dict) else {}, call_id)
