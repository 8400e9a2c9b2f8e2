"""Makes a draft of a run of calls: sets some conversations aside, and explains the rest."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, islice
from typing import Any

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.core.evidence import Case, Draft, Explanation
from trodden.induction import holdout, thresholds
from trodden.induction.conversations import checks, guards
from trodden.induction.conversations.arguments import Explainer
from trodden.induction.conversations.checks import Checks
from trodden.induction.conversations.corpus import Corpus
from trodden.induction.conversations.describing import described
from trodden.induction.conversations.dialogue import Use, source_tasks
from trodden.induction.conversations.naming import thing
from trodden.induction.conversations.parts import Instance, aligned, feeds, prerequisites
from trodden.induction.demonstration import Demonstration
from trodden.induction.pitfalls import pitfalls_of
from trodden.induction.replay import replay

Finish = Callable[[w.Workflow, Explainer], w.Workflow | None]


def around(corpus: Corpus, uses: Sequence[Use], finish: Finish = lambda workflow, _: workflow) -> Draft | None:
    """Calls of one tool, with all that consistently comes before them."""
    uses = _first_of_each(uses)
    seen = source_tasks(uses)
    sources = [use for use in uses if use.conversation.task in seen]
    before = prerequisites(sources, corpus.uses, corpus.writes, strictly=uses[0].tool in corpus.handovers)
    return sequence(corpus, before, [aligned(use, before) for use in uses], finish)


def _first_of_each(uses: Sequence[Use]) -> list[Use]:
    """A conversation is one witness, however long it goes on."""
    return [use for _, own in groupby(uses, lambda use: use.conversation) for use in islice(own, thresholds.MOST_CASES)]


def sequence(corpus: Corpus, before: Sequence[str], instances: Sequence[Instance], finish: Finish) -> Draft | None:
    tool = instances[0].last.tool
    mistaken = _first_of_each(corpus.failed_uses.get(tool, ())) if corpus.writes(tool) else []
    failed = [aligned(use, before) for use in mistaken]
    built: dict[str, tuple[w.Workflow, Explainer, Checks]] = {}
    searched: dict[tuple[Any, ...], list[q.Value]] = {}
    for rank in range(thresholds.RIVALS if before else 1):
        explainer = Explainer(corpus, sources_of(instances), failed, rank, searched)
        steps, needed = _steps(explainer, before, tool)
        workflow = finish(described(explainer, tool, steps, needed), explainer) if steps else None
        if workflow is None or workflow.behaviour in built:
            break
        built[workflow.behaviour] = workflow, explainer, needed
    if not built:
        return None
    _, best, needed = next(iter(built.values()))
    draft = drafted(best, [workflow for workflow, _, _ in built.values()], instances)
    refused = (_case(each, best.arguments(each)) for each in needed.held_out)
    return draft.but(held_out=(*draft.held_out, *refused)) if draft.held_out else draft


def sources_of(instances: Sequence[Instance]) -> list[Instance]:
    seen = source_tasks(each.last for each in instances)
    return [each for each in instances if each.last.conversation.task in seen]


def drafted(
    explainer: Explainer,
    workflows: Sequence[w.Workflow],
    instances: Sequence[Instance],
    library: dict[str, w.Workflow] | None = None,
) -> Draft:
    corpus = explainer.corpus
    recordings = {each.recording.ids.key: each.recording for each in corpus.successes}
    sources, held_out = holdout.split([_case(each, explainer.arguments(each)) for each in instances])
    writers = frozenset(corpus.policy.writers)
    shown = [(Demonstration.of(recordings[case.recording], case), case.steps) for case in sources]

    def fit(workflow: w.Workflow) -> float:
        return sum(replay(workflow, each, writers, library, own).result == "right" for each, own in shown) / len(shown)

    failures = [
        Demonstration.of(each.last.conversation.recording, _case(each, explainer.arguments(each)))
        for each in explainer.failed[: thresholds.MOST_EXAMPLES]
    ]
    warned = (each.but(pitfalls=(*pitfalls_of(each, failures), *each.pitfalls)) for each in workflows)
    explanations = tuple(Explanation(workflow=workflow, fit=fit(workflow)) for workflow in warned)
    return Draft(explanations=explanations, sources=sources, held_out=held_out, origin="conversations")


def _case(instance: Instance, arguments: dict[str, Any]) -> Case:
    ids, own = instance.last.conversation.recording.ids, instance.indices
    return Case(recording=ids.key, task=ids.task, arguments=arguments, span=(own[0], own[-1] + 1), steps=own)


def _steps(explainer: Explainer, before: Sequence[str], tool: str) -> tuple[list[w.WorkflowStep], Checks]:
    """No steps where the calls teach nothing, or nothing that is safe to teach."""
    corpus = explainer.corpus
    earlier = [explainer.call(name) for name in before]
    needed = _checks(explainer, before, tool)
    if needed is None:
        return [], Checks()
    preparing, call = explainer.call(tool)
    if needed == Checks() and not before and _is_all_judgement(explainer, preparing):
        return [], needed
    notes, call = _named(explainer, call) if needed.consent else ([], call)
    judgement = [needed.judgement] if needed.judgement else []
    consent = [checks.consent_step(call, corpus.policy.consent)] if needed.consent else []
    own = [*needed.guards, *preparing, *notes, *judgement, *consent]
    if tool in corpus.handovers:
        own = [*needed.guards, *judgement, *preparing]
    # A side write waits for the main one's checks wherever it can, so that a no leaves nothing half done.
    read = {query.source for step in own for query in step.parts(q.Query)}
    last_needed = max((at for at, (_, step) in enumerate(earlier) if not step.writes or step.into in read), default=-1)
    steps = [step for each in earlier[: last_needed + 1] for step in _on_the_way(explainer, tool, *each, True)]
    steps += own
    steps += (step for each in earlier[last_needed + 1 :] for step in _on_the_way(explainer, tool, *each, not consent))
    return [*steps, call, *[w.End(ending="handed_over")] * (tool in corpus.handovers)], needed


def _on_the_way(
    explainer: Explainer, tool: str, preparing: list[w.WorkflowStep], call: w.UseTool, may_ask: bool
) -> Iterator[w.WorkflowStep]:
    yield from preparing
    yield from checks.for_side_write(explainer, call, may_ask) if call.writes else ()
    pairs = [(each.before[call.tool], each.last) for each in explainer.instances if call.tool in each.before]
    if not explainer.corpus.writes(tool):
        yield call
    elif call.writes or not any(feeds(*pair) for pair in pairs):
        yield call.but(why=f"Successful runs did this before {tool}, though it supplies no value.")
    else:
        yield call.but(why=f"Check the {thing(call.tool)} before changing anything.")


def _checks(explainer: Explainer, before: Sequence[str], tool: str) -> Checks | None:
    corpus = explainer.corpus
    if tool in corpus.handovers:
        passed_on = {use.conversation for use in corpus.uses[tool]}
        kept = (use for use in (corpus.uses[before[-1]] if before else ()) if use.conversation not in passed_on)
        return checks.for_handover(explainer, tool, [aligned(use, before[:-1]) for use in kept])
    if corpus.writes(tool):
        return checks.for_write(explainer, tool, list(guards.refusals(corpus, tool, before)))
    return Checks()


def _is_all_judgement(explainer: Explainer, preparing: Sequence[w.WorkflowStep]) -> bool:
    """Whether each argument is the agent's own composition, with no form by which to know a good one."""
    judged = {step.into for each in preparing for step in each.parts(w.Open)}
    return bool(judged) and all(
        slot.parameter.name in judged and not slot.parameter.pattern for slot in explainer.slots
    )


def _named(explainer: Explainer, call: w.UseTool) -> tuple[list[w.WorkflowStep], w.UseTool]:
    """What is read from a result gets a name, so that the user can be told it."""
    read = {name: value for name, value in call.arguments.items() if any(value.parts(q.Query))}
    names = {name: explainer.free_name(name) for name in read}
    notes: list[w.WorkflowStep] = [w.Note(into=names[name], value=value) for name, value in read.items()]
    return notes, call.but(arguments=call.arguments | {name: q.Variable(name=names[name]) for name in read})
