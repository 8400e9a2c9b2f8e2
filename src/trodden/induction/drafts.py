"""From one app's recordings to its drafts."""

from collections.abc import Sequence

from trodden.core.evidence import Draft, Explanation
from trodden.core.settings.learning import InductionSettings
from trodden.core.trajectory import Trajectory
from trodden.core.workflow import UseTool
from trodden.induction import holdout
from trodden.induction.conversations import induce_conversations, is_conversation
from trodden.induction.dedup import deduplicate
from trodden.induction.demonstration import Demonstration
from trodden.induction.description import described
from trodden.induction.pitfalls import failures_of, pitfalls_of, repeats_failures
from trodden.induction.procedures import SLACK, Procedure, procedures_of
from trodden.induction.sharing import with_shared_parts
from trodden.induction.templates import templates_of
from trodden.safety.writes import writers_in
from trodden.text.wording import LONGEST_INSTRUCTION

MOST_EXPLANATIONS = 6
THIN = 12  # with fewer recordings than this, those that are held out would have taught something
LONGEST_RECORDING = 400  # steps


def induce(
    app: str, successes: Sequence[Trajectory], failures: Sequence[Trajectory], settings: InductionSettings
) -> list[Draft]:
    """The same recordings give the same drafts, in whatever order they come."""
    successes, failures = (
        sorted(side, key=lambda each: (each.ids.task, each.ids.key)) for side in (successes, failures)
    )
    talks = [[each for each in side if is_conversation(each)] for side in (successes, failures)]
    writers = writers_in([*successes, *failures], settings)
    good, bad = (_demonstrations(side) for side in (successes, failures))
    drafts = [_draft(procedure, bad) for procedure in procedures_of(app, templates_of(good), writers)]
    parts = induce_conversations(app, talks[0], talks[1], settings) if talks[0] else []
    return with_shared_parts(deduplicate(drafts)) + _not_covered(parts, drafts)


def _not_covered(parts: list[Draft], drafts: list[Draft]) -> list[Draft]:
    """A few conversations add nothing where more single requests show the same tools at work."""

    def tools(draft: Draft) -> set[str]:
        return {step.tool for step in draft.explanations[0].workflow.parts(UseTool)}

    kept = [p for p in parts if not any(tools(p) <= tools(d) and len(d.sources) > 2 * len(p.sources) for d in drafts)]
    while missing := [
        part
        for part in parts
        if part not in kept
        and any(part.explanations[0].workflow.behaviour in k.explanations[0].workflow.calls for k in kept)
    ]:
        kept += missing
    return kept


def _demonstrations(recordings: Sequence[Trajectory]) -> list[Demonstration]:
    single = [each for each in recordings if not is_conversation(each) and len(each.steps) <= LONGEST_RECORDING]
    found = [Demonstration.of(each) for each in single if 0 < len(each.instruction.strip()) <= LONGEST_INSTRUCTION]
    return [each for each in found if each.moves]


def _draft(procedure: Procedure, failed: Sequence[Demonstration]) -> Draft:
    everything = procedure.demonstrations
    failures = failures_of(procedure.ranked[0][0], failed)[:12]
    ranked = [(workflow, fit, False) for workflow, fit in procedure.ranked]
    if len(procedure.sources) < len(everything) < THIN:
        known = {workflow.behaviour for workflow, _ in procedure.ranked}
        fuller = [(w, fit, w.behaviour not in known) for w, fit in procedure.induced_from(everything)]
        ranked = fuller + [(w, procedure.merit(w, everything), False) for w, _ in procedure.ranked]
    good = max(fit for _, fit, _ in ranked) - SLACK
    ranked.sort(
        key=lambda each: (
            repeats_failures(each[0], failures * (each[1] >= good), procedure.writers) * 0.2 - min(each[1], good)
        )
    )
    explanations: dict[str, Explanation] = {}
    for workflow, fit, saw_held_out in ranked:
        workflow = described(workflow, everything).but(pitfalls=pitfalls_of(workflow, failures))
        explanations.setdefault(workflow.behaviour, Explanation(workflow=workflow, fit=fit, saw_held_out=saw_held_out))
    best = list(explanations.values())[:MOST_EXPLANATIONS]
    if all(each.saw_held_out for each in best):
        best.append(next(each for each in explanations.values() if not each.saw_held_out))
    sources, held_out = holdout.split([each.case for each in everything])
    counterexamples = tuple(each.case for each in failures)
    return Draft(explanations=tuple(best), sources=sources, held_out=held_out, counterexamples=counterexamples)
