"""Compiles a model's sketch into the language of workflows. A ValueError tells the model what to mend."""

import json
import re
from collections.abc import Sequence
from typing import Any, get_args

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.core.facts import FACTS
from trodden.core.trajectory import Trajectory
from trodden.induction.models.sketch import Claim, Line, Sketch, StudiedSketch
from trodden.text.words import words

SLOT = re.compile(r"\{(each )?([^\W\d]\w*)(?:\.([^{}\s]+))?\}")
_RESULT = re.compile(r"step\d+")
_ITEM = "each_item"
_FIELD_ROLES = {"type": "textbox", "select": "combobox"}
_PICKS = get_args(q.Query.model_fields["pick"].annotation)


class Compiler:
    """`shown` are the recordings as the model numbered them, from 1; `failed` are the keys of the failures."""

    def __init__(self, shown: Sequence[Trajectory], writers: frozenset[str], failed: Sequence[str] = ()) -> None:
        self._shown, self._writers, self._failed = shown, writers, failed
        self._results: list[str] = []
        self._types: dict[str, Any] = {}  # of the parameters
        self._over: q.Value | None = None

    def workflow(self, sketch: Sketch) -> w.Workflow:
        steps = tuple(self._step(line, f"step{number}") for number, line in enumerate(sketch.steps, 1))
        if not any(line.do not in ("find", "ask") for line in sketch.steps):
            raise ValueError("the workflow does nothing")
        studied = sketch if isinstance(sketch, StudiedSketch) else StudiedSketch(**vars(sketch))
        returns = self._value(sketch.returns) if sketch.returns.strip() else None
        if isinstance(returns, q.Constant):
            raise ValueError('returns must be something observed, such as "{step2.field}", or empty')
        signs = tuple(self._sign(claim, sketch.steps) for claim in studied.done_when)
        if self._over:
            raise ValueError("{each ...} belongs in a step")
        pitfalls = [claim for claim in studied.rules if self._recording(claim).ids.key in self._failed]
        starts = {r.first_page and r.first_page.attrs.get("url") for r in self._shown if r.ids.key not in self._failed}
        return w.Workflow(
            name="-".join(words(sketch.name)) or "workflow",
            app=self._shown[0].app,
            goal=sketch.goal,
            wordings=tuple(sorted(set(map(_wording, sketch.requests)))),
            parameters=self._parameters(sketch.requests),
            applies=(
                *(self._sourced(claim.text, claim) for claim in studied.rules if claim not in pitfalls),
                *(self._sourced(f'It has worked once "{claim.text}" shows', claim) for claim in studied.done_when),
            ),
            does_not_apply=tuple(self._sourced(claim.text, claim) for claim in studied.not_when),
            start=starts.pop() if len(starts) == 1 and sketch.requests else None,
            steps=steps,
            returns=returns,
            done_when=signs,
            pitfalls=tuple(self._sourced(claim.text, claim) for claim in pitfalls),
        )

    def _step(self, line: Line, name: str) -> w.WorkflowStep:
        if bad := [text for text in line.values if "=" not in text]:
            raise ValueError(f'"{bad[0]}" in {name} is not of the form name=value')
        values = {key.strip(): text.strip() for key, _, text in (pair.partition("=") for pair in line.values)}
        step: w.WorkflowStep
        match line.do:
            case "call":
                step = self._call(line, values, name)
            case "find":
                step = w.Note(into=name, value=q.Read(query=self._find(line.on.strip("{} "), values)))
            case "ask":
                step = w.Ask(question=self._question(line.on))
            case "decide" | "check":
                step = w.Open(question=self._question(line.on), into=name if line.do == "decide" else None)
            case "navigate":
                step = w.Act(action="navigate", value=self._value(line.on), writes=False)
            case _:
                step = self._act(line, values)
        if getattr(step, "into", None) and not self._over:
            self._results.append(name)
        if self._over:
            step, self._over = w.Each(item=_ITEM, over=self._over, steps=(step,)), None
        return step.but(why=self._sourced(line.why, line))

    def _call(self, line: Line, values: dict[str, str], name: str) -> w.UseTool:
        recorded = [step for r in self._shown for step in r.steps if step.kind == "call" and step.name == line.on]
        if not recorded:
            raise ValueError(f"no recording calls a tool named {line.on}")
        examples = {key: value for step in recorded for key, value in step.arguments.items()}
        if unknown := sorted(values.keys() - examples.keys()):
            raise ValueError(f"{line.on} has no argument {unknown[0]}; it has {', '.join(examples) or 'none'}")
        arguments = {key: self._argument(text, examples[key]) for key, text in values.items()}
        return w.UseTool(tool=line.on, arguments=arguments, into=name, writes=line.on in self._writers)

    def _argument(self, text: str, example: Any) -> q.Value:
        """It takes the type that the recordings gave it."""
        if not isinstance(example, str) and not SLOT.fullmatch(text):
            try:
                return self._structure(json.loads(text))
            except json.JSONDecodeError:
                raise ValueError(f'write {text} as JSON, with any variable in quotes, as in ["{{name}}"]') from None
        value = self._value(text)
        if isinstance(value, q.Variable) and value.name in self._types:
            self._types[value.name] = {int: "integer", float: "number", list: "list"}.get(type(example), "text")
        return value

    def _structure(self, value: Any) -> q.Value:
        if isinstance(value, dict):
            return q.Record(fields={key: self._structure(item) for key, item in value.items()})
        if isinstance(value, list):
            return q.Items(items=tuple(map(self._structure, value)))
        return self._value(value) if isinstance(value, str) else q.Constant(value=value)

    def _act(self, line: Line, values: dict[str, str]) -> w.Act:
        text = values.pop("text", None) or values.pop("key", None)
        if (text is not None) != (line.do in ("type", "select", "press")):
            raise ValueError(f'{line.do} takes {"no" if text else "a"} "text=" value')
        if line.on:
            values |= {"id": line.on[1:]} if line.on.startswith("#") else {"called": line.on}
        if line.on and line.do in _FIELD_ROLES and "id" not in values:  # the field, not its label
            values = {"role": _FIELD_ROLES[line.do]} | values
        target = self._on_page(values) if values or line.do != "press" else None
        action: Any = line.do
        return w.Act(action=action, target=target, value=self._value(text) if text else None, writes=action != "hover")

    def _find(self, place: str, values: dict[str, str]) -> q.Query:
        source, _, field = place.partition(".")
        if source == q.PAGE:
            return self._on_page(values)
        if not field:
            raise ValueError(f'find needs a step and a field, such as "step1.id", not "{place}"')
        pick, by, query = _pick(values), values.pop("by", None), self._field(source, field)
        beside = []
        for key, text in values.items():
            holder = self._field(source, key)
            beside.append(holder.but(where=(*holder.where, q.Match(fact="text", op="like", value=self._value(text)))))
        return query.but(beside=tuple(beside), pick=pick, by=self._field(source, by) if by else None)

    def _on_page(self, values: dict[str, str]) -> q.Query:
        pick, beside, by = _pick(values), values.pop("beside", None), values.pop("by", None)
        if not values or values.keys() - FACTS.keys():
            raise ValueError("an element is known by its name, or by role, id, class, name, type, title or column")
        return q.Query(
            where=tuple(self._like(fact, text) for fact, text in values.items()),
            beside=(q.Query(where=(self._like("text", beside),)),) if beside else (),
            pick=pick,
            by=q.Query(where=(self._like("column", by),)) if by else None,
        )

    def _like(self, fact: str, text: str) -> q.Match:
        return q.Match(fact=fact, op="is" if fact == "role" else "like", value=self._value(text))

    def _field(self, source: str, field: str) -> q.Query:
        if source not in self._results:
            raise ValueError(f"{source} is not an earlier step that gives a value")
        fact = "path" if "." in field or "[]" in field else "key"
        return q.Query(source=source, where=(q.Match(fact=fact, value=q.Constant(value=field)),))

    def _value(self, text: str) -> q.Value:
        pieces: list[q.Value] = []
        done = 0
        for slot in SLOT.finditer(text):
            pieces += [q.Constant(value=text[done : slot.start()])] if slot.start() > done else []
            pieces.append(self._slot(slot))
            done = slot.end()
        pieces += [q.Constant(value=text[done:])] if text[done:] or not pieces else []
        return pieces[0] if len(pieces) == 1 else q.Join(pieces=tuple(pieces))

    def _slot(self, slot: re.Match[str]) -> q.Value:
        each, name, field = slot.groups()
        value: q.Value = q.Read(query=self._field(name, field)) if field else q.Variable(name=name)
        if name in (q.PAGE, _ITEM) or (_RESULT.fullmatch(name) and name not in self._results):
            raise ValueError(f"{name} is neither a variable nor an earlier step that gives a value")
        if name not in self._results:
            self._types[name] = "list" if each else self._types.get(name, "text")
        if not each:
            return value
        if self._over not in (None, value):
            raise ValueError("a step can repeat over one list only")
        self._over = value
        return q.Variable(name=_ITEM)

    def _question(self, text: str) -> str:
        if any(not isinstance(self._slot(slot), q.Variable) or slot[1] for slot in SLOT.finditer(text)):
            raise ValueError("a question can hold only {variable} or {step1}; find a field first")
        return text

    def _sign(self, claim: Claim, lines: Sequence[Line]) -> q.Condition:
        acting = [(number, line) for number, line in enumerate(lines, 1) if line.do not in ("find", "ask", "check")]
        number, last = acting[-1] if acting else (0, lines[-1])
        source = f"step{number}" if last.do == "call" else q.PAGE
        if source not in (q.PAGE, *self._results):
            raise ValueError("a step that repeats leaves no result to show a sign")
        shows = q.Match(fact="text", op="has", value=self._value(claim.text))
        return q.Exists(query=q.Query(source=source, where=(shows,)))

    def _parameters(self, requests: Sequence[str]) -> tuple[w.Parameter, ...]:
        named = [{slot[2] for slot in SLOT.finditer(request)} for request in requests]
        if unused := sorted(set().union(*named) - self._types.keys()):
            raise ValueError(f"a request gives {{{unused[0]}}}, but no step uses it, so that constraint is lost")
        optional = set().union(*named) - set.intersection(*named) if named else set()
        return tuple(
            w.Parameter(name=name, type=kind, required=name not in optional, secret="password" in name.lower())
            for name, kind in self._types.items()
        )

    def _recording(self, cited: Line | Claim) -> Trajectory:
        if not 1 <= cited.recording <= len(self._shown):
            raise ValueError(f"there is no recording {cited.recording}")
        return self._shown[cited.recording - 1]

    def _sourced(self, text: str, cited: Line | Claim) -> str:
        place = f"step {cited.step}" if cited.step else "request"
        source = f"recording {self._recording(cited).ids.key[:8]}, {place}"
        return f"{text} ({source})" if text else f"as in {source}"


def _pick(values: dict[str, str]) -> Any:
    if (pick := values.pop("pick", "one")) not in _PICKS or pick == "nth":
        raise ValueError("pick must be first, last, all, least or greatest")
    return pick


def _wording(request: str) -> str:
    """Braces that are not a variable's are doubled."""
    return re.sub(rf"{SLOT.pattern}|([{{}}])", lambda found: found[0] * 2 if found[4] else f"{{{found[2]}}}", request)
