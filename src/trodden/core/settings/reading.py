"""Settings of reading, masking and filtering."""

from datetime import date
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import Field, field_validator

from trodden.core.query import Data

Column = Literal[
    "id", "app", "time", "reward", "task_id", "system", "tools", "messages",
    "position", "role", "content", "tool_calls", "tool_call_id",
    "instruction", "tool", "arguments", "result", "error", "answer",
]  # fmt: skip


class ReadingSettings(Data):
    app: str | None = None  # for recordings that name none; else their folder's name
    split_by: tuple[str, ...] = ()  # recorded fields, such as the tenant, whose values get a memory each
    timezone: str = "UTC"  # of times that were recorded without one
    score: str | None = None  # the recorded score, feedback or field that is the reward
    rewards: dict[str, float] = {}  # of that score's labels
    columns: dict[Column, str] = {}  # what a table of one's own calls them
    first_day: date | None = None  # of what is fetched from a service
    late_days: int = Field(7, ge=0, le=36500)  # for so long, a service's day is checked for late spans and scores
    settle_minutes: float = Field(0, ge=0)  # a conversation in several parts waits until it has been quiet this long
    max_megabytes: int = Field(256, ge=1)  # of one line, one item of an array, or one document
    max_expansion: int = Field(500, ge=1)  # unpacked size over packed size

    @field_validator("timezone")
    @classmethod
    def _known(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            raise ValueError(f'"{name}" is not a time zone; write one such as "UTC" or "Europe/Berlin"') from None
        return name


class PrivacySettings(Data):
    """Keys, tokens, passwords and card numbers are always masked."""

    emails: bool = False
    phones: bool = False
    fields: tuple[str, ...] = ()  # names or patterns of arguments, result members and inputs whose values are masked
    frames: bool = True  # frames and video cannot be masked; false leaves them out


class FilterSettings(Data):
    max_repeats: int = Field(5, ge=2)  # rounds of the same actions with the same effect; one more is a loop
