"""One request to an OpenAI-compatible server, and what each of its faults means."""

import os
import re
from typing import Any, Literal

import msgspec

from trodden.core.errors import UsageError
from trodden.core.settings.model import ModelSettings
from trodden.llm.dialect import Dialect
from trodden.llm.errors import Unavailable

_OVERLONG = re.compile(
    r"context.(length|size|window|limit)|maximum context|too long|too many tokens|input token count", re.IGNORECASE
)
_FILTERED = re.compile(r"content.(filter|policy)|invalid_prompt", re.IGNORECASE)


class Completion(msgspec.Struct, omit_defaults=True):
    """A server's answer, as it is stored."""

    ending: Literal["complete", "cut_off", "refused", "overlong"]
    text: str = ""
    calls: list[tuple[str, str]] = []  # native tool calls: the name, and the arguments as JSON text
    tokens: int = 0


class Server:
    def __init__(self, settings: ModelSettings) -> None:
        import openai

        self._settings, self._dialect = settings, Dialect()
        self._key = os.environ.get(settings.key_variable, "").strip()
        if not (self._key or settings.base_url or os.environ.get("OPENAI_BASE_URL")):
            raise UsageError(
                f"There is no key for the model {settings.name}. "
                f"Set the environment variable {settings.key_variable}, or model.base_url for a server of your own."
            )
        # The SDK retries rate limits, timeouts and server errors, and obeys Retry-After.
        self._client = openai.OpenAI(
            base_url=settings.base_url,
            api_key=self._key or "none",
            timeout=settings.timeout,
            max_retries=settings.retries,
        )

    def complete(self, request: dict[str, Any], limit: int) -> Completion:
        import openai

        dialect = self._dialect
        try:
            return _completion(self._client.chat.completions.create(**(body := dialect.spoken(request, limit))))
        except openai.APIStatusError as error:
            said, may_shorten = str(error.body or error.message), self._settings.reply_tokens is None
            if error.status_code in (400, 422) and (mended := dialect.mended(body, said, may_shorten)):
                self._dialect = mended
                return self.complete(request, limit)
            return self._rejected(error.status_code, said)
        except openai.APITimeoutError:
            raise self._unavailable(f"did not answer in {self._settings.timeout:g} s", "raise model.timeout") from None
        except openai.APIConnectionError:
            raise self._unavailable("cannot be reached", "check model.base_url") from None
        except (openai.APIError, ValueError, AttributeError, TypeError, IndexError):
            raise self._unavailable("did not answer with a chat completion", "check model.base_url") from None

    def _rejected(self, status: int, said: str) -> Completion:
        said = (said.replace(self._key, "[key]") if self._key else said)[:300]
        if status == 429:
            remedy = "add credit" if "insufficient_quota" in said else "lower model.concurrency"
            raise self._unavailable(f"is limiting requests ({said})", remedy)
        if status == 413 or (status == 400 and _OVERLONG.search(said)):
            return Completion("overlong")
        if status == 400 and _FILTERED.search(said):
            return Completion("refused", said)
        if status >= 500 or status in (408, 409):
            raise self._unavailable(f"failed with status {status} ({said})", "look at its log")
        if status in (401, 403):  # such answers may echo a part of the key
            raise UsageError(f"{self._name} did not accept the key. Set a valid one in {self._settings.key_variable}.")
        raise UsageError(f"{self._name} refused the request with status {status} ({said}). Check the [model] settings.")

    def _unavailable(self, fault: str, remedy: str) -> Unavailable:
        return Unavailable(f"{self._name} {fault}. The replies so far are stored: run again later, or {remedy}.")

    @property
    def _name(self) -> str:
        url = self._client.base_url
        return f"The model server at {url.host}" + (f":{url.port}" if url.port else "")


def _completion(response: Any) -> Completion:
    choice = response.choices[0]
    message, tokens = choice.message, int(getattr(response.usage, "total_tokens", None) or 0)
    if message.refusal or choice.finish_reason == "content_filter":
        return Completion("refused", _text(message.refusal or "its content filter stopped the reply"), [], tokens)
    calls = [(_text(call.function.name), _text(call.function.arguments)) for call in message.tool_calls or ()]
    ending: Literal["cut_off", "complete"] = "cut_off" if choice.finish_reason == "length" else "complete"
    return Completion(ending, _text(message.content or ""), calls, tokens)


def _text(value: Any) -> str:
    """Some servers send arguments already decoded."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else msgspec.json.encode(value).decode()
