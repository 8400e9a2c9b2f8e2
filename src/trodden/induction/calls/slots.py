"""Which parts of a request are values: by their form, by where they went, and by what the app's rows hold."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from trodden.induction import thresholds
from trodden.induction.app_model import AppModel
from trodden.induction.app_model.rows import name_of
from trodden.induction.app_model.vocabulary import Place
from trodden.induction.calls.tasks import Task
from trodden.matching.english import VERBS
from trodden.matching.values import CLOSERS, is_balanced
from trodden.safety.results import is_empty
from trodden.text.results import leaves
from trodden.text.values import COMPARISON, DAY, DURATION, NUMBER_WORDS, TIME, read_day
from trodden.text.words import COMMON_WORDS, PSEUDONYM, folded, spelled, whole_words

Kind = Literal["text", "number", "date", "time", "duration", "comparison", "list"]

_WORD = re.compile(rf"{PSEUDONYM.pattern}|\w+(?:[-./:@+&]+\w+|['’](?!s\b)\w+|(?<=\d),\d{{3}}\b)*")
_NUMBER = re.compile(r"(?:0|[1-9]\d*|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d+)?")
_OPENING = re.compile(rf"(?<!\w)[{''.join(CLOSERS)}](?=\S)")
_FORMS: dict[Kind, re.Pattern[str]] = {
    "date": re.compile(rf"(?<![\w/.-])(?:{DAY})(?<!\.)(?![\w/-])|(?i:\b(?:tomorrow|yesterday))"),
    "duration": re.compile(rf"(?<![\w.-])(?!(?i:an? half))(?:{DURATION})\b"),
    "time": re.compile(
        rf"(?<![\w:.-])(?:{TIME})(?![\w:])|(?<=\bat )(?:[01]?\d|2[0-3])(?=[.,?!]?$|[.,?!] | (?:on|for|with|and|to)\b)"
    ),
    "comparison": re.compile(rf"\b(?:{COMPARISON})(?:(?<=than)\b|(?= [$€£]?\d))|(?<=% )(?:higher|lower)\b"),
}
_BETWEEN_ITEMS = re.compile(r"\s*(?:,|,?\s*(?:and|&))\s*")
# Of two readings that overlap, the surer wins, then the longer.
WRITTEN_IN_QUOTES, QUOTED, PLAIN = range(3)


@dataclass(frozen=True)
class Slot:
    start: int
    end: int
    kind: Kind = "text"
    is_quoted: bool = False
    places: frozenset[Place] = frozenset()  # the arguments that it went into, in any attempt


class Reader:
    def __init__(self, model: AppModel, tasks: Sequence[Task]) -> None:
        self.model, self.tasks = model, tasks

    def slots(self, task: Task) -> list[Slot]:
        kept: list[Slot] = []
        ranked = sorted(
            enumerate(self._readings(task)), key=lambda each: (each[1][0], each[1][1].start - each[1][1].end, each[0])
        )
        for _, (_, slot) in ranked:
            if not any(
                slot.start < other.end + other.is_quoted and other.start - other.is_quoted < slot.end for other in kept
            ):
                kept.append(slot)
        passed = _passed(task)
        for slot in kept:
            if slot.kind == "text" and not slot.is_quoted:
                self.model.vocabulary.hear(task.request[slot.start : slot.end])
        flowed = [
            replace(slot, places=_places(slot, task, passed)) for slot in sorted(kept, key=lambda slot: slot.start)
        ]
        return self._listed(flowed, task)

    def sorts(self, text: str) -> set[str]:
        return self._cells.get(_plain(text), set()) | ({"@"} if _plain(text) in self._people or "@" in text else set())

    def _readings(self, task: Task) -> Iterator[tuple[int, Slot]]:
        text = task.request
        written = {
            _plain(value)
            for each in task.successes
            for call in task.effects[each]
            for _, value in leaves(call.arguments)
        }
        yield from ((WRITTEN_IN_QUOTES, slot) for slot in _quoted_as_written(task))
        yield from ((QUOTED, slot) for slot in _quoted(text))
        for kind, form in _FORMS.items():
            found = (
                each
                for each in form.finditer(text)
                if not (kind == "time" and each[0].isdigit() and each[0] in written)
            )
            yield from ((PLAIN, Slot(*each.span(), kind)) for each in found)
        said = list(_WORD.finditer(text))
        passed = _passed(task)
        tried = {value for place, value in passed if place in self._copied and " " not in value}
        used, asked_by = (written | tried) - self.model.fields | self._read_by(task), {value for _, value in passed}
        for number, word in enumerate(said):
            if _NUMBER.fullmatch(word[0]) or str(NUMBER_WORDS.get(word[0].lower())) in written:
                yield PLAIN, Slot(*word.span(), "number")
            elif re.search(r"[\d@]", word[0]) or (
                word[0].lower() in self._people and word[0].lower() not in COMMON_WORDS
            ):
                yield PLAIN, Slot(*word.span())
            is_name = not _opens_sentence(text, word.start())
            for last in said[number : number + thresholds.LONGEST_VALUE]:
                span = text[word.start() : last.end()]
                is_name = is_name and _is_name(last[0]) and (last is word or text[last.start() - 2].isalpha())
                plain, is_long = _plain(span), last is not word
                is_cell = plain in self._cells and (is_long or plain in asked_by)
                is_term = (
                    span.count(" ") < thresholds.LONGEST_TERM
                    and plain not in self.model.fields
                    and self._names_a_term(span)
                )
                if is_name or plain in used or is_cell or is_term:
                    yield PLAIN, Slot(word.start(), last.end())

    def _names_a_term(self, span: str) -> bool:
        vocabulary = self.model.vocabulary
        places = frozenset() if re.search(r"[,.;:!?]", span) else vocabulary.named(span)
        if span.lower() in VERBS:  # "Cancel" is an order, though a status is "cancelled"
            return any(span.lower() in map(folded, vocabulary.places[place]) for place in places)
        return bool(places)

    def _read_by(self, task: Task) -> set[str]:
        """Agents also search for a request's ordinary words, but only now and then."""
        return {value for value in self._searched[task] if 2 * self._searches[value] > self._mentions(value)}

    def _mentions(self, value: str) -> int:
        return sum(value in request for request in self._requests) if value.isalpha() or " " in value else 0

    @cached_property
    def _copied(self) -> set[Place]:
        """The arguments that successes wrote from their requests. A word that a failure put there is a value."""
        said: dict[Place, list[bool]] = defaultdict(list)
        for request, call in ((task.request.casefold(), call) for task in self.tasks for call in task.effect):
            for name, value in call.arguments.items():
                said[call.operation.name, name].append(bool(whole_words(_plain(value)).search(request)))
        return {place for place, marks in said.items() if sum(marks) >= thresholds.NEARLY_ALL * len(marks)}

    @cached_property
    def _requests(self) -> list[str]:
        return [task.request.casefold() for task in self.tasks if task.successes]

    @cached_property
    def _searched(self) -> dict[Task, set[str]]:
        found = {}
        for task in self.tasks:
            reads = (
                call
                for each in task.successes
                for call in each.calls
                if not (
                    call.failed
                    or call.operation.writes
                    or (call.operation in self.model.tables and is_empty(call.result))
                )
            )
            given = {_plain(value) for call in reads for _, value in leaves(call.arguments)}
            found[task] = {value for value in given - self.model.fields if value in task.request.casefold()}
        return found

    @cached_property
    def _searches(self) -> Counter[str]:
        return Counter(value for values in self._searched.values() for value in values)

    @cached_property
    def _cells(self) -> dict[str, set[str]]:
        """Each value that the app has shown, with the columns that had it."""
        found = defaultdict(set)
        for rows in (table.pool.rows for table in self.model.tables.values()):
            for column in rows.columns:
                for cell in rows.places(column):
                    found[_plain(cell)].add(name_of(column))
        return dict(found)

    @cached_property
    def _people(self) -> set[str]:
        """The names in the addresses that the app has shown."""
        local = (cell.partition("@")[0] for cell in self._cells if "@" in cell and " " not in cell)
        return {name for each in local for name in re.findall(r"[^\W\d_]{3,}", each)}

    def _listed(self, slots: list[Slot], task: Task) -> list[Slot]:
        """Neighbours that went as they are into one argument are a list."""
        given = _passed(task)

        def went(slot: Slot) -> set[Place]:
            texts = {_plain(item) for item in _BETWEEN_ITEMS.split(task.request[slot.start : slot.end])}
            is_plain = slot.kind in ("text", "number", "list") and not slot.is_quoted
            is_plain = is_plain and not any(map(self.model.vocabulary.named, texts))
            return {place for place, value in given if is_plain and value in texts}

        joined: list[Slot] = []
        for slot in slots:
            before = joined[-1] if joined else None
            is_next = before and _BETWEEN_ITEMS.fullmatch(task.request[before.end : slot.start])
            if before and is_next and any(place[0] not in self._directories for place in went(before) & went(slot)):
                joined[-1] = replace(before, end=slot.end, kind="list")
            else:
                joined.append(slot)
        return joined

    @cached_property
    def _directories(self) -> set[str]:
        return {table.operation.name for table in self.model.directories}


def _plain(value: Any) -> str:
    return folded(spelled(value).replace("\\n", " ").strip("%"))


def _passed(task: Task) -> set[tuple[Place, str]]:
    calls = (call for episode in task.episodes for call in episode.calls)
    return {
        ((call.operation.name, name), _plain(value))
        for call in calls
        for name, given in call.arguments.items()
        for _, value in leaves(given)
    }


def _places(slot: Slot, task: Task, passed: set[tuple[Place, str]]) -> frozenset[Place]:
    text = task.request[slot.start : slot.end]
    if slot.kind == "date" and task.now:
        text = str(read_day(text, task.now.date(), "past") or text)
    text = _plain(text).replace("-", " ")
    return frozenset(
        place for place, value in passed if text == value or (slot.kind != "number" and text in value.replace("-", " "))
    )


def _quoted(text: str) -> Iterator[Slot]:
    end = 0
    for opening in _OPENING.finditer(text):
        closings = (at for at in range(opening.end() + 1, len(text)) if text[at] in CLOSERS[opening[0]])
        ends = (at for at in closings if not text[at + 1 : at + 2].isalnum() and not text[at - 1].isspace())
        closed = (at for at in ends if is_balanced(text[opening.end() : at], opening[0]))
        if opening.start() >= end and (at := next(closed, None)):
            yield Slot(opening.end(), end := at, is_quoted=True)


def _quoted_as_written(task: Task) -> Iterator[Slot]:
    """People leave a quote open, or glue a word to it. What was written shows where it ends."""
    for episode in task.successes or task.episodes:
        for value in {
            value for call in task.effects[episode] for _, value in leaves(call.arguments) if isinstance(value, str)
        }:
            for text in dict.fromkeys((value, value.replace("\n", "\\n"))):
                for found in (
                    re.finditer(rf"(?<=(?<!\w)[{''.join(CLOSERS)}]){re.escape(text)}", task.request)
                    if text in task.request
                    else ()
                ):
                    closer = task.request[found.end() : found.end() + 1]
                    is_open = not any(slot.start == found.start() for slot in _quoted(task.request))
                    if (
                        text
                        and (closer in "".join(CLOSERS.values()) or is_open)
                        and is_balanced(text, task.request[found.start() - 1])
                    ):
                        yield Slot(*found.span(), is_quoted=True)


def _opens_sentence(text: str, at: int) -> bool:
    return text[:at].rstrip(" \n\"'”’")[-1:] in ".!?:"


def _is_name(word: str) -> bool:
    return word[0].isupper() and word[1:2].islower() and word.lower() not in COMMON_WORDS
