"""A call stays good when a workflow's parameters are renamed, retyped, made of constants, or made into them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from trodden.core import query as q
from trodden.core.evidence import Entry, FormerCall
from trodden.core.workflow import Act, Parameter, UseTool, Workflow
from trodden.matching.values import converted
from trodden.publishing.alignment import Pairs, aligned


def former_calls(old: Entry, new: Workflow) -> dict[str, FormerCall]:
    """For those who call it by each of its names."""
    step = FormerCall(renamed={parameter.name: parameter.name for parameter in old.workflow.parameters})
    if old.workflow.behaviour != new.behaviour or old.workflow.parameters != new.parameters:
        step = _step(old.workflow, new)
    if old.level == "candidate":  # its wording may still hold one recording's values
        step = step.but(implied={})
    return {
        name: _composed(old.former.get(name, FormerCall()), step, new) for name in (old.workflow.name, *old.aliases)
    }


def _composed(first: FormerCall, then: FormerCall, new: Workflow) -> FormerCall:
    """`then` lists all parameters that live on, under a new name or not."""
    same, strict = then.renamed, {parameter.name for parameter in new.parameters if _is_strict(parameter)}
    reaches = {name: name for name in (*same, *then.fixed) if name not in first.fixed} | first.renamed
    read_as = then.read_as | {same[name]: way for name, way in first.read_as.items() if name in same}
    return FormerCall(
        renamed={was: same[name] for was, name in reaches.items() if same.get(name, was) != was},
        implied=then.implied | {same[name]: value for name, value in first.implied.items() if name in same},
        fixed=first.fixed | {was: then.fixed[name] for was, name in reaches.items() if name in then.fixed},
        read_as={name: way for name, way in read_as.items() if name in strict},
    )


def _step(old: Workflow, new: Workflow) -> FormerCall:
    wordings = list(aligned(old, new))
    same = _same_parameters(old, new, wordings)
    pairs = [pair for each in wordings for pair in each]
    implied, fixed, read_as = {}, {}, dict[str, Literal["text", "number"]]()
    for parameter in new.parameters:
        if parameter.required and parameter.name not in same.values():
            said = {was.text for was, now in pairs if now == (parameter.name, True) and not was.is_hole}
            # The old wordings all meant one thing, so choices that stand for it are synonyms.
            if len(said) == 1 or (said and parameter.choices):
                implied[parameter.name] = str(converted(parameter, min(said, key=str.casefold)))
    for parameter in old.parameters:
        name = parameter.name
        if name not in same:
            said = {now.text for was, now in pairs if was == (name, True) and not now.is_hole}
            if (values := said | _constants_for(name, old, new)) or not _uses(old, name):
                fixed[name] = tuple(sorted(values)) or parameter.choices
        elif not _is_strict(parameter) and _uses(new, same[name]):
            as_number = any(t.name == "number" and t.of == q.Variable(name=name) for t in old.parts(q.Transform))
            read_as[same[name]] = "number" if as_number else "text"
    return FormerCall(renamed=same, implied=implied, fixed=fixed, read_as=read_as)


def _is_strict(parameter: Parameter) -> bool:
    return parameter.type != "text" or bool(parameter.choices)


def _uses(workflow: Workflow, name: str) -> bool:
    return q.Variable(name=name) in workflow.parts(q.Variable)


def _same_parameters(old: Workflow, new: Workflow, wordings: Sequence[Pairs]) -> dict[str, str]:
    """By where they go, else by where they stand in a wording, else by their names, else as the only ones left."""
    before, after = ({parameter.name: parameter for parameter in each.parameters} for each in (old, new))
    if old.behaviour == new.behaviour:
        return {name: name for name in before if name in after}
    places = {place: value.name for place, value in _places(new) if isinstance(value, q.Variable)}
    placed = [(value.name, places.get(place, "")) for place, value in _places(old) if isinstance(value, q.Variable)]
    pairs = [pair for each in wordings for pair in each]
    worded = Counter((was.text, now.text) for was, now in pairs if was.is_hole and now.is_hole)
    same: dict[str, str] = {}
    for was, now in (*placed, *(pair for pair, _ in worded.most_common()), *((name, name) for name in before)):
        if was in before and now in after and was not in same and now not in same.values():
            same[was] = now
    left = before.keys() - same.keys() - {was.text for was, _ in pairs if was.is_hole}
    free = after.keys() - set(same.values()) - {now.text for _, now in pairs if now.is_hole}
    if len(left) == len(free) == 1 and before[was := left.pop()].type in ("text", after[now := free.pop()].type):
        same |= {} if _constants_for(was, old, new) else {was: now}
    return same


def _constants_for(name: str, old: Workflow, new: Workflow) -> set[str]:
    """What the new steps have built in where the old ones put this parameter."""
    own = {place for place, value in _places(old) if value == q.Variable(name=name)}
    return {str(value.value) for place, value in _places(new) if place in own and isinstance(value, q.Constant)}


def _places(workflow: Workflow) -> Iterator[tuple[object, q.Value]]:
    """The arguments of tools and the fields of pages that get just one value, each with that value."""
    found: list[tuple[object, q.Value]] = [
        ((call.tool, argument), value) for call in workflow.parts(UseTool) for argument, value in call.arguments.items()
    ]
    found += [(act.target.model_dump_json(), act.value) for act in workflow.parts(Act) if act.target and act.value]
    for place, value in found:
        if all(other == value for at, other in found if at == place):
            yield place, value.of if isinstance(value, q.Transform) and value.name == "number" else value
