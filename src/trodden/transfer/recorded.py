"""Tests on recordings: those that were held out, their perturbed copies, and each night's new ones."""

from collections.abc import Iterator, Mapping, Sequence

from trodden.core.evidence import Case, TestResult
from trodden.core.trajectory import Trajectory
from trodden.core.workflow import Workflow, with_callees
from trodden.induction.demonstration import Demonstration
from trodden.induction.replay import Recorded, replay
from trodden.transfer.perturb import perturbed

MOST_PERTURBED = 3  # held-out cases of each workflow


def held_out_tests(
    workflow: Workflow,
    cases: Sequence[Case],
    recordings: Mapping[str, Trajectory],
    library: Mapping[str, Workflow],
    writers: frozenset[str],
) -> Iterator[TestResult]:
    behaviour, copied = workflow.behaviour, 0
    for case in cases:
        recording = recordings[case.recording]
        world = Recorded(Demonstration.of(recording, case))
        replayed = replay(workflow, world.demonstration, writers, library, case.steps, world)
        test = TestResult(
            behaviour=behaviour, kind="held_out", change="another task", case=case.recording, result="right"
        )
        yield test.but(result=replayed.result, detail=replayed.detail)
        if replayed.result == "right" and (copied := copied + 1) <= MOST_PERTURBED:
            yield from perturbed_tests(workflow, recording, case, library, writers)


def perturbed_tests(
    workflow: Workflow, recording: Trajectory, case: Case, library: Mapping[str, Workflow], writers: frozenset[str]
) -> Iterator[TestResult]:
    """On changed copies of a recording that the workflow reproduces."""
    world = Recorded(Demonstration.of(recording, case))
    replay(workflow, world.demonstration, writers, library, case.steps, world)
    used = [move.number for move in world.used if move.kind == "call" or move.at is not None]
    for copy in perturbed(recording, case, with_callees(workflow, library), used):
        changed = replay(workflow, Demonstration.of(copy.recording, copy.case), writers, library, case.steps)
        result, detail = changed.result, changed.detail
        if copy.must_stop:
            stopped = changed.outcome.status == "stopped"
            result, detail = ("right", changed.outcome.reason) if stopped else ("wrong", "It went on regardless.")
        yield TestResult(
            behaviour=workflow.behaviour,
            kind="perturbed",
            change=copy.change,
            case=case.recording,
            result=result,
            detail=detail,
        )
