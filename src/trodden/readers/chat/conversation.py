"""Builds a trajectory from what was said, called and returned."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from typing import Any

from trodden.core.hashing import digest
from trodden.core.trajectory import Step, Trajectory, Turn
from trodden.readers.chat.messages import Event
from trodden.readers.chat.written import with_written_calls
from trodden.readers.problems import Unreadable
from trodden.readers.source import Source
from trodden.readers.unread import UNREAD
from trodden.readers.values import Json, dig, first, mapping, outcome, string

_ERROR = re.compile(
    r"\s*((\w+ )?error:|error\b|<tool_use_error>|traceback \(most recent)|\s*(?-i:[A-Z]\w*Error: )", re.IGNORECASE
)
TIMES = ("time", "timestamp", "created_at", "created", "start_time", "started_at", "date")
_GROUND_TRUTH = re.compile(r"expected|gold|ground_?truth|reference|solution|^(answer|label|target)s?$", re.IGNORECASE)
_DEEPEST_FIELD, _WIDEST_FIELD = 4, 50  # a larger object is data, and describes no recording
_LONGEST_FIELD = 1000


def conversation(events: Iterable[Event]) -> Trajectory:
    recording = Trajectory(id="", app="", instruction="")
    steps, turns, system = recording.steps, recording.turns, []
    waiting = _Waiting()
    for event in with_written_calls(list(events)):
        recording.time = recording.time or event.time
        if event.kind == "call":
            steps.append(Step("call" if event.name else "unknown", event.name, event.value, None, False))
            steps[-1].time = event.time
            waiting.add(event, steps[-1])
            if not event.name:
                recording.fields.setdefault(UNREAD, []).append("calls with no name")
        elif event.kind == "result":
            if step := waiting.answered_by(event):
                step.result, step.answered, step.error = event.value, True, error_of(event.value, event.failed)
        elif event.kind == "search":  # run by the provider within one reply: no call that an agent could make
            recording.fields.setdefault("web_searches", []).append(event.value)
        elif event.kind == "unread":
            recording.fields.setdefault(UNREAD, []).append(event.value)
        elif event.kind == "system":
            system.append(event.value)
        else:
            turns.append(Turn(event.kind, event.value, len(steps)))
    recording.system = "\n\n".join(dict.fromkeys(system))
    recording.instruction = next((turn.text for turn in turns if turn.role == "user"), "")
    last_words = next((turn for turn in reversed(turns) if turn.role == "assistant"), None)
    if last_words and last_words.position == len(steps):
        recording.answer = last_words.text
    return recording


class _Waiting:
    """Calls with no result yet. Ids may be missing or used twice, so the name and then the order decide."""

    def __init__(self) -> None:
        self.calls: defaultdict[tuple[str, str], deque[Step]] = defaultdict(deque)

    def add(self, call: Event, step: Step) -> None:
        for key in {(call.id, ""), ("", call.name), ("", "")} | (set() if call.id else {("?", "?")}):
            self.calls[key].append(step)

    def answered_by(self, result: Event) -> Step | None:
        for key in [(result.id, ""), ("?", "?")] if result.id else [("", result.name), ("", "")]:
            calls = self.calls[key]
            while calls:
                if not (step := calls.popleft()).answered:
                    return step
        return None


def error_of(result: Any, failed: bool = False) -> str | None:
    if isinstance(result, dict):
        if result.get("error") and (len(result) <= 3 or failed):  # a longer one is a record that has such a member
            return string(result["error"]) if result["error"] is not True else string(result)
        failed = failed or first(result, "isError", "is_error") is True
        failed = failed or ("output" in result and result.get("returncode") not in (None, 0))
    if failed or (isinstance(result, str) and _ERROR.match(result)):
        return string(result) or "Error"
    return None


class History:
    """Lets each event through once, however many later requests repeat it."""

    def __init__(self) -> None:
        self.seen: Counter[str] = Counter()

    def new(self, events: Iterable[Event]) -> Iterator[Event]:
        here: Counter[str] = Counter()
        for event in events:
            key = digest(event.kind, event.id, event.name if event.kind == "call" else "", _gist(event))
            here[key] += 1
            if here[key] > self.seen[key]:
                self.seen[key] += 1
                yield event


def _gist(event: Event) -> Any:
    if event.kind == "result" and event.id:
        return None  # later requests may shorten it
    return event.value.strip() if isinstance(event.value, str) else event.value


def describe(recording: Trajectory, record: Json, source: Source) -> Trajectory:
    """Adds what may stand beside any format's own keys, or in its `metadata`: id, app, time, reward and the like."""
    known = mapping(record.get("metadata")) | {key: value for key, value in record.items() if value is not None}
    score = source.settings.score
    reward = dig(known, *score.split(".")) if score and score not in known else known.get(score or "reward")
    recording.id = string(known.get("id")) or recording.id
    plain = {key: value for key, value in known.items() if not isinstance(value, dict | list)}  # an object is no name
    recording.app = string(first(plain, "app", "site", "website", "task_name")).strip() or recording.app
    recording.task = string(known.get("task_id")) or recording.task
    recording.time = source.time(first(known, *TIMES)) or recording.time
    if reward is not None:
        set_reward(recording, reward, source)
    elif known.get("reward") is not None:
        set_reward(recording, known["reward"], source)
    recording.replayed = recording.replayed or known.get("replayed") is True
    recording.fields |= fields_of(
        known, "id", *{"app"} & plain.keys(), "reward", "task_id", "replayed", *TIMES, *_CONTENT
    )
    return recording


def set_reward(recording: Trajectory, value: Any, source: Source, name: str | None = None) -> None:
    """A named score may have labels whose worth only the settings can tell. Until they do, it is no reward."""
    labels = {label.strip().lower(): reward for label, reward in source.settings.rewards.items()}
    try:
        recording.reward = outcome(labels.get(value.strip().lower(), value) if isinstance(value, str) else value)
    except Unreadable:
        if not ((name := name or source.settings.score) and isinstance(value, str)):
            raise
        recording.reward = None
        recording.fields |= fields_of({name: value})
        recording.fields.setdefault(UNREAD, []).append(f"{name} (name its labels in [reading.rewards])")


_CONTENT = ("messages", "system", "instructions", "input", "output", "output_text", "tools", "metadata")


def fields_of(record: Json, *but: str, depth: int = _DEEPEST_FIELD) -> Json:
    """The short, plain values of a record and of its objects, without what looks like the task's ground truth."""
    fields: Json = {}
    for key, value in record.items():
        if key in but or _GROUND_TRUTH.search(key):
            continue
        if isinstance(value, str | int | float) and len(str(value)) <= _LONGEST_FIELD:
            fields[key] = value
        elif isinstance(value, dict) and depth and len(value) <= _WIDEST_FIELD:
            fields |= {key: inner} if (inner := fields_of(value, depth=depth - 1)) else {}
    return fields
