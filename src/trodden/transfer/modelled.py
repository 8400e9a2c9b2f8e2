"""Tests of a workflow for tool calls, on the app model. Its evidence may be thin, so every task counts."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from trodden.core.catalogue import Result
from trodden.core.evidence import Draft, Level, TestResult
from trodden.core.settings.learning import InductionSettings
from trodden.core.trajectory import Trajectory
from trodden.core.workflow import Workflow
from trodden.induction import thresholds
from trodden.induction.app_model import AppModel
from trodden.induction.calls.rehearsal import rehearse
from trodden.induction.calls.tasks import Task, tasks_of
from trodden.induction.demonstration import Demonstration
from trodden.induction.drafts import model_of
from trodden.induction.replay import replay
from trodden.safety.writes import writers_in
from trodden.transfer.recorded import MOST_PERTURBED, perturbed_tests

MOST_TASKS = 60  # of each verdict, that one workflow is run on


class Modelled:
    def __init__(
        self,
        recordings: Mapping[str, Trajectory],
        failed: Sequence[str],
        settings: InductionSettings,
        readers: Sequence[str] = (),
    ) -> None:
        """`readers` are tools that other recordings have shown to read."""
        self.readers = readers
        self.recordings, self.failed, self.settings = recordings, set(failed), settings

    @cached_property
    def model(self) -> AppModel:
        good, bad = (
            [each for key, each in self.recordings.items() if (key in self.failed) == side] for side in (False, True)
        )
        return model_of(good, bad, self.settings, self.readers)

    @cached_property
    def tasks(self) -> dict[str, Task]:
        """By the key of any of its recordings."""
        found = tasks_of(self.model, "idle writes" not in self.settings.without)
        return {episode.recording.ids.key: task for task in found for episode in task.episodes}

    @cached_property
    def writers(self) -> frozenset[str]:
        return writers_in(self.recordings.values(), self.settings)

    def judged(
        self, workflow: Workflow, arguments: Mapping[str, Any], recording: Trajectory, library: Mapping[str, Workflow]
    ) -> Result:
        """By its effect where the model has the recording's task, and else by the recording's own steps."""
        if (task := self.tasks.get(recording.ids.key)) is None:
            return replay(workflow, Demonstration.of(recording).given(dict(arguments)), self.writers, library).result
        result = rehearse(workflow, task, arguments, self.model, library=library).result
        return "stopped" if result == "untested" else result

    def tests(self, draft: Draft, workflow: Workflow, library: Mapping[str, Workflow]) -> Iterator[TestResult]:
        behaviour, copied = workflow.behaviour, 0
        yield from (test.but(behaviour=behaviour) for test in draft.left_out or ())
        for kind, cases in (("source", draft.sources), ("failure", draft.counterexamples)):
            for case in list({case.task: case for case in cases if case.recording in self.tasks}.values())[:MOST_TASKS]:
                done = rehearse(
                    workflow, self.tasks[case.recording], case.arguments, self.model, draft.detours, library
                )
                test = TestResult(
                    behaviour=behaviour,
                    kind=kind,
                    change="as recorded",
                    case=case.recording,
                    result=done.result,
                    detail=done.detail,
                )
                yield test
                acts = self.tasks[case.recording].effect or not workflow.writes
                if kind == "source" and done.result == "right" and acts and (copied := copied + 1) <= MOST_PERTURBED:
                    yield from perturbed_tests(workflow, done.recording, case, library, frozenset())


def level_of(tests: Sequence[TestResult], induced: bool = True) -> tuple[Level, str]:
    """A hint rests on three tasks or more, and on two tests that it could have failed, as a written one can any."""
    made = [test for test in tests if test.result != "untested"]
    own, held, failed = (
        Counter(test.result for test in made if test.kind == kind) for kind in ("source", "held_out", "failure")
    )
    tally = f"It reproduces {own['right']} of {own.total()} successful tasks"
    tally += f", and {held['right']} of {held.total()} when induced without that task" * bool(held)
    tally += (
        f". It avoids what went wrong in {failed['right']} of {failed.total()} tasks that only failed."
        if failed
        else "."
    )
    if untested := sum(test.kind == "source" and test.result == "untested" for test in tests):
        tally += f" The recordings show too little of the app to test it on {untested} more."
    passed, missed = (held if induced else own)["right"] + failed["right"], held["wrong"] + failed["wrong"]
    if not own["right"] or own["wrong"] + own["stopped"] > (1 - thresholds.USUAL) * (own.total() + untested):
        return "candidate", tally
    if own["wrong"] > max(1, (1 - thresholds.NEARLY_ALL) * (own.total() + untested)):  # one may be a reward's slip
        return "candidate", tally
    if own["right"] + failed["right"] < thresholds.WITNESSES:
        return "candidate", f"{tally} That is too little: a test takes {thresholds.WITNESSES} tasks. Add recordings."
    if passed < 2:
        return "candidate", f"{tally} It passed too few tests on tasks that it was not induced from. Add recordings."
    return "hint" if passed >= 2 * missed else "candidate", tally
