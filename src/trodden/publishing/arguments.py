"""A call stays good when a workflow's parameters are renamed, or a constant becomes one."""

import re
from collections.abc import Iterator

from trodden.core.evidence import Entry, FormerCall
from trodden.core.query import Variable
from trodden.core.workflow import Act, UseTool, Workflow
from trodden.text.wording import fill, literal_text, pieces, unquoted
from trodden.text.words import words


def former_call(old: Entry, name: str, new: Workflow) -> FormerCall:
    """For those who call it by that name."""
    same, earlier = _same_parameters(old.workflow, new), old.former.get(name, FormerCall())
    renamed = {was: same[then] for was, then in earlier.renamed.items() if then in same} | same
    implied = {same[then]: value for then, value in earlier.implied.items() if then in same}
    for parameter in new.parameters:
        if parameter.required and parameter.name not in same.values():
            values = _built_in(old.workflow, new, parameter.name)
            # The old wordings all meant one thing, so choices that stand for it are synonyms.
            if chosen := values.intersection(parameter.choices) or (values if len(values) == 1 else None):
                implied[parameter.name] = min(chosen)
    return FormerCall(renamed={was: now for was, now in renamed.items() if was != now}, implied=implied)


def _built_in(old: Workflow, new: Workflow, parameter: str) -> set[str]:
    """The words of the old wordings that the new ones take for this parameter."""
    fits = (fill(wording, request) or {} for request in old.wordings for wording in new.wordings)
    whole = (fit for fit in fits if all(re.fullmatch(r"{\w+}|[^{}]+", value) for value in fit.values()))
    values = {unquoted(fit[parameter]) for fit in whole if "{" not in fit.get(parameter, "{")}
    # A looser wording takes neighbouring words along.
    return {value for value in values if not any(other != value and other in value for other in values)}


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
