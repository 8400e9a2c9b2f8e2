"""All that an app's recordings show, against which a model's sketches are compiled and tried."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from trodden.core.settings.learning import InductionSettings
from trodden.core.trajectory import Tool, Trajectory
from trodden.core.workflow import UseTool
from trodden.induction.app_model import AppModel, Call
from trodden.induction.calls.tasks import Task, tasks_of
from trodden.induction.drafts import model_of
from trodden.induction.models.sources import particular_values
from trodden.safety.writes import Writes
from trodden.scanning.runs import Run, runs_of
from trodden.text.languages import parse

_TYPES = {bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}
STATEMENT = "statement"  # a string of SQL, a command or the like


@dataclass(frozen=True)
class App:
    name: str
    successes: Sequence[Trajectory]
    failures: Sequence[Trajectory]
    settings: InductionSettings

    @property
    def recordings(self) -> list[Trajectory]:
        return sorted((*self.successes, *self.failures), key=lambda each: each.ids.key)

    @cached_property
    def model(self) -> AppModel:
        return model_of(self.successes, self.failures, self.settings)

    @cached_property
    def tasks(self) -> dict[str, Task]:
        """Those of the app model, by the key of any of their recordings."""
        found = tasks_of(self.model, "idle writes" not in self.settings.without)
        return {episode.recording.ids.key: task for task in found for episode in task.episodes}

    @cached_property
    def writes(self) -> Writes:
        return Writes(self.recordings, self.settings)

    @cached_property
    def writers(self) -> frozenset[str]:
        return self.writes.writers

    @cached_property
    def runs(self) -> dict[str, Run]:
        return {run.recording.ids.key: run for run in runs_of(self.recordings, self.settings, self.writes)}

    @cached_property
    def particular(self) -> dict[str, set[str]]:
        return particular_values(self.recordings)

    @cached_property
    def tools(self) -> dict[str, Tool]:
        return {tool.name: tool for recording in self.recordings for tool in recording.tools}

    @cached_property
    def arguments(self) -> dict[str, dict[str, str]]:
        """For each tool, the type of each argument: as the calls that worked had it, else by its schema."""
        found: dict[str, dict[str, str]] = defaultdict(dict)
        for tool in self.tools.values():
            fields = tool.parameters.get("properties")
            for name, field in fields.items() if isinstance(fields, dict) else ():
                kind = field.get("type") if isinstance(field, dict) else None
                found[tool.name][name] = kind if isinstance(kind, str) else "string"
            found.setdefault(tool.name, {})
        for step in (step for each in self.recordings for step in each.steps if step.kind == "call" and not step.error):
            found[step.name] |= {
                name: _type(name, value) for name, value in step.arguments.items() if value is not None
            }
        return {tool: found[tool] for tool in sorted(found)}

    @property
    def manual(self) -> str:
        """The tools, with no recorded value."""
        return "\n".join(
            f"{tool}({', '.join(f'{name}: {kind}' for name, kind in arguments.items())}) "
            + self.tools.get(tool, Tool(tool)).description
            for tool, arguments in self.arguments.items()
        )

    def needed(self, tool: str, writes: bool) -> set[str]:
        """The arguments that its schema requires and, of a write, those that no success left out."""
        required = self.tools.get(tool, Tool(tool)).parameters.get("required")
        calls = (step for each in self.successes for step in each.steps if step.name == tool and not step.error)
        given = [{name for name, value in step.arguments.items() if value not in (None, "")} for step in calls]
        always = set.intersection(*given) if given and writes else set()
        named = set(required if isinstance(required, list) else ())
        return always | {name for name in named if all(name in each for each in given)}  # a strict schema lists all

    def known(self, step: UseTool, given: dict[str, Any]) -> UseTool:
        """With what the recordings show of such a call: whether it writes, its pages, and how a good result looks."""
        model = self.model
        is_modelled = any(operation.tool == step.tool for operation in model.calls)
        writes = (model.writes if is_modelled else self.writes)(step.tool, given)
        if (operation := Call.of(step.tool, given, writes).operation) not in model.calls:
            return step.but(writes=writes)
        table = model.tables.get(operation)
        paging = model.pagings.get(operation) or (table.paging if table else None)
        return step.but(writes=writes, signs=model.signs(operation), paging=paging)


def _type(name: str, value: Any) -> str:
    return STATEMENT if isinstance(value, str) and parse(name, value) else _TYPES.get(type(value), "string")
