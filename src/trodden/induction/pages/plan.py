"""What synthesis works on, and what it gives back."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from trodden.core.workflow import If, WorkflowStep
from trodden.induction.demonstration import Demonstration
from trodden.induction.pages.moves import Move
from trodden.induction.synthesis.values import Need
from trodden.text.words import spelled


@dataclass(eq=False)
class Trace:
    """A demonstration, or one round of a loop in it, with what the steps found so far have left in their variables."""

    case: int
    demonstration: Demonstration
    moves: list[Move]
    variables: dict[str, Any]
    subject: str

    @classmethod
    def of(cls, case: int, demonstration: Demonstration, parameters: Iterable[str]) -> Trace:
        variables = dict.fromkeys(parameters) | demonstration.arguments
        subject = spelled(demonstration.arguments) if demonstration.arguments else demonstration.task
        return cls(case, demonstration, list(demonstration.moves), variables, subject)

    def need(self, value: Any, move: Move, /, **more: Any) -> Need:
        recording = self.demonstration.recording
        public = recording.system + "".join(spelled(t.parameters) for t in recording.tools if t.name == move.step.name)
        return Need(
            self.case,
            value,
            self.variables | more,
            self.subject,
            self.demonstration.idioms,
            move.page,
            public,
            self.demonstration.request,
            move,
        )


@dataclass(frozen=True)
class Option:
    steps: tuple[WorkflowStep, ...] = ()
    interruptions: tuple[If, ...] = ()


@dataclass(eq=False)
class Slot:
    """One place in a procedure: the recorded moves that it stands for, and the ways to explain them, best first."""

    options: list[Option]
    hits: dict[int, list[Move]] = field(default_factory=dict)

    def order(self, case: int) -> tuple[int, int]:
        return self.hits[case][-1].order


_Slot = TypeVar("_Slot", bound=Slot)


def in_order(slots: Sequence[_Slot]) -> list[_Slot]:
    """The order that most recordings kept."""

    def lead(first: Slot, second: Slot) -> float:
        shared = first.hits.keys() & second.hits.keys()
        return sum(1 if first.order(case) < second.order(case) else -1 for case in shared) / (len(shared) or 1)

    remaining, ordered = list(slots), []
    while remaining:
        ordered.append(
            max(remaining, key=lambda slot: min((lead(slot, o) for o in remaining if o is not slot), default=0))
        )
        remaining.remove(ordered[-1])
    return ordered
