"""Settings of the optional language model."""

from typing import Literal

from pydantic import Field, JsonValue, field_validator

from trodden.core.query import Data

Evidence = Literal["actions", "elements", "frames", "video", "failures", "draft", "memory"]
Inducer = Literal["one-pass", "studying"]


class ModelSettings(Data):
    name: str = Field(min_length=1)
    base_url: str | None = None  # else the SDK's own: OPENAI_BASE_URL, or OpenAI
    key_variable: str = "OPENAI_API_KEY"  # the environment variable that holds the key
    temperature: float | None = Field(None, ge=0, le=2)  # else the server's own; some models take no other
    context: int = Field(32_000, ge=1_000)  # tokens of prompt and reply together
    reply_tokens: int | None = Field(None, ge=16)  # thought included; else up to 16,000, as the context leaves room
    reasoning_effort: str | None = None  # in the server's own words, such as "low"
    extra_body: dict[str, JsonValue] = {}  # further fields of every request
    vision: bool = False  # it can be shown pictures
    tool_calls: Literal["native", "json"] = "json"  # how an agent's choices come back

    budget: int | None = Field(None, ge=0)  # tokens per run
    concurrency: int = Field(4, ge=1)
    timeout: float = Field(120, gt=0)  # seconds per request
    retries: int = Field(4, ge=0)  # after a rate limit, a timeout or a server's error
    repairs: int = Field(2, ge=0)  # after a reply that cannot be used

    inducers: tuple[Inducer, ...] = ("studying",)  # they add to the model-free drafts
    inducer_name: str | None = None  # another model of the same server, for induction
    # Without "memory", what is induced depends on the recordings alone, so that a backfill equals a rebuild.
    evidence: tuple[Evidence, ...] = ("actions", "elements", "frames", "video", "failures", "draft")
    recordings: int = Field(5, ge=1)  # shown to an inducer at a time
    studies: int = Field(8, ge=1)  # groups of recordings per app, at most
    turns: int = Field(20, ge=1)  # of an agent or a study, at most
    pairs: int = Field(10, ge=0)  # tasks on which an agent tries a workflow, with and without it
    propose_tasks: bool = False  # the model rewords those tasks

    @field_validator("base_url")
    @classmethod
    def _is_an_address(cls, url: str | None) -> str | None:
        if url is not None and not url.startswith(("http://", "https://")):
            raise ValueError("must begin with http:// or https://, as in http://127.0.0.1:8080/v1")
        return url

    @property
    def identity(self) -> dict[str, object]:
        """What can change a reply, and so belongs in a fingerprint. Limits and the server's address do not."""
        sent = {"name", "temperature", "reply_tokens", "reasoning_effort", "extra_body"}
        return self.model_dump(include=sent | {"context", "vision", "repairs"})

    @property
    def for_induction(self) -> dict[str, object]:
        read = {"tool_calls", "inducers", "inducer_name", "evidence", "recordings", "studies", "turns"}
        return self.identity | self.model_dump(include=read)

    @property
    def for_transfer(self) -> dict[str, object]:
        return self.identity | self.model_dump(include={"tool_calls", "turns", "pairs", "propose_tasks"})
