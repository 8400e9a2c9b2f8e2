"""From one app's recordings to its drafts."""

from collections.abc import Callable, Iterable, MutableMapping, Sequence

from trodden.core.evidence import Draft
from trodden.core.settings.learning import InductionSettings
from trodden.core.trajectory import Trajectory
from trodden.core.workflow import UseTool
from trodden.induction import thresholds
from trodden.induction.app_model import AppModel
from trodden.induction.calls.drafting import call_drafts
from trodden.induction.conversations import induce_conversations, is_conversation
from trodden.induction.dedup import deduplicate
from trodden.induction.idioms import idioms_without
from trodden.induction.pages.drafting import page_drafts
from trodden.induction.searches import Searches
from trodden.induction.sharing import with_shared_parts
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

    searches = Searches(known, on_error)
    sides = [sorted(side, key=lambda each: (each.ids.task, each.ids.key)) for side in (successes, failures)]
    pages = [[each for each in side if _is_a_request(each) and _has_pages(each)] for side in sides]
    talks = [list(filter(is_conversation, side)) for side in sides]
    drafts = [
        *call_drafts(app, model_of(sides[0], sides[1], settings), idioms_without(settings.without), searches),
        *page_drafts(app, pages[0], pages[1], settings, searches),
    ]
    parts = induce_conversations(app, talks[0], talks[1], settings, searches)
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
    return any(step.kind != "call" for step in recording.steps) if recording.steps else bool(recording.last_page)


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
