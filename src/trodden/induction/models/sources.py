"""Holds a sketch against the evidence that it cites. A ValueError tells the model what to mend."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from trodden.core.trajectory import Trajectory
from trodden.induction.models.compiling import SLOT
from trodden.induction.models.sketch import Claim, Line, Sketch, StudiedSketch
from trodden.llm.describe import observation_text, occurs, request_text
from trodden.safety.private import has_a_code, is_identifier, is_private
from trodden.text.mentions import mentions
from trodden.text.results import leaves
from trodden.text.words import PSEUDONYM

Place = tuple[int, int]  # a recording and a step, from 1
_NAME = re.compile(r"[^\W\d_a-zа-я]\S*(?: [^\W\d_a-zа-я]\S*){1,3}")


def check_steps(sketch: Sketch, shown: Sequence[Trajectory]) -> None:
    for line in sketch.steps:
        recording = _cited(line, shown)
        step = recording.steps[line.step - 1] if line.step else None
        if line.do in ("find", "decide", "check", "ask") or (step and step.kind == "unknown"):
            continue
        if step is None or step.kind != line.do or (line.do == "call" and step.name != line.on):
            raise ValueError(f"{_place(line)} is not the source of {line.do} {line.on}")


def check_claims(
    sketch: StudiedSketch, shown: Sequence[Trajectory], opened: Collection[Place], pictured: Collection[Place]
) -> None:
    """Every source must have been opened, and must hold its quote unless it was seen in a picture."""
    cited: list[Line | Claim] = [*sketch.steps, *sketch.claims]
    for part in cited:
        if part.step and (part.recording, part.step) not in opened:
            raise ValueError(f"you cite {_place(part)} without having opened it")
    for claim in sketch.claims:
        recording = _cited(claim, shown)
        text = observation_text(recording, claim.step) if claim.step else request_text(recording) + recording.system
        if not occurs(claim.quote, text) and (claim.recording, claim.step) not in pictured:
            raise ValueError(f'"{claim.text}" has no source: {_place(claim)} does not hold the quote')


def check_values(sketch: Sketch, particular: Collection[str]) -> None:
    texts = [sketch.name, sketch.goal, sketch.returns, *sketch.requests]
    texts += [text for line in sketch.steps for text in (line.on, line.why, *line.values)]
    texts += [claim.text for claim in sketch.claims] if isinstance(sketch, StudiedSketch) else []
    text = SLOT.sub(" ", "\n".join(texts))
    copied = PSEUDONYM.findall(text) or [value for value in sorted(particular) if mentions(text, value)]
    if copied:
        raise ValueError(f'"{copied[0]}" belongs to one task; put a variable in its place, or leave it out')


def particular_values(shown: Sequence[Trajectory], recordings: Sequence[Trajectory]) -> set[str]:
    """The values in `shown` that belong to a task or a customer, and not to the app."""
    tasks = defaultdict(set)
    for recording in recordings:
        for value in _suspects(recording):
            tasks[value].add(recording.ids.task)
    half = len({recording.ids.task for recording in recordings}) / 2
    suspects = {value: len(tasks[value]) for recording in shown for value in _suspects(recording)}
    return {value for value, count in suspects.items() if count < half or is_private(value, count)}


def _suspects(recording: Trajectory) -> set[str]:
    """Inputs that the user gave, and whatever looks like a code, a name, a date or an amount."""
    request = request_text(recording)
    given = [value for step in recording.steps if step.kind != "press" for _, value in leaves(step.arguments)]
    seen = [value for step in recording.steps for _, value in leaves(step.result)]
    texts = {str(value) for value in (*given, *seen, *re.findall(r"[\w@.-]*\w", request)) if value is not None}
    asked = {str(value) for value in given if len(str(value)) > 1 and mentions(request, value)}
    return asked | {text for text in texts if is_identifier(text) or _NAME.fullmatch(text) or has_a_code(text)}


def _cited(part: Line | Claim, shown: Sequence[Trajectory]) -> Trajectory:
    if not (1 <= part.recording <= len(shown) and 0 <= part.step <= len(shown[part.recording - 1].steps)):
        raise ValueError(f"there is no {_place(part)}")
    return shown[part.recording - 1]


def _place(part: Line | Claim) -> str:
    return f"step {part.step} of recording {part.recording}"
