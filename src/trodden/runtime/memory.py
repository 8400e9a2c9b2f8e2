"""Working memory: the state of one run, as findings and not as a log of calls."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, PrivateAttr

from trodden.runtime.patches import CAPACITY, Rejected, checked
from trodden.text.words import spelled

_Place = tuple[str, str]  # a field, and the entry in it
_Stamp = tuple[int, int]  # the version that a change was based on, and its step
_GONE = object()


class WorkingMemory(BaseModel):
    """The harness writes what is objective, with `observe` and `merge`. A model only proposes, with `apply`.

    Every change is a delta with its step and the `version` that its author saw. Where two touch one entry, the later
    version wins, then the later step, so parallel results give one state in whatever order they arrive.
    """

    model_config = ConfigDict(extra="forbid")

    goal: str = ""
    constraints: list[str] = []
    plan: list[str] = []  # what is still to do
    completed: list[str] = []
    errors: list[str] = []  # those not yet resolved
    important: dict[str, Any] = {}  # records, pages and values, by name
    next_action: str = ""

    _observations: dict[int, str] = PrivateAttr(default_factory=dict)
    _stamps: dict[_Place, _Stamp] = PrivateAttr(default_factory=dict)
    _sources: dict[str, int] = PrivateAttr(default_factory=dict)
    _trace: list[dict[str, Any]] = PrivateAttr(default_factory=list)

    @property
    def version(self) -> int:
        return len(self._trace)

    @property
    def trace(self) -> list[dict[str, Any]]:
        """The state after each merge."""
        return list(self._trace)

    @property
    def sources(self) -> dict[str, int]:
        """The step behind each merged entry of `important`."""
        return {name: step for name, step in self._sources.items() if name in self.important}

    def observe(self, step: int, observation: Any) -> None:
        """Makes what a step showed available as a source of facts. Steps count from 1."""
        self._observations[step] = spelled(observation)

    def merge(self, delta: Mapping[str, Any], step: int, version: int | None = None) -> None:
        """Takes the harness's word. Lists and `important` are added to, `plan` and `next_action` replaced, and what
        `resolved` names is removed. A field that is full loses its oldest entries."""
        if unknown := sorted(delta.keys() - type(self).model_fields.keys() - {"resolved"}):
            raise Rejected(f"A working memory has no field {unknown[0]}. Keep such things in `important`.")
        stamp = (self.version if version is None else version, step)
        for (field, entry), value in _changes(delta).items():
            if self._stamps.get((field, entry), stamp) <= stamp:
                self._stamps[field, entry] = stamp
                self._write(field, entry, value, step)
        self.completed, self.errors = self._newest("completed"), self._newest("errors")
        self.constraints = sorted(self.constraints, key=lambda entry: self._stamp("constraints", entry))
        self.important = {name: self.important[name] for name in self._newest("important")}
        self._trace.append({"step": step, "version": self.version + 1, **self.model_dump()})

    def apply(self, proposal: Mapping[str, Any], step: int, version: int | None = None) -> None:
        """Merges a model's patch, or raises Rejected and changes nothing."""
        patch = checked(proposal, {0: "\n".join([self.goal, *self.constraints]), **self._observations})
        delta: dict[str, Any] = patch.model_dump(include={"plan", "next_action", "resolved"}, exclude_none=True)
        delta["important"] = {fact.name: fact.value for fact in patch.important}
        delta["completed"] = [finding.text for finding in patch.completed]
        delta["errors"] = [finding.text for finding in patch.errors]
        for field in ("completed", "errors", "important"):
            removed = patch.resolved if field != "completed" else ()
            if delta[field] and len({*getattr(self, field)}.difference(removed).union(delta[field])) > CAPACITY:
                raise Rejected(f"{field} holds at most {CAPACITY} entries. Resolve what no longer matters.")
        stamp = (self.version if version is None else version, step)
        self.merge(delta, step, version)
        self._sources |= {f.name: f.source for f in patch.important if self._stamp("important", f.name) == stamp}

    def _write(self, field: str, entry: str, value: Any, step: int) -> None:
        held = getattr(self, field)
        if field in ("goal", "plan", "next_action"):
            setattr(self, field, value)
        elif field != "important":
            held[:] = [other for other in held if other != entry] + ([] if value is _GONE else [entry])
        elif value is _GONE:
            held.pop(entry, None)
        else:
            held[entry], self._sources[entry] = value, step

    def _stamp(self, field: str, entry: str) -> _Stamp:
        return self._stamps.get((field, entry), (-1, -1))

    def _newest(self, field: str) -> list[str]:
        entries: list[str] = list(getattr(self, field))
        return sorted(entries, key=lambda entry: self._stamp(field, entry))[-CAPACITY:]


def _changes(delta: Mapping[str, Any]) -> dict[_Place, Any]:
    changes = {(field, entry): _GONE for entry in delta.get("resolved", ()) for field in ("errors", "important")}
    changes |= {(field, ""): delta[field] for field in ("goal", "plan", "next_action") if field in delta}
    changes |= {(f, entry): entry for f in ("constraints", "completed", "errors") for entry in delta.get(f, ())}
    return changes | {("important", name): value for name, value in delta.get("important", {}).items()}
