"""Asks a model for structured replies, and never pays twice for one."""

import copy
import json
import re
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, Protocol, Self, TypeVar

import msgspec
from pydantic import BaseModel, ConfigDict, ValidationError

from trodden.core.hashing import digest
from trodden.core.settings.model import ModelSettings
from trodden.llm.choices import Choice, Option, json_text, read_choices, schema_of
from trodden.llm.dialect import LEAST_REPLY
from trodden.llm.errors import NoAnswer, NoRoom
from trodden.llm.prompt import Message, Prompt, inert, size
from trodden.llm.schemas import Schema, outline
from trodden.llm.server import Completion, Server
from trodden.llm.tokens import Meter, Usage, count
from trodden.text.values import DATE, TIME

_ROOM_TO_THINK = 16_000  # tokens of a reply, unless the settings say
_HALVINGS = 3  # of an input that the server finds too long
_DATED = re.compile(f"{DATE}|{TIME}")
_LONGEST_FAULT = 4_000  # characters


def _tidy(schema: Schema) -> None:
    """Strict mode takes no defaults, and titles and docstrings only cost tokens."""
    schema["additionalProperties"] = False
    del schema["title"]
    schema.pop("description", None)
    for field in schema["properties"].values():
        field.pop("default", None)
        field.pop("title", None)


class Reply(BaseModel):
    """The shape of a structured reply."""

    model_config = ConfigDict(frozen=True, json_schema_extra=_tidy)


T = TypeVar("T")
U = TypeVar("U")
R = TypeVar("R", bound=Reply)


class Replies(Protocol):
    """Where replies are kept, by the fingerprint of their request."""

    def get(self, key: str) -> str | None: ...

    def put(self, key: str, reply: str, about: Sequence[str]) -> None: ...


class Model:
    """A model for the length of one run, of whose budget `spent` tokens are already gone."""

    def __init__(self, settings: ModelSettings, replies: Replies | None = None, spent: int = 0) -> None:
        self.settings = settings
        self._replies = replies
        self._meter = Meter(settings, spent)
        self._server: Server | None = None
        self._connecting = threading.Lock()

    @property
    def usage(self) -> Usage:
        return self._meter.usage

    def named(self, name: str | None) -> Self:
        """Another model of the same server, on the same budget."""
        other = copy.copy(self)
        other.settings = self.settings.but(name=name or self.settings.name)
        return other

    def ask(self, prompt: Prompt, shape: type[R], check: Callable[[R], object] | None = None) -> R:
        """A reply of that shape. `check` sends it back for repair by raising ValueError."""

        def read(completion: Completion) -> R:
            reply = shape.model_validate_json(json_text(completion.text))
            if check:
                check(reply)
            return reply

        schema = shape.model_json_schema()
        for part in (schema, *schema.get("$defs", {}).values()):
            part["required"] = list(part["properties"])  # as strict mode demands
        form = outline(schema, schema.get("$defs", {}))
        prompt = replace(prompt, instructions=f"{prompt.instructions}\nReply with JSON: {form}")
        return self._converse(prompt, _bound_to(shape.__name__, schema, strict=True), read)

    def choose(self, prompt: Prompt, options: Sequence[Option]) -> list[Choice]:
        """One or more of the options, with valid arguments."""
        if self.settings.tool_calls == "native":
            form: dict[str, Any] = {"tools": [option.as_tool for option in options], "tool_choice": "required"}
        else:
            form = _bound_to("Calls", schema_of(options), strict=False)  # users' tools need not have strict schemas
            listed = "\n".join(option.as_text for option in options)
            how = 'Reply with JSON: {"calls": [{"name": ..., "arguments": {...}}]}. You can call:'
            prompt = replace(prompt, instructions=f"{prompt.instructions}\n{how}\n{listed}")
        return self._converse(prompt, form, lambda completion: read_choices(completion, options))

    def map(self, work: Callable[[T], U], items: Iterable[T]) -> list[U]:
        """Does the work concurrently, and begins no more of it after a failure."""
        with ThreadPoolExecutor(self.settings.concurrency) as pool:
            return list(pool.map(work, items))

    def _converse(self, prompt: Prompt, form: dict[str, Any], read: Callable[[Completion], T]) -> T:
        settings = self.settings
        room = (
            settings.context
            - (settings.reply_tokens or settings.context // 4)
            - count(json.dumps(form.get("tools", "")))
        )
        repair: list[Message] = []
        repairs = halvings = 0
        while True:
            messages = prompt.messages(room - size(repair), settings.vision) + repair
            completion = self._complete(messages, form, prompt, attempt=repairs)
            if completion.ending == "refused":
                raise NoAnswer(f"The model refused: {completion.text[:200]}")
            if completion.ending == "overlong":
                if (halvings := halvings + 1) > _HALVINGS:
                    raise NoAnswer("The server finds the input too long. Set model.context to what it allows.")
                room = size(messages) // 2
                continue
            if completion.ending == "cut_off" and (repairs == settings.repairs or not _has_begun(completion)):
                raise NoRoom(
                    f"{settings.name} ran out of tokens before it had answered. "
                    "Raise model.reply_tokens, or lower model.reasoning_effort."
                )
            try:
                if completion.ending == "cut_off":
                    raise ValueError("it was cut off, so be briefer")
                return read(completion)
            except (ValueError, RecursionError) as error:
                fault = _explained(error)
            if (repairs := repairs + 1) > settings.repairs:
                raise NoAnswer(f"The model gave no usable reply in {repairs} tries: {fault}")
            said = json_text(completion.text) or json.dumps(completion.calls)
            said, fault = said[: room // 2], inert(fault)[: room // 2]  # in characters: a third of the room together
            repair = [
                {"role": "assistant", "content": said},
                {"role": "user", "content": f"That reply cannot be used: {fault}. Reply again, in full."},
            ]

    def _complete(self, messages: list[Message], form: dict[str, Any], prompt: Prompt, attempt: int) -> Completion:
        settings = self.settings
        chosen = settings.model_dump(include={"temperature", "reasoning_effort", "extra_body"}, exclude_defaults=True)
        request = {"model": settings.name, "messages": messages, **form, **chosen}
        key = timeless = digest(request, settings.reply_tokens, attempt)
        if prompt.now:
            system, user, *repair = messages
            clock = f"It is now {prompt.now:%A, %Y-%m-%d %H:%M}, whatever day the data gives."
            request["messages"] = [system, _followed(user, clock), *repair]
            key = digest(request, settings.reply_tokens, attempt)
        if stored := self._stored(timeless) or (key != timeless and self._stored(key)):
            self._meter.reused(stored.tokens)
            return stored
        with self._connecting:
            server = self._server = self._server or Server(settings)
        asked = size(messages) + count(json.dumps(form))
        left = min(_ROOM_TO_THINK, settings.context - asked, (settings.budget or settings.context * 4) // 4)
        limit = settings.reply_tokens or max(left, min(LEAST_REPLY, settings.context // 8))
        with self._meter.admit(asked + limit):
            completion = server.complete(request, limit)
            if not completion.tokens and completion.ending != "overlong":  # the server keeps no count
                completion.tokens = size(messages) + count(completion.text + str(completion.calls))
            self._meter.paid(completion.tokens)
        if not _DATED.search(f"{completion.text} {completion.calls}"):
            key = timeless  # or work that is resumed another day would pay for it again
        if self._replies is not None:
            self._replies.put(key, msgspec.json.encode(completion).decode(), prompt.about)
        return self._stored(key) or completion  # if another run stored its reply first, that one counts

    def _stored(self, key: str) -> Completion | None:
        text = None if self._replies is None else self._replies.get(key)
        try:
            return msgspec.json.decode(text, type=Completion) if text else None
        except msgspec.DecodeError:
            return None


def _has_begun(completion: Completion) -> bool:
    """Whether there is more than thought. Servers keep that apart, or leave it between tags."""
    _, ended, rest = completion.text.rpartition("</think>")
    return bool(completion.calls) or (bool(rest.strip()) and (bool(ended) or "<think>" not in rest))


def _followed(message: Message, text: str) -> Message:
    content = message["content"]
    more = f"\n{text}" if isinstance(content, str) else [{"type": "text", "text": text}]
    return message | {"content": content + more}


def _bound_to(name: str, schema: Schema, strict: bool) -> dict[str, Any]:
    bound = {"name": name, "schema": schema, "strict": strict}
    return {"response_format": {"type": "json_schema", "json_schema": bound}}


def _explained(error: Exception) -> str:
    if isinstance(error, ValidationError):
        faults = [f"{'.'.join(map(str, fault['loc'])) or 'the reply'}: {fault['msg']}" for fault in error.errors()]
        return "; ".join(faults[:3])
    return str(error)[:_LONGEST_FAULT]
