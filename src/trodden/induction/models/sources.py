"""Holds a sketch against the evidence that it cites. A ValueError tells the model what to mend."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import get_args

from trodden.core.trajectory import Trajectory
from trodden.induction.models.sketch import Claim, Line, PageAction, Sketch, StudiedSketch
from trodden.llm.describe import observation_text, occurs, request_text
from trodden.safety.private import has_a_code, is_identifier, is_private
from trodden.text.mentions import mentions
from trodden.text.results import leaves, structured
from trodden.text.words import PSEUDONYM

Place = tuple[int, int]  # a recording and a step, from 1
_NAME = re.compile(r"[^\W\d_a-zа-я]\S*(?: [^\W\d_a-zа-я]\S*){1,3}")


def check_steps(sketch: Sketch, shown: Sequence[Trajectory]) -> None:
    """A step need cite none, since it is judged by its effect. But what it cites must show it."""
    for line in (line for line in sketch.steps if line.step):
        step = _cited(line, shown).steps[line.step - 1]
        if line.do in ("call", *get_args(PageAction)) and step.kind != "unknown":
            if step.kind != line.do or (line.do == "call" and step.name != line.on):
                raise ValueError(f"{_place(line)} is not the source of {line.do} {line.on}; give step 0 if none is")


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


def check_values(sketch: StudiedSketch, particular: Collection[str]) -> None:
    texts = [sketch.name, sketch.goal, sketch.returns, *sketch.requests]
    texts += [text for line in sketch.steps for text in (line.on, line.why, *line.values)]
    texts += [claim.text for claim in sketch.claims]
    text = re.sub(r"\{\w+\}|\bstep\d+", " ", "\n".join(texts))
    copied = PSEUDONYM.findall(text) or [value for value in sorted(particular) if mentions(text, value)]
    if copied:
        raise ValueError(f'"{copied[0]}" belongs to one task; put a variable in its place, or leave it out')


def particular_values(recordings: Sequence[Trajectory]) -> dict[str, set[str]]:
    """By its key, the values of each recording that belong to a task or a customer, and not to the app."""
    suspects, tasks = {recording.ids.key: _suspects(recording) for recording in recordings}, defaultdict(set)
    for recording in recordings:
        for _, value in suspects[recording.ids.key]:
            tasks[value].add(recording.ids.task)
    return {
        key: {value for field, value in own if is_private(value, len(tasks[value]), key=field)}
        for key, own in suspects.items()
    }


def _suspects(recording: Trajectory) -> set[tuple[str, str]]:
    """Inputs that the user gave, and whatever looks like a code, a name, a date or an amount; each with its field."""
    request = request_text(recording)
    given = {(k, str(v)) for step in recording.steps if step.kind != "press" for k, v in leaves(step.arguments)}
    seen = {(key, str(value)) for step in recording.steps for key, value in leaves(structured(step.result))}
    said = {("", word) for word in re.findall(r"[\w@.-]*\w", request)}
    asked = {(key, text) for key, text in given if len(text) > 1 and mentions(request, text)}
    every = given | seen | said
    return asked | {
        (key, text) for key, text in every if is_identifier(text) or _NAME.fullmatch(text) or has_a_code(text)
    }


def _cited(part: Line | Claim, shown: Sequence[Trajectory]) -> Trajectory:
    if not (1 <= part.recording <= len(shown) and 0 <= part.step <= len(shown[part.recording - 1].steps)):
        raise ValueError(f"there is no {_place(part)}")
    return shown[part.recording - 1]


def _place(part: Line | Claim) -> str:
    return f"step {part.step} of recording {part.recording}"
