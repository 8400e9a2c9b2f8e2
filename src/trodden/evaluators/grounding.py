"""Whether the answer's values occur in what was observed. That can fail a recording, but never proves it right."""

import re
from collections.abc import Iterator
from datetime import date, time

from trodden.core.settings.evaluators import GroundingSettings
from trodden.core.trajectory import Trajectory
from trodden.core.tree import from_json
from trodden.core.verdict import Status
from trodden.evaluators.base import Evaluator
from trodden.text.values import DATE, TIME, read_date, read_number, read_time
from trodden.text.words import PSEUDONYM

Meaning = str | float | date | time

_VALUE = re.compile(
    rf"(?P<name>{PSEUDONYM.pattern}|(?<![\w.+-])[\w.+-]{{1,64}}@[\w-]+(?:\.[\w-]+)+)"
    rf"|(?<!\w)(?P<date>{DATE})(?!\d)T?"
    rf"|(?:(?<=\dT)|(?<![\w:]))(?P<time>{TIME})(?!\d)"
    r"|(?<!\w)(?P<number>\d+(?:,\d{3}(?!\d))*(?:[.,]\d+)?)(?:st|nd|rd|th)?(?!\w)"
    r"|(?P<word>\w+(?:-\d\w*)*)"
)
_LARGEST_COUNT = 20  # a small whole number is usually counted by the agent, or numbers a list


class Grounding(Evaluator):
    def __init__(self, own: GroundingSettings) -> None:
        super().__init__(own.kind, own)

    def judge(self, recording: Trajectory) -> tuple[Status, str]:
        claimed = {text: meanings for text, meanings in _values(recording.answer or "") if not _is_count(text)}
        if not claimed:
            return "unknown", "the answer gives no date, number or identifier"
        seen = {meaning for text in set(_observed(recording)) for meaning in _all_meanings(text)}
        if missing := [text for text, meanings in claimed.items() if seen.isdisjoint(meanings)]:
            return "fail", f"the answer gives what was never observed: {', '.join(missing[:5])}"
        return "unknown", "every value in the answer was observed, which does not show that it is the right one"


def _is_count(text: str) -> bool:
    return len(text) <= 2 and text.isdecimal() and int(text) <= _LARGEST_COUNT


def _values(text: str) -> Iterator[tuple[str, set[Meaning]]]:
    """Each date, time, number and identifier, with all that it may mean."""
    for match in _VALUE.finditer(text):
        kind = match.lastgroup or "word"
        value = match[kind]
        meanings: set[Meaning | None] = {value.casefold()}
        if kind == "date":
            meanings |= {read_date(value, True), read_date(value, False)}
        elif kind == "time":
            meanings.add(read_time(value))
        elif kind == "number" and len(value) < 16:
            meanings.add(read_number(value))
        if kind != "word" or any(map(str.isdigit, value)):
            yield value, {meaning for meaning in meanings if meaning is not None}


def _all_meanings(text: str) -> Iterator[Meaning]:
    """An answer may give a part of what was seen, such as a date's year, or a rounded number."""
    yield from map(float, re.findall(r"\d{1,15}", text))
    for _, meanings in _values(text):
        for meaning in meanings:
            yield meaning
            if isinstance(meaning, float):
                yield from (round(meaning, digits) for digits in (0, 1, 2))
            elif isinstance(meaning, time):
                yield meaning.replace(second=0)


def _observed(recording: Trajectory) -> Iterator[str]:
    yield from (recording.system, recording.instruction)
    yield from (turn.text for turn in recording.turns if turn.role == "user")
    yield from (step.error for step in recording.steps if step.error)
    pages = [recording.first_page, recording.last_page, *(step.page for step in recording.steps)]
    for tree in [*filter(None, pages), *(from_json(step.result) for step in recording.steps)]:
        for node in tree.walk():
            yield from (node.text, *(node.attrs.get(name, "") for name in ("key", "value", "label", "href")))
