"""A task: one request in one state of the app, with every attempt at it and what each changed."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

from trodden.core.hashing import digest
from trodden.induction.app_model import AppModel, Arguments, Call, Episode, Operation, fresh
from trodden.induction.app_model.calls import canonical
from trodden.induction.demonstration import Demonstration
from trodden.text.words import words

_TRIED = 20  # earlier tasks with the same request, which a recording is compared with
_REMOVING = {"delete", "remove"}

Write = tuple[Operation, Arguments]


@dataclass(eq=False)
class Task:
    request: str
    now: datetime | None
    episodes: list[Episode] = field(default_factory=list)  # successes first
    effects: dict[Episode, list[Call]] = field(default_factory=dict)  # the writes that worked, and changed something

    @cached_property
    def id(self) -> str:
        return digest(self.request, self.episodes[0].recording.ids.task, self.now and self.now.date())

    @cached_property
    def fingerprint(self) -> str:
        attempts = [
            (each.recording.ids.key, each.succeeded, [call.number for call in self.effects[each]])
            for each in self.episodes
        ]
        return digest(self.request, self.episodes[0].recording.system, self.now, attempts)

    @cached_property
    def successes(self) -> list[Episode]:
        """The one whose effect most others had comes first."""
        found = [each for each in self.episodes if each.succeeded]
        keys = {each: frozenset(call.key for call in self.effects[each]) for each in found}
        counts = Counter(keys.values())
        return sorted(found, key=lambda each: (-counts[keys[each]], len(keys[each]), len(each.calls)))

    @cached_property
    def failures(self) -> list[Episode]:
        return [each for each in self.episodes if not each.succeeded]

    @cached_property
    def effect(self) -> list[Call]:
        return list({call.key: call for call in self.effects[self.successes[0]]}.values()) if self.successes else []

    @cached_property
    def answers(self) -> dict[Episode, Demonstration]:
        return {each: Demonstration(each.recording, []) for each in self.episodes}

    def had(
        self,
        episode: Episode,
        writes: Sequence[Write],
        passed: Mapping[Operation, Collection[str]],
        detours: Collection[str] = (),
    ) -> bool:
        """Whether an attempt made just these writes. Only the arguments that are `passed` count."""

        def key(operation: Operation, arguments: Arguments) -> Any:
            names = passed.get(operation, arguments)
            return operation, frozenset((name, canonical(arguments[name])) for name in names if name in arguments)

        calls = [call for call in self.effects[episode] if call.operation.name not in detours]
        if len(calls) < len(writes) or (len(calls) > len(writes) and not episode.succeeded):
            return False
        made = [key(call.operation, call.arguments) for call in calls]
        wanted = Counter(key(*write) for write in writes)
        # A success may have made a write twice to no harm. In a failure, that may be just what went wrong.
        return Counter(set(made) if episode.succeeded else made) == wanted


def tasks_of(model: AppModel, idle_writes: bool = True) -> list[Task]:
    """With `idle_writes`, an update that changes nothing is no part of an effect."""
    alike: dict[Any, list[Task]] = defaultdict(list)
    for episode in model.episodes:
        recording, now = episode.recording, episode.recording.clock
        writes = _not_undone([call for call in episode.calls if call.operation.writes and not call.failed])
        effect = [call for call in writes if not (idle_writes and model.changes_nothing(call.arguments, [episode]))]
        tasks = alike[recording.instruction.strip(), now and now.date(), recording.task, recording.system]
        task = next((each for each in tasks[-_TRIED:] if _is_attempt_at(each, episode, effect)), None)
        if task is None:
            tasks.append(task := Task(recording.instruction.strip(), now))
        task.episodes.append(episode)
        task.effects[episode] = effect
    return sorted((task for tasks in alike.values() for task in tasks), key=lambda task: (task.id, task.fingerprint))


def _not_undone(writes: list[Call]) -> list[Call]:
    """Without what was made and then removed again, and all that was done to it."""
    made: dict[str, Call] = {}
    undone = set()
    for call in writes:
        given = {value for _, value in call.key[1]}
        if len(given) == 1 and given <= made.keys() and _REMOVING.intersection(words(call.operation.name)):
            (new,) = given
            undone |= {made.pop(new), *(each for each in writes if any(value == new for _, value in each.key[1]))}
        else:
            made |= dict.fromkeys(set(map(canonical, call.layout.fields.values())) - given, call)
    return [call for call in writes if call not in undone]


def _is_attempt_at(task: Task, episode: Episode, effect: list[Call]) -> bool:
    """It is not if it saw other data, or succeeded by writing other values."""
    seen = {key: result for each in task.episodes for key, result in _readings(each)}
    if any(seen.get(key, result) != result for key, result in _readings(episode)):
        return False
    ours, theirs = (_values(calls) for calls in (effect, task.effects[task.episodes[0]]))
    return not episode.succeeded or (
        bool(ours) == bool(theirs) and all(ours[key] == theirs[key] for key in ours.keys() & theirs.keys())
    )


def _readings(episode: Episode) -> Iterator[tuple[Any, Any]]:
    """What it read whole. Two spellings of one statement may ask for different columns."""
    for call in (call for call in fresh(episode.calls) if not (call.operation.writes or call.partial)):
        yield (call.key, *(each.pieces for each in call.spellings.values())), call.result


def _values(calls: list[Call]) -> dict[Any, set[str]]:
    found = defaultdict(set)
    for call in calls:
        found[call.operation, ""].add("")
        for name, value in call.key[1]:
            found[call.operation, name].add(value)
    return found
