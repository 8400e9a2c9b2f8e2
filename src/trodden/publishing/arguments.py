"""A caller's names for a workflow's arguments stay good when its parameters are renamed."""

from collections.abc import Iterator

from trodden.core.evidence import Entry
from trodden.core.query import Variable
from trodden.core.workflow import Act, UseTool, Workflow
from trodden.text.wording import literal_text, pieces
from trodden.text.words import words


def former_arguments(old: Entry, name: str, new: Workflow) -> dict[str, str]:
    """For those who call it by that name: each former argument, with the parameter that now takes it."""
    same = _same_parameters(old.workflow, new)
    earlier = {was: same[then] for was, then in old.arguments.get(name, {}).items() if then in same}
    return {was: now for was, now in (earlier | same).items() if was != now}


def _same_parameters(old: Workflow, new: Workflow) -> dict[str, str]:
    """By where they stand in a wording, else by where they go, else by their names, else as the only ones left."""
    if old.behaviour == new.behaviour:
        return {parameter.name: parameter.name for parameter in old.parameters}
    before, after = ({parameter.name: parameter for parameter in each.parameters} for each in (old, new))
    places, same = dict(_places(new)), dict[str, str]()
    for place, was in _places(old):
        if was in before and (now := places.get(place, "")) in after and was not in same and now not in same.values():
            same[was] = now
    same |= {name: name for name in before if name in after and name not in same and name not in same.values()}
    left, free = before.keys() - same.keys(), after.keys() - set(same.values())
    if len(left) == len(free) == 1 and before[was := left.pop()].type == after[now := free.pop()].type:
        same[was] = now
    return same


def _places(workflow: Workflow) -> Iterator[tuple[object, str]]:
    for wording in workflow.wordings:
        holes = [name for _, name in pieces(wording) if name]
        yield from (((*words(literal_text(wording)), len(holes), at), name) for at, name in enumerate(holes))
    for call in workflow.parts(UseTool):
        for argument, value in call.arguments.items():
            if isinstance(value, Variable):
                yield (call.tool, argument), value.name
    for act in workflow.parts(Act):
        if isinstance(act.value, Variable) and act.target:
            yield act.target.model_dump_json(), act.value.name
