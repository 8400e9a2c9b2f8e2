"""Which recorded text may stand in a guide. The rule is `safety`'s; this gives it the counts that it asks for."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache

from trodden.induction.guides.findings import LONGEST_VALUE, Findings
from trodden.safety.private import FEWEST_SUBJECTS, has_a_code, is_private, looks_private
from trodden.safety.secrets import secrets_in
from trodden.scanning.runs import STATUS
from trodden.text.wording import LONGEST_INSTRUCTION
from trodden.text.words import COMMON_WORDS, words

LONGEST_NAME = 3  # words

_WORD = re.compile(r"\w+")
_SIZE = re.compile(r"(?<=\w)\(\d+\)")  # as in VARCHAR(255)
_ADDRESS = re.compile(r"([^@\s]+)@")


def subjects(runs: Collection[Findings]) -> int:
    """Independent witnesses: neither retries of one task nor the visits of one customer count."""
    return min(len({run.subject for run in runs}), len({run.task for run in runs}))


class Public:
    def __init__(self, runs: Sequence[Findings]) -> None:
        self._speakers: dict[str, list[Findings]] = defaultdict(list)
        for run in {(run.task, run.subject, *run.run.said): run for run in runs}.values():
            for word in {word for text in run.run.said for word in _WORD.findall(text[:LONGEST_INSTRUCTION].lower())}:
                self._speakers[word].append(run)
        said = {text[:LONGEST_INSTRUCTION] for run in runs for text in run.run.said}
        self._spellings = {word for text in said for word in _WORD.findall(text)}
        shown = {pair for run in runs for action in run.run.actions for pair in action.shown}
        self._names = {word for key, value in shown for word in _name_in(value, key)} - COMMON_WORDS
        self.hides = cache(self._hides)

    def _hides(self, word: str) -> bool:
        """Whether a word of a request may be one subject's. One that nobody wrote in lower case is no plain term."""
        parts = [part for part in _WORD.findall(word.lower()) if part not in COMMON_WORDS]
        spelled = {part: part if part in self._spellings else part.title() for part in parts}
        return any(part in self._names or is_private(spelled[part], subjects(self._speakers[part])) for part in parts)

    def value(self, text: str, argument: str, runs: Collection[Findings]) -> bool:
        is_short = len(text) <= LONGEST_VALUE
        return is_short and self.text(text) and not is_private(text, subjects(runs), key=argument.rpartition(".")[2])

    def quote(self, text: str, runs: Collection[Findings]) -> bool:
        """Whether an error, a statement or a schema is the app's own."""
        return subjects(runs) >= FEWEST_SUBJECTS and self.text(text)

    def text(self, text: str) -> bool:
        named = (word in self._names or looks_private(word) for word in words(text) if word.isalpha())
        return not (has_a_code(_SIZE.sub("", STATUS.sub("", text))) or any(named) or secrets_in(text))

    def action(self, name: str) -> bool:
        """A tool's name is the app's, but a statement or a control may be named after a record."""
        return self.text(name.partition(" ")[2])


def _name_in(value: object, key: str) -> list[str]:
    """The words of a person's name, login or address. People write those in lower case too."""
    if not isinstance(value, str) or len(value) > LONGEST_VALUE or value[:1].isdigit():
        return []
    address = _ADDRESS.match(value)
    parts = [word for word in words(address[1] if address else value) if word.isalpha() and len(word) > 2]
    is_a_name = len(parts) <= LONGEST_NAME and not has_a_code(value) and looks_private(value, key)
    return parts if address or is_a_name else []
