"""What an agent has seen and found in one task, as the model is shown it. All of it is already masked."""

from collections.abc import Mapping
from typing import Any

from trodden.llm import Section
from trodden.llm.describe import value_text
from trodden.runtime import Outcome, WorkingMemory
from trodden.runtime.executor import LARGEST_FINDING
from trodden.runtime.patches import Rejected


class Journal:
    def __init__(self, goal: str) -> None:
        self.memory = WorkingMemory(goal=goal)
        self.entries: list[tuple[str, str]] = []  # what was done, and what came of it
        self._version = 0
        self._results: dict[str, str] = {}  # those that `important` holds only because they were observed
        self._errors: dict[str, str] = {}  # the last of each tool

    @property
    def sections(self) -> list[Section]:
        sections = []
        for number, (action, observation) in enumerate(self.entries, 1):
            sections += [Section(f"action {number}", action), Section(f"observation {number}", observation)]
        state = self.memory.model_dump(exclude={"goal"})
        state["important"] = {name: v for name, v in state["important"].items() if self._results.get(name) != v}
        state = {name: value for name, value in state.items() if value}
        return [*sections, Section("working memory", value_text(state) if state else "")]

    def begin_turn(self) -> None:
        """The calls of one turn were all chosen on one version of the working memory."""
        self._version = self.memory.version

    def worked(self, name: str, action: str, result: Any, writes: bool) -> None:
        text = "done" if result is None else value_text(result)
        delta: dict[str, Any] = {"completed": [action] if writes else []}
        if result is not None:
            self._results[action] = text[:LARGEST_FINDING]
            delta["important"] = {action: self._results[action]}
        if name in self._errors:
            delta["resolved"] = [self._errors.pop(name)]
        self._add(action, text, delta)

    def failed(self, name: str, action: str, error: str) -> None:
        earlier, self._errors[name] = self._errors.get(name, ""), error
        self._add(action, f"error: {error}", {"errors": [error], "resolved": [earlier]})

    def saw(self, page: str) -> None:
        """The page is what the last action led to, so a fact may be taken from it."""
        if self.entries:
            self.memory.observe(len(self.entries), f"{self.entries[-1][1]}\n{page}")

    def ran(self, action: str, outcome: Outcome) -> None:
        """Takes on a workflow's working memory. A stopped one leaves its plan for the agent to finish."""
        theirs = outcome.working_memory
        delta = theirs.model_dump(include={"completed", "errors", "important"})
        if outcome.status == "stopped":
            delta |= theirs.model_dump(include={"constraints", "plan", "next_action"})
        told = f"{outcome.status}: {value_text(outcome.reason if outcome.result is None else outcome.result)}"
        self._add(action, told, delta)
        self.memory.observe(len(self.entries), f"{told}\n{value_text(theirs.important)}")

    def propose(self, patch: Mapping[str, Any]) -> None:
        try:
            self.memory.apply(patch, len(self.entries) + 1, self._version)
            self.entries.append(("remember", "kept"))
        except Rejected as rejected:
            self.entries.append(("remember", f"rejected: {rejected}"))

    def _add(self, action: str, observation: str, delta: Mapping[str, Any]) -> None:
        self.entries.append((action, observation))
        self.memory.observe(len(self.entries), observation)
        self.memory.merge(delta, len(self.entries), self._version)
