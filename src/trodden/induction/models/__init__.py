"""Inducers that use a model. What they write is only a draft, like any other, until it has passed the gate."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from trodden.core.evidence import Draft
from trodden.core.settings import Settings
from trodden.core.settings.model import Inducer
from trodden.core.trajectory import Trajectory
from trodden.core.workflow import Workflow
from trodden.induction import thresholds
from trodden.induction.models.app import App
from trodden.induction.models.drafting import Lesson, held_out
from trodden.induction.models.one_pass import induce_in_one_pass
from trodden.induction.models.studying import study
from trodden.induction.sampling import shape_of
from trodden.llm import Model, NoRoom

_FAILURES_SHOWN = 2


def propose(
    app: str,
    successes: Sequence[Trajectory],
    failures: Sequence[Trajectory],
    drafts: Sequence[Draft],
    settings: Settings,
    model: Model,
    memory: Sequence[Workflow] = (),
    on_error: Callable[[str], None] | None = None,
) -> list[Draft]:
    """Further drafts for an app, whatever the order of its recordings. `drafts` are the model-free ones.

    A model that runs out of tokens is told to `on_error`, and asked no more; without one, that is raised.
    """
    model = model.named(model.settings.inducer_name)
    known = App(app, sorted(successes, key=_order), sorted(failures, key=_order), settings.induction)
    drafts = sorted((d for d in drafts if not d.is_guide), key=lambda draft: draft.explanations[0].workflow.behaviour)
    proposed: list[Draft] = []
    try:
        for inducer in dict.fromkeys(model.settings.inducers):
            proposed.extend(_lessons(inducer, known, drafts, model, memory))
    except NoRoom as error:
        if on_error is None:
            raise
        on_error(f"{error} The other drafts of {app} went on.")
    return proposed


def _lessons(
    inducer: Inducer, app: App, drafts: Sequence[Draft], model: Model, memory: Sequence[Workflow]
) -> Iterator[Draft]:
    """One group of like recordings at a time, first those that the search has not explained."""
    successes, failures = ([each for each in side if each.steps] for side in (app.successes, app.failures))
    explained = _covered([draft for draft in drafts if draft.explanations[0].fit >= thresholds.USUAL])
    shows_failures, left = inducer == "studying" and "failures" in model.settings.evidence, successes
    for _ in range(model.settings.studies):
        if not left:
            return
        group = _commonest(left, explained)
        examples = _examples(group, successes if inducer == "one-pass" else (), model.settings.recordings)
        unseen = {recording.ids.task for recording in group} - {recording.ids.task for recording in examples}
        wrong = [r for r in _nearest(failures, group[0]) if shows_failures and r.ids.task not in unseen]
        lesson = Lesson(examples, wrong[:_FAILURES_SHOWN], app)
        found = induce_in_one_pass(lesson, model) if inducer == "one-pass" else study(lesson, model, drafts, memory)
        # What a fruitful lesson left of its group may be another procedure; a fruitless one is not repeated.
        done = _covered(found) | {recording.ids.key for recording in (examples if _covered(found) else group)}
        left = [recording for recording in left if recording.ids.key not in done]
        yield from found


def _covered(drafts: Sequence[Draft]) -> set[str]:
    return {case.recording for draft in drafts for case in (*draft.sources, *draft.held_out) if not case.span}


def _order(recording: Trajectory) -> tuple[str, str]:
    return recording.ids.task, recording.ids.key


def _actions(recording: Trajectory) -> frozenset[str]:
    return frozenset(step.name or step.kind for step in recording.steps)


def _commonest(recordings: Sequence[Trajectory], explained: set[str]) -> list[Trajectory]:
    groups = defaultdict(list)
    for recording in recordings:
        groups[shape_of(recording)].append(recording)
    best = max(groups.values(), key=lambda group: (sum(r.ids.key not in explained for r in group), len(group)))
    return sorted(best, key=lambda recording: recording.ids.key in explained)


def _nearest(recordings: Sequence[Trajectory], to: Trajectory) -> list[Trajectory]:
    """Those that share an action with it, the most alike first."""
    own = _actions(to)
    alike = [recording for recording in recordings if _actions(recording) & own]
    return sorted(alike, key=lambda other: -len(_actions(other) & own) / len(_actions(other) | own))


def _examples(group: Sequence[Trajectory], others: Sequence[Trajectory], most: int) -> list[Trajectory]:
    """One recording a task, less the held-out tasks. A small group is filled up with the nearest others."""
    by_task: dict[str, Trajectory] = {}
    for recording in (*group, *_nearest(others, group[0])):
        by_task.setdefault(recording.ids.task, recording)
    hidden = held_out(recording.ids.task for recording in group)
    return [recording for task, recording in by_task.items() if task not in hidden][:most]
