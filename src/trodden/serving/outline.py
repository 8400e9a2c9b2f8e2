"""A workflow's steps as sentences, for the text, the skills and the report's diagram alike."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.core.phrases import phrase
from trodden.text.words import sentences

Library = Mapping[str, w.Workflow]  # by behaviour
Kind = Literal["text", "read", "write", "note", "branch", "loop", "call", "ask", "open", "end"]

LONGEST_ARGUMENT = 60  # characters within a step's sentence

_ACTS = {
    "click": "Click {target}",
    "check": "Set {target} to {value}",
    "type": "Type {value} into {target}",
    "select": "Choose {value} in {target}",
    "press": "Press {value} in {target}",
    "hover": "Hover over {target}",
    "upload": "Give the file {value} to {target}",
    "navigate": "Go to {value}",
    "reload": "Reload the page",
}
_ENDINGS = {
    "completed": "Finish here.",
    "refused": "Refuse the request, and say why.",
    "handed_over": "Hand over to a person.",
}


@dataclass(frozen=True)
class Line:
    text: str
    kind: Kind = "text"
    remarks: tuple[tuple[str, str], ...] = ()  # each with its label
    inner: tuple["Line", ...] = ()
    otherwise: tuple["Line", ...] = ()


def outline(steps: Iterable[w.WorkflowStep], workflow: w.Workflow, library: Library) -> tuple[Line, ...]:
    used = {variable.name for variable in workflow.parts(q.Variable)} | {
        each.source for each in workflow.parts(q.Query)
    }
    used |= {parameter.name for parameter in workflow.parameters}
    return _Outliner(library, used).lines(steps)


def sentence(text: str) -> str:
    text = text.strip()
    return text if text.rstrip('"')[-1:] in ".?!:。" else f"{text}."


@dataclass
class _Outliner:
    library: Library
    used: set[str]  # a result needs a name only if a later step refers to it

    def lines(self, steps: Iterable[w.WorkflowStep]) -> tuple[Line, ...]:
        lines: list[Line] = []
        for are_defaults, run in groupby(steps, _is_a_default):
            if are_defaults:
                notes = (note for step in run for note in step.parts(w.Note))
                values = tuple((f"{{{note.into}}}", sentence(phrase(note.value))) for note in notes)
                lines.append(Line("Where the user wants nothing else, take these values:", "note", values))
            else:
                lines += map(self._remarked, run)
        return tuple(lines)

    def _remarked(self, step: w.WorkflowStep) -> Line:
        line = self._line(step)
        remarks = [
            ("Only when", step.when and phrase(step.when)),
            *line.remarks,
            ("Expect", step.expect and phrase(step.expect).removeprefix("there is ")),
            ("Why", step.why),
        ]
        return replace(line, remarks=tuple((label, sentence(text)) for label, text in remarks if text))

    def _line(self, step: w.WorkflowStep) -> Line:
        match step:
            case w.Act():
                return Line(_act(step), "write" if step.writes else "read")
            case w.UseTool():
                line = self._call(f"Call {step.tool}", step, "write" if step.writes else "read")
                return replace(line, remarks=(*line.remarks, ("Pages", _pages(step.paging) if step.paging else "")))
            case w.Call():
                callee = self.library.get(step.workflow)
                return self._call(f"Follow {callee.name if callee else 'a withdrawn workflow'}", step, "call")
            case w.Note():
                return Line(f"Take {phrase(step.value)} as {{{step.into}}}.", "note")
            case w.If(condition=q.Not(condition=q.Given(name=name)), then=(only,), otherwise=()) if _sets(only, name):
                line = self._remarked(only)
                text = line.text.removesuffix(_answer(name))
                text = text if text.rstrip().endswith("?") else text.removeprefix("Decide: ")
                return replace(line, text=f"Unless you have {{{name}}}, {text[0].lower()}{text[1:]}".rstrip())
            case w.If() if choices := _choice_of_tool(step):
                call = choices[0][1]
                line = self._line(call.but(tool="one of these"))
                tools = tuple((f"If {phrase(condition)}", each.tool) for condition, each in choices)
                return replace(line, remarks=(*tools, *line.remarks))
            case w.If(then=()):
                return Line(f"Unless {phrase(step.condition)}:", "branch", inner=self.lines(step.otherwise))
            case w.If():
                then, otherwise = self.lines(step.then), self.lines(step.otherwise)
                return Line(f"If {phrase(step.condition)}:", "branch", inner=then, otherwise=otherwise)
            case w.Each():
                until = f", until {phrase(step.until)}" if step.until else ""
                over = phrase(step.over)
                each = (
                    f"For {over}, as {{{step.item}}}"
                    if over.startswith("every ")
                    else f"For each {{{step.item}}} of {over}"
                )
                kept = f", keeping each with its result in {{{step.into}}}" if step.into else ""
                return Line(f"{each}{until}{kept}:", "loop", inner=self.lines(step.steps))
            case w.Until():
                verb = "Wait and repeat" if step.waits else "Repeat"
                text = f"{verb} until {phrase(step.condition)}, at most {step.limit} times:"
                return Line(text, "loop", inner=self.lines(step.steps))
            case w.Ask():
                return Line(f"Ask the user: {sentence(step.question)} {_answer(step.into)}", "ask")
            case w.Open(into=None, rule="") if len(said := sentences(step.question)) > 2:
                return Line(" ".join(said[:-1]), "open")  # it hands the work over; its question only ends a run
            case w.Open():
                return Line(f"Decide: {sentence(step.question)} {_answer(step.into)}", "open", (("Rule", step.rule),))
            case w.End():
                return Line(_ENDINGS[step.ending], "end")

    def _call(self, start: str, step: w.UseTool | w.Call, kind: Kind) -> Line:
        """Arguments that need explaining get a line each."""
        given = {name: phrase(value) for name, value in step.arguments.items()}
        said = {name: text if text == f"{{{name}}}" else f"{name} = {text}" for name, text in given.items()}
        explained = {name: given[name] for name in given if len(said[name]) > LONGEST_ARGUMENT}
        listed = [f"the {name} below" if name in explained else text for name, text in said.items()]
        taking = f" with {' and '.join(filter(None, [', '.join(listed[:-1]), listed[-1]]))}" if listed else ""
        kept = f" Keep the result as {{{step.into}}}." if step.into in self.used else ""
        return Line(f"{start}{taking}.{kept}", kind, tuple(explained.items()))


def _is_a_default(step: w.WorkflowStep) -> bool:
    match step:
        case w.If(condition=q.Not(condition=q.Given(name=name)), then=(w.Note(when=None) as note,), otherwise=()):
            return note.into == name
    return False


def _choice_of_tool(step: w.WorkflowStep) -> list[tuple[q.Condition, w.UseTool]]:
    """The branches of an if that only chooses the tool for one call."""
    choices: list[tuple[q.Condition, w.UseTool]] = []
    while isinstance(step, w.If) and len(step.then) == len(step.otherwise) == 1:
        if not isinstance(call := step.then[0], w.UseTool) or call.when:
            return []
        choices.append((step.condition, call))
        step = step.otherwise[0]
    if not (choices and isinstance(step, w.UseTool) and step.when):
        return []
    choices.append((step.when, step))
    calls = [(call.arguments, call.into, call.paging, call.writes) for _, call in choices]
    return choices if calls.count(calls[0]) == len(calls) else []


def _pages(paging: w.Paging) -> str:
    again = {
        "cursor": f"while the result has a {paging.field}, call it again with that as {paging.argument}",
        "number": f"after a full page of {paging.size}, call it again with {paging.argument} higher by {paging.step}",
        "order": f"after a full page of {paging.size}, call it again with the last {paging.field} as {paging.argument}",
        "nothing": f"{paging.size} rows may not be all; then ",
    }[paging.by]
    splits = f"call it for each {' or '.join(paging.splits)} in turn" if paging.splits else "stop"
    return again + splits * (paging.by == "nothing") + ", until a row fits" * bool(paging.enough)


def _act(step: w.Act) -> str:
    form = _ACTS[step.action]
    if step.action == "check" and isinstance(step.value, q.Constant | None):
        form = "Untick {target}" if step.value and step.value.value is False else "Tick {target}"
    if step.action == "click" and isinstance(step.value, q.Constant):
        form = f"{str(step.value.value).capitalize()}-click {{target}}"
    value, target = step.value and phrase(step.value), step.target and phrase(step.target)
    return form.format(value=value or '""', target=target or "the page") + ", and confirm" * step.confirms + "."


def _sets(step: w.WorkflowStep, name: str) -> bool:
    return isinstance(step, w.Ask | w.Open | w.Note) and step.into == name


def _answer(into: str | None) -> str:
    return f"Keep the answer as {{{into}}}." if into else "Go on only if the answer is yes."
