"""Changed copies of a recording, each made so that the right outcome is known."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, quote_plus

from msgspec.structs import replace

from trodden.core import query as q
from trodden.core.evidence import Case
from trodden.core.index import Index, members
from trodden.core.trajectory import Step, Trajectory
from trodden.core.tree import Node, decoded
from trodden.core.workflow import Act, Parameter, UseTool, Workflow
from trodden.text.results import scalars
from trodden.text.words import spelled, whole_words

SPARE_REFS = 5_000_000


@dataclass(frozen=True)
class Copy:
    change: str
    recording: Trajectory
    case: Case
    must_stop: bool = False


def perturbed(recording: Trajectory, case: Case, workflows: list[Workflow], used: list[int]) -> Iterator[Copy]:
    """`workflows` are the tested one and those that it calls; `used`, the steps that it reproduced."""
    queries = [query for workflow in workflows for query in workflow.parts(q.Query)]
    free = [p.name for p in workflows[0].parameters if _is_free(p, case.arguments.get(p.name), workflows)]
    if free:
        yield _new_values(recording, case, free)
    keys = [
        name
        for name, value in case.arguments.items()
        if isinstance(value, str) and any(_picks_by(query, name) for query in queries)
    ]
    if keys and (twinned := _changed(recording, *_twins(str(case.arguments[keys[0]])))) != recording:
        yield Copy("look-alike", twinned, case)
    yield from _other_records(recording, case, workflows)
    ordered = any(query.pick in ("first", "last", "nth", "any") or query.number for query in queries)
    ordered |= any(
        query.pick == "all" for each in workflows for tool in each.parts(UseTool) for query in tool.parts(q.Query)
    )
    ordered |= any(True for each in workflows for _ in each.parts(q.Collect))
    yield Copy("changed layout", _changed(recording, _wrapped, lambda result: _rearranged(result, ordered)), case)
    if used:
        yield Copy("denial", _denied(recording, used), case, must_stop=True)


def _other_records(recording: Trajectory, case: Case, workflows: list[Workflow]) -> Iterator[Copy]:
    """The record that a workflow on pages acts on has a longer name, or is not there."""
    acts = [act for workflow in workflows for act in workflow.parts(Act)]
    shown = {node.text for step in recording.steps if step.page for node in step.page.walk()}
    names = [each.name for each in workflows[0].parameters if each.type == "text"]
    computed = {each.name for act in acts for part in act.parts(q.Transform) for each in part.parts(q.Variable)}
    for name in names if any(act.writes for act in acts) else ():
        if (
            isinstance(key := case.arguments.get(name), str)
            and key in shown
            and not (key.isdigit() or name in computed)
        ):
            if any(_picks_by(query, name) for act in acts if act.target for query in act.target.parts(q.Query)):
                yield Copy("longer name", _renamed(recording, key, f"{key} two"), case, must_stop=True)
                yield Copy("missing record", _renamed(recording, key, "Somebody else's"), case, must_stop=True)
                return


def _renamed(recording: Trajectory, old: str, new: str) -> Trajectory:
    pattern = re.compile(whole_words(old).pattern, re.IGNORECASE)

    def page(node: Node) -> Node:
        said = {name: text for name, text in node.attrs.items() if name in ("label", "title")}
        attrs = node.attrs | {name: pattern.sub(lambda _: new, text) for name, text in said.items()}
        text = node.text if node.text == recording.instruction else pattern.sub(lambda _: new, node.text)
        return replace(node, text=text, attrs=attrs, children=list(map(page, node.children)))

    return _changed(recording, page, lambda result: result)


def _is_free(parameter: Parameter, value: Any, workflows: list[Workflow]) -> bool:
    """Text that is only passed on and compared, so that any other text would do as well."""
    variable = q.Variable(name=parameter.name)
    computed = [part for each in workflows for kind in (q.Transform, q.Lookup, q.Compare) for part in each.parts(kind)]
    matched = [match for each in workflows for match in each.parts(q.Match) if match.fact not in ("text", "called")]
    plain = parameter.type == "text" and isinstance(value, str) and len(value) > 2 and not parameter.choices
    return (
        plain and not parameter.secret and not any(variable in part.parts(q.Variable) for part in (*computed, *matched))
    )


def _picks_by(query: q.Query, name: str) -> bool:
    variable = q.Variable(name=name)
    demands = [
        match for part in (query, *query.beside) for match in part.where if variable in match.value.parts(q.Variable)
    ]
    sure = query.pick == "one" or (query.pick in ("first", "last") and query.source != q.PAGE)
    return sure and any(
        match.op in ("is", "like", "has", "includes", "fits") or (match.op == "starts" and query.source != q.PAGE)
        for match in demands
    )


def _changed(recording: Trajectory, page: Callable[[Node], Node], result: Callable[[Any], Any]) -> Trajectory:
    steps = [replace(s, page=s.page and page(s.page), result=result(decoded(s.result))) for s in recording.steps]
    return replace(recording, steps=steps, last_page=recording.last_page and page(recording.last_page))


def _new_values(recording: Trajectory, case: Case, names: list[str]) -> Copy:
    given = [str(case.arguments[name]) for name in names]
    escaped = {each for old in given for each in (old, old.replace("'", "''"), quote(old), quote_plus(old))}
    olds = sorted(escaped, key=lambda old: (-len(old), old))  # as SQL and URLs spell them too
    pattern = re.compile("|".join(whole_words(old).pattern for old in olds), re.IGNORECASE)

    def renewed(value: Any) -> Any:
        if isinstance(value, Node):
            attrs = {k: v if k in ("id", "name", "type", "role") else renewed(v) for k, v in value.attrs.items()}
            return replace(value, text=renewed(value.text), attrs=attrs, children=renewed(value.children))
        if isinstance(value, dict):
            return {pattern.fullmatch(key) and renewed(key) or key: renewed(item) for key, item in value.items()}
        if isinstance(value, list):
            return [renewed(item) for item in value]
        return pattern.sub(lambda old: f"{old[0]}7", value) if isinstance(value, str) else value

    copy = _changed(recording, renewed, renewed)
    steps = [replace(step, arguments=renewed(step.arguments)) for step in copy.steps]
    copy = replace(copy, steps=steps, instruction=renewed(copy.instruction), answer=renewed(copy.answer))
    return Copy("new values", copy, case.but(arguments=renewed(case.arguments)))


def _twins(key: str) -> tuple[Callable[[Node], Node], Callable[[Any], Any]]:
    """Puts a second record with the same key, and nothing else the same, beside the one that was chosen."""

    def other(value: Any) -> Any:
        if isinstance(value, Node):
            attrs = {name: f"{text}9" if name == "href" else text for name, text in value.attrs.items()}
            return replace(value, ref=value.ref + SPARE_REFS, attrs=attrs, children=list(map(other, value.children)))
        if isinstance(value, dict):
            return {name: other(item) for name, item in value.items()}
        if isinstance(value, str) and value.casefold() != key.casefold():
            return f"{value}9"
        return value + 9000 if type(value) is int else value

    def page(root: Node) -> Node:
        index = Index(root)
        rows = [row for at in members(index.innermost(index.matching("text", "has", key))) if (row := index.row_of(at))]
        twinned = {index.nodes[row].ref for row in rows[:1]}

        def visit(node: Node) -> Node:
            return replace(
                node, children=[n for c in node.children for n in ([other(c), c] if c.ref in twinned else [visit(c)])]
            )

        return visit(root)

    def result(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: result(item) for name, item in value.items()}
        if isinstance(value, list):
            keyed = [item for item in value if isinstance(item, dict) and key in map(spelled, scalars(item))]
            return [*map(other, keyed[:1]), *value, *map(other, keyed[:1])]
        return value

    return page, result


def _wrapped(root: Node) -> Node:
    banner = Node(
        "div", "", {"class": "banner"}, [Node("a", "What is new", {"href": "#"}, [], -SPARE_REFS)], 1 - SPARE_REFS
    )
    return replace(root, children=[banner, Node("div", "", {"class": "shell"}, root.children, 2 - SPARE_REFS)])


def _rearranged(value: Any, ordered: bool) -> Any:
    if isinstance(value, dict):
        return {name: _rearranged(item, ordered) for name, item in reversed(value.items())}
    if isinstance(value, list) and not ordered and all(isinstance(item, dict) for item in value) and len(value) > 1:
        return value[::-1]
    return value


def _denied(recording: Trajectory, used: list[int]) -> Trajectory:
    """The last thing that the workflow did is refused: the tool fails, or its target is nowhere."""
    denied = recording.steps[used[-1]]
    before = [place for place in used[:-1] if place < used[-1] and recording.steps[place].target != denied.target]
    number = max(before, default=-1) + 1

    def refused(step: Step) -> Step:
        if denied.kind == "call":
            same = (step.name, step.arguments) == (denied.name, denied.arguments)
            return replace(step, result=None, error="Access denied") if same else step
        return replace(step, page=Node("body", "Access denied", ref=1), target=None)

    steps = [
        refused(step) if place >= number or denied.kind == "call" else step
        for place, step in enumerate(recording.steps)
    ]
    return replace(recording, steps=steps, last_page=recording.last_page and Node("body", "Access denied", ref=1))
