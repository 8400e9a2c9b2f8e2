"""From a model's sketch to drafts, and to the counterexamples from which it can mend them."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from trodden.core.evidence import Case, Draft, Explanation, TestResult
from trodden.core.trajectory import Trajectory
from trodden.core.workflow import Act, Open, Workflow
from trodden.induction.demonstration import Demonstration
from trodden.induction.holdout import split
from trodden.induction.models.app import App
from trodden.induction.models.cases import Trial, cases_of, trial, with_forms, without_idle_picks
from trodden.induction.models.compiling import Compiler
from trodden.induction.models.prose import guide_of
from trodden.induction.models.sketch import Sketch, StudiedSketch
from trodden.induction.models.sources import check_steps, check_values
from trodden.llm.describe import request_text, time_text

MOST_TASKS = 60  # that a sketch is tried on, of those held out and of the others
MOST_REMARKS = 3
FEWEST_HELD_OUT = 2  # a hint rests on two tests that it could have failed


@dataclass(frozen=True)
class Tried:
    drafts: tuple[Draft, ...]  # the program first, if there is one
    remarks: tuple[str, ...] = ()  # for the model, on tasks that it got wrong

    @property
    def fit(self) -> float:
        return self.drafts[0].explanations[0].fit


def held_out(tasks: Iterable[str]) -> list[str]:
    """Those of highest hash."""
    ordered = sorted(set(tasks))
    count = len(split([Case(recording=task, task=task) for task in ordered])[1])
    return ordered[len(ordered) - max(count, FEWEST_HELD_OUT * (len(ordered) >= 2 * FEWEST_HELD_OUT)) :]


class Lesson:
    """What a model is shown at one time, numbered from 1 with the failures last, and what is kept from it."""

    def __init__(self, examples: Sequence[Trajectory], counterexamples: Sequence[Trajectory], app: App) -> None:
        self.examples, self.counterexamples, self.app = examples, counterexamples, app
        self.shown = [*examples, *counterexamples]
        self.keys = [recording.ids.key for recording in self.shown]  # of all that the model has been told of
        self.seen = {recording.ids.task for recording in self.shown}  # and all that it was corrected by
        self._recordings = {recording.ids.key: recording for recording in app.recordings}

    def tried(self, written: Sketch, origin: str) -> Tried:
        """Raises ValueError with what the model should mend."""
        sketch, failed = StudiedSketch(**vars(written)), [recording.ids.key for recording in self.counterexamples]
        check_steps(sketch, self.examples)
        check_values(sketch, {value for key in self.keys for value in self.app.particular.get(key, ())})
        kinds = {line.do for line in sketch.steps}
        if "prose" in kinds:
            return Tried((self._guide(guide_of(sketch, self.shown, failed, self.app), origin),))
        try:
            tried = self._program(Compiler(sketch, self.app, self.shown, failed).workflow(), origin)
        except (ArithmeticError, AttributeError, LookupError, TypeError) as error:  # no search writes such a program
            raise ValueError(f"it cannot be run ({type(error).__name__}); check what each step is given") from error
        if kinds & {"decide", "check"} and any(line.step for line in sketch.steps):
            with suppress(ValueError):  # a guide must cite every call, and the program need not
                guide = self._guide(guide_of(sketch, self.shown, failed, self.app), origin)
                return Tried((*tried.drafts, guide), tried.remarks)
        return tried

    def _cases(self, workflow: Workflow) -> list[Case]:
        cases = sorted(cases_of(workflow, self.app.successes), key=lambda case: (case.task, case.recording))
        if not any(case.recording in self.keys for case in cases):
            raise ValueError("no recording has one of these requests; copy a request exactly, but for its variables")
        return cases

    def _program(self, workflow: Workflow, origin: str) -> Tried:
        app, cases = self.app, self._cases(workflow)
        own = [case for case in cases if case.recording in app.tasks]
        by_effect = bool(workflow.wordings) and not any(workflow.parts(Act)) and 2 * len(own) > len(cases)
        cases = own if by_effect else cases
        attempts: dict[str, list[Case]] = {}  # by task
        for case in cases:
            attempts.setdefault(app.tasks[case.recording].id if by_effect else case.task, []).append(case)
        unseen = {own[0].task: task for task, own in attempts.items() if self.seen.isdisjoint(c.task for c in own)}
        hidden = {unseen[task] for task in sorted(unseen)[::-1][: max(FEWEST_HELD_OUT, len(held_out(attempts)))]}
        known = [case for task, own in attempts.items() if task not in hidden for case in own]
        workflow = with_forms(workflow, [Demonstration(self._recordings[c.recording], [], c.arguments) for c in known])

        def run(workflow: Workflow, case: Case) -> Trial:
            task = app.tasks[case.recording] if by_effect else None
            recording = task.successes[0].recording if task and task.successes else self._recordings[case.recording]
            return trial(workflow, case, recording, task, app)

        ranked = sorted(attempts, key=lambda task: all(case.recording not in self.keys for case in attempts[task]))
        sides = [[task for task in ranked if (task in hidden) == side][:MOST_TASKS] for side in (False, True)]
        workflow = without_idle_picks(workflow, lambda each: [run(each, attempts[t][0]).result for t in sides[0]])
        learned, tested = ({task: run(workflow, attempts[task][0]) for task in side} for side in sides)
        self.seen |= {case.task for task in learned for case in attempts[task]}
        missed = [each for each in learned.values() if each.result in ("stopped", "wrong")]
        is_untried = all(each.result == "untested" for each in learned.values())
        remarks = tuple(map(self._remark, (list(learned.values())[:1] if is_untried else missed)[:MOST_REMARKS]))

        def answered(trials: dict[str, Trial]) -> tuple[Case, ...]:
            own = ((task, case, each) for task, each in trials.items() for case in attempts[task])
            return tuple(c.but(task=task, arguments=c.arguments | each.case.arguments) for task, c, each in own)

        failures = list(cases_of(workflow, app.failures)) if workflow.wordings and not any(workflow.parts(Open)) else []
        explanation = Explanation(workflow=workflow, fit=1 - len(missed) / len(learned))
        draft = Draft(explanations=(explanation,), sources=answered(learned), origin=origin)
        if not by_effect:
            return Tried((draft.but(held_out=answered(tested), counterexamples=tuple(failures)),), remarks)
        failures = [c for c in failures if c.recording in app.tasks and not app.tasks[c.recording].successes]
        draft = draft.but(
            sources=answered(learned | tested),
            counterexamples=tuple(run(workflow, case).case for case in failures[:MOST_TASKS]),
            left_out=tuple(map(_test, tested.values())),
        )
        return Tried((draft,), remarks)

    def _remark(self, missed: Trial) -> str:
        key, shown = missed.case.recording, [recording.ids.key for recording in self.shown]
        self.keys += [key] * (key not in self.keys)
        recording = self._recordings[key]
        which = f"recording {shown.index(key) + 1}" if key in shown else "another recording"
        asked = " ".join(filter(None, [f'"{request_text(recording)[:500]}"', time_text(recording)]))
        return f"on {which} ({asked}) it is {missed.result}. {missed.detail} {missed.contrast}".strip()

    def _guide(self, workflow: Workflow, origin: str) -> Draft:
        """Without requests, it speaks of the recordings that take its last step."""
        assert workflow.guide
        if workflow.wordings:
            good, bad = self._cases(workflow), list(cases_of(workflow, self.app.failures))
        else:
            last, runs = workflow.guide.steps[-1].action, self.app.runs
            good, bad = (
                [Case(recording=r.ids.key, task=r.ids.task) for r in side if last in runs[r.ids.key].worked]
                for side in (self.app.successes, self.app.failures)
            )
        good, bad = (sorted((c.but(arguments={}) for c in side), key=lambda c: c.recording) for side in (good, bad))
        return Draft(
            explanations=(Explanation(workflow=workflow.but(parameters=()), fit=1),),
            sources=tuple(case for case in good if case.task in self.seen),
            counterexamples=tuple(case for case in bad if case.task in self.seen),
            held_out=tuple(case for case in (*good, *bad) if case.task not in self.seen),
            origin=origin,
        )


def _test(tried: Trial) -> TestResult:
    case, result = tried.case.recording, tried.result
    return TestResult(
        behaviour="", kind="held_out", change="another task", case=case, result=result, detail=tried.detail
    )
