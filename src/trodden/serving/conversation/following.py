"""Follows each workflow through a conversation, and says how sure it is that its next call is due."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import product
from typing import Any

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.core.evaluate import Scope, Unresolved, plain
from trodden.core.speech import Exchange, leaves, mentions, refuses, sentences, stems, topic
from trodden.core.text import words
from trodden.serving.conversation import values
from trodden.serving.conversation.history import History
from trodden.serving.conversation.rehearsal import Rehearsal, rehearse

_RECENT = 4  # exchanges in which the details of a write are looked for
_MOST_VALUES = 20
_CODE = re.compile(r"(?<![\w$€£.,])\w*\d{4}\w*")
_LAST = re.compile(r"\b(?:my|the) last (\w+(?: \w+)?)", re.IGNORECASE)


class Cue(IntEnum):
    """Why a call is due, weakest first."""

    NONE = 0
    LISTED = 1  # the next item of a list that the conversation was going through
    NAMED = 2  # the user named something that has not been looked up
    UNDER_WAY = 3  # the next item of a list that the agent is going through right now
    LED = 4  # the last call gave nothing but the value for it


@dataclass(frozen=True)
class Lead:
    rehearsal: Rehearsal
    cue: Cue
    recency: int = 0


class Follower:
    def __init__(self, history: History, workflow: w.Workflow, library: Mapping[str, w.Workflow]) -> None:
        self.history, self.workflow, self.library = history, workflow, library
        self.calls = list(_calls_of(workflow, library))
        self.writes = any(call.writes for call in self.calls)
        self.parameters = {parameter.name: parameter for parameter in workflow.parameters}
        notes = (step.then[0] for step in workflow.parts(w.If) if step.then and isinstance(step.then[0], w.Note))
        self.defaults = {note.into: note.value for note in notes if note.into in self.parameters}
        self.hands_over = any(end.ending == "handed_over" for end in workflow.parts(w.End))
        self.loop = next(workflow.parts(w.Each), None)

    def rehearse(self, arguments: Mapping[str, Any]) -> Rehearsal:
        return rehearse(self.history, self.workflow, arguments, self.library, self._stated)

    def named(self, name: str, text: str) -> list[Any]:
        return values.named(self.parameters[name], text, self.history, self.workflow)[:_MOST_VALUES]

    def named_at(self, text: str) -> int | None:
        """Where a text first names this very write, by its verb. Keywords are not enough for that."""
        verb, *rest = words(self.calls[-1].tool) or [""]
        is_about_it = not rest or bool(stems(" ".join(rest)) & stems(" ".join(self._recent())))
        places = (
            place
            for place, word in enumerate(words(text))
            if stems(word) & stems(verb) or (stems(word) & topic(verb) and is_about_it)
        )
        return next(places, None)

    def opening(self) -> list[str]:
        """The parameters of its first call."""
        used = [variable.name for variable in self.calls[0].parts(q.Variable)] if self.calls else []
        return [name for name in self.parameters if name in used or self.parameters[name].required]

    def resumed(self) -> dict[str, Any]:
        """The parameters as the conversation's own latest calls set them."""
        found = {}
        for step in self.calls:
            if step.writes or (self.loop and step in self.loop.steps):
                continue
            for call in [call for call in self.history.calls if call.tool == step.tool and call.worked][-1:]:
                given = ((value, call.arguments.get(name)) for name, value in step.arguments.items())
                found |= {value.name: used for value, used in given if isinstance(value, q.Variable)}
        return {name: value for name, value in found.items() if name in self.parameters}

    def lookups(self) -> Iterator[Lead]:
        history = self.history
        if names := self.opening():
            # After a failure, whatever the user named and nobody looked up may hold the remedy.
            fresh = history.exchanges if history.has_just_failed else history.fresh
            said = [self._latest_named(name, fresh) for name in names]
            for chosen in list(product(*(found for found, _ in said)))[:_MOST_VALUES]:
                rehearsal = self.rehearse(dict(zip(names, chosen, strict=True)))
                if rehearsal.pending and not rehearsal.followed:
                    yield Lead(rehearsal, Cue.NAMED, max(turn for _, turn in said))
            last = history.calls[-1] if history.calls else None
            if last and last.worked and len(names) == 1 and self.named(names[0], str(last.result)) == [last.result]:
                yield Lead(self.rehearse({names[0]: last.result}), Cue.LED)
        yield from self._continued()

    def _latest_named(self, name: str, exchanges: Sequence[Exchange]) -> tuple[list[Any], int]:
        for turn, exchange in reversed(list(enumerate(exchanges))):
            if found := self.named(name, exchange.reply):
                return found, turn
        return [], 0

    def _continued(self) -> Iterator[Lead]:
        """Goes on from calls that the conversation has made."""
        history, resumed = self.history, self.resumed()
        if not resumed and self.opening():
            return
        begun = {name: resumed.get(name) for name in self.opening()}
        rehearsal = rehearse(history, self.workflow, begun, self.library)
        if self.loop and (cue := self._in_list(rehearsal)):
            yield Lead(self._at_the_end(rehearsal, self.loop) if cue == Cue.LISTED else rehearsal, cue)
        if (question := rehearsal.outcome.question) and question.into in self.parameters and rehearsal.followed:
            said = (value for each in history.exchanges for value in self.named(question.into or "", each.reply))
            for value in dict.fromkeys(said):
                further = rehearse(history, self.workflow, begun | {question.into: value}, self.library)
                if len(further.followed) == len(rehearsal.followed):
                    yield Lead(further, Cue.NAMED)

    def _in_list(self, rehearsal: Rehearsal) -> Cue:
        """A look through a list ends at the item that the user named, or when the agent turns to the user."""
        history, followed = self.history, rehearsal.followed
        last = next((call for call in reversed(history.calls) if call.result), None)
        if last is None or last not in followed:
            return Cue.NONE
        if last is followed[0]:
            is_first_look = not any(call.tool == self.calls[-1].tool for call in history.calls)
            return Cue.LISTED if history.since or is_first_look else Cue.NONE
        is_the_one = mentions(" ".join(each.reply for each in history.exchanges), last.arguments)
        return Cue.UNDER_WAY if history.since and not is_the_one else Cue.NONE

    def _at_the_end(self, rehearsal: Rehearsal, loop: w.Each) -> Rehearsal:
        """A user who speaks of their last one wants the end of the list."""
        said = " ".join(each.reply for each in self.history.exchanges)
        if rehearsal.pending and stems(" ".join(_LAST.findall(said))) & stems(loop.item):
            scope = Scope(self._results(rehearsal))
            item = plain(scope.items(loop.over)[-1])
            given = self.calls[-1].arguments.items()
            changed = {name: item for name, value in given if value == q.Variable(name=loop.item)}
            rehearsal.pending = replace(rehearsal.pending, arguments=rehearsal.pending.arguments | changed)
        return rehearsal

    def attempts(self) -> Iterator[Rehearsal]:
        """The write for each thing that the latest talk is about."""
        resumed = self.resumed()
        last = self.calls[-1]
        subject = next((v.name for v in last.parts(q.Variable) if v.name in resumed or v.name in self.opening()), None)
        for value in self._subjects(subject) or [resumed.get(subject)] if subject else [None]:
            arguments = {name: self._stated(name, None) for name in self.opening()} | resumed
            arguments |= {subject: value} if subject and value else {}
            rehearsal = self.rehearse(arguments)
            changes = (
                {name: self._stated(name, rehearsal, self._usual(name, rehearsal)) for name in self.defaults}
                if rehearsal.pending
                else {}
            )
            if any(change not in (None, self._usual(name, rehearsal)) for name, change in changes.items()):
                rehearsal = self.rehearse(arguments | changes)
            elif changes and self.defaults.keys() | {subject} == self.parameters.keys():
                rehearsal.pending = None  # it would change nothing, so something was missed
            if rehearsal.pending and rehearsal.pending.writes and self._has_stray_value(rehearsal.pending.arguments):
                rehearsal.pending = None
            yield rehearsal

    def _has_stray_value(self, arguments: Mapping[str, Any]) -> bool:
        """Whether the user's reply has a code that neither the call nor any result accounts for."""
        known = " ".join(map(str, (arguments, *(call.result for call in self.history.calls))))
        return any(code not in known for code in _CODE.findall(self.history.latest.reply))

    def _subjects(self, name: str) -> list[Any]:
        """Those that the latest turn to name any speaks of together with the write, else all that it names."""
        about = topic(words(self.calls[-1].tool)[0])
        for text in self._recent():
            allowed = [each for each in sentences(text) if not refuses(each)]
            if found := self.named(name, "\n".join(each for each in allowed if about & stems(each))):
                return found
            if found := self.named(name, "\n".join(allowed)):
                return found
        return []

    def _recent(self) -> list[str]:
        return [text for each in reversed(self.history.exchanges[-_RECENT:]) for text in (each.reply, each.statement)]

    def _results(self, rehearsal: Rehearsal | None) -> dict[str, Any]:
        made = {call.tool: call.result for call in rehearsal.followed} if rehearsal else {}
        return {step.into: made[step.tool] for step in self.calls if step.tool in made}

    def _stated(self, name: str, rehearsal: Rehearsal | None, current: Any = None) -> Any:
        """The value that the latest turn to speak of it leaves no doubt about; other than `current`, if given."""
        if name not in self.parameters:
            return None
        parameter = self.parameters[name]
        results = self._results(rehearsal)
        options = values.options(parameter, results, self.history)
        fields = values.fields_of(parameter, self.workflow)
        for text in self._recent():
            if fields:
                chosen = (options[code] for code in self.named(name, text) if code in options)
                found = [{key: record.get(key) for key in fields} for record in chosen]
                found = [each for each in found if each not in (current or ()) and None not in each.values()]
            else:
                found = values.described(options, text) or (self.named(name, text) if not options else [])
            if found and parameter.type == "list":
                return values.edited(current or [], found, text) if fields else found
            if found:
                old = [
                    current,
                    *(value for key, value in leaves(list(results.values())) if key == name and parameter.choices),
                ]
                others = [value for value in found if value not in old] or found
                return others[0] if len(others) == 1 else None
        return next(iter(options)) if len(options) == 1 and parameter.shown_at and parameter.type != "list" else None

    def _usual(self, name: str, rehearsal: Rehearsal) -> Any:
        try:
            return Scope(self._results(rehearsal)).value(self.defaults[name])
        except Unresolved:
            return None


def _calls_of(workflow: w.Workflow, library: Mapping[str, w.Workflow]) -> Iterator[w.UseTool]:
    """Its calls and those of the parts that it always runs, in order."""
    steps = [inner for step in workflow.steps for inner in (step.steps if isinstance(step, w.Each) else [step])]
    for step in steps:
        if isinstance(step, w.Call) and step.workflow in library:
            yield from _calls_of(library[step.workflow], library)
        elif isinstance(step, w.UseTool):
            yield step
