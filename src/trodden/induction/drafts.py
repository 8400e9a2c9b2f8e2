"""From one app's recordings to its drafts."""

from collections.abc import Callable, Iterable, MutableMapping, Sequence

from trodden.core.evidence import Draft, Explanation
from trodden.core.settings.learning import InductionSettings
from trodden.core.trajectory import Trajectory
from trodden.core.workflow import UseTool
from trodden.induction import costs, holdout, thresholds
from trodden.induction.app_model import AppModel
from trodden.induction.calls import call_drafts
from trodden.induction.conversations import induce_conversations, is_conversation
from trodden.induction.dedup import deduplicate
from trodden.induction.demonstration import Demonstration
from trodden.induction.description import described
from trodden.induction.idioms import idioms_without
from trodden.induction.pages.procedures import Procedure, procedures_of
from trodden.induction.pages.templates import templates_of
from trodden.induction.pitfalls import failures_of, pitfalls_of, repeats_failures
from trodden.induction.sharing import with_shared_parts
from trodden.induction.synthesis.idioms import Idioms
from trodden.safety.writes import writers_in
from trodden.text.wording import LONGEST_INSTRUCTION


def induce(
    app: str,
    successes: Sequence[Trajectory],
    failures: Sequence[Trajectory],
    settings: InductionSettings,
    known: MutableMapping[str, str] | None = None,
    on_error: Callable[[str], None] | None = None,
) -> list[Draft]:
    """The same recordings give the same drafts, in whatever order they come.

    `known` has the results of earlier searches, and gets the new ones. A procedure that crashes is told to `on_error`,
    and the others go on; without one, the error is raised.
    """

    def crashed(what: str, error: Exception) -> None:
        if on_error is None:
            raise error
        on_error(
            f"Induction of {what} in {app} failed with {type(error).__name__}. The app's other procedures went on."
        )

    idioms = idioms_without(settings.without)
    successes, failures = (
        sorted(side, key=lambda each: (each.ids.task, each.ids.key)) for side in (successes, failures)
    )
    model = model_of(successes, failures, settings)
    drafts = list(call_drafts(app, model, idioms, {} if known is None else known, crashed))
    good, bad = (_demonstrations(side, idioms) for side in (successes, failures))
    for procedure in procedures_of(
        app, templates_of(good), writers_in([each.recording for each in (*good, *bad)], settings)
    ):
        try:
            drafts.append(_draft(procedure, bad))
        except Exception as error:
            crashed(f"the procedure of the recording {procedure.demonstrations[0].recording.id}", error)
    talks = [[each for each in side if is_conversation(each)] for side in (successes, failures)]
    parts = induce_conversations(app, talks[0], talks[1], settings) if talks[0] else []
    return with_shared_parts(deduplicate(drafts)) + _not_covered(parts, drafts)


def model_of(
    successes: Sequence[Trajectory],
    failures: Sequence[Trajectory],
    settings: InductionSettings,
    readers: Iterable[str] = (),
) -> AppModel:
    """Of those recordings that are one request, answered with tools alone."""
    good, bad = (
        [each for each in side if _is_a_request(each) and not _has_pages(each)] for side in (successes, failures)
    )
    return AppModel(good, bad, settings, readers)


def _is_a_request(recording: Trajectory) -> bool:
    is_short = (
        len(recording.steps) <= thresholds.LONGEST_RECORDING and len(recording.instruction) <= LONGEST_INSTRUCTION
    )
    return is_short and bool(recording.instruction.strip()) and not is_conversation(recording)


def _has_pages(recording: Trajectory) -> bool:
    return any(step.kind != "call" for step in recording.steps)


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


def _demonstrations(recordings: Sequence[Trajectory], idioms: Idioms) -> list[Demonstration]:
    found = [Demonstration.of(each) for each in recordings if _is_a_request(each) and _has_pages(each)]
    return [each.using(idioms) for each in found if each.moves]


def _draft(procedure: Procedure, failed: Sequence[Demonstration]) -> Draft:
    everything = procedure.demonstrations
    failures = failures_of(procedure.ranked[0][0], failed)[: thresholds.MOST_REPLAYS]
    ranked = [(workflow, fit, False) for workflow, fit in procedure.ranked]
    if len(procedure.sources) < len(everything) < thresholds.MANY_RECORDINGS:
        known = {workflow.behaviour for workflow, _ in procedure.ranked}
        fuller = [(w, fit, w.behaviour not in known) for w, fit in procedure.induced_from(everything)]
        ranked = fuller + [(w, procedure.merit(w, everything), False) for w, _ in procedure.ranked]
    good = max(fit for _, fit, _ in ranked) - thresholds.SLACK
    ranked.sort(
        key=lambda each: (
            repeats_failures(each[0], failures * (each[1] >= good), procedure.writers) * costs.REPEATED_PAGE_FAILURE
            - min(each[1], good)
        )
    )
    explanations: dict[str, Explanation] = {}
    for workflow, fit, saw_held_out in ranked:
        workflow = described(workflow, everything).but(pitfalls=pitfalls_of(workflow, failures))
        explanations.setdefault(workflow.behaviour, Explanation(workflow=workflow, fit=fit, saw_held_out=saw_held_out))
    best = list(explanations.values())[: thresholds.MOST_EXPLANATIONS]
    if all(each.saw_held_out for each in best):
        best.append(next(each for each in explanations.values() if not each.saw_held_out))
    sources, held_out = holdout.split([each.case for each in everything])
    counterexamples = tuple(each.case for each in failures)
    return Draft(explanations=tuple(best), sources=sources, held_out=held_out, counterexamples=counterexamples)
