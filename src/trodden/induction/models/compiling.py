"""Compiles a model's sketch into the language of workflows. A ValueError tells the model what to mend."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, get_args

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.core.facts import FACTS
from trodden.core.trajectory import Trajectory
from trodden.induction.models.app import STATEMENT, App
from trodden.induction.models.expressions import NAME, SLOT, Expressions, at, marked
from trodden.induction.models.sketch import Claim, Line, StudiedSketch
from trodden.text.wording import pieces, unquoted
from trodden.text.words import words

DEEPEST = 4  # blocks within blocks
_DEMAND = re.compile(r"\s*([^=<>!~^]+?)\s*(!=|<=|>=|\^=|==?|<|>|~)\s*(.*)", re.DOTALL)
_EACH = re.compile(r"\{each ([^{}]+)\}")
_OPERATORS: dict[str, q.Operator] = {"=": "like", "==": "like", "!=": "not", "~": "includes", "^=": "starts"}
_OPERATORS |= {"<": "below", "<=": "at_most", ">": "above", ">=": "at_least"}
_FIELD_ROLES = {"type": "textbox", "select": "combobox"}
_PARAMETER_TYPES = {"integer": "integer", "number": "number", "array": "list"}

Steps = tuple[w.WorkflowStep, ...]
Demand = tuple[str, q.Operator, str]


def head(sketch: StudiedSketch, app: str) -> w.Workflow:
    """Without steps. Its parameters are those that the requests name."""
    variable = re.compile(rf"\{{(?:each )?({NAME.pattern})\}}|([{{}}])")  # any other brace is doubled
    wordings = {variable.sub(lambda found: f"{{{found[1]}}}" if found[1] else found[2] * 2, r) for r in sketch.requests}
    named = [{name for _, name in pieces(wording) if name} for wording in wordings]
    parameters = [w.Parameter(name=n, required=all(n in own for own in named)) for n in sorted(set().union(*named))]
    name, wordings = "-".join(words(sketch.name)) or "workflow", set(filter(words, wordings))
    return w.Workflow(
        name=name, app=app, goal=sketch.goal, wordings=tuple(sorted(wordings)), parameters=tuple(parameters), steps=()
    )


class Compiler:
    """`shown` are the recordings as the model numbered them, from 1; `failed` are the keys of the failures."""

    def __init__(self, sketch: StudiedSketch, app: App, shown: Sequence[Trajectory], failed: Sequence[str]) -> None:
        self._sketch, self._app, self._shown, self._failed = sketch, app, shown, failed
        self._names = Expressions()
        self._lines: Iterator[tuple[int, Line]] = enumerate(sketch.steps, 1)
        self._polled: dict[str, str] = {}  # in an until, the tools whose results its condition reads, with those names

    def workflow(self) -> w.Workflow:
        sketch, (steps, closer) = self._sketch, self._block(0)
        if closer:
            raise ValueError(f"an {closer} has nothing to close")
        returns = self._names.text(sketch.returns) if sketch.returns.strip() else None
        if isinstance(returns, q.Constant):
            raise ValueError('returns must be something observed, such as "{step2.field}", or empty')
        if (
            isinstance(returns, q.Variable)
            and (found := self._names.finds.get(returns.name))
            and found.source != q.PAGE
        ):
            returns = q.Read(query=found)  # so that all of it is held against the recorded answer
        pitfalls = [claim for claim in sketch.rules if self._shown[claim.recording - 1].ids.key in self._failed]
        starts = {r.first_page and r.first_page.attrs.get("url") for r in self._shown if r.ids.key not in self._failed}
        workflow = head(sketch, self._app.name).but(
            applies=(
                *(self._sourced(claim.text, claim) for claim in sketch.rules if claim not in pitfalls),
                *(self._sourced(f'It has worked once "{claim.text}" shows', claim) for claim in sketch.done_when),
            ),
            does_not_apply=tuple(self._sourced(claim.text, claim) for claim in sketch.not_when),
            start=starts.pop() if len(starts) == 1 and sketch.requests else None,
            steps=steps,
            returns=returns,
            done_when=tuple(self._sign(claim, steps) for claim in sketch.done_when),
            pitfalls=tuple(self._sourced(claim.text, claim) for claim in pitfalls),
        )
        if not any(workflow.parts(w.UseTool)) and not any(workflow.parts(w.Act)):
            raise ValueError("the workflow does nothing")
        if workflow.wordings and not (workflow.writes or returns or any(workflow.parts(w.Act))):
            raise ValueError("it only reads, so it needs returns")
        return workflow.but(parameters=self._parameters(workflow.parameters))

    def _block(self, depth: int) -> tuple[Steps, str]:
        """The steps up to an else or an end, and which of them it was."""
        if depth > DEEPEST:
            raise ValueError(f"blocks go at most {DEEPEST} deep")
        steps: list[w.WorkflowStep] = []
        for number, line in self._lines:
            if line.do in ("else", "end"):
                return tuple(steps), line.do
            if line.do == "expect" and steps:
                demands = (*filter(None, [steps[-1].expect]), self._names.condition(line.on))
                steps[-1] = steps[-1].but(expect=q.Every(conditions=demands) if demands[1:] else demands[0])
                continue
            step = self._compound(line, f"step{number}", depth) or self._repeated(line, f"step{number}")
            steps.append(step if step.why else step.but(why=self._sourced(line.why, line)))
        return tuple(steps), ""

    def _compound(self, line: Line, name: str, depth: int) -> w.WorkflowStep | None:
        def body(may_branch: bool = False) -> tuple[Steps, str]:
            steps, closer = self._block(depth + 1)
            if closer == "else" and not may_branch:
                raise ValueError(f"the else within {name} follows no if")
            if not (steps or closer == "else"):
                raise ValueError(f"the block of {name} is empty")
            return steps, closer

        match line.do:
            case "if":
                condition, (then, closer) = self._names.condition(line.on), body(may_branch=True)
                return w.If(condition=condition, then=then, otherwise=body()[0] if closer == "else" else ())
            case "each":
                over = self._item(name, SLOT.sub(r"\1", line.on))
                steps, goals = body()[0], [_demand(text, name) for text in line.values]
                goal = next((self._names.condition(text) for key, _, text in goals if key == "until"), None)
                each = w.Each(item=name, over=over, steps=steps, until=goal)
                if goal and any(step.writes for step in each.parts(w.UseTool)):
                    raise ValueError(f"{name} is a search, so write after its end")
                return each
            case "until":
                before = dict(self._polled)
                read = (other for other in enumerate(self._sketch.steps, 1) if other[1].do == "call")
                named = set(NAME.findall(line.on)) & self._names.results.keys()
                self._polled |= {call.on: f"step{n}" for n, call in read if f"step{n}" in named}
                steps, self._polled = body()[0], before
                loop = w.Until(condition=self._names.condition(line.on), steps=steps)
                if not (acting := [*loop.parts(w.UseTool), *loop.parts(w.Act)]):
                    raise ValueError(f"nothing within {name} could change its condition")
                return loop.but(waits=all(isinstance(step, w.UseTool) and not step.writes for step in acting))
        return None

    def _item(self, name: str, source: str) -> q.Value:
        over = self._names.typed(self._names.value(source), "list")
        self._names.results[name] = name
        self._names.items.add(name)
        is_of_rows = isinstance(over, q.Read) and over.query.pick == "one" and "[]" in source
        return q.Read(query=over.query.but(pick="all")) if is_of_rows and isinstance(over, q.Read) else over

    def _repeated(self, line: Line, name: str) -> w.WorkflowStep:
        """{each step2} in a step is short for a loop around it."""
        if not (lists := {found for text in (line.on, *line.values) for found in _EACH.findall(text)}):
            return self._step(line, name)
        if len(lists) > 1:
            raise ValueError("a step can repeat over one list only")
        over, item = self._item(f"item_{name}", lists.pop()), f"{{item_{name}}}"
        once = {"on": _EACH.sub(item, line.on), "values": [_EACH.sub(item, text) for text in line.values]}
        step = self._step(line.model_copy(update=once), name)
        if isinstance(step, w.UseTool) and self._is_used(name):  # it holds the results of all the rounds
            return w.Each(item=f"item_{name}", over=over, steps=(step.but(into="result"),), into=name)
        return w.Each(item=f"item_{name}", over=over, steps=(step,))

    def _is_used(self, name: str) -> bool:
        texts = (text for line in self._sketch.steps for text in (line.on, *line.values))
        return name in NAME.findall(" ".join([*texts, self._sketch.returns]))

    def _step(self, line: Line, name: str) -> w.WorkflowStep:
        demands = [_demand(text, name) for text in line.values] if line.do != "find" else []
        values, names = {key: text for key, _, text in demands}, self._names
        step: w.WorkflowStep
        match line.do:
            case "call":
                step = self._call(line.on, values, self._polled.get(line.on, name))
            case "find":
                return self._find(line, name)
            case "set" if NAME.fullmatch(own := line.on.strip("{} ")) and "value" in values and own != q.PAGE:
                step = w.Note(into=own, value=names.text(values["value"]))
                names.results[own] = own
                names.items |= {own, name}
            case "ask":
                step = w.Ask(question=self._question(line.on), into=name if self._is_used(name) else None)
            case "decide" | "check":
                step = w.Open(question=self._question(line.on), into=name if line.do == "decide" else None)
            case "refuse" | "hand_over":
                return w.End(ending="refused" if line.do == "refuse" else "handed_over", why=line.on)
            case "navigate":
                return w.Act(
                    action="navigate", value=names.statement("url", line.on) or names.text(line.on), writes=False
                )
            case "set" | "expect":
                raise ValueError('set needs a name and "value=", and expect needs a step before it')
            case _:
                return self._act(line, values)
        names.results |= {name: step.into} if step.into else {}
        return step

    def _call(self, tool: str, values: dict[str, str], into: str) -> w.UseTool:
        if (types := self._app.arguments.get(tool)) is None:
            raise ValueError(f"there is no tool named {tool}")
        if unknown := sorted(values.keys() - types.keys()):
            raise ValueError(f"{tool} has no argument {unknown[0]}; it has {', '.join(types) or 'none'}")
        arguments = {key: self._argument(key, text, types[key]) for key, text in values.items()}
        step = w.UseTool(tool=tool, arguments=arguments, into=into)
        step = self._app.known(step, {key: marked(text) for key, text in values.items()})
        if missing := sorted(self._app.needed(tool, step.writes) - values.keys()):
            raise ValueError(f"{tool} needs its argument {missing[0]}")
        return step

    def _argument(self, name: str, text: str, kind: str) -> q.Value:
        if SLOT.fullmatch(text):
            value = self._names.typed(self._names.text(text), _PARAMETER_TYPES.get(kind, "text"))
            if kind == STATEMENT and any(each.name in self._names.parameters for each in value.parts(q.Variable)):
                raise ValueError(f"write {name} out, with variables only for its values")
            return value
        if kind in ("string", STATEMENT):
            statement = self._names.statement(name, text)
            if kind == STATEMENT and SLOT.search(text) and not statement:
                raise ValueError(f"{text} cannot be read as the recordings' {name} can")
            return statement or self._names.text(text)
        try:
            return self._structure(json.loads(text.lower() if kind == "boolean" else text))
        except json.JSONDecodeError:
            raise ValueError(f'write {text} as JSON, with any variable in quotes, as in ["{{name}}"]') from None

    def _structure(self, value: Any) -> q.Value:
        if isinstance(value, dict):
            return q.Record(fields={key: self._structure(item) for key, item in value.items()})
        if isinstance(value, list):
            return q.Items(items=tuple(map(self._structure, value)))
        return self._names.text(value) if isinstance(value, str) else q.Constant(value=value)

    def _act(self, line: Line, values: dict[str, str]) -> w.Act:
        text = values.pop("text", None) or values.pop("key", None)
        if (text is not None) != (line.do in ("type", "select", "press")):
            raise ValueError(f'{line.do} takes {"no" if text else "a"} "text=" value')
        if line.on:
            values |= {"id": line.on[1:]} if line.on.startswith("#") else {"called": line.on}
        if line.on and line.do in _FIELD_ROLES and "id" not in values:  # the field, not its label
            values = {"role": _FIELD_ROLES[line.do]} | values
        target = (
            self._query(q.PAGE, [(k, "like", v) for k, v in values.items()]) if values or line.do != "press" else None
        )
        action: Any = line.do
        value = self._names.text(text) if text else None
        return w.Act(action=action, target=target, value=value, writes=action != "hover")

    def _find(self, line: Line, name: str) -> w.WorkflowStep:
        query = self._query(line.on.strip(), [_demand(text, name) for text in line.values])
        self._names.results[name], self._names.finds[name] = name, query
        self._names.items.add(name)
        note = w.Note(into=name, value=q.Read(query=query))
        tests = " ".join(each.on for each in self._sketch.steps if each.do in ("if", "until"))
        may_be_missing = query.pick != "all" and name in NAME.findall(tests)
        return w.If(condition=q.Exists(query=query), then=(note,)) if may_be_missing else note

    def _query(self, place: str, demands: list[Demand]) -> q.Query:
        options = {key: text for key, _, text in demands if key in ("pick", "by", "beside")}
        matches = [(key, self._match(op, text)) for key, op, text in demands if key not in options]
        by, beside = options.get("by"), options.get("beside")
        if place.partition(".")[0] == q.PAGE:
            if not matches or any(key not in FACTS for key, _ in matches):
                raise ValueError("an element is known by its name, or by role, id, class, name, type, title or column")
            query = q.Query(
                where=tuple(match.but(fact=key, op="is" if key == "role" else match.op) for key, match in matches),
                beside=(q.Query(where=(self._match("like", beside),)),) if beside else (),
                by=q.Query(where=(self._match("like", by).but(fact="column"),)) if by else None,
            )
        else:
            query = self._names.place(place)
            own = [match for key, match in matches if at(key) in query.where]
            others = (q.Query(source=query.source, where=(at(k), m)) for k, m in matches if at(k) not in query.where)
            query = query.but(where=(*query.where, *own), beside=(*query.beside, *others))
            query = (
                query.but(by=q.Query(source=query.source, where=(at(by),)))
                if by and at(by) not in query.where
                else query
            )
        if (pick := options.get("pick", query.pick)) in get_args(q.Pick):
            return query.but(pick=pick)
        if not (pick.isdecimal() or SLOT.fullmatch(pick)):
            raise ValueError("pick must be first, last, all, commonest, rarest, least, greatest or a place")
        return query.but(pick="nth", number=self._names.typed(self._names.text(pick), "integer"))

    def _match(self, op: q.Operator, text: str) -> q.Match:
        return q.Match(fact="text", op=op, value=self._names.text(text))

    def _question(self, text: str) -> str:
        if not all(NAME.fullmatch(slot) and self._names.value(slot) for slot in SLOT.findall(text)):
            raise ValueError("a question can hold only {variable} or {step1}; find a field first")
        return text

    def _sign(self, claim: Claim, steps: Steps) -> q.Condition:
        last = next((step for step in reversed(steps) if any(step.parts(w.UseTool)) or any(step.parts(w.Act))), None)
        if not isinstance(last, w.UseTool | w.Act):
            raise ValueError("a step within a block leaves no result to show a sign")
        shows = self._match("has", claim.text)
        return q.Exists(query=q.Query(source=last.into if isinstance(last, w.UseTool) else q.PAGE, where=(shows,)))

    def _parameters(self, asked: Sequence[w.Parameter]) -> tuple[w.Parameter, ...]:
        used, required = self._names.parameters, {each.name: each.required for each in asked}
        if unused := sorted(required.keys() - used.keys()):
            raise ValueError(f"a request gives {{{unused[0]}}}, but no step uses it, so that constraint is lost")
        return tuple(
            w.Parameter(name=name, type=kind, required=required.get(name, True), secret="password" in name.lower())
            for name, kind in used.items()
        )

    def _sourced(self, text: str, cited: Line | Claim) -> str:
        if isinstance(cited, Line) and not cited.step:
            return text
        place = f"step {cited.step}" if cited.step else "request"
        source = f"recording {self._shown[cited.recording - 1].ids.key[:8]}, {place}"
        return f"{text} ({source})" if text else f"as in {source}"


def _demand(text: str, step: str) -> Demand:
    if not (found := _DEMAND.fullmatch(text)):
        raise ValueError(f'"{text}" in {step} is not of the form name=value')
    return found[1], _OPERATORS[found[2]], unquoted(found[3].strip())
