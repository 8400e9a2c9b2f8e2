"""What the studying inducer can open, and a note of what it has."""

from collections.abc import Callable, Sequence

from trodden.core.evidence import Draft
from trodden.core.phrases import phrase
from trodden.core.settings.model import ModelSettings
from trodden.core.trajectory import Trajectory
from trodden.core.workflow import Workflow, WorkflowStep
from trodden.induction.models.drafting import Lesson
from trodden.induction.models.sources import Place
from trodden.induction.models.video import stills, videos
from trodden.llm import Option, Section
from trodden.llm.describe import (
    action_text,
    frame_after,
    observation_text,
    page_after,
    page_text,
    request_text,
    time_text,
)
from trodden.llm.schemas import Schema, record
from trodden.runtime.narration import narrate

Opener = Callable[..., list[Section]]  # raises ValueError with what the model should know


class Dossier:
    def __init__(self, lesson: Lesson, drafts: Sequence[Draft], memory: Sequence[Workflow]) -> None:
        self._lesson, self._memory = lesson, memory
        self._drafts = [d for d in drafts if any(case.recording in lesson.keys for case in (*d.sources, *d.held_out))]
        self.opened: set[Place] = set()
        self.pictured: set[Place] = set()

    @property
    def contents(self) -> Section:
        lines = [
            f"recording {number}, {len(recording.steps)} steps{', failed' * (number > len(self._lesson.examples))}: "
            + request_text(recording)
            for number, recording in enumerate(self._lesson.shown, 1)
        ]
        return Section("recordings", "\n".join(lines))

    def openers(self, settings: ModelSettings) -> list[tuple[Option, Opener]]:
        """One for each kind of evidence that exists and is switched on."""
        shown, good = self._lesson.shown, len(self._lesson.examples)
        steps = [step for recording in shown for step in recording.steps]
        which: Schema = {"enum": list(range(1, len(shown) + 1))}
        one_step = record(recording=which, step={"type": "integer"})
        span = record(recording=which, start={"type": "number"}, end={"type": "number"})
        successful, failed = (record(recording={"enum": part}) for part in (which["enum"][:good], which["enum"][good:]))
        kinds: list[tuple[str, object, str, Schema, Opener]] = [
            ("actions", True, "List a recording's actions.", successful, self._actions),
            (
                "elements",
                any(step.page or step.kind == "call" for step in steps),
                "A step's result, or its page before and after.",
                one_step,
                self._elements,
            ),
            (
                "frames",
                settings.vision and any(step.frames for step in steps),
                "The screen before and after a step.",
                one_step,
                self._frames,
            ),
            ("video", settings.vision and any(map(videos, shown)), "Stills between two seconds.", span, self._video),
            ("failures", shown[good:], "List a failed recording's actions.", failed, self._actions),
            ("draft", self._drafts, "The workflows that a search found in these recordings.", record(), self._draft),
            ("memory", self._memory, "The workflows that are already known.", record(), self._known),
        ]
        return [
            (Option(f"open_{kind}", about, parameters), opener)
            for kind, exists, about, parameters, opener in kinds
            if exists and kind in settings.evidence
        ]

    def _actions(self, recording: int) -> list[Section]:
        opened = self._lesson.shown[recording - 1]
        lines = []
        for number, (step, second) in enumerate(zip(opened.steps, _seconds(opened), strict=True), 1):
            when = f" (at {second:.0f} s)" if second is not None and videos(opened) else ""
            lines.append(f"{number}. {action_text(step)}{when}{' (error)' * bool(step.error)}")
            self.opened.add((recording, number))
        lines += [f"answer: {opened.answer}"] if opened.answer else []
        lines += [f"time: {time_text(opened)}"] if opened.clock else []
        return [Section(f"recording {recording} actions", "\n".join(lines)), Section("policy", opened.system)]

    def _elements(self, recording: int, step: int) -> list[Section]:
        opened, title = self._step(recording, step)
        before, after = page_after(opened, step - 1), observation_text(opened, step)
        if not (before or after):
            raise ValueError(f"{title} has no element data")
        self.opened.add((recording, step))
        return [Section(f"{title} before", page_text(before) if before else ""), Section(f"{title} result", after)]

    def _frames(self, recording: int, step: int) -> list[Section]:
        opened, title = self._step(recording, step)
        frames = {"before": frame_after(opened, step - 1), "after": frame_after(opened, step)}
        if not any(frames.values()):
            raise ValueError(f"{title} has no frames")
        self._saw(recording, step)
        return [Section(f"{title} {side}", frame) for side, frame in frames.items() if frame]

    def _video(self, recording: int, start: float, end: float) -> list[Section]:
        opened = self._lesson.shown[recording - 1]
        if not (found := stills(opened, start, end)):
            raise ValueError(f"recording {recording} has no video")
        for step, second in enumerate(_seconds(opened), 1):
            if second is not None and start <= second <= end:
                self._saw(recording, step)
        return [Section(f"recording {recording} at {second:.1f} s", picture) for second, picture in found]

    def _draft(self) -> list[Section]:
        lesson, sources = self._lesson, {case.recording for draft in self._drafts for case in draft.sources}
        lesson.seen |= {each.ids.task for each in lesson.app.recordings if each.ids.key in sources}
        lesson.keys += sorted(sources.difference(lesson.keys))
        return [Section("draft", _brief(draft.explanations[0].workflow)) for draft in self._drafts]

    def _known(self) -> list[Section]:
        return [Section("known workflow", _brief(workflow)) for workflow in self._memory]

    def _saw(self, recording: int, step: int) -> None:
        self.opened.add((recording, step))
        self.pictured.add((recording, step))

    def _step(self, recording: int, step: int) -> tuple[Trajectory, str]:
        opened = self._lesson.shown[recording - 1]
        if not 1 <= step <= len(opened.steps):
            raise ValueError(f"recording {recording} has steps 1 to {len(opened.steps)}")
        return opened, f"recording {recording} step {step}"


def _seconds(recording: Trajectory) -> list[float | None]:
    began = recording.time
    return [(step.time - began).total_seconds() if step.time and began else None for step in recording.steps]


def _brief(workflow: Workflow) -> str:
    steps = [f"{number}. {_step_text(step)}" for number, step in enumerate(workflow.steps, 1)]
    returns = [f"returns {phrase(workflow.returns)}"] if workflow.returns else []
    return "\n".join([f"{workflow.name}: {workflow.goal}", *workflow.wordings, *steps, *returns])


def _step_text(step: WorkflowStep) -> str:
    inputs = [f"{name} = {phrase(value)}" for name, value in getattr(step, "arguments", {}).items()]
    return "; ".join([narrate(step, {}, {}), *inputs])
