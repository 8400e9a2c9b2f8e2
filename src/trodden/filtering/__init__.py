"""Drops recordings that nothing can be learned from. Failures are kept: they show what goes wrong."""

from trodden.core.settings.reading import FilterSettings
from trodden.core.trajectory import Rejection, Step, Trajectory

VERSION = 1
_LONGEST_CYCLE = 4


def rejection(recording: Trajectory, settings: FilterSettings) -> Rejection | None:
    for reason, rule in (("empty", _empty), ("cut_off", _cut_off), ("looping", _looping)):
        if detail := rule(recording, settings):
            return Rejection(recording.id, reason, detail)
    return None


def _empty(recording: Trajectory, _: FilterSettings) -> str | None:
    # A request that was talked over and never acted on may be a refusal, which shows when not to act.
    if (
        not (recording.steps or (recording.answer and recording.last_page))
        and sum(turn.role == "user" for turn in recording.turns) < 2
    ):
        return "It has no tool call and no interface action."
    if not recording.instruction.strip():
        return "It has no instruction. Record the user's request too."
    return None


def _cut_off(recording: Trajectory, _: FilterSettings) -> str | None:
    """Some formats leave out results, so a call that the agent went on from was not cut off."""
    last = recording.steps[-1] if recording.steps and recording.reward is None and recording.answer is None else None
    if last and last.kind == "call" and not last.answered:
        return f"It has no outcome, and ends in a call of {last.name} with no result."
    return None


def _looping(recording: Trajectory, settings: FilterSettings) -> str | None:
    """The same actions with the same effect, round after round until the end. A loop that was left is a detour."""
    steps = recording.steps
    for length in range(1, _LONGEST_CYCLE + 1):
        span = length * (settings.max_repeats + 1)
        if span > len(steps):
            break
        tail = steps[-span:]
        if all(map(_same, tail, tail[length:])) and not _user_spoke(recording, len(steps) - span):
            cycle = ", ".join(step.name or step.kind for step in tail[-length:])
            return f"It ends by repeating {cycle} more than {settings.max_repeats} times, with nothing changing."
    return None


def _same(one: Step, other: Step) -> bool:
    if one.page is not None and one.page.partial:
        return False  # whether the page changed was not recorded
    return _effect(one) == _effect(other)


def _effect(step: Step) -> tuple[object, ...]:
    return step.kind, step.name, step.arguments, step.target, step.result, step.error, step.page


def _user_spoke(recording: Trajectory, since: int) -> bool:
    return any(turn.role == "user" and since < turn.position < len(recording.steps) for turn in recording.turns)
