"""Compares served workflows with recordings that they were not induced from."""

from collections.abc import Mapping, Sequence

from trodden.core.query import Statement
from trodden.core.settings.learning import InductionSettings
from trodden.core.trajectory import Trajectory
from trodden.core.workflow import UseTool, Workflow
from trodden.induction.demonstration import request_of
from trodden.matching import Binding, choose
from trodden.transfer.modelled import Modelled


def agreement(
    workflows: Sequence[Workflow],
    recordings: Sequence[Trajectory],
    library: Mapping[str, Workflow],
    settings: InductionSettings | None = None,
) -> dict[str, tuple[int, int]]:
    """For each behaviour: of the successful recordings that ask for it, how many it reproduces, and how many ask."""
    behaviours = {id(workflow): workflow.behaviour for workflow in workflows}
    counts = dict.fromkeys(behaviours.values(), (0, 0))
    readers = [
        step.tool
        for each in (*workflows, *library.values())
        for step in each.parts(UseTool)
        if not step.writes and not any(step.parts(Statement))
    ]
    modelled = Modelled({each.ids.key: each for each in recordings}, (), settings or InductionSettings(), readers)
    for recording in recordings:
        chosen = choose(request_of(recording), workflows, recording.first_page)
        if isinstance(chosen, Binding) and chosen.exact and recording.steps:
            agreeing, asking = counts[behaviours[id(chosen.workflow)]]
            is_right = modelled.judged(chosen.workflow, chosen.arguments, recording, library) == "right"
            counts[behaviours[id(chosen.workflow)]] = agreeing + is_right, asking + 1
    return counts
