"""Decides a workflow's `open` step."""

from datetime import datetime
from typing import Any

from pydantic import Field

from trodden.llm import Model, Prompt, Reply, Section
from trodden.llm.describe import value_text
from trodden.runtime import Question

_DECIDE = """A workflow needs your judgement. Decide from what you are shown alone. \
Answer a check with yes or no, and a question with the bare value. If they do not settle it, you are not sure."""


class Decision(Reply):
    because: str = Field(max_length=300)
    sure: bool
    answer: str


def decide(model: Model, question: Question, known: dict[str, Any], now: datetime) -> str | None:
    """The answer, or None where the model is not sure."""
    sections = [
        *(Section(title, value_text(value)) for title, value in known.items()),
        Section("rule", question.rule),
        Section("question" if question.into else "check", question.text),
    ]
    decision = model.ask(Prompt(_DECIDE, sections, now=now), Decision)
    return decision.answer if decision.sure else None
