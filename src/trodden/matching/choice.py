"""Chooses the workflow that an instruction asks for, and its arguments."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from trodden.core.evaluate import Scope, Unresolved
from trodden.core.index import Index
from trodden.core.query import PAGE, Exists, Read, Variable
from trodden.core.tree import Node
from trodden.core.workflow import Act, Workflow
from trodden.matching.exact import fitted
from trodden.matching.intent import asks_for
from trodden.matching.tagging import tag
from trodden.text.wording import LONGEST_INSTRUCTION
from trodden.text.words import folded


@dataclass(frozen=True)
class Binding:
    workflow: Workflow
    arguments: dict[str, Any]
    exact: bool = True  # the instruction has one of the recorded wordings


@dataclass(frozen=True)
class Unsure:
    reason: str


def choose(instruction: str, workflows: Sequence[Workflow], page: Node | Index | None = None) -> Binding | Unsure:
    """A recorded wording wins, the most literal first. Failing that, the request is read word by word."""
    if len(instruction) > LONGEST_INSTRUCTION:
        return Unsure(f"The instruction is over {LONGEST_INSTRUCTION} characters long. Give the request alone.")
    index = Index(page, instruction) if isinstance(page, Node) else page
    shown = set(index.holders("text")) if index else set()
    ranked = [found for workflow in workflows if (found := _by_wording(instruction, workflow, shown))]
    ranked = ranked or [found for each in workflows if (found := _freely(instruction, each, workflows, index, shown))]
    if index and len(ranked) > 1:
        ranked = [found for found in ranked if _can_begin(found[1].workflow, index)] or ranked
    if not ranked:
        return Unsure("No workflow is known to do what this instruction asks.")
    best = max(score for score, _ in ranked)
    leaders = [binding for score, binding in ranked if score == best]
    if len({binding.workflow.but(app="").behaviour for binding in leaders} if leaders[1:] else {0}) > 1:
        names = " and ".join(sorted(binding.workflow.name for binding in leaders))
        return Unsure(f"The instruction fits {names} equally well. Name the app, or call one of them.")
    return leaders[0]


def _by_wording(instruction: str, workflow: Workflow, shown: set[str]) -> tuple[Any, Binding] | None:
    parameters = {parameter.name: parameter for parameter in workflow.parameters}
    fits = filter(None, (fitted(wording, parameters, instruction, shown) for wording in workflow.wordings))
    best = max(fits, key=lambda fit: fit.rank, default=None)
    return (best.rank, Binding(workflow, best.arguments)) if best else None


def _freely(
    instruction: str, workflow: Workflow, workflows: Sequence[Workflow], page: Index | None, shown: set[str]
) -> tuple[float, Binding] | None:
    if not workflow.wordings or not (tagged := tag(instruction, workflow, _listed(workflow, page))):
        return None
    rivals = [other for other in workflows if other is not workflow and other.app == workflow.app and other.wordings]
    score = asks_for(workflow, tagged[1], rivals, (text for text in shown if len(text) < 30))
    return (score, Binding(workflow, dict(tagged[0]), exact=False)) if score else None


def _listed(workflow: Workflow, page: Index | None) -> dict[str, set[str]]:
    scope = Scope({}, page)
    shown = ((p.name, p.shown_at) for p in workflow.parameters if page and p.shown_at and p.shown_at.source == PAGE)
    return {name: {folded(text) for text in scope.value(Read(query=query))} for name, query in shown}


def _can_begin(workflow: Workflow, page: Index) -> bool:
    """Whether its first target is on this page, as far as that can be told without arguments."""
    first = next(workflow.parts(Act), None)
    if workflow.start or first is None or first.target is None:
        return True
    unset = dict.fromkeys(variable.name for variable in first.parts(Variable))
    try:
        return Scope(unset, page).holds(Exists(query=first.target))
    except Unresolved:
        return True
