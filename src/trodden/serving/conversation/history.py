"""A conversation so far, read from chat messages."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from trodden.core.evaluate import Located, located
from trodden.core.trajectory import Turn
from trodden.core.tree import decoded
from trodden.safety.consent import Exchange, exchanges
from trodden.safety.results import failure_in
from trodden.text.results import leaves, structured

_RECENT = 4  # exchanges
_TEXTS = ("text", "input_text", "output_text")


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


class History:
    """Takes OpenAI's chat messages or Responses items, or Anthropic's messages. What it cannot read is skipped."""

    def __init__(self, messages: Sequence[Mapping[str, Any]]) -> None:
        self.calls: list[PastCall] = []
        turns: list[Turn] = []
        for message in messages:
            role, content = message.get("role"), message.get("content")
            if message.get("type") == "function_call":
                self.calls.append(_call(message))
            elif message.get("type") == "function_call_output":
                self._answer(message.get("call_id"), message.get("output"), False)
            elif role == "tool":
                self._answer(message.get("tool_call_id"), content, False)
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


def _blocks(content: Any, *kinds: str) -> Iterator[Mapping[str, Any]]:
    blocks = content if isinstance(content, list) else ()
    return (block for block in blocks if isinstance(block, Mapping) and block.get("type") in kinds)


def _text(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(str(block.get("text", "")) for block in _blocks(content, *_TEXTS))


def _calls(message: Mapping[str, Any]) -> Iterator[PastCall]:
    listed = message.get("tool_calls")
    for call in (*(listed if isinstance(listed, list) else ()), *_blocks(message.get("content"), "tool_use")):
        if isinstance(call, Mapping) and isinstance(call.get("function", call), Mapping):
            yield _call(call)


def _call(call: Mapping[str, Any]) -> PastCall:
    function = call.get("function", call)
    arguments = decoded(function.get("arguments", function.get("input")))
    call_id = call.get("call_id") or call.get("id")
    return PastCall(str(function.get("name")), arguments if isinstance(arguments, dict) else {}, call_id)
