"""Makes a draft of a run of calls: sets some conversations aside, and explains the rest."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.core.evidence import Case, Draft, Explanation
from trodden.core.speech import sentences
from trodden.induction import holdout
from trodden.induction.conversations import checks, guards, pitfalls, requests, results
from trodden.induction.conversations.arguments import Explainer
from trodden.induction.conversations.checks import Checks
from trodden.induction.conversations.corpus import Corpus
from trodden.induction.conversations.dialogue import Use, share
from trodden.induction.conversations.naming import action, sentence, slug, thing
from trodden.induction.conversations.parts import Instance, aligned, feeds, prerequisites
from trodden.induction.demonstration import Demonstration
from trodden.induction.replay import replay

_EXPLANATIONS = 3
_LONGEST_GOAL = 120


@dataclass(frozen=True)
class Built:
    workflow: w.Workflow
    explainer: Explainer


def source_tasks(uses: Iterable[Use]) -> set[str]:
    cases = [Case(recording=use.conversation.recording.ids.key, task=use.conversation.task) for use in uses]
    return {case.task for case in holdout.split(cases)[0]}


def around(corpus: Corpus, tool: str) -> Draft | None:
    """A tool's call, with all that consistently comes before it."""
    uses = corpus.uses[tool]
    seen = source_tasks(uses)
    sources = [use for use in uses if use.conversation.task in seen]
    before = prerequisites(sources, corpus.uses, corpus.writes, strictly=tool in corpus.handovers)
    return sequence(corpus, before, [aligned(use, before) for use in uses])


def sequence(corpus: Corpus, before: Sequence[str], instances: Sequence[Instance], head: str = "") -> Draft | None:
    tool, seen = instances[0].last.tool, source_tasks(each.last for each in instances)
    sources = [each for each in instances if each.last.conversation.task in seen]
    failed = [aligned(use, before) for use in corpus.failed_uses.get(tool, ())] if corpus.writes(tool) else []
    built: dict[str, Built] = {}
    for rank in range(_EXPLANATIONS if before else 1):
        one = _build(Explainer(corpus, sources, failed, rank), before, tool, head)
        if one is None or one.workflow.behaviour in built:
            break
        built[one.workflow.behaviour] = one
    if not built:
        return None
    best = next(iter(built.values()))
    return drafted(corpus, [each.workflow for each in built.values()], instances, best.explainer.arguments)


def drafted(
    corpus: Corpus,
    workflows: Sequence[w.Workflow],
    instances: Sequence[Instance],
    arguments: Callable[[Instance], dict[str, Any]],
    library: dict[str, w.Workflow] | None = None,
) -> Draft:
    recordings = {each.recording.ids.key: each.recording for each in corpus.successes}
    sources, held_out = holdout.split([_case(each, arguments(each)) for each in instances])
    writers = frozenset(filter(corpus.writes, corpus.uses))
    shown = [(Demonstration.of(recordings[case.recording], case), case.steps) for case in sources]

    def fit(workflow: w.Workflow) -> float:
        return sum(replay(workflow, each, writers, library, own).result == "right" for each, own in shown) / len(shown)

    explanations = tuple(Explanation(workflow=workflow, fit=fit(workflow)) for workflow in workflows)
    return Draft(explanations=explanations, sources=sources, held_out=held_out, origin="conversations")


def _case(instance: Instance, arguments: dict[str, Any]) -> Case:
    ids, own = instance.last.conversation.recording.ids, instance.indices
    return Case(recording=ids.key, task=ids.task, arguments=arguments, span=(own[0], own[-1] + 1), steps=own)


def _build(explainer: Explainer, before: Sequence[str], tool: str, head: str) -> Built | None:
    corpus = explainer.corpus
    steps: list[w.WorkflowStep] = []
    for earlier in before:
        preparing, call = explainer.call(earlier)
        asking = checks.for_side_write(explainer, call) if call.writes else []
        steps += [*preparing, *asking, call.but(why=_purpose(explainer, earlier, tool))]
    needed = _checks(explainer, before, tool)
    if needed is None:
        return None
    preparing, call = explainer.call(tool)
    if not call.writes and not before and call.arguments and all(_is_judged(step) for step in preparing) and preparing:
        return None  # a call that is all judgement teaches nothing
    notes: list[w.WorkflowStep] = []
    if needed.consent:
        notes, call = _named(explainer, call)
    judgement = [needed.judgement] if needed.judgement else []
    consent = [checks.consent_step(call, corpus.policy.consent)] if needed.consent else []
    if tool in corpus.handovers:
        steps += [*needed.guards, *judgement, *preparing, call, w.End(ending="handed_over")]
    else:
        steps += [*needed.guards, *preparing, *notes, *judgement, *consent, call]
    return Built(_described(explainer, tool, head, steps, needed), explainer)


def _checks(explainer: Explainer, before: Sequence[str], tool: str) -> Checks | None:
    corpus = explainer.corpus
    seen = {each.last.conversation.task for each in explainer.instances}
    held_out = {use.conversation.task for use in corpus.uses[tool]} - seen
    if tool in corpus.handovers:
        passed_on = {use.conversation for use in corpus.uses[tool]}
        kept = (use for use in (corpus.uses[before[-1]] if before else ()) if use.conversation not in passed_on)
        return checks.for_handover(explainer, tool, [aligned(use, before[:-1]) for use in kept])
    if corpus.writes(tool):
        refusals = [each for each in guards.refusals(corpus, tool, before) if each.conversation.task not in held_out]
        return checks.for_write(explainer, tool, refusals)
    return Checks()


def _is_judged(step: w.WorkflowStep) -> bool:
    return any(each.question.startswith(("Work out", "Write")) for each in step.parts(w.Open))


def _named(explainer: Explainer, call: w.UseTool) -> tuple[list[w.WorkflowStep], w.UseTool]:
    """What is read from a result gets a name, so that the user can be told it."""
    read = {name: value for name, value in call.arguments.items() if isinstance(value, q.Read)}
    names = {name: explainer.free_name(name) for name in read}
    notes: list[w.WorkflowStep] = [w.Note(into=names[name], value=value) for name, value in read.items()]
    return notes, call.but(arguments=call.arguments | {name: q.Variable(name=names[name]) for name in read})


def _purpose(explainer: Explainer, earlier: str, tool: str) -> str:
    if not explainer.corpus.writes(tool):
        return ""
    pairs = [(each.before[earlier], each.last) for each in explainer.instances if earlier in each.before]
    if explainer.corpus.writes(earlier) or not any(feeds(*pair) for pair in pairs):
        return f"Successful runs did this before {tool}, though it supplies no value."
    return f"Check the {thing(earlier)} before changing anything."


def goal_of(corpus: Corpus, tool: str) -> str:
    described = "".join(sentences(corpus.schema(tool).description)[:1]).rstrip(".")
    return described if 0 < len(described) <= _LONGEST_GOAL else sentence(action(tool))


def _described(explainer: Explainer, tool: str, head: str, steps: list[w.WorkflowStep], needed: Checks) -> w.Workflow:
    corpus, instances = explainer.corpus, explainer.instances
    uses, writes = [each.last for each in instances], corpus.writes(tool)
    whole = [each for each in instances if writes or requests.is_whole(corpus, each)]
    is_whole = not head and share((each.last for each in whole), uses) >= 0.5
    examples = [(each, explainer.arguments(each)) for each in (whole if is_whole else instances)]
    goal, name = goal_of(corpus, tool), slug(action(tool))
    if head:
        goal, name = (
            f"{goal_of(corpus, head)}, then {action(tool, definite=True)}",
            slug(f"{action(head)} and {thing(tool)}"),
        )
    parameters = tuple(slot.parameter for slot in explainer.slots)
    wordings = [] if tool in corpus.handovers or head else requests.wordings(corpus, examples, is_whole)
    result = (results.cited(explainer) if is_whole and not writes else None) or q.Variable(name=explainer.results[tool])
    return w.Workflow(
        name=name,
        app=corpus.app,
        goal=goal,
        wordings=tuple(wordings),
        keywords=tuple(requests.keywords(corpus, uses)),
        parameters=parameters,
        applies=needed.applies,
        does_not_apply=needed.does_not_apply,
        steps=tuple(steps),
        returns=None if tool in corpus.handovers else result,
        done_when=results.signs(explainer, tool) if writes and tool not in corpus.handovers else (),
        pitfalls=(*needed.pitfalls, *pitfalls.of_errors(corpus, tool)),
    )
