"""Gives a program for tool calls its head: parameters with telling names, wordings, a name and a goal."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.induction import thresholds
from trodden.induction.app_model import AppModel
from trodden.induction.app_model.rows import name_of
from trodden.induction.app_model.vocabulary import stems_of
from trodden.induction.calls.tasks import Task
from trodden.induction.calls.wordings import Procedure, Wording
from trodden.induction.demonstration import Demonstration
from trodden.induction.description import explained, limits_of, name_by_wording, only_narrows, typicality
from trodden.induction.parameters import form_of
from trodden.induction.pitfalls import pitfalls_of
from trodden.induction.synthesis.assembly import renamed, unused_name
from trodden.induction.synthesis.lesson import choices_of, fixed_values
from trodden.induction.synthesis.steps import open_name
from trodden.induction.synthesis.terms import variables_in
from trodden.matching.english import CHANGES
from trodden.safety.private import has_a_code, is_private
from trodden.text.wording import UNSIGNED, escaped, literal_text
from trodden.text.words import PSEUDONYM, words

LONGEST_NAME = 8  # words
MOST_FAILURES = 12  # that pitfalls are drawn from
_VAGUE = {"query", "q", "search", "text", "term", "keyword", "value", "input", ""}
_PICKS = {"least": "first", "greatest": "last"}


class Head:
    def __init__(self, app: str, procedure: Procedure, programs: Sequence[w.Workflow], model: AppModel) -> None:
        self.app, self.procedure, self.best, self.model = app, procedure, programs[0], model
        self.choices, self.fixed = choices_of(procedure, model.vocabulary), fixed_values(procedure, model.vocabulary)
        self.used = {name for program in programs for name in variables_in(program)}
        taken = {q.PAGE, *(each.name for program in programs for each in program.parameters)}
        taken |= {
            name
            for program in programs
            for step in program.parts(w.BaseStep)
            for name in (getattr(step, "into", ""), getattr(step, "item", ""))
            if name
        }
        self.names: dict[str, str] = {}
        wanted = {role: self._name_of(role) for role in filter(self._is_parameter, procedure.holes)}
        for role, name in wanted.items():
            others = [other for other in wanted if other != role and wanted[other] == name]
            replaces = others and self._is_written(role) and not any(map(self._is_written, others))
            is_second = name in self.names.values()
            self.names[role] = unused_name(("new_" if replaces else "other_" * is_second) + name, taken)
            taken.add(self.names[role])

    def _is_parameter(self, role: str) -> bool:
        """A value that no step uses is a word of its wording, unless it was seen to vary."""
        varies = any(
            len(wording.distinct(names.index(role))) > 1 for wording, names in self.procedure.members if role in names
        )
        return role not in self.fixed and (role in self.used or varies or self._is_for_another(role))

    def _is_written(self, role: str) -> bool:
        return any(self._arguments_with(role))

    def _is_for_another(self, role: str) -> bool:
        """It may belong to the branch that no success shows."""
        return any(not step.into for step in self.best.parts(w.Open)) and role not in self.choices

    def runnable(self, program: w.Workflow) -> w.Workflow:
        """With its parameters as the search named them."""
        own = (self._parameter(role).but(name=role, required=False) for role in self.procedure.holes)
        return program.but(parameters=(*own, *program.parameters))

    def given(self, task: Task) -> dict[str, Any]:
        written = {open_name(name): value for call in task.effect for name, value in call.arguments.items()}
        return written | self.procedure.arguments[task]

    def arguments(self, task: Task) -> dict[str, Any]:
        names = self.names | {each.name: each.name for each in self.best.parameters}
        return {names[name]: value for name, value in self.given(task).items() if name in names}

    def finished(self, program: w.Workflow) -> w.Workflow:
        workflow = program.rewritten(lambda part: renamed(part, self.names))
        used = variables_in(workflow)
        own = (self._parameter(role).but(name=name) for role, name in self.names.items())
        parameters = tuple(
            each if each.name in used and not only_narrows(each.name, workflow) else each.but(required=False)
            for each in own
        )
        workflow = workflow.but(
            app=self.app, parameters=(*parameters, *map(self._unsaid, workflow.parameters)), wordings=self.wordings
        )
        effect = self._effect(workflow)
        return workflow.but(
            name="-".join(effect[:LONGEST_NAME]) if effect else name_by_wording(workflow) if self.wordings else "task",
            goal=self._goal(effect),
            keywords=tuple(dict.fromkeys(word for name in sorted(self.procedure.effect) for word in words(name))),
            steps=explained(workflow),
            does_not_apply=tuple(dict.fromkeys(limits_of(workflow.but(parameters=parameters)))),
            pitfalls=pitfalls_of(workflow, self.failures),
        )

    def _unsaid(self, parameter: w.Parameter) -> w.Parameter:
        """One that no request gives is a secret if the recordings had one in its place."""
        values = (str(self.given(task).get(parameter.name)) for task in self.procedure.arguments)
        return parameter.but(secret=any(PSEUDONYM.fullmatch(value) for value in values))

    def _parameter(self, role: str) -> w.Parameter:
        holes, texts = self.procedure.holes[role], self.procedure.texts[role]
        parameter = w.Parameter(name=role, type=holes[0].kind, required=len(holes) == len(self.procedure.members))
        if role in self.choices:
            return parameter.but(choices=self.choices[role])
        if parameter.type == "number" and not any(text.startswith(("-", "−")) for text in texts):
            return parameter.but(pattern=UNSIGNED)
        if parameter.type != "text":
            return parameter
        if any(PSEUDONYM.fullmatch(text) for text in texts):
            return parameter.but(
                secret=not all(text.startswith(("[email", "[phone")) for text in texts), pattern=r"\S+"
            )
        return parameter.but(pattern="" if all(hole.is_quoted for hole in holes) else form_of(texts))

    @cached_property
    def wordings(self) -> tuple[str, ...]:
        members = sorted(self.procedure.members, key=lambda member: -len(member[0].values))
        return tuple(dict.fromkeys(text for wording, names in members if (text := self._wording(wording, names))))

    def _wording(self, wording: Wording, names: Sequence[str]) -> str | None:
        """None if it would give a subject's value away."""
        fillings, first = [], next(iter(wording.values.values()))
        for hole, role, text in zip(wording.holes, names, first, strict=True):
            is_anyones = (
                hole.terms
                or hole.kind in ("comparison", "duration")
                or (hole.kind == "date" and not has_a_code(text) and not re.search(r"\d", text))
            )
            if (
                role not in self.names
                and not is_anyones
                and is_private(text, len(self.procedure.texts[role]) if hole.kind == "text" else thresholds.WITNESSES)
            ):
                return None
            fillings.append(f"{{{self.names[role]}}}" if role in self.names else escaped(text))
        return " ".join(wording.text(fillings).split())

    @cached_property
    def failures(self) -> list[Demonstration]:
        failed = [(task, each) for task in self.procedure.arguments for each in task.failures][:MOST_FAILURES]
        return [
            Demonstration.of(each.recording).given(self.arguments(task) | {q.NOW: task.now and str(task.now)})
            for task, each in failed
        ]

    def _goal(self, effect: Sequence[str]) -> str:
        """The wording that best says what it does."""
        said = stems_of(" ".join(effect))
        ranked = (
            (len(said & stems_of(literal_text(each))), typicality(each, self.wordings), each) for each in self.wordings
        )
        best = max(ranked, key=lambda each: (each[1][:2], each[0], each[1][2]), default=None)
        if best is None:
            return " ".join(effect).capitalize() or "Do the task"
        return best[2] if best[0] or not effect else f"{' '.join(effect).capitalize()}, as in: {best[2]}"

    def _effect(self, workflow: w.Workflow) -> list[str]:
        """In words, as in "delete first event by day"."""
        writes = [step for step in workflow.parts(w.UseTool) if step.writes]
        names = [name for name in sorted(self.procedure.effect) if any(self._is_of(name, step) for step in writes)]
        if not names:
            return ["check", *when] if workflow.returns is None and (when := _condition(workflow.steps)) else []
        verb, *rest = words(" and ".join(names))
        queries = [each for each in writes[0].parts(q.Query) if each.beside or each.by]
        loops = [
            step.over.query
            for step in workflow.parts(w.Each)
            if isinstance(step.over, q.Read) and writes[0] in step.steps
        ]
        which = ["each"] if loops else [_PICKS[each.pick] for each in queries[:1] if each.pick in _PICKS]
        holes = (hole for each in writes[0].parts(q.Statement) for hole in each.holes)
        fixed = [word for text in _fixed_texts((*writes[0].arguments.values(), *holes)) for word in words(text)[:2]]
        fixed = [*(self._changed(writes[0]) if verb in CHANGES and len(names) == 1 else ()), *fixed]
        by = [
            self.names[role]
            for role in self.names
            if any(role in self._roles_of(each) for each in (loops or queries)[:1])
        ]
        when = _condition(step for step in workflow.steps if any(each.writes for each in step.parts(w.UseTool)))
        return list(dict.fromkeys([verb, *which, *rest, *fixed[:2], *(when or (by and ["by", *words(by[0])]))]))

    def _changed(self, write: w.UseTool) -> list[str]:
        """The field that an update sets, unless an argument names it."""
        stated = (re.search(r"(?i)\bset\s+(\w+)", each.pieces[0]) for each in write.parts(q.Statement))
        fields = [found[1] for found in stated if found] or list(write.arguments)
        tool, said = set(words(write.tool)), [words(name) for name in fields]
        own = [name for name in said if name[1:] != ["id"] or name[0] not in tool]
        return [word for word in own[0] if word not in ("id", "new")] if len(own) == 1 else []

    def _is_of(self, name: str, step: w.UseTool) -> bool:
        return any(each.name == name and each.tool == step.tool for each in self.model.calls)

    def _roles_of(self, part: q.Data) -> set[str]:
        """The values of the request that it has, or has looked up."""
        roles = {name: role for role, name in self.names.items()}
        named = {roles.get(name, name) for name in variables_in(part)}
        notes = (note.value for note in self.best.parts(w.Note) if note.into in named)
        listed = named.union(*map(variables_in, notes))
        lookups = (
            q.Record(fields=step.arguments) for step in self.best.parts(w.UseTool) if step.into in listed - named
        )
        return listed.union(*map(variables_in, lookups))

    def _name_of(self, role: str) -> str:
        kind = self.procedure.holes[role][0].kind
        if kind not in ("text", "number", "list"):
            return {"date": "day"}.get(kind, kind)
        is_a_tool = any(not place[0] for hole in self.procedure.holes[role] for place in hole.terms)
        if role in self.choices and is_a_tool and not any(self._uses(role)):
            return "measure"
        places = [place[1] for place, _ in self.procedure.places[role].most_common()]
        for name in (*self._uses(role), *places):
            name = (
                re.sub(r"_(?:email|address)$", "", "_".join(words(name.rpartition(".")[2])))
                if kind == "text" and not any("@" in text for text in self.procedure.texts[role])
                else "_".join(words(name.rpartition(".")[2]))
            )
            if name not in _VAGUE and name.isidentifier():
                return name
        plain = "kind" if role in self.choices else "value"
        return "limit" if any(role in variables_in(each) for each in self.best.parts(q.Relation)) else plain

    def _arguments_with(self, role: str) -> Iterator[str]:
        """Those of writes that it fills, and does not merely find a row for."""
        for step in (step for step in self.best.parts(w.UseTool) if step.writes):
            fields = _fixed_texts(step.arguments.values())
            for name, value in step.arguments.items():
                is_plain = not any(each.beside or each.by for each in value.parts(q.Query))
                if isinstance(value, q.Record):
                    yield from (key for key, field in value.fields.items() if role in self._roles_of(field))
                elif role in self._roles_of(value) and is_plain and not isinstance(value, q.Statement):
                    yield f"new_{fields[0]}" if words(name)[-1:] == ["value"] and len(fields) == 1 else name

    def _uses(self, role: str) -> Iterator[str]:
        """The app's names for it: the argument of a write, else the column that it filters."""
        yield from self._arguments_with(role)
        anchors = (anchor for query in self.best.parts(q.Query) for anchor in query.beside)
        for anchor in sorted(anchors, key=lambda each: any(each.parts(q.Read))):  # a name, before the id that it finds
            if role in self._roles_of(anchor) and isinstance(path := anchor.where[0].value, q.Constant):
                yield name_of(str(path.value))


def _fixed_texts(values: Iterable[q.Value]) -> list[str]:
    return [each.value for each in values if isinstance(each, q.Constant) and isinstance(each.value, str)]


def _condition(steps: Iterable[w.WorkflowStep]) -> list[str]:
    """The words for what the first of these tests, as in "if no events" or "if daily mean"."""
    tested = (step.condition for step in steps if isinstance(step, w.If) and any(step.condition.parts(q.Query)))
    if not (condition := next(tested, None)):
        return []
    query, measures = next(condition.parts(q.Query)), (read.take for read in condition.parts(q.Read))
    measure = next((each for each in measures if each != "value"), "last" if query.pick == "last" else "")
    rows = [word for word in words(query.source) if not word.isdigit()]
    return ["if", *["no"] * isinstance(condition, q.Not), *rows, *filter(None, [measure])]
