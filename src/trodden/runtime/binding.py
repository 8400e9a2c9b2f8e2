"""Chooses the workflow that an instruction asks for, and its arguments."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from trodden.core.tree import Node
from trodden.core.workflow import Workflow


@dataclass(frozen=True)
class Binding:
    workflow: Workflow
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Unsure:
    reason: str


def choose(instruction: str, workflows: Sequence[Workflow], page: Node | None = None) -> Binding | Unsure:
    raise NotImplementedError
