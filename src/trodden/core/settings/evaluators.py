"""Settings of the evaluators: one class for each `kind`."""

import re
from typing import Annotated, Literal, Self

from pydantic import Field, JsonValue, field_validator, model_validator

from trodden.core.query import Data


class CommonSettings(Data):
    name: str | None = None  # in verdicts and reports; else the kind, or the function
    apps: tuple[str, ...] = ()  # names or patterns; other apps' recordings are left unjudged


class RewardSettings(CommonSettings):
    kind: Literal["reward"] = "reward"
    at_least: float = Field(1.0, allow_inf_nan=False)


class Observed(Data):
    """A record that some tool result must hold."""

    tool: str = "*"
    where: dict[str, JsonValue] = {}  # members of the record, with their values
    cited: str | None = None  # the member whose value the answer must give


class RulesSettings(CommonSettings):
    kind: Literal["rules"] = "rules"
    called: tuple[str, ...] = ()  # names or patterns of tools, each called without an error
    not_called: tuple[str, ...] = ()
    observed: tuple[Observed, ...] = ()
    answer: str | None = None  # regular expressions, to be found in the answer and in the last page's text
    last_page: str | None = None
    fields: dict[str, JsonValue] = {}  # recorded fields, with their values
    max_errors: int | None = Field(None, ge=0)
    max_steps: int | None = Field(None, ge=1)
    can_pass: bool = True  # false: the rules only ever fail a recording

    @field_validator("answer", "last_page")
    @classmethod
    def _compiles(cls, pattern: str | None) -> str | None:
        try:
            re.compile(pattern or "")
        except re.error as error:
            raise ValueError(f"not a regular expression ({error}); put \\ before a bracket that is text") from None
        return pattern

    @model_validator(mode="after")
    def _has_a_rule(self) -> Self:
        if not self.model_dump(exclude_defaults=True, exclude={"kind", "name", "apps", "can_pass"}):
            raise ValueError('there is no rule, so everything would pass; add one, such as called = ["a_tool"]')
        return self


class PythonSettings(CommonSettings):
    kind: Literal["python"] = "python"
    function: str = Field(pattern=r"^[^:]+:[\w.]+$")  # "module:function", found beside the settings file
    options: dict[str, JsonValue] = {}  # its keyword arguments
    timeout: float = Field(600, gt=0)  # seconds for one recording


class GroundingSettings(CommonSettings):
    kind: Literal["grounding"] = "grounding"


class LabelsSettings(CommonSettings):
    kind: Literal["labels"] = "labels"
    file: str  # CSV, JSON Lines or Parquet, beside the settings file
    key: str = "id"  # the column that says which recording is meant
    on: str | None = None  # what it is compared with: "id", "task" or a recorded field; else the key's name, or "id"
    column: str | None = None  # the outcome; else the only other column, or one named like "label" or "reward"
    at_least: float = Field(1.0, allow_inf_nan=False)


class JudgeSettings(CommonSettings):
    kind: Literal["model"] = "model"
    criteria: str = ""  # what counts as a success, in words


EvaluatorSettings = Annotated[
    RewardSettings | RulesSettings | PythonSettings | GroundingSettings | LabelsSettings | JudgeSettings,
    Field(discriminator="kind"),
]
DEFAULT_EVALUATORS = (RewardSettings(),)
