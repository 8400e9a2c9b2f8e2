"""Requests that differ only in their values, and the procedures that they are gathered into."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from trodden.core.workflow import Parameter
from trodden.induction.app_model import AppModel
from trodden.induction.app_model.vocabulary import Place, spaced
from trodden.induction.calls import cues
from trodden.induction.calls.slots import Kind, Reader, Slot
from trodden.induction.calls.tasks import Task
from trodden.induction.parameters import form_of
from trodden.matching import fit
from trodden.text.wording import escaped
from trodden.text.words import folded, stem, words

_CONTEXT = 2  # words on each side of a value


@dataclass(eq=False)
class Hole:
    """A place in a wording where a value stands. Equal values stand in one hole."""

    kind: Kind
    is_quoted: bool
    terms: frozenset[Place]  # the closed sets that its values are of
    places: Counter[Place] = field(default_factory=Counter)
    sorts: set[str] = field(default_factory=set)  # the columns that hold its values
    context: set[tuple[int, str]] = field(default_factory=set)


@dataclass(eq=False)
class Wording:
    literals: list[str]
    order: list[int]  # the hole after each literal but the last
    holes: list[Hole]
    values: dict[Task, list[str]] = field(default_factory=dict)  # for each hole

    def text(self, fillings: Sequence[str]) -> str:
        return "".join(
            escaped(literal) + fill
            for literal, fill in zip(self.literals, [*(fillings[n] for n in self.order), ""], strict=True)
        )

    @cached_property
    def words(self) -> list[str]:
        """With the kind of each value in its place, as in "<date>"."""
        kinds = [[f"<{self.holes[number].kind}>"] for number in self.order] + [[]]
        literals = [re.sub(r"%|\bper cent\b", " percent ", literal) for literal in self.literals]
        return [word for literal, kind in zip(literals, kinds, strict=True) for word in (*words(literal), *kind)]

    @cached_property
    def is_conditional(self) -> bool:
        return bool(cues.condition(self.words))

    @cached_property
    def tested(self) -> set[int]:
        """The holes that stand in its condition."""
        return self._holes_at(cues.condition(self.words))

    @cached_property
    def otherwise(self) -> set[int]:
        """Those that stand only in its second branch."""
        start = cues.otherwise(self.words)
        return self._holes_at(range(start, len(self.words))) - self._holes_at(range(start))

    def _holes_at(self, wanted: Container[int]) -> set[int]:
        places = [at for at, word in enumerate(self.words) if word.startswith("<")]
        return {hole for hole, at in zip(self.order, places, strict=True) if at in wanted}

    @cached_property
    def effect(self) -> frozenset[str]:
        return frozenset(call.operation.name for task in self.values for call in task.effect)

    def distinct(self, hole: int) -> set[str]:
        return {folded(values[hole]) for values in self.values.values()}


def wordings_of(model: AppModel, tasks: Sequence[Task]) -> list[Wording]:
    reader, found = Reader(model, tasks), defaultdict[tuple[object, ...], list[Wording]](list)
    for task in tasks:
        slots = reader.slots(task)
        fresh, values = _wording(task.request, slots, model)
        squeezed = tuple(re.sub(r"[\s.!?]+", "", literal.casefold()) for literal in fresh.literals)
        alike = found[squeezed, tuple(fresh.order), tuple((hole.kind, bool(hole.terms)) for hole in fresh.holes)]
        wording = next((each for each in alike if _has_like_terms(each, fresh)), fresh)
        alike += [fresh] * (wording is fresh)
        wording.values[task] = values
        for slot, number in zip(slots, wording.order, strict=True):
            wording.holes[number].places.update(slot.places)
            wording.holes[number].sorts |= (
                reader.sorts(task.request[slot.start : slot.end]) if not slot.is_quoted else set()
            )
            wording.holes[number].terms |= fresh.holes[number].terms
    return _without_misread([wording for alike in found.values() for wording in alike])


def _has_like_terms(one: Wording, other: Wording) -> bool:
    """A priority and a status in the same place make two wordings."""
    return all(ours.terms & theirs.terms or not ours.terms for ours, theirs in zip(one.holes, other.holes, strict=True))


def _wording(request: str, slots: Sequence[Slot], model: AppModel) -> tuple[Wording, list[str]]:
    starts, ends = [0, *(slot.end for slot in slots)], [*(slot.start for slot in slots), len(request)]
    wording = Wording([request[start:end] for start, end in zip(starts, ends, strict=True)], [], [])
    values: dict[tuple[str, str], str] = {}
    for slot, before, after in zip(slots, wording.literals, wording.literals[1:], strict=False):
        text = request[slot.start : slot.end]
        if (key := (slot.kind, spaced(text) or text)) not in values:
            values[key] = text
            is_term = slot.kind == "text" and not slot.is_quoted
            wording.holes.append(
                Hole(slot.kind, slot.is_quoted, model.vocabulary.named(text) if is_term else frozenset())
            )
        wording.order.append(number := list(values).index(key))
        context = wording.holes[number].context
        context.update((-1, stem(word)) for word in words(before)[-_CONTEXT:])
        context.update((1, stem(word)) for word in words(after)[:_CONTEXT])
    return wording, list(values.values())


def _without_misread(wordings: list[Wording]) -> list[Wording]:
    """A value that no success has used may go unnoticed. Its request then fits a wording of other requests."""
    proven = [wording for wording in wordings if any(task.successes for task in wording.values)]
    proven.sort(key=lambda wording: (not wording.effect, -len("".join(wording.literals))))
    by_start = defaultdict(list)
    for wording in proven:
        by_start[tuple(words(wording.literals[0])[:1])].append(wording)
    for wording in (each for each in wordings if not each.effect):
        for task in list(wording.values):
            for other in (*by_start[tuple(words(task.request)[:1])], *by_start[()]):
                is_richer = len(other.order) >= len(wording.order) and other.is_conditional == wording.is_conditional
                is_better = other.effect or (wording not in proven)
                if other is not wording and is_richer and is_better and (values := _values_in(other, task.request)):
                    other.values[task] = values
                    del wording.values[task]
                    break
    return [wording for wording in wordings if wording.values]


def _values_in(wording: Wording, request: str) -> list[str] | None:
    parameters = {}
    for number, hole in enumerate(wording.holes):
        texts = [values[number] for values in wording.values.values()]
        pattern = "|".join(sorted(map(re.escape, map(spaced, texts)))) if hole.terms else form_of(texts)
        parameters[f"_{number}"] = Parameter(name=f"_{number}", type=hole.kind, pattern=pattern * (hole.kind == "text"))
    found = fit(wording.text([f"{{{name}}}" for name in parameters]), parameters, request)
    return [found[name] for name in parameters] if found else None


@dataclass(frozen=True, eq=False)
class Procedure:
    """Wordings that one program is to explain. Each has the names of the parameters that fill its holes."""

    members: tuple[tuple[Wording, tuple[str, ...]], ...]

    @classmethod
    def of(cls, wording: Wording) -> Procedure:
        return cls(((wording, tuple(f"{hole.kind}{number}" for number, hole in enumerate(wording.holes))),))

    @cached_property
    def holes(self) -> dict[str, list[Hole]]:
        found = defaultdict(list)
        for wording, names in self.members:
            for hole, name in zip(wording.holes, names, strict=True):
                found[name].append(hole)
        return dict(found)

    @cached_property
    def arguments(self) -> dict[Task, dict[str, str]]:
        return {
            task: dict(zip(names, values, strict=True))
            for wording, names in self.members
            for task, values in wording.values.items()
        }

    @cached_property
    def effect(self) -> frozenset[str]:
        return frozenset(name for wording, _ in self.members for name in wording.effect)

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(word for wording, _ in self.members for word in wording.words)

    @property
    def is_conditional(self) -> bool:
        return self.members[0][0].is_conditional

    @cached_property
    def texts(self) -> dict[str, list[str]]:
        return {name: [each[name] for each in self.arguments.values() if name in each] for name in self.holes}

    @cached_property
    def places(self) -> dict[str, Counter[Place]]:
        return {name: sum((hole.places for hole in holes), Counter()) for name, holes in self.holes.items()}
