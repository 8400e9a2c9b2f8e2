"""A whole program, and what it costs on the tasks: it is judged by its effect, and not by the route that it takes."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from trodden.induction import costs, thresholds
from trodden.induction.app_model import Operation
from trodden.induction.calls.tasks import Write
from trodden.induction.synthesis.answers import is_cited
from trodden.induction.synthesis.conditions import Guard
from trodden.induction.synthesis.lesson import Instance, Lesson
from trodden.induction.synthesis.statements import Statement
from trodden.induction.synthesis.terms import Term
from trodden.text.results import scalars
from trodden.text.words import folded

Body = tuple[Statement, ...]


@dataclass(frozen=True)
class Branch:
    guard: Guard | None  # None for "otherwise"
    body: Body | None  # None where no success shows what to do


@dataclass(frozen=True, eq=False)
class Program:
    lesson: Lesson
    always: Body = ()
    branches: tuple[Branch, ...] = ()  # the first whose guard holds is taken
    returns: Term | None = None
    detours: frozenset[str] = frozenset()

    @cached_property
    def statements(self) -> Body:
        return (*self.always, *(each for branch in self.branches for each in branch.body or ()))

    @cached_property
    def uses(self) -> frozenset[str]:
        names = [name for each in self.statements for name in each.names]
        names += [name for branch in self.branches if branch.guard for name in branch.guard.uses]
        return self.lesson.needs([*names, *(self.returns.names if self.returns else ())])

    @property
    def is_half(self) -> bool:
        return any(branch.body is None for branch in self.branches)

    @cached_property
    def size(self) -> float:
        guards = [branch.guard for branch in self.branches if branch.guard]
        size = sum(part.cost for part in (*self.statements, *guards, self.returns) if part) + costs.DETOUR * len(
            self.detours
        )
        size += costs.UNASKED_CONDITION * (bool(guards) and not self.lesson.procedure.is_conditional)
        unused = self.lesson.given - self.uses
        if self.is_half:  # the other values may belong to the branch that no success shows
            size, unused = size + costs.UNKNOWN_BRANCH, unused & self.lesson.tested
        prices = (
            costs.UNUSED_WORD if self.lesson.kinds.get(name) == "comparison" else costs.UNUSED_VALUE for name in unused
        )
        return size + sum(sorted(prices)) if all(map(self._may_go_unused, unused)) else math.inf

    def _may_go_unused(self, name: str) -> bool:
        """A value that varies must be used, unless enough successes show that it does not matter."""
        procedure = self.lesson.procedure
        if all(len(wording.distinct(names.index(name))) == 1 for wording, names in procedure.members if name in names):
            return True
        proven = (each for each in self.lesson.successes if each.task.effect or self.returns)
        values = {folded(procedure.arguments[each.task].get(name, "")) for each in proven}
        return self.lesson.kinds[name] in ("text", "number") and len(values - {""}) > thresholds.WITNESSES

    @cached_property
    def losses(self) -> list[float]:
        return [self._loss(each) for each in self.lesson.instances]

    @property
    def cost(self) -> float:
        return self.size + sum(self.losses)

    @property
    def is_sound(self) -> bool:
        wrong = sum(self.losses[each.number] >= costs.STOP for each in self.lesson.successes)
        has_hit = any(
            self.losses[each.number] < costs.STOP
            for each in self.lesson.successes
            if each.task.effect or not self.statements
        )
        return self.size < math.inf and has_hit and wrong <= (1 - thresholds.USUAL) * len(self.lesson.successes)

    def _loss(self, instance: Instance) -> float:
        unsure = False
        for branch in self.branches:
            holds = branch.guard.holds[instance.number] if branch.guard else True
            unsure |= bool(branch.guard and branch.guard.unsure[instance.number])
            if holds is None:
                return costs.CANNOT_TELL * bool(instance.task.successes)
            if holds:
                return self.loss(instance, branch.body, unsure)
        return self.loss(instance, (), unsure)

    def loss(self, instance: Instance, body: Body | None, unsure: bool = False) -> float:
        """What it costs on one task to take a branch with this body."""
        task, lesson = instance.task, self.lesson
        doubt = costs.CANNOT_TELL if "cannot tell" in lesson.idioms else costs.CONTRADICTION
        if body is None:
            return (doubt if unsure else costs.CONTRADICTION) * bool(task.successes)
        statements = (*self.always, *body)
        writes = self._writes(instance, statements)
        passed = {operation: set(names) for operation, names in lesson.essential[task].items()}
        for each in self.statements:
            passed.setdefault(each.operation, set()).update(each.arguments)
            passed[each.operation].difference_update(each.open)
        if (
            task.successes
            and writes is not None
            and any(task.had(each, writes, passed, self.detours) for each in task.successes)
        ):
            is_answered = not self.returns or self.statements or self._is_answered(instance)
            return (
                costs.OPEN_ARGUMENT * sum(len(each.open) for each in statements) if is_answered else costs.CONTRADICTION
            )
        if task.successes:
            is_unknown = unsure or self._is_unsure(
                instance, statements, rows_matter=len(writes or ()) <= len(task.effect)
            )
            return doubt if is_unknown else costs.STOP if writes is None else costs.CONTRADICTION
        unsure = unsure or self._is_unsure(instance, statements, rows_matter=True)
        if writes is None or "failures" not in lesson.idioms:
            return 0
        if not self._repeats_failure(instance, writes, passed):
            return costs.NOTHING_WHERE_ALL_FAILED * (not writes and not self.returns and not unsure)
        return costs.REPEATED_FAILURE / (
            7 if unsure else 1
        )  # the failure may only have missed the rows that the model lacks

    def _repeats_failure(self, instance: Instance, writes: list[Write], passed: dict[Operation, set[str]]) -> bool:
        task = instance.task
        if not self.returns or self.statements:
            return not any(each.open for each in self.statements) and any(
                task.had(each, writes, passed) for each in task.failures
            )
        parts = scalars(self.returns.on(instance.variables))
        return bool(parts) and any(all(map(task.answers[each].cites, parts)) for each in task.failures)

    def _is_answered(self, instance: Instance) -> bool:
        assert self.returns
        is_whole = ("result", next(iter(self.returns.names))) in self.lesson.memo
        return is_whole or is_cited(instance, self.returns.on(instance.variables))

    def _writes(self, instance: Instance, statements: Iterable[Statement]) -> list[Write] | None:
        lesson, writes = self.lesson, list[Write]()
        for statement in statements:
            if (key := ("made", statement, instance)) not in lesson.memo:
                made = statement.made(instance, lesson.optional)
                if made and "idle writes" in lesson.idioms and statement.selection:
                    made = [each for each in made if not lesson.model.changes_nothing(each, instance.task.episodes)]
                lesson.memo[key] = made
            if lesson.memo[key] is None:
                return None
            writes += ((statement.operation, arguments) for arguments in lesson.memo[key])
        return writes

    def _looked_up_by(self, statement: Statement) -> set[str]:
        """The optional values that the reads for its arguments need."""
        findings = {name for term in statement.arguments.values() for name in term.names} & self.lesson.findings.keys()
        return self.lesson.optional.intersection(self.lesson.needs(findings))

    def _is_unsure(self, instance: Instance, statements: Iterable[Statement], rows_matter: bool) -> bool:
        """Rows that the model lacks cannot excuse passing over one that it has, or taking too many."""
        for each in statements:
            uses, selection = self.lesson.needs(each.names), each.selection
            if any(instance.variables[name] is None for name in self._looked_up_by(each)):
                return False  # it stops for want of a value, whatever the app holds
            if uses & instance.unsure or any(
                name in self.lesson.findings and instance.variables.get(name, "") is None for name in uses
            ):
                return True
            if selection and (
                selection.rows(instance) is None
                or (rows_matter and instance not in each.calls and not selection.is_complete(instance))
            ):
                return True
        return False
