"""A recording as the calls that it made, whatever their spelling."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

from trodden.core.trajectory import Step, Trajectory
from trodden.induction.app_model.rows import Layout, layout_of
from trodden.safety.results import failure_in
from trodden.safety.writes import Writes
from trodden.text.languages import Parsed, statements_in
from trodden.text.results import structured
from trodden.text.values import read_moment
from trodden.text.words import folded, spelled

Arguments = dict[str, Any]


@dataclass(frozen=True, order=True)
class Operation:
    """A tool or, where its argument is SQL, a command or a URL, one statement of it."""

    tool: str
    writes: bool
    statements: tuple[tuple[str, str], ...] = ()  # each such argument, with its statement's key
    summary: str = field(default="", compare=False)

    @property
    def name(self) -> str:
        return self.summary or self.tool.rpartition(".")[2]


@dataclass(eq=False)
class Call:
    operation: Operation
    arguments: Arguments  # a statement's literals count as arguments, named like query.sku
    spellings: dict[str, Parsed]
    result: Any = None
    failed: bool = False
    number: int = 0
    after_a_write: bool = False
    partial: bool = False  # there were further pages, which were not read

    @classmethod
    def of(cls, tool: str, given: Arguments, writes: bool) -> Call:
        arguments, spellings = Arguments(), statements_in(dict(sorted(given.items())))
        for name, value in sorted(given.items()):
            if parsed := spellings.get(name):
                arguments |= {f"{name}.{key}": each for key, each in zip(parsed.names, parsed.literals, strict=True)}
            elif value is not None and value != "":
                arguments[name] = value
        statements = tuple((name, parsed.key) for name, parsed in spellings.items())
        summary = next((each.summary for each in spellings.values() if each.language != "json"), "")
        return cls(Operation(tool, writes, statements, summary), arguments, spellings)

    @cached_property
    def key(self) -> tuple[Operation, frozenset[tuple[str, str]]]:
        return self.operation, frozenset((name, canonical(value)) for name, value in self.arguments.items())

    @cached_property
    def layout(self) -> Layout:
        return layout_of(self.result)


def canonical(value: Any) -> str:
    """Equal for values that an app takes for the same: 30 and "30", or a name in another case."""
    if isinstance(value, dict):
        return spelled({key: canonical(item) for key, item in sorted(value.items())})
    if isinstance(value, list):
        return spelled(sorted(map(canonical, value)))
    return _canonical_text(spelled(value))


@lru_cache(maxsize=65536)
def _canonical_text(text: str) -> str:
    moment = read_moment(text) if text[:4].isdigit() else None
    return moment.isoformat() if moment else folded(text.replace("\\n", " "))


@dataclass(eq=False)
class Episode:
    recording: Trajectory
    succeeded: bool
    calls: list[Call]

    @classmethod
    def of(cls, recording: Trajectory, succeeded: bool, writes: Writes) -> Episode:
        return cls(
            recording,
            succeeded,
            [replace(_call(step, writes), number=number) for number, step in enumerate(recording.steps)],
        )

    def leave_out(self, asides: Container[Operation]) -> None:
        """Of the calls that are left, notes which came after a write."""
        self.calls, has_written = [call for call in self.calls if call.operation not in asides], False
        for call in self.calls:
            call.after_a_write = has_written
            has_written |= call.operation.writes and not call.failed


def _call(step: Step, writes: Writes) -> Call:
    call = Call.of(step.name, step.arguments, writes(step.name, step.arguments))
    call.result = structured(step.result)
    call.failed = bool(step.error or not step.answered or failure_in(step.result, call.operation.writes))
    return call
