"""Writes a program out as a workflow. Each block makes all its reads before its first write."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations, takewhile
from typing import Any

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.core.evaluate import Scope, Unresolved
from trodden.induction.synthesis.programs import Body, Branch, Program
from trodden.induction.synthesis.statements import Statement
from trodden.induction.synthesis.steps import open_name, steps_of
from trodden.induction.synthesis.terms import variables_in
from trodden.text.words import words

UNKNOWN = "No successful recording shows what to do in this case. Do it yourself. Is it done?"
Steps = tuple[w.WorkflowStep, ...]


def assembled(program: Program) -> w.Workflow:
    return _Assembly(program).workflow()


class _Assembly:
    def __init__(self, program: Program) -> None:
        self.program, self.lesson = program, program.lesson
        self.writes = {each.into for each in program.statements}

    def workflow(self) -> w.Workflow:
        program, lesson = self.program, self.lesson
        known: set[str] = set()
        guards = [branch.guard.condition for branch in program.branches if branch.guard]
        first = [q.Variable(name=name) for name in lesson.checks if program.statements]
        steps = self._reads([*first, *guards], known, self.writes)
        early = min(
            (each.into for branch in program.branches for each in branch.body or ()),
            key=lambda name: int(name[1:]),
            default="_1000000",
        )
        before = tuple(each for each in program.always if int(each.into[1:]) < int(early[1:]) and not program.is_half)
        after = tuple(each for each in program.always if each not in before)
        steps += self._reads([step for each in after for step in steps_of(lesson, each, each.into)], known, self.writes)
        steps += (
            self._block(before, known)
            + self._reads(guards, known)
            + self._branches(program.branches, known)
            + self._block(after, known)
        )
        returns = program.returns.value if program.returns else None
        steps += self._reads([returns] if returns else [], known)
        opened = dict.fromkeys(open_name(name) for each in program.statements for name in each.open)
        parameters = tuple(w.Parameter(name=name, required=False) for name in opened)
        workflow = w.Workflow(name="", app="", goal="", parameters=parameters, steps=steps, returns=returns)
        workflow = self._stopping_early(_reading_once(self._inlined(workflow)))
        nouns = self._nouns(workflow)
        return workflow.rewritten(lambda part: renamed(part, nouns))

    def _block(self, body: Body, known: set[str]) -> Steps:
        written = {each: steps_of(self.lesson, each, each.into) for each in body}
        steps = self._reads([step for own in written.values() for step in own], known, self.writes - known)
        steps += tuple(step for each in body for step in _questions(each))
        for statement, own in written.items():
            steps += self._reads(own, known) + own
            known.add(statement.into)
        return steps

    def _branches(self, branches: Sequence[Branch], known: set[str]) -> Steps:
        if not branches:
            return ()
        guard, body = branches[0].guard, branches[0].body
        then = (w.Open(question=UNKNOWN),) if body is None else self._block(body, set(known))
        if guard is None:
            return then
        otherwise = self._branches(branches[1:], known)
        return (w.If(condition=guard.condition, then=then, otherwise=otherwise, when=guard.expects),)

    def _reads(self, parts: Iterable[q.Data], known: set[str], waiting: Iterable[str] = ()) -> Steps:
        """The steps of the findings that these parts need, but for those that wait for a write."""
        lesson = self.lesson
        needed = lesson.needs(name for part in parts for name in variables_in(part))
        due = [
            name
            for name in lesson.findings
            if name in needed - known - self.writes and not lesson.needs([name]).intersection(waiting)
        ]
        known.update(due)
        return tuple(step for name in due for step in lesson.findings[name].steps)

    def _inlined(self, workflow: w.Workflow) -> w.Workflow:
        findings, fixed = self.lesson.findings, self.lesson.fixed

        def change(part: Any) -> Any:
            match part:
                case q.Variable(name=name) if name in findings and (value := findings[name].value) and value != part:
                    return value.rewritten(change)
                case q.Variable(name=name) if name in fixed:
                    return q.Constant(value=fixed[name])
                case q.Lookup(of=q.Constant()) | q.Transform(of=q.Constant()):
                    return _folded(part)
                case q.Items(items=items) if all(isinstance(item, q.Constant) for item in items):
                    return _folded(part)
                case q.Compare(left=q.Read(take="count", query=query), op="above", right=q.Constant(value=0)):
                    return q.Exists(query=query)
                case q.Not(condition=q.Not(condition=inner)):
                    return inner
            return part

        return workflow.rewritten(change)

    def _stopping_early(self, workflow: w.Workflow) -> w.Workflow:
        """A list is read no further than its one row, where recordings too stopped at the row that they wanted."""
        lesson = self.lesson
        calls = (call for each in lesson.successes for episode in each.task.successes for call in episode.calls)
        unfinished = {call.operation.tool for call in calls if call.partial}

        def change(step: Any) -> Any:
            is_paged = isinstance(step, w.UseTool) and step.paging and step.tool in unfinished
            if not (is_paged or (isinstance(step, w.Each) and lesson.memo.get(("stops early", step.into)))):
                return step
            reads = [read for read in workflow.parts(q.Read) if read.query.source == step.into]
            wanted = {(read.take, read.query.pick, read.query.beside == reads[0].query.beside) for read in reads}
            if wanted != {("value", "one", True)}:
                return step
            found = q.Exists(query=reads[0].query)
            return step.but(paging=step.paging.but(enough=found)) if is_paged else step.but(until=found)

        return workflow.rewritten(change)

    def _nouns(self, workflow: w.Workflow) -> dict[str, str]:
        taken = {q.PAGE, *(each.item for each in workflow.parts(w.Each)), *(each.name for each in workflow.parameters)}
        kept = [into for part in workflow.parts(w.BaseStep) if (into := getattr(part, "into", None))]
        taken |= {name for name in kept if name not in self.lesson.findings}
        nouns = {}
        for name in dict.fromkeys(name for name in kept if name in self.lesson.findings):
            nouns[name] = unused_name(self.lesson.findings[name].noun, taken)
            taken.add(nouns[name])
        return nouns


def unused_name(wanted: str, taken: set[str]) -> str:
    return next(
        name for name in (wanted, *(f"{wanted}_{number}" for number in range(2, len(taken) + 3))) if name not in taken
    )


def naming_fields(part: q.Data) -> list[str]:
    fields = ("name",) if isinstance(part, q.Variable | q.Given | w.Parameter) else ("source", "into", "item")
    return [field for field in fields if vars(part).get(field) not in (None, q.PAGE)]


def renamed(part: Any, names: dict[str, str]) -> Any:
    changes = {field: names[name] for field in naming_fields(part) if (name := getattr(part, field)) in names}
    return part.but(**changes) if changes else part


def _folded(value: q.Value) -> q.Value:
    try:
        return q.Constant(value=Scope({}).value(value))
    except Unresolved:
        return value


def _questions(statement: Statement) -> Iterator[w.WorkflowStep]:
    for name in map(open_name, statement.open):
        question = w.Open(question=f"What is the {' '.join(words(name))} for {statement.operation.name}?", into=name)
        yield w.If(condition=q.Not(condition=q.Given(name=name)), then=(question,))


def _reading_once(workflow: w.Workflow) -> w.Workflow:
    """A check, a condition and a write may each have come to the same read."""
    reads = list(takewhile(lambda step: isinstance(step, w.UseTool) and not step.writes, workflow.steps))
    for (_, first), (at, again) in combinations(enumerate(reads), 2):
        if isinstance(first, w.UseTool) and isinstance(again, w.UseTool) and again.but(into=first.into) == first:
            shorter = workflow.but(steps=(*workflow.steps[:at], *workflow.steps[at + 1 :]))
            return _reading_once(shorter.rewritten(partial(renamed, names={again.into: first.into})))
    return workflow
