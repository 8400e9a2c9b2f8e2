"""Which words belong to the app, and may be served, and which may be one customer's."""

from __future__ import annotations

import json
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from trodden.induction.conversations.dialogue import Conversation
from trodden.safety.private import FEWEST_SUBJECTS, is_identifier, is_private
from trodden.text.results import leaves
from trodden.text.words import COMMON_WORDS, PSEUDONYM, sentences, words

_TOKEN = re.compile(r"\{\w+\}|[\w@]+")


class Vocabulary:
    def __init__(self, conversations: Sequence[Conversation]) -> None:
        self.tools = {tool.name: tool for each in conversations for tool in each.recording.tools}
        self._speakers: dict[str, set[str]] = defaultdict(set)
        self._values: set[str] = set()  # identifiers and proper names in the tools' data
        self._keys: set[str] = set()
        for each in conversations:
            for turn in each.recording.turns:
                for word in set(words(turn.text)):
                    self._speakers[word].add(each.subject)
            for use in each.uses:
                for word in words(use.step.error or ""):
                    self._speakers[word].add(each.subject)
                self._keys.update(words(use.tool))
                self._take([use.arguments, None if use.step.error else use.step.result])
        self.policy = self._shared_lines(conversations)
        schemas = [[tool.description, tool.parameters] for tool in self.tools.values()]
        self.published = "\n".join([*self.policy, json.dumps(schemas, ensure_ascii=False)])
        self._own = set(words(self.published)) | self._keys | COMMON_WORDS

    def _take(self, data: Any) -> None:
        for key, value in leaves(data):
            is_field = key[:1].islower() and not is_identifier(key)  # else data that is used as a key
            (self._keys if is_field else self._values).update(words(key))
            if is_identifier(value):
                self._values.add(value.lower())
            elif isinstance(value, str) and (value.istitle() or value.isupper() or "name" in key.lower()):
                self._values.update(words(value))

    def _shared_lines(self, conversations: Sequence[Conversation]) -> list[str]:
        """The commonest system message, without the sentences that were written for one customer."""
        messages = Counter(each.recording.system for each in conversations)
        hearers: dict[str, set[str]] = defaultdict(set)
        for system, subject in {(each.recording.system, each.subject) for each in conversations}:
            for sentence in sentences(system):
                hearers[sentence].add(subject)
        needed = max(2, len({each.subject for each in conversations}) / 2)

        def is_shared(sentence: str) -> bool:
            codes = {token.lower() for token in re.findall(r"[\w@#-]+(?:\.\w+)*", sentence) if is_identifier(token)}
            return len(hearers[sentence]) >= needed and not codes & self._values

        commonest = max(sorted(messages), key=messages.__getitem__, default="")
        return [" ".join(filter(is_shared, sentences(line))) for line in commonest.splitlines()]

    def is_public(self, word: str) -> bool:
        """Whether a word, in lower case, is the app's own, or one that several subjects used and that names nobody."""
        return word in self._own or (len(self._speakers.get(word, ())) > 1 and word not in self._values)

    def can_quote(self, text: str) -> bool:
        """Whether a text holds nothing but public words and {placeholders}."""
        for sentence in sentences(text):
            for place, token in enumerate(_TOKEN.findall(sentence)):
                if token.startswith("{") or (token.isalpha() and token.lower() in self._own):
                    continue
                is_name = place > 0 and token[0].isupper()
                if is_name or not token.isalpha() or not self.is_public(token.lower()):
                    return False
        return not PSEUDONYM.search(text)

    def is_term(self, value: Any) -> bool:
        """Whether a value is one of the app's own words, such as a status, rather than somebody's data."""
        if not isinstance(value, str):
            return value is None or isinstance(value, bool)
        names_someone = any(word in self._values for word in words(value))
        return bool(words(value)) and not is_private(value, 0 if names_someone else FEWEST_SUBJECTS, self.published)
