"""Decides a workflow's `open` step."""

from typing import Any

from pydantic import Field

from trodden.llm import Model, Prompt, Reply, Section
from trodden.llm.describe import value_text
from trodden.runtime import Question

_DECIDE = """A workflow needs your judgement. Decide from the request, the rule and the findings alone. \
Answer a check with yes or no, and a question with the bare value. If they do not settle it, you are not sure."""


class Decision(Reply):
    because: str = Field(max_length=300)
    sure: bool
    answer: str


def decide(model: Model, question: Question, request: str, findings: dict[str, Any], page: str) -> str | None:
    """The answer, or None where the model is not sure."""
    sections = [
        Section("request", request),
        Section("rule", question.rule),
        Section("findings", value_text(findings)),
        Section("page", page),
        Section("question" if question.into else "check", question.text),
    ]
    decision = model.ask(Prompt(_DECIDE, sections), Decision)
    return decision.answer if decision.sure else None
