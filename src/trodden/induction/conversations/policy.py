"""The rules of the system message that govern a tool."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from trodden.induction import thresholds
from trodden.text.verbs import topic
from trodden.text.words import COMMON_WORDS, sentences, stems, words

_RESTRICTION = re.compile(
    r"\b(?:only|if|unless|cannot|can't|not|never|must|at most|within|except|otherwise|require[sd]?)\b",
    re.IGNORECASE,
)
_CONSENT = re.compile(r"\b(?:confirmation|consent|confirms?|approval|a yes)\b", re.IGNORECASE)
_BEFORE = re.compile(r"\b(?:before|first|until|without|unless)\b", re.IGNORECASE)
_ANY_WRITE = topic("change action write request")
_BULLET = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+")


@dataclass(frozen=True)
class Rule:
    heading: str  # with the headings above it
    text: str


def is_restriction(sentence: str) -> bool:
    """Whether a sentence sets a condition, other than the user's consent."""
    return bool(_RESTRICTION.search(sentence)) and not _CONSENT.search(sentence)


class Policy:
    def __init__(self, lines: Sequence[str], tools: Collection[str], writers: Collection[str]) -> None:
        self.tools, self.writers = tools, writers
        self.rules: list[Rule] = []
        self.text = " ".join(" ".join(lines).split())
        said = words(self.text)
        self.is_foreign = len(said) > 5 and sum(word in COMMON_WORDS for word in said) < thresholds.ENGLISH * len(said)
        headings: dict[int, str] = {}
        for line in lines:
            if depth := len(line) - len(line.lstrip("#")):
                headings = {level: text for level, text in headings.items() if level < depth} | {depth: line}
            elif _RESTRICTION.search(line) or _CONSENT.search(line):
                heading = " ".join(text for level, text in headings.items() if level > 1)
                text = _BULLET.sub("", line).strip()
                self.rules.append(Rule(heading, text if text[-1:] in ".!?:" else f"{text}."))

    @property
    def consent(self) -> str:
        """The sentence that demands the user's consent before a write, if there is one."""
        said = (sentence for rule in self.rules for sentence in sentences(rule.text))
        return next((sentence for sentence in said if _CONSENT.search(sentence) and _BEFORE.search(sentence)), "")

    def governing(self, tool: str, described_as: str = "") -> list[str]:
        """The conditions that the policy sets for a tool, in the policy's order."""
        if self.is_foreign:  # its rules cannot be told apart, so any of them may apply
            return [self.text if len(self.text) <= thresholds.LONGEST_RULE else "The rules in the system message."]
        conditions = [rule for rule in self.rules if any(map(is_restriction, sentences(rule.text)))]
        scores = {rule: self._relevance(rule, tool) for rule in conditions}
        claims = {rule: max(self._relevance(rule, other) for other in {tool, *self.writers}) for rule in conditions}
        best = max(scores.values(), default=0)
        own = [rule for rule in conditions if scores[rule] > thresholds.NEAR_THE_BEST * best]
        own = [rule for rule in own if scores[rule] >= thresholds.NEAR_THE_CLAIM * claims[rule]]
        own = own or [rule for rule in conditions if scores[rule] and not self._is_elsewhere(rule, tool)]
        # A rule that names no tool belongs with the others of its section, or to whatever it shares words with.
        unclaimed = [rule for rule in conditions if not claims[rule]]
        sections = {rule.heading for rule in own if rule.heading}
        sections -= {rule.heading for rule in conditions if claims[rule] and rule not in own}
        related = (_ANY_WRITE | stems(described_as)) if not own else frozenset()
        own += [rule for rule in unclaimed if rule.heading in sections or related & stems(rule.text)]
        return [rule.text for rule in conditions if rule in own]

    def _is_elsewhere(self, rule: Rule, tool: str) -> bool:
        """Whether it stands under a heading that is about another write."""
        heading = stems(rule.heading)
        return not heading & topic(tool) and any(heading & topic(other) for other in self.writers)

    def _relevance(self, rule: Rule, tool: str) -> float:
        """A word of the tool's name counts for less the more tools share it, and for more in a heading."""
        score = 0.0
        for place, word in enumerate(words(tool)):
            sharers = sum(bool(topic(word) & stems(name)) for name in self.tools) or 1
            weight = (thresholds.VERB_WEIGHT if place == 0 else 1) / sharers  # names begin with their verb
            in_text, in_heading = (bool(topic(word) & stems(text)) for text in (rule.text, rule.heading))
            score += weight * (in_text + thresholds.HEADING_WEIGHT * in_heading)
        return score if score >= 1 else 0
