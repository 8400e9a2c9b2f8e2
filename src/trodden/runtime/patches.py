"""Changes to a working memory, and the checks that a model's must pass."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from trodden.core.errors import TroddenError
from trodden.text.words import folded, spelled, whole_words

CAPACITY = 30  # entries in each field
Entry = Annotated[str, Field(min_length=1, max_length=300)]


class Rejected(TroddenError):
    """A patch was not applied. The message is meant for the model that proposed it."""


class _Checked(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)


class Finding(_Checked):
    text: Entry
    source: int  # the step whose observation shows it; 0 for the request


class Fact(_Checked):
    name: Entry
    value: Entry | int | float
    source: int


class Patch(_Checked):
    """What a model may propose. The goal and the constraints are not among it."""

    plan: list[Entry] | None = Field(None, max_length=CAPACITY)  # replaces the plan
    next_action: Entry | None = None
    completed: list[Finding] = []
    errors: list[Finding] = []
    important: list[Fact] = []
    resolved: list[Entry] = []  # errors, or names in `important`, that no longer matter


def checked(proposal: Mapping[str, Any], observations: Mapping[int, str]) -> Patch:
    """The patch, if its fields and types are known and each of its claims has a source."""
    try:
        patch = Patch.model_validate(proposal)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        cause = "is not yours to change" if place in ("goal", "constraints") else f"is wrong: {fault['msg']}"
        raise Rejected(f"{place or 'The patch'} {cause}. Propose the patch again without that.") from None
    claims: list[Finding | Fact] = [*patch.completed, *patch.errors, *patch.important]
    for claim in claims:
        if claim.source not in observations:
            raise Rejected(f"There is no step {claim.source}. Give the step that shows it.")
        if isinstance(claim, Fact) and not _shows(observations[claim.source], claim.value):
            raise Rejected(f"Step {claim.source} does not show {claim.value}. Copy the value from its source.")
    if any(finding.source == 0 for finding in patch.completed):
        raise Rejected("The request does not show that anything was completed. Give the step that does.")
    return patch


def _shows(observation: str, value: str | float) -> bool:
    text = folded(spelled(value))
    return bool(re.search(r"\w", text) and whole_words(text).search(folded(observation)))
