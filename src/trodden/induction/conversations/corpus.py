"""One app's conversations, with what is known of its tools and its policy."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from trodden.core.settings.learning import InductionSettings
from trodden.core.signs import Signs
from trodden.core.trajectory import Tool, Trajectory
from trodden.induction.conversations.dialogue import Conversation, Use
from trodden.induction.conversations.parts import hands_over, is_aside, uses_by_tool
from trodden.induction.conversations.policy import Policy
from trodden.induction.conversations.vocabulary import Vocabulary
from trodden.induction.idioms import idioms_without
from trodden.safety.results import learn_signs
from trodden.safety.writes import writers_in
from trodden.text.results import leaves
from trodden.text.verbs import topic
from trodden.text.words import stems, words


class Corpus:
    def __init__(
        self, app: str, successes: Iterable[Trajectory], failures: Iterable[Trajectory], settings: InductionSettings
    ) -> None:
        self.app, self.idioms = app, idioms_without(settings.without)
        self.successes, self.failures = _conversations(successes), _conversations(failures)
        self.vocabulary = Vocabulary([*self.successes, *self.failures])
        self.uses = {tool: uses for tool, uses in uses_by_tool(self.successes).items() if not is_aside(uses)}
        self.failed_uses = uses_by_tool(self.failures)
        self.handovers = {tool for tool, uses in self.uses.items() if hands_over(uses, self.schema(tool).description)}
        recordings = [each.recording for each in (*self.successes, *self.failures)]
        called = {use.tool for each in (*self.successes, *self.failures) for use in each.uses}
        self._readers = called - writers_in(recordings, settings) - self.handovers
        tools = sorted({*self.uses, *self.failed_uses, *self.vocabulary.tools})
        self.policy = Policy(self.vocabulary.policy, tools, list(filter(self.writes, tools)))

    def schema(self, tool: str) -> Tool:
        return self.vocabulary.tools.get(tool) or Tool(tool)

    def argument_schema(self, tool: str, argument: str) -> dict[str, Any]:
        properties = self.schema(tool).parameters.get("properties")
        schema = properties.get(argument) if isinstance(properties, dict) else None
        return schema if isinstance(schema, dict) else {}

    def writes(self, tool: str) -> bool:
        return tool not in self._readers

    def signs(self, tool: str, worked: Iterable[Use]) -> Signs:
        everything = (use for each in (*self.successes, *self.failures) for use in each.uses)
        failed = [(use.arguments, use.step.error) for use in everything if use.tool == tool and use.step.error]
        return learn_signs([(use.arguments, use.step.result) for use in worked], failed)

    @cached_property
    def verbs(self) -> dict[str, frozenset[str]]:
        """For each write, the stems by which a user asks for it."""
        return {tool: topic(" ".join(words(tool)[:1])) for tool in self.policy.writers}

    @cached_property
    def exchange_count(self) -> int:
        return sum(len(each.exchanges) for each in self.successes)

    @cached_property
    def stem_counts(self) -> Counter[str]:
        """In how many exchanges each stem occurs."""
        return Counter(root for each in self.successes for said in each.exchanges for root in stems(said.text))

    @cached_property
    def by_key(self) -> dict[str, set[Any]]:
        """Every value that a field or an argument of each name had."""
        found: dict[str, set[Any]] = defaultdict(set)
        for use in (use for uses in self.uses.values() for use in uses):
            for key, value in leaves([use.arguments, use.step.result]):
                found[key] |= {value} - {None, ""}
        return dict(found)

    def asks_for_a_write(self, text: str) -> bool:
        return any(verb & stems(text) for verb in self.verbs.values())


def _conversations(recordings: Iterable[Trajectory]) -> list[Conversation]:
    return [Conversation(recording) for recording in sorted(recordings, key=lambda recording: recording.ids.key)]
