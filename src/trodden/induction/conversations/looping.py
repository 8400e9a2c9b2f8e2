"""Drafts that go through a list which an earlier call showed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.core.evidence import Draft
from trodden.induction import thresholds
from trodden.induction.conversations import requests, sources
from trodden.induction.conversations.arguments import Explainer
from trodden.induction.conversations.corpus import Corpus
from trodden.induction.conversations.describing import goal_of
from trodden.induction.conversations.dialogue import share, tasks
from trodden.induction.conversations.drafting import drafted, sources_of
from trodden.induction.conversations.naming import action, slug, spoken, thing
from trodden.induction.conversations.parts import Instance, loops
from trodden.induction.synthesis.terms import variables_in
from trodden.text.words import spelled


def over_results(corpus: Corpus, head: str, tool: str, single: Draft | None = None) -> Draft | None:
    """A write is repeated by calling `single`, its own workflow, so that every item goes through its checks."""
    instances = list(loops(head, corpus.uses[tool])) if "going through lists" in corpus.idioms else []
    argument = _varying(instances)
    if argument is None or tasks(each.last for each in instances) < 2:
        return None
    if not corpus.writes(tool) and tasks(each.last for each in instances) < thresholds.READ_ON * tasks(
        corpus.uses[head]
    ):
        return None
    instances = [each for each in instances if all(argument in use.arguments for use in each.repeats)]
    explainer = Explainer(corpus, sources_of(instances))
    preparing, first = explainer.call(head)
    over = _list(explainer, argument)
    if over is None:
        return None
    # A look through the list that ended early is a search; it neither shows nor refutes the whole loop.
    searches = (
        []
        if corpus.writes(tool)
        else [each for each in instances if _given(each, argument) < _found(over, explainer, each)]
    )
    instances = [each for each in instances if each not in searches]
    explainer.instances = sources_of(instances)
    item = explainer.free_name(argument)
    body, library = _body(explainer, tool, {argument: q.Variable(name=item)}, single)
    if not body:
        return None
    why = "When the user is after just one of them, stop as soon as it turns up." if searches else ""
    things = spoken(thing(tool)).removesuffix("s")
    verb = action(tool, definite=True).partition(" the ")[0]
    workflow = w.Workflow(
        name=slug(f"{verb} {things}s of {thing(head)}"),
        app=corpus.app,
        goal=f"{goal_of(corpus, head)}, then {verb} each {things} listed",
        wordings=requests.wordings(explainer, whole=True) if corpus.writes(tool) else (),
        keywords=requests.keywords(corpus, [each.repeats[0] for each in explainer.instances]),
        parameters=tuple(slot.parameter for slot in explainer.slots),
        applies=() if corpus.writes(tool) else (f"The user means all their {things}s, or cannot say which",),
        does_not_apply=() if corpus.writes(tool) else (f"The user has given the {spoken(argument)}",),
        steps=(*preparing, first, *body[:-1], w.Each(item=item, over=over, steps=(body[-1],), why=why)),
    )
    return drafted(explainer, [workflow], instances, library)


def with_search(draft: Draft, reads: Sequence[Draft]) -> Draft:
    """Where a write's subject must be chosen from a list, it calls the read that goes through that list."""
    # A caller is withdrawn with what it calls, so that must be likely to pass its own tests.
    sure = (each.explanations[0] for each in reads if each.held_out and each.explanations[0].fit >= thresholds.RELIABLE)
    own = {step.tool for step in draft.parts(w.UseTool)}
    finders = {
        part.steps[-1].item: part
        for part in (each.workflow for each in sure)
        if isinstance(part.steps[-1], w.Each) and not any(each.required for each in part.parameters)
        if next(part.parts(w.UseTool)).tool not in own
    }

    def searching(step: Any) -> Any:
        if not (isinstance(step, w.If) and isinstance(choice := step.then[0], w.Open) and choice.into in finders):
            return step
        why = "Ask for it first. This is for a user who cannot say."
        question = f"Choose the {spoken(choice.into)} that the user means, from those looked up."
        call = w.Call(workflow=finders[choice.into].behaviour, into="looked_up", why=why)
        return step.but(then=(call, choice.but(question=question)))

    return draft.but(explanations=tuple(each.rewritten(searching) for each in draft.explanations))


def _varying(instances: Sequence[Instance]) -> str | None:
    """The argument that took the items, where it is the only one that changed."""
    changing = Counter(
        tuple(name for name in each.last.arguments if len(_given(each, name)) > 1) for each in instances
    ).most_common(1)
    return changing[0][0][0] if changing and len(changing[0][0]) == 1 else None


def _given(instance: Instance, argument: str) -> set[str]:
    return {spelled(use.arguments.get(argument)) for use in instance.repeats}


def _found(over: q.Value, explainer: Explainer, instance: Instance) -> set[str]:
    found = sources.evaluated(over, explainer.variables(instance))
    return set(map(spelled, found)) if isinstance(found, list) else set()


def _same_items(recorded: Any, value: Any) -> float:
    return float(isinstance(value, list) and set(map(spelled, recorded)) == set(map(spelled, value)))


def _list(explainer: Explainer, argument: str) -> q.Value | None:
    """The query for the items. Only reads of a whole list may have stopped short of its end, and not every time."""
    instances, uses = explainer.instances, [each.last for each in explainer.instances]
    examples = (
        (each.last, [use.arguments[argument] for use in each.repeats], explainer.variables(each)) for each in instances
    )
    for over in filter(variables_in, sources.candidates(explainer.corpus, argument, examples, _same_items)):
        pairs = {each.last: (_given(each, argument), _found(over, explainer, each)) for each in instances}
        exact = [use for use, (given, found) in pairs.items() if given == found]
        within = [use for use, (given, found) in pairs.items() if given <= found]
        may_stop = not explainer.corpus.writes(uses[0].tool) and not any(each.beside for each in over.parts(q.Query))
        if (
            not isinstance(over, q.Items)
            and exact
            and share(within if may_stop else exact, uses) >= thresholds.RELIABLE
        ):
            return over
    return None


def _body(
    explainer: Explainer, tool: str, known: dict[str, q.Value], single: Draft | None
) -> tuple[list[w.WorkflowStep], dict[str, w.Workflow]]:
    """The step to repeat, after any that prepare its other arguments, and the workflow that it calls."""
    preparing, call = explainer.call(tool, known)
    if not call.writes:
        return [*preparing, call], {}
    if single is None:
        return [], {}
    callee = single.explanations[0].workflow
    own = {slot.parameter.name: q.Variable(name=slot.parameter.name) for slot in explainer.slots} | call.arguments
    arguments = {each.name: own[each.name] for each in callee.parameters if each.name in own}
    if len(arguments) < len(callee.parameters) or not known.keys() <= arguments.keys():
        return [], {}
    return [*preparing, w.Call(workflow=callee.behaviour, arguments=arguments, into=call.into)], {
        callee.behaviour: callee
    }
