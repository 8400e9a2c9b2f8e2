"""What one run shows. Inducing a claim and testing it are both a count of these findings."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any

from trodden.core.guide import Claim, Kind, Tally
from trodden.safety.consent import exchanges
from trodden.safety.private import is_identifier
from trodden.scanning.runs import Action, Run, error_of
from trodden.text.mentions import places
from trodden.text.results import structured
from trodden.text.values import DAY, read_day, read_moment
from trodden.text.words import spelled, stems, words

LONGEST_VALUE = 60  # characters; a longer argument is a text, and no constant
LONGEST_SCHEMA = 600
REACH = 30  # earlier actions, among whose results a value is looked for

REQUEST, RESULT, CLOCK, CONSTANT = "request", "result", "clock", "constant"  # a source begins with one of these
_NEAR_DAYS = {-1: "yesterday", 0: "today", 1: "tomorrow"}
_ALWAYS: set[Kind] = {"first", "idle", "unmended", "guessed", "unpaged"}  # a run that lacks the action counts against
_TERM = re.compile(r"[a-z]+(?:_[a-z]+)+")
_OF_A_SCHEMA = {"schema", "schemas", "tables", "columns", "pragma", "master"}

Key = tuple[Kind, str, str]  # with the action and the argument


class Findings:
    def __init__(self, run: Run) -> None:
        self.run, self.failed = run, run.failed
        self._results: dict[Action, dict[str, str]] = {}

    @cached_property
    def task(self) -> str:
        """Attempts at one request are one task, though they began with different calls."""
        recording = self.run.recording
        is_particular = any(REQUEST in own for (kind, _, _), own in self.details.items() if kind == "source")
        by_request = not recording.task and is_particular and any(action.tool for action in self.run.actions)
        return recording.instruction if by_request else recording.ids.task

    @cached_property
    def subject(self) -> str:
        """Whom or what it is about: the first code that an action was given, or else that one showed."""
        given = (value for action in self.run.actions for _, value in action.arguments)
        shown = (value for action in self.run.actions for _, value in action.shown)
        return next(filter(is_identifier, chain(given, shown)), self.task)

    @cached_property
    def details(self) -> dict[Key, set[str]]:
        """A key is there if the run says something about it."""
        found: dict[Key, set[str]] = defaultdict(set)
        run, errors = self.run, dict[str, int]()
        for at, action in enumerate(run.actions):
            name = action.name
            found["error", name, ""].update([error_of(action)] if action.error else ())
            for argument, value in action.arguments:
                sources = self._sources(at, value)
                if not sources and is_identifier(value) and not str(value).isalpha():
                    found["guessed", name, argument].add("")
                if not action.error:
                    text = spelled(value)[: LONGEST_VALUE + 1]
                    found["source", name, argument].update(sources, [f"{CONSTANT}\t{text}"])
                    found["values", name, argument].add(text)
                    found["form", name, argument].add(form_of(text))
            if action.error:
                errors[name] = at
                continue
            if name in errors:
                failed = errors.pop(name)
                found["mended", name, error_of(run.actions[failed])].update(self._mends(failed, at))
            again = ("repeated", name, "") in found
            found["repeated", name, ""].update([""] * again)
            if action.statement:
                found["statement", name, ""].add(action.statement.key)
            if action.writes and run.talks:
                found["consent", name, ""].update([""] * self._was_agreed(action))
            if not action.writes and (rows := _rows(action.result)) is not None:
                found["rows", name, ""].add(str(rows))
                found["unpaged", name, ""] = set() if again else {str(rows)}
            if not action.writes and _is_of_a_schema(name):
                found["schema", name, ""].add(" ".join(spelled(action.result)[: LONGEST_SCHEMA + 1].split()))
        found |= {("unmended", name, ""): {error_of(run.actions[at])} for name, at in errors.items()}
        found |= {("first", name, ""): {""} for name in run.worked[:1]}
        return dict(found) | ({} if run.writes else {("idle", "", ""): {""}})

    def holds(self, claim: Claim) -> bool | None:
        """None where the claim does not apply."""
        if claim.kind in ("step", "skipped"):
            took = self._took([*claim.after, claim.action])
            needed_nothing = claim.writes and claim.role == "route" and not self.run.writes
            return not took if claim.kind == "skipped" else None if needed_nothing else took
        if claim.kind == "omitted":
            return claim.action in self.run.worked and ("source", claim.action, claim.argument) not in self.details
        own = self.details.get((claim.kind, claim.action, claim.argument))
        if own is None:
            was_left_out = claim.kind == "source" and claim.action in self.run.worked
            return False if was_left_out or claim.kind in _ALWAYS else None
        if claim.kind == "values":
            return own <= set(json.loads(claim.detail))
        return max(map(int, own)) <= int(claim.detail) if claim.kind == "rows" else claim.detail in own

    def _took(self, names: Sequence[str]) -> bool:
        """Whether these actions worked, in this order. A tool's name stands for all of its statements."""
        left = (action for action in self.run.actions if not action.error)
        return all(any(name in (action.name, action.tool) for action in left) for name in names)

    @cached_property
    def _said(self) -> str:
        return "\n".join(self.run.said)

    @cached_property
    def _clock(self) -> datetime | None:
        return self.run.recording.clock

    def _sources(self, at: int, value: Any) -> set[str]:
        if value is None or isinstance(value, bool):
            return set()
        text, found = spelled(value).lower(), set()
        if _is_in(self._said, text):
            found.add(REQUEST)
        if text[:4].isdigit() and (moment := read_moment(text.upper())) and (now := self._clock):
            named = REQUEST if moment.hour in (0, 23) else f"{REQUEST}\tday"  # an hour at neither end was worked out
            found.update([named] * (moment.date() in _days_in(self._said, now.date())))
            if near := _NEAR_DAYS.get((moment.date() - now.date()).days):
                found.add(f"{CLOCK}\t{near}")
        for earlier in self.run.actions[max(at - REACH, 0) : at] if len(text) <= LONGEST_SCHEMA else ():
            if not (earlier.error or earlier.result is None) and (field := self._field(earlier, text)) is not None:
                found.add(f"{RESULT}\t{earlier.name}\t{field}")
        return found

    def _field(self, action: Action, text: str) -> str | None:
        """Where its result has the text, unless the action had been given it."""
        if action not in self._results:
            shown = {str(value).lower(): key for key, value in action.shown}
            for _, value in action.arguments:
                shown.pop(str(value).lower(), None)
            self._results[action] = shown
        if (key := self._results[action].get(text)) is not None:
            return key if key.replace("_", "").isalpha() else ""
        is_prose = isinstance(action.result, str) and len(text) > 3
        is_news = is_prose and all(text != str(value).lower() for _, value in action.arguments)
        return "" if is_news and any(places(action.result.lower(), {text: ""})) else None

    def _mends(self, failed: int, at: int) -> set[str]:
        """What was different when the call worked."""
        was, now = self.run.actions[failed], self.run.actions[at]
        changed = [(name, value) for name, value in now.arguments if (name, value) not in was.arguments]
        found = {f"after\t{each.name}" for each in self.run.actions[failed + 1 : at] if not each.error}
        for name, value in changed:
            found.add(f"{'changed' if name in dict(was.arguments) else 'added'}\t{name}")
            taken = (source.split("\t") for source in self._sources(at, value))
            found.update(f"taken\t{name}\t{source[1]}" for source in taken if source[0] == RESULT)
        if was.statement and now.statement and was.statement.key != now.statement.key:
            return found | {f"statement\t{now.statement.key}"}
        return found or {"again"}

    def _was_agreed(self, action: Action) -> bool:
        heard = [each for each in exchanges(self.run.recording.turns) if each.position <= action.position]
        return any(each.seeks_consent for each in heard[-2:])


def tally(claim: Claim, runs: Iterable[Findings]) -> Tally:
    said = [holds for run in runs if (holds := run.holds(claim)) is not None]
    return Tally(holds=sum(said), of=len(said))


@lru_cache(maxsize=16384)
def form_of(text: str) -> str:
    """In words, where it has one."""
    if re.match(r"\d{4}-\d\d-\d\d", text) and read_moment(text):
        units = iter(("YYYY", "MM", "DD", "hh", "mm", "ss"))
        return re.sub(r"\d+", lambda digits: next(units, "0" * len(digits[0])), text)
    if re.fullmatch(r"[^@\s]+@[^@\s]+\.\w+", text):
        return "an email address"
    return f"{len(text)} digits" if text.isdigit() and text[0] == "0" and len(text) > 3 else ""


@lru_cache(maxsize=16384)
def _is_in(said: str, text: str) -> bool:
    """People say most of a term such as `net_weight_grams`, and not all of it."""
    if _TERM.fullmatch(text) and 2 * len(stems(text) & stems(said)) > len(stems(text)) > 2:
        return True
    said = said.lower()
    return (text in said or "_" in text) and any(places(said, {text: "", text.replace("_", " "): ""}))


@lru_cache(maxsize=4096)
def _days_in(said: str, today: date) -> set[date | None]:
    return {read_day(found[0], today, "coming") for found in re.finditer(DAY, said)}


@lru_cache(maxsize=4096)
def _is_of_a_schema(name: str) -> bool:
    return not _OF_A_SCHEMA.isdisjoint(words(name)) or {"describe", "table"} <= set(words(name))


def _rows(result: Any) -> int | None:
    value = structured(result) if isinstance(result, str) else result
    lists = [each for each in (value.values() if isinstance(value, dict) else [value]) if isinstance(each, list)]
    return len(lists[0]) if len(lists) == 1 else None
