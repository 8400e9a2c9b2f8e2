"""From recordings on pages to drafts: one for each procedure, with its programs ranked by the failures too."""

from collections.abc import Iterator, Sequence

from trodden.core.evidence import Draft, Explanation
from trodden.core.settings.learning import InductionSettings
from trodden.core.trajectory import Trajectory
from trodden.core.workflow import Workflow
from trodden.induction import costs, holdout, thresholds
from trodden.induction.demonstration import Demonstration
from trodden.induction.description import described
from trodden.induction.idioms import idioms_without
from trodden.induction.pages.procedures import Procedure, former_wordings, procedures_of
from trodden.induction.pages.repairs import Repair, repaired, repairs_of
from trodden.induction.pages.templates import templates_of
from trodden.induction.pitfalls import pitfalls_of, repeats_failures, worded_as
from trodden.induction.searches import Searches
from trodden.safety.writes import writers_in


def page_drafts(
    app: str,
    successes: Sequence[Trajectory],
    failures: Sequence[Trajectory],
    settings: InductionSettings,
    searches: Searches,
) -> Iterator[Draft]:
    idioms = idioms_without(settings.without)
    good, bad = (
        [each.using(idioms) for each in map(Demonstration.of, side) if _is_seen(each)] for side in (successes, failures)
    )
    writers = writers_in([each.recording for each in (*good, *bad)], settings)

    def drafts_of(demonstrations: list[Demonstration]) -> Iterator[tuple[Draft, list[Repair]]]:
        procedures = procedures_of(Procedure(app, [], writers, searches), templates_of(demonstrations))
        for procedure in procedures:
            with searches.contained(procedure.demonstrations[0].recording):
                draft = _draft(procedure, bad)
                yield draft, repairs_of(draft, good, writers, tuple(former_wordings(procedure, procedures)))

    drafts = list(drafts_of(good))
    mending = {repair.demonstration.recording.ids.key for _, repairs in drafts for repair in repairs}
    if not mending:
        yield from (draft for draft, _ in drafts)
        return
    # A few recordings of a changed page would only blur the old ones, so they mend what is learned without them.
    for draft, repairs in drafts_of([each for each in good if each.recording.ids.key not in mending]):
        yield repaired(draft, repairs) if repairs else draft


def _is_seen(demonstration: Demonstration) -> bool:
    """A program with no tree leaves only bare keys and places, and what was typed there is unknown."""
    is_known = any(move.page or move.kind in ("call", "navigate", "type") for move in demonstration.moves)
    return is_known or bool(demonstration.last_page)


def _for_its_own_wordings(workflow: Workflow, procedure: Procedure) -> Workflow:
    """Another program may have joined the templates. This one takes no request of which it does no recording."""
    own = tuple(
        template.wording
        for template in procedure.templates
        if procedure.fit(workflow, template.demonstrations[: thresholds.MOST_REPLAYS])
    )
    return workflow.but(goal=own[0], wordings=own) if own else workflow


def _draft(procedure: Procedure, failed: Sequence[Demonstration]) -> Draft:
    everything = procedure.demonstrations
    failures = list(worded_as(procedure.ranked[0][0], failed))[: thresholds.MOST_REPLAYS]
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
        workflow = described(_for_its_own_wordings(workflow, procedure), everything).but(
            pitfalls=pitfalls_of(workflow, failures)
        )
        explanations.setdefault(workflow.behaviour, Explanation(workflow=workflow, fit=fit, saw_held_out=saw_held_out))
    best = list(explanations.values())[: thresholds.MOST_EXPLANATIONS]
    if all(each.saw_held_out for each in best):
        best.append(next(each for each in explanations.values() if not each.saw_held_out))
    sources, held_out = holdout.split([each.case for each in everything])
    counterexamples = tuple(each.case for each in failures)
    return Draft(explanations=tuple(best), sources=sources, held_out=held_out, counterexamples=counterexamples)
