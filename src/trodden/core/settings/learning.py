"""Settings of induction, of matching and of the transfer tests."""

from pydantic import Field

from trodden.core.query import Data


class InductionSettings(Data):
    sample: int = Field(48, ge=1)  # tasks read per app, kind of request and verdict
    reads: tuple[str, ...] = ()  # names or patterns of tools that change nothing
    writes: tuple[str, ...] = ()
    without: tuple[str, ...] = Field((), exclude_if=lambda names: not names)  # idioms to switch off, to see their worth
    unjudged: bool = Field(
        False, exclude_if=lambda on: not on
    )  # guides take recordings without a verdict for successes


class MatchingSettings(Data):
    embeddings: str | None = None  # a folder, or a repository of the Hugging Face hub, with an ONNX model


class TransferSettings(Data):
    environment: str | None = None  # "miniwob" or "module:function"
    read_only: bool = False  # the environment never gets a write
    episodes: int = Field(60, ge=0)  # live episodes per app, at most
    timeout: float = Field(900, gt=0)  # seconds for one episode
    retest_days: int = Field(30, ge=1)
