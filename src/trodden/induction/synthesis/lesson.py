"""A procedure's tasks under synthesis, with all that a program could know in each of them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.induction import thresholds
from trodden.induction.app_model import AppModel, Call, Operation
from trodden.induction.app_model.vocabulary import Vocabulary, spaced, stems_of
from trodden.induction.calls import cues
from trodden.induction.calls.tasks import Task
from trodden.induction.calls.wordings import Procedure
from trodden.induction.synthesis.idioms import Idioms
from trodden.induction.synthesis.terms import Term, variables_in
from trodden.induction.synthesis.values import Need
from trodden.matching.values import converted
from trodden.text.verbs import WRITING
from trodden.text.words import folded, spelled

if TYPE_CHECKING:
    from trodden.induction.synthesis.sources import Source


@dataclass(eq=False)
class Instance:
    number: int
    task: Task
    variables: dict[str, Any]
    unsure: set[str] = field(default_factory=set)  # findings that rest on rows of which more may exist


@dataclass(frozen=True)
class Finding:
    """Something that a program can get to know: the result of some steps, or a value in such a result."""

    steps: tuple[w.WorkflowStep, ...] = ()
    value: q.Value | None = None  # stands for its name, where no step keeps it
    noun: str = "result"


class Lesson:
    def __init__(self, procedure: Procedure, tasks: Sequence[Task], model: AppModel, idioms: Idioms) -> None:
        self.procedure, self.model, self.idioms = procedure, model, idioms
        self.kinds = {name: holes[0].kind for name, holes in procedure.holes.items()}
        self.choices, self.fixed = choices_of(procedure, model.vocabulary), fixed_values(procedure, model.vocabulary)
        self.instances = [Instance(number, task, self._given(task)) for number, task in enumerate(tasks)]
        self.successes = [each for each in self.instances if each.task.successes]
        self.optional = {name for name in self.kinds if any(each.variables[name] is None for each in self.instances)}
        self.findings: dict[str, Finding] = {}
        self.terms: list[Term] = []
        self.sources: list[Source] = []
        self.checks: list[str] = []  # reads that every success made before it wrote
        self.memo: dict[Any, Any] = {}
        self._needs: dict[str, frozenset[str]] = {}
        for hook in idioms.hooks("terms"):
            self.terms += list(hook(self))
        for hook in idioms.hooks("sources"):
            self.sources += hook(self)

    def _given(self, task: Task) -> dict[str, Any]:
        said = {
            name: spaced(text) if name in self.choices else text
            for name, text in self.procedure.arguments[task].items()
        } | self.fixed
        given = {
            name: converted(w.Parameter(name=name, type=kind, required=False), said.get(name))
            for name, kind in self.kinds.items()
        }
        return given | {q.NOW: task.now and task.now.isoformat(" ", "seconds")}

    def named(self, kind: str) -> list[str]:
        return [name for name in self.kinds if self.kinds[name] == kind]

    def values(self, term: Term) -> list[Any]:
        return [term.on(each.variables) for each in self.instances]

    def define(self, finding: Finding, values: Iterable[Any] = (), unsure: Iterable[bool] = ()) -> str:
        """Gives it a name, under which each instance has its value."""
        name = f"_{len(self.findings)}"
        self.findings[name] = finding
        needed = {each for part in (*finding.steps, finding.value) if part for each in variables_in(part)}
        self._needs[name] = self.needs(needed - {name})
        for instance, value in zip(self.instances, values, strict=False):
            instance.variables[name] = value
        for instance, is_unsure in zip(self.instances, unsure, strict=False):
            instance.unsure |= {name} if is_unsure else set()
        return name

    @property
    def next_name(self) -> str:
        return f"_{len(self.findings)}"

    def needs(self, names: Iterable[str]) -> frozenset[str]:
        """These parameters and findings, and all that they rest on."""
        return frozenset(each for name in names for each in (name, *self._needs.get(name, ())))

    def need(self, instance: Instance, value: Any, call: Call | None = None, name: str = "", **more: Any) -> Need:
        recording = instance.task.episodes[0].recording
        public = recording.system + (self.model.published(call.operation, name) if call else "")
        subject = spelled(self.procedure.arguments[instance.task] or instance.task.id)
        variables = instance.variables | more if more else instance.variables
        return Need(
            instance.number, value, variables, subject, self.idioms, None, public, instance.task.request, call, name
        )

    def says(self, wanted: Collection[str]) -> bool:
        """Whether most of its wordings have one of these words."""
        said = sum(any(word in wanted for word in wording.words) for wording, _ in self.procedure.members)
        return 2 * said >= len(self.procedure.members)

    @cached_property
    def picks(self) -> set[str]:
        said = Counter(pick for wording, _ in self.procedure.members for pick in cues.picks(wording.words))
        return {pick for pick, count in said.items() if 2 * count >= len(self.procedure.members)}

    @cached_property
    def ways(self) -> frozenset[str]:
        return frozenset(way for wording, _ in self.procedure.members for way in cues.ways(wording.words))

    @cached_property
    def implied(self) -> set[str]:
        """Filters that a word such as "overdue" asks for. Like values, they should not go unused."""
        return {f"@{op}" for op, said in cues.RELATIVE.items() if self.says(said) and "selector words" in self.idioms}

    @cached_property
    def given(self) -> set[str]:
        return {*self.kinds, *self.implied}

    @cached_property
    def tested(self) -> set[str]:
        """The values that a condition is about: those in the request's own, else those that no write was given."""
        members = self.procedure.members
        if self.procedure.is_conditional:
            stated = Counter(names[hole] for wording, names in members for hole in wording.tested)
            return self.implied | {
                name for name, count in stated.items() if 2 * count > len(self.procedure.holes[name])
            }
        writers = {operation.name for operation in self.operations if operation.writes}
        places = {name: self.procedure.places[name] for name in self.kinds}
        written = {
            name: sum(count for place, count in own.items() if place[0] in writers) for name, own in places.items()
        }
        return self.implied | {
            name for name, own in places.items() if written[name] <= (1 - thresholds.USUAL) * own.total()
        }

    @cached_property
    def is_negated(self) -> bool | None:
        said = {cues.is_negated(wording.words) for wording, _ in self.procedure.members} - {None}
        return said.pop() if len(said) == 1 and self.procedure.is_conditional else None

    @cached_property
    def otherwise(self) -> set[str]:
        """The values of the request's second branch."""
        return {names[hole] for wording, names in self.procedure.members for hole in wording.otherwise}

    @cached_property
    def repeated(self) -> set[str]:
        """Values that a request gives twice, and so may use twice."""
        return {
            name
            for wording, names in self.procedure.members
            for hole, name in enumerate(names)
            if wording.order.count(hole) > 1
        }

    @cached_property
    def passed(self) -> list[set[str]]:
        """For each task, the values that its attempts gave to any tool."""
        calls = ([call for each in one.task.episodes for call in each.calls] for one in self.instances)
        return [{folded(spelled(value)) for call in own for value in call.arguments.values()} for own in calls]

    @cached_property
    def essential(self) -> dict[Task, dict[Operation, set[str]]]:
        """For each task, the arguments that no success of its wording left out of a write.

        One success shows that only where it gave no more than a record and a field.
        """
        found: dict[Task, dict[Operation, set[str]]] = {}
        for wording, _ in self.procedure.members:
            calls: dict[Operation, list[set[str]]] = defaultdict(list)
            for call in (call for task in wording.values for each in task.successes for call in task.effects[each]):
                calls[call.operation].append(set(call.arguments))
            own = {key: set.intersection(*names) for key, names in calls.items() if names[1:] or len(names[0]) <= 2}
            found |= dict.fromkeys(wording.values, own)
        return found

    @cached_property
    def operations(self) -> Counter[Operation]:
        """In how many tasks some attempt got an answer from each."""
        used = (
            {call.operation for episode in each.task.episodes for call in episode.calls if not call.failed}
            for each in self.instances
        )
        return Counter(operation for operations in used for operation in sorted(operations))


def choices_of(procedure: Procedure, vocabulary: Vocabulary) -> dict[str, tuple[str, ...]]:
    """For each value that is one of the app's own terms, all that could stand there."""
    terms = (name for name, holes in procedure.holes.items() if all(hole.terms for hole in holes))
    return {name: found for name in terms if (found := vocabulary.choices(set(procedure.texts[name])))}


def fixed_values(procedure: Procedure, vocabulary: Vocabulary) -> dict[str, str]:
    """A term that never varies is part of the procedure, if some wordings do without it, inflect it or order by it."""
    said = {name: set(map(spaced, procedure.texts[name])) for name in choices_of(procedure, vocabulary)}
    is_a_word = {name: len(own) > 1 or not WRITING.isdisjoint(own) for name, own in said.items()}
    implied = (name for name in said if is_a_word[name] or len(procedure.holes[name]) < len(procedure.members))
    return {name: min(said[name]) for name in implied if len(set(map(stems_of, said[name]))) == 1}
