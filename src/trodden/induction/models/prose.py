"""What a model says in words becomes a guide. Each sentence stands or falls with the recorded step that it cites."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import get_args

from trodden.core.guide import PREFIX, PROSE, Claim, Guide
from trodden.core.hashing import digest
from trodden.core.trajectory import Trajectory
from trodden.core.workflow import Workflow
from trodden.induction.models import sketch as written
from trodden.induction.models.app import App
from trodden.induction.models.compiling import head
from trodden.scanning.runs import Action


def guide_of(sketch: written.StudiedSketch, shown: Sequence[Trajectory], failed: Sequence[str], app: App) -> Workflow:
    """Raises ValueError with what the model should mend."""

    def action(cited: written.Line | written.Claim) -> Action | None:
        actions = app.runs[shown[cited.recording - 1].ids.key].actions if cited.step else ()
        return next((each for each in actions if each.position == cited.step - 1), None)

    def is_of_a_failure(claim: written.Claim) -> bool:
        return shown[claim.recording - 1].ids.key in failed

    cited = [(line.recording, line.step) for line in sketch.steps if line.step and line.do == "prose"]
    if any(one[0] == other[0] and one > other for one, other in pairwise(cited)):
        raise ValueError("the prose cites a recording's steps out of their order")
    said: list[tuple[Action, str]] = []
    for line in reversed(sketch.steps):  # words that cite no step lead up to the next one
        if own := action(line) or (said[0][0] if said else None):
            said.insert(0, (own, _sentence(line)))
    steps: list[Claim] = []
    for name, group in groupby(said, lambda pair: pair[0].name):
        actions, texts = zip(*group, strict=True)
        rules = (
            rule.text
            for rule in sketch.rules
            if getattr(action(rule), "name", "") == name and not is_of_a_failure(rule)
        )
        text = " ".join(f"{each.rstrip('.')}." for each in dict.fromkeys((*texts, *rules)) if each)
        text = text if (actions[0].tool or name) in text else f"{name}: {text}".rstrip(": ")
        after = tuple(claim.action for claim in steps[-1:])
        steps.append(Claim(text=_readable(text), action=name, after=after, writes=actions[0].writes))
    if not steps:
        raise ValueError("the prose cites no step of a recording")
    named = set(re.findall(r"[\w.]*\w", " ".join(claim.text for claim in steps))) - {each.tool for each, _ in said}
    if uncited := sorted(tool for tool in named & app.arguments.keys() if not tool.isalpha()):  # else it is just a word
        raise ValueError(f"the prose names {uncited[0]}, but cites no step that calls it")
    pitfalls = [
        Claim(text=_readable(rule.text), role="pitfall", action=own.name)
        for rule in sketch.rules
        if is_of_a_failure(rule) and (own := action(rule))
    ]
    workflow, talks = head(sketch, app.name), app.runs[shown[0].ids.key].talks
    key = PROSE + digest([claim.action for claim in steps], workflow.wordings)
    return workflow.but(name=PREFIX + workflow.name, guide=Guide(key=key, claims=(*steps, *pitfalls), talks=talks))


def _sentence(line: written.Line) -> str:
    if line.do in get_args(written.Words):
        return line.on
    if line.do in get_args(written.Control):
        return line.why
    return f"{line.do.capitalize()} {line.on}{': ' * bool(line.why)}{line.why}"


def _readable(text: str) -> str:
    """A guide's steps are numbered otherwise than the sketch's."""
    return re.sub(r"\{step\d+\.?([^{}]*)\}", lambda found: f"the {found[1] or 'result'}", text)
