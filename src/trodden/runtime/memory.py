"""Working memory: the state of one run, as findings and not as a log of calls."""

from typing import Any

from pydantic import BaseModel, ConfigDict


class WorkingMemory(BaseModel):
    model_config = ConfigDict(extra="forbid")

    goal: str = ""
    constraints: list[str] = []
    plan: list[str] = []  # what is still to do
    completed: list[str] = []
    errors: list[str] = []  # those not yet resolved
    important: dict[str, Any] = {}  # records, pages and values, by name
    next_action: str = ""
