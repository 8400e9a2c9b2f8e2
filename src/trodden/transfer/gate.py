"""Gives each of an app's drafts its level."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from trodden.core.evidence import LEVELS, Draft, Entry, Explanation, Level, TestResult
from trodden.core.query import Given, Variable
from trodden.core.settings import Settings
from trodden.core.trajectory import Trajectory
from trodden.core.workflow import Act, Workflow, with_callees
from trodden.induction.sharing import SHARED
from trodden.induction.thresholds import WITNESSES
from trodden.transfer.choice import ChoiceTests
from trodden.transfer.live import Contest, Trials, faults
from trodden.transfer.modelled import Modelled, level_of
from trodden.transfer.overlaps import without_overlaps
from trodden.transfer.recorded import held_out_tests

WORTH_A_TRIAL = 0.3  # the least fit


@dataclass
class Examined:
    entries: list[Entry]
    trials: list[TestResult]  # the live ones, to be stored and given back as `known`
    held_out: dict[str, int] = field(default_factory=dict)  # right, stopped and wrong, for the memory as a whole


def examine(
    app: str,
    drafts: Sequence[Draft],
    recordings: Mapping[str, Trajectory],
    settings: Settings,
    known: Mapping[str, TestResult] | None = None,
    period: str = "",
    failed: Sequence[str] = (),
) -> Examined:
    """`period` changes when a retest is due. `failed` has the keys of the failures among the recordings."""
    library = {each.workflow.behaviour: each.workflow for draft in drafts for each in draft.explanations}
    contests = [Contest(draft, 0 if draft.explanations[0].fit >= WORTH_A_TRIAL else None) for draft in drafts]
    trials = Trials(app, settings, library, period)
    if settings.transfer.environment:
        trials.run(contests, {key: test for key, test in (known or {}).items() if test.result != "untested"})
    grader = _Grader(recordings, library, Modelled(recordings, failed, settings.induction), trials.outage)
    entries = [grader.entry(contest) for contest in contests if contest.draft.origin != SHARED]
    choice = ChoiceTests(recordings, partial(grader.modelled.judged, library=library))
    entries = choice.applied(without_overlaps(entries), settings)
    entries += [part for draft in drafts if draft.origin == SHARED and (part := _part(draft, entries, library))]
    live = [test for entry in entries if entry.origin != SHARED for test in entry.tests if test.kind == "live"]
    entries = _with_callees_levels(entries, library)
    return Examined(entries, live, choice.held_out(entries))


@dataclass
class _Grader:
    recordings: Mapping[str, Trajectory]
    library: Mapping[str, Workflow]
    modelled: Modelled
    outage: str

    def entry(self, contest: Contest) -> Entry:
        draft = contest.draft
        chosen = draft.explanations[contest.current or 0]
        if not contest.passed and chosen.saw_held_out:
            chosen = next(each for each in draft.explanations if not each.saw_held_out)
        workflow = chosen.workflow
        cases = () if chosen.saw_held_out else draft.held_out
        if draft.left_out is None:
            recorded = list(held_out_tests(workflow, cases, self.recordings, self.library, self.modelled.writers))
        else:
            recorded = list(self.modelled.tests(draft, workflow, self.library))
        tests = [*recorded, *contest.tests]
        if self.outage and not contest.passed and workflow.wordings:
            untested = {"kind": "live", "change": "new values", "case": "", "result": "untested", "detail": self.outage}
            tests.append(TestResult.model_validate({"behaviour": workflow.behaviour, **untested}))
        level, reason = self._level(contest, chosen, recorded)
        if self.outage and level != "callable":
            reason += f" The live environment could not be reached ({self.outage}), so that test will be tried again."
        keys = [tuple(dict.fromkeys(case.recording for case in side)) for side in (draft.sources, draft.held_out)]
        return Entry(
            workflow=workflow,
            level=level,
            reason=reason,
            support=len({*keys[0], *keys[1]}),
            sources=keys[0] + keys[1] if chosen.saw_held_out else keys[0],
            held_out=() if chosen.saw_held_out else keys[1],
            tests=tuple(tests),
            merged=draft.merged,
            origin=draft.origin,
        )

    def _level(self, contest: Contest, chosen: Explanation, recorded: list[TestResult]) -> tuple[Level, str]:
        live = contest.of(chosen.workflow)
        misled = next((test for test in recorded if test.kind == "perturbed" and test.result == "wrong"), None)
        if wrong := next((test for test in live if test.result == "wrong"), None):
            return "candidate", f"It went wrong in a live trial ({wrong.change})."
        if misled:
            return "candidate", f"It went wrong on a changed copy of a recording ({misled.change})."
        if contest.passed:
            fresh = Counter(test.result for test in contest.of(chosen.workflow, fresh=True))
            stops = f", stopped in {fresh['stopped']}," if fresh["stopped"] else ""
            return (
                "callable",
                f"Of {fresh.total()} fresh live trials, right in {fresh['right']}{stops} and wrong in none.",
            )
        if faults(live) >= 2 and not any(test.result == "right" for test in live):
            return "candidate", "It stopped in every live trial."
        if contest.draft.left_out is not None:
            return level_of(recorded, induced=not contest.draft.is_written)
        if unused := _unused(chosen.workflow):
            return "candidate", f"No step uses the request's {unused[0]}, so part of the job would be left undone."
        held = [test for test in recorded if test.kind == "held_out"]
        if not held and contest.draft.is_written:
            return "candidate", "No successful recording has one of its wordings, so it could not be tested. Add one."
        if not held:
            return "candidate", f"Too few like tasks to hold one out for a test: it takes {WITNESSES}. Add recordings."
        counts = Counter(test.result for test in held)
        tally = f"Reproduced {counts['right']} of {len(held)} held-out recordings"
        if counts["right"] * 2 < len(held) or counts["wrong"] * 2 > counts["right"] or chosen.fit < 0.5:
            return "candidate", tally + f", and {chosen.fit:.0%} of its sources" * bool(contest.draft.sources) + "."
        return "hint", f"{tally}, and went wrong on none of {len(recorded) - len(held)} changed copies."


def _unused(workflow: Workflow) -> list[str]:
    """Parameters of a workflow on pages, as when a recorder has missed what was typed into an editor."""
    used = {variable.name for variable in workflow.but(done_when=()).parts(Variable)}
    used |= {given.name for given in workflow.parts(Given)}
    return [each.name for each in workflow.parameters if each.name not in used] if any(workflow.parts(Act)) else []


def _part(draft: Draft, entries: list[Entry], library: Mapping[str, Workflow]) -> Entry | None:
    """A shared part runs whenever its callers are tested, so it has the level of the best of them."""
    workflow = draft.explanations[0].workflow
    callers = [entry for entry in entries if workflow in with_callees(entry.workflow, library)[1:]]
    if not callers:
        return None
    best = max(callers, key=lambda entry: (LEVELS.index(entry.level), entry.support))
    sources, held_out = (tuple(case.recording for case in side) for side in (draft.sources, draft.held_out))
    return Entry(
        workflow=workflow,
        level=best.level,
        reason=f"Tested within the workflows that call it. The best of them: {best.reason}",
        support=len({*sources, *held_out}),
        sources=sources,
        held_out=held_out,
        tests=tuple(test for test in best.tests if test.behaviour == best.workflow.behaviour),
        origin=SHARED,
    )


def _with_callees_levels(entries: list[Entry], library: Mapping[str, Workflow]) -> list[Entry]:
    """No workflow ranks above one that it calls."""
    levels = {entry.workflow.behaviour: entry.level for entry in entries}
    capped = []
    for entry in entries:
        called = {behaviour for each in with_callees(entry.workflow, library) for behaviour in each.calls}
        lowest = min((levels.get(behaviour, "candidate") for behaviour in called), key=LEVELS.index, default="callable")
        below = LEVELS.index(lowest) < LEVELS.index(entry.level)
        capped.append(
            entry.but(level=lowest, reason=f"{entry.reason} A workflow that it calls is a {lowest}.")
            if below
            else entry
        )
    return capped
