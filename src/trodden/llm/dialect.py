"""Servers differ in the requests that they take. A refusal costs nothing, so each is learned from its refusals."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal

from trodden.llm.schemas import portable

LEAST_REPLY = 2_000  # tokens; every server allows so many

_UNSUPPORTED = re.compile(r"unsupported|not supported|instead", re.IGNORECASE)
_OF_THE_SCHEMA = re.compile(r"schema|response_format|strict|grammar|(?:min|max)(?:Items|Length)", re.IGNORECASE)
_OF_THE_LIMIT = re.compile(r"max_?(?:completion_|output_?)?tokens|in the completion", re.IGNORECASE)


@dataclass(frozen=True)
class Dialect:
    limit_name: str = "max_tokens"  # Ollama ignores the newer name, while OpenAI's reasoning models refuse this one
    most_tokens: int | None = None  # of a reply, where the server has refused more
    schemas: Literal["whole", "portable", "none"] = "whole"

    def spoken(self, request: dict[str, Any], limit: int) -> dict[str, Any]:
        """The request, for a reply of at most `limit` tokens."""
        body = {name: value for name, value in request.items() if name != "response_format" or self.schemas == "whole"}
        if "response_format" in request and self.schemas == "portable":
            with suppress(ValueError):  # the prompt gives the reply's form too
                bound = request["response_format"]["json_schema"]
                bound = bound | {"schema": portable(bound["schema"]), "strict": True}
                body["response_format"] = {"type": "json_schema", "json_schema": bound}
        return body | {self.limit_name: min(limit, self.most_tokens or limit)}

    def mended(self, body: dict[str, Any], said: str, may_shorten: bool) -> "Dialect | None":
        """Another, after the server has refused `body` with these words, if they say how."""
        if self.limit_name == "max_tokens" and "max_completion_tokens" in said and _UNSUPPORTED.search(said):
            return replace(self, limit_name="max_completion_tokens")
        if may_shorten and body[self.limit_name] > LEAST_REPLY and _OF_THE_LIMIT.search(said):
            return replace(self, most_tokens=max(LEAST_REPLY, body[self.limit_name] // 2))
        if "response_format" in body and _OF_THE_SCHEMA.search(said):
            return replace(self, schemas="portable" if self.schemas == "whole" else "none")
        return None
