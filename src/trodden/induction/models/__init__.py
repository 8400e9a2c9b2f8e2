"""Inducers that use a model. What they write is only a draft, like any other, until it has passed the gate."""

from collections import defaultdict
from collections.abc import Sequence

from trodden.core.evidence import Case, Draft
from trodden.core.settings import Settings
from trodden.core.trajectory import Trajectory
from trodden.core.workflow import Workflow
from trodden.induction.holdout import split
from trodden.induction.models.drafting import Lesson
from trodden.induction.models.one_pass import induce_in_one_pass
from trodden.induction.models.studying import study
from trodden.induction.sampling import shape_of
from trodden.llm import Model

_FAILURES_SHOWN = 2


def propose(
    app: str,
    successes: Sequence[Trajectory],
    failures: Sequence[Trajectory],
    drafts: Sequence[Draft],
    settings: Settings,
    model: Model,
    memory: Sequence[Workflow] = (),
) -> list[Draft]:
    """Further drafts for an app, whatever the order of its recordings. `drafts` are the model-free ones."""
    model = model.named(model.settings.inducer_name)
    successes, failures = (sorted((r for r in some if r.steps), key=_order) for some in (successes, failures))
    drafts = sorted(drafts, key=lambda draft: draft.explanations[0].workflow.behaviour)
    proposed: list[Draft] = []
    for inducer in dict.fromkeys(model.settings.inducers):
        left = successes
        for _ in range(model.settings.studies):
            if not left:
                break
            group = _commonest(left)
            examples = _examples(group, successes if inducer == "one-pass" else (), model.settings.recordings)
            shows_failures = inducer == "studying" and "failures" in model.settings.evidence
            unseen = {recording.ids.task for recording in group} - {recording.ids.task for recording in examples}
            wrong = [r for r in _nearest(failures, group[0]) if shows_failures and r.ids.task not in unseen]
            lesson = Lesson(examples, wrong[:_FAILURES_SHOWN], successes, failures, settings.induction)
            found = induce_in_one_pass(lesson, model) if inducer == "one-pass" else study(lesson, model, drafts, memory)
            done = {case.recording for draft in found for case in (*draft.sources, *draft.held_out) if not case.span}
            # What a fruitful lesson left of its group may be another procedure; a fruitless one is not repeated.
            done |= {recording.ids.key for recording in (*examples, *(() if done else group))}
            left = [recording for recording in left if recording.ids.key not in done]
            proposed += found
    return proposed


def _order(recording: Trajectory) -> tuple[str, str]:
    return recording.ids.task, recording.ids.key


def _actions(recording: Trajectory) -> frozenset[str]:
    return frozenset(step.name or step.kind for step in recording.steps)


def _commonest(recordings: Sequence[Trajectory]) -> list[Trajectory]:
    groups = defaultdict(list)
    for recording in recordings:
        groups[shape_of(recording)].append(recording)
    return max(groups.values(), key=len)


def _nearest(recordings: Sequence[Trajectory], to: Trajectory) -> list[Trajectory]:
    """Those that share an action with it, the most alike first."""
    own = _actions(to)
    alike = [recording for recording in recordings if _actions(recording) & own]
    return sorted(alike, key=lambda other: -len(_actions(other) & own) / len(_actions(other) | own))


def _examples(group: Sequence[Trajectory], others: Sequence[Trajectory], most: int) -> list[Trajectory]:
    """One recording a task, less the held-out tasks. A small group is filled up with the nearest others."""
    _, held_out = split([Case(recording=recording.ids.key, task=recording.ids.task) for recording in group])
    by_task: dict[str, Trajectory] = {}
    for recording in (*group, *_nearest(others, group[0])):
        by_task.setdefault(recording.ids.task, recording)
    hidden = {case.task for case in held_out}
    return [recording for task, recording in by_task.items() if task not in hidden][:most]
