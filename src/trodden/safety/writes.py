"""Does this call write? A name alone never makes a read, and unknown means writes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from heapq import nsmallest
from typing import Any

from trodden.core.settings.learning import InductionSettings
from trodden.core.trajectory import Step, Trajectory
from trodden.safety.results import failure_in, is_empty
from trodden.safety.statuses import CHANGED_ROWS, STATUSES, field_name
from trodden.text.languages import parse
from trodden.text.languages.urls import METHODS, method_in
from trodden.text.results import leaves, structured
from trodden.text.verbs import READING, WRITING, tells_of_a_deed
from trodden.text.words import spelled, words

MOST_CALLS = 100  # of one tool, as evidence
_USUAL = 0.5  # the share of a tool's calls that must show something
_OFTEN = 0.3  # people put many a question as an order: "find the owner"
_LONGEST_ACKNOWLEDGEMENT = 200  # characters
_OPERATIONS = ("action", "operation", "op", "method", "command")  # arguments by which one tool does several things
_CARRYING = {"run", "execute", "exec", "send", "make", "submit"}  # what is run or sent says what happens
_CHANGING = re.compile(r"^\s*mutation\b|\b(?:CREATE|MERGE|DELETE|SET|DROP|INSERT|UPDATE|ALTER|CALL|GRANT) ")
_ASKING = re.compile(r"\b(?:what|which|who|whose|when|where|how)\b", re.IGNORECASE)
_EITHER = "open"  # a card is opened to read it, and an issue to make one

Operation = tuple[str, str]  # a tool, and which of its jobs if it has several


class Writes:
    """By the settings, else what the call says, else the tool's annotation, else the evidence in the recordings."""

    def __init__(
        self, recordings: Iterable[Trajectory], settings: InductionSettings, readers: Iterable[str] = ()
    ) -> None:
        """`readers` are tools that other recordings have shown to read."""
        self._settings = settings
        self._calls: dict[str, list[_Call]] = defaultdict(list)
        self._annotated: dict[str, bool] = {}
        self._described: dict[str, str] = {}
        self._verdicts: dict[Operation, bool] = {(tool, ""): False for tool in readers}
        for recording in recordings:
            for tool in recording.tools:
                if tool.read_only is not None:
                    self._annotated[tool.name] = self._annotated.get(tool.name, False) or not tool.read_only
                self._described[tool.name] = max(tool.description, self._described.get(tool.name, ""))
            for at, step in enumerate(recording.steps):
                if step.kind == "call":
                    self._calls[step.name].append(_Call(recording, at))

    def __call__(self, tool: str, arguments: Mapping[str, Any]) -> bool:
        for patterns, verdict in ((self._settings.writes, True), (self._settings.reads, False)):
            if any(fnmatchcase(tool, pattern) for pattern in patterns):
                return verdict
        said, job = _statement(tool, arguments)
        if said is not None:
            return said
        if tool in self._annotated:
            return self._annotated[tool]
        if (tool, job) not in self._verdicts:
            self._verdicts[tool, job] = not self._is_shown_to_read(tool, job)
        return self._verdicts[tool, job]

    @property
    def writers(self) -> frozenset[str]:
        """The tools of which some recorded call writes."""
        calls = self._calls.items()
        return frozenset(tool for tool, own in calls if any(self(tool, call.step.arguments) for call in own))

    def _is_shown_to_read(self, tool: str, job: str) -> bool:
        verb = _verb(job or tool) or _verb(" ".join(self._described.get(tool, "").split()[:1]).removesuffix("s"))
        if verb == "writing":
            return False
        own = (call for call in self._calls.get(tool, ()) if _statement(tool, call.step.arguments)[1] == job)
        calls = [call for call in nsmallest(MOST_CALLS, own, key=_Call.order) if call.worked]
        if not calls or _share(calls, "acknowledges") >= _USUAL:
            return False
        if verb == "reading":
            return _share(calls, "informs") >= _USUAL
        if _share(calls, "informs") < _USUAL or any(call.shows_a_change for call in calls):
            return False
        if verb == "reading later":
            return _repeats(calls) or any(call.is_drawn_on or call.has_rows for call in calls)
        if _share(calls, "answers_a_question") >= _OFTEN:
            return True
        if _repeats(calls) and all(not call.step.arguments and isinstance(call.result, dict | list) for call in calls):
            return True
        return any(call.has_rows and call.feeds_a_call for call in calls)


def writers_in(recordings: Iterable[Trajectory], settings: InductionSettings) -> frozenset[str]:
    return Writes(recordings, settings).writers


def _statement(tool: str, arguments: Mapping[str, Any]) -> tuple[bool | None, str]:
    """Whether the call itself says that it writes, and which of the tool's jobs it asks for."""
    texts = {name: value for name, value in arguments.items() if isinstance(value, str)}
    statements = [each for name, text in texts.items() if (each := parse(name, text)) and each.language != "json"]
    method = METHODS.get(method_in(arguments))
    only_carries = not WRITING.intersection(words(tool)) - _CARRYING  # save_query writes, whatever its query
    if method or any(each.writes for each in statements):
        return True, ""
    for each in statements:
        if each.language == "url":
            if _verb(each.summary.rpartition(" ")[2]) == "writing":
                return True, ""
            method = each.writes if method is None else method
        elif each.writes is None:
            is_named = each.language == "shell" and only_carries and _verb(each.summary).startswith("reading")
            return (None, each.key) if is_named and not re.search(r"[|;&]", each.key) else (True, "")
    if any(each.language != "url" for each in statements) or method is False:
        is_a_message = any(name in texts for name in ("to", "recipient", "channel", "subject"))
        return not only_carries or is_a_message, ""
    job = next((texts[name] for name in _OPERATIONS if name in texts), "")
    if any(_CHANGING.search(texts.get(name, "")) for name in ("query", "sql", "statement")) or len(job.split()) > 1:
        return True, ""  # in a language that could not be read
    return None, job


@lru_cache(maxsize=4096)
def _verb(name: str) -> str:
    """What the first verb in a name means: "writing", "reading", or "reading later" if it is not the first word."""
    parts = words(re.split(r"\.|__", name)[-1])
    verbs = [word for word in parts if word in READING or word in WRITING or word in _CARRYING]
    joined = {"and", "or", "then"}.intersection(parts) and not READING.issuperset(parts[-1:] + verbs)
    if not verbs or verbs == [_EITHER]:
        return ""
    if verbs[0] not in READING or joined or re.search(r"\bcheck (?:in|out|off)\b", " ".join(parts)):
        return "writing"
    return "reading" if parts[0] == verbs[0] else "reading later"


@dataclass(eq=False)
class _Call:
    recording: Trajectory
    at: int

    def order(self) -> tuple[str, str, int]:
        """The same evidence is read in whatever order the recordings came."""
        return self.recording.id[::-1], self.recording.instruction, self.at

    @property
    def step(self) -> Step:
        return self.recording.steps[self.at]

    @cached_property
    def result(self) -> Any:
        return structured(self.step.result)

    @property
    def worked(self) -> bool:
        return self.step.answered and not self.step.error and not failure_in(self.result, writes=False)

    @cached_property
    def news(self) -> set[str]:
        """The values in the result that the call was not given."""
        return _texts(self.result) - _texts(self.step.arguments)

    @property
    def acknowledges(self) -> bool:
        """Whether it says that something was done, and little else."""
        result = self.result
        if isinstance(result, dict):
            fields = {field_name(key): value for key, value in result.items()}
            if any(key in CHANGED_ROWS - {"rowcount"} and isinstance(value, int) for key, value in fields.items()):
                return len(fields) <= 3
            told = [key for key, value in fields.items() if value is True]
            told += [str(fields[key]) for key in (*STATUSES, "message") if isinstance(fields.get(key), str)]
            return len(self.news) <= len(told) and any(tells_of_a_deed(word) for text in told for word in words(text))
        is_short = isinstance(result, str) and len(result) <= _LONGEST_ACKNOWLEDGEMENT
        return is_short and not is_empty(result) and any(map(tells_of_a_deed, words(result)))

    @property
    def informs(self) -> bool:
        """It gives data, or says that there is none. Silence suits only a scratch pad, which takes one text."""
        if self.result is None or self.result == "":
            given = _texts(self.step.arguments)
            return self.result == "" and len(given) == 1 and " " in min(given)
        return bool(self.news) or is_empty(self.result) or isinstance(self.result, dict | list)

    @property
    def has_rows(self) -> bool:
        record = self.result if isinstance(self.result, dict) else {"rows": self.result}
        is_series = len(record) > 1 and all(str(key)[:1].isdigit() for key in record)  # such as a count for each day
        return is_series or any(
            isinstance(rows, list) and len(rows) > 1 and isinstance(rows[0], dict) for rows in record.values()
        )

    @property
    def feeds_a_call(self) -> bool:
        return any(self.news & _texts(step.arguments) for step in self.recording.steps[self.at + 1 : self.at + 20])

    @property
    def is_cited(self) -> bool:
        said = f" {' '.join(words(self.recording.answer or ''))} "
        return any(f" {' '.join(own)} " in said for text in self.news if (own := words(text)))

    @property
    def is_drawn_on(self) -> bool:
        return self.feeds_a_call or self.is_cited

    @property
    def answers_a_question(self) -> bool:
        said = words(request := self.recording.instruction)
        orders_it = WRITING.intersection(said[:3]) or (len(name := words(self.step.name)) > 1 and name[0] in said)
        return bool(_ASKING.search(request)) and not orders_it and self.is_drawn_on

    @property
    def shows_a_change(self) -> bool:
        """Whether it returns a record that an earlier call showed otherwise."""
        if not isinstance(record := self.result, dict):
            return False
        named = [key for key, value in record.items() if value in self.step.arguments.values()]
        earlier = (step.result for step in self.recording.steps[max(self.at - 20, 0) : self.at])
        alike = (old for old in earlier if isinstance(old, dict) and any(old.get(key) == record[key] for key in named))
        return any(old.keys() <= record.keys() and old != record for old in alike)


def _texts(value: Any) -> set[str]:
    return {spelled(part) for _, part in leaves(value)}


def _share(calls: Sequence[_Call], trait: str) -> float:
    return sum(bool(getattr(call, trait)) for call in calls) / len(calls)


def _repeats(calls: Sequence[_Call]) -> bool:
    """Whether calls were made again, and mostly gave the same."""
    results = defaultdict(list)
    for call in calls:
        results[spelled(call.step.arguments)].append(call.result)
    again = [all(result == own[0] for result in own) for own in results.values() if len(own) > 1]
    return sum(again) > _USUAL * len(again)
