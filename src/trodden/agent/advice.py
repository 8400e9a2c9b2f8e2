"""The memory as an agent gets it for one task."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from trodden.core.workflow import Workflow


@dataclass(frozen=True)
class Advice:
    text: str = ""
    workflows: tuple[Workflow, ...] = ()  # offered as actions
    library: Mapping[str, Workflow] = field(default_factory=dict)  # what those call, by behaviour
    first: bool = False  # a workflow that fits the instruction runs before the model is asked
