"""The one-pass inducer, after Agent Workflow Memory (arXiv:2409.07429): recordings in, common sub-routines out."""

from contextlib import suppress

from trodden.core.evidence import Draft
from trodden.induction.models.drafting import Lesson
from trodden.induction.models.sketch import GUIDE, Sketches
from trodden.llm import Model, NoAnswer, Prompt, Section
from trodden.llm.describe import action_text, observation_text, request_text

_INDUCE = f"""Find the routines that several of these recordings have in common, and write each as a workflow. \
A routine has at least two steps, and no two overlap.
{GUIDE}"""


def induce_in_one_pass(lesson: Lesson, model: Model) -> list[Draft]:
    sections = []
    for number, recording in enumerate(lesson.examples, 1):
        sections.append(Section(f"recording {number} request", request_text(recording)))
        for place, step in enumerate(recording.steps, 1):
            seen = observation_text(recording, place) if step.kind == "call" else ""
            sections.append(Section(f"recording {number} step {place}", f"{action_text(step)}\n{seen}".strip()))
        sections.append(Section(f"recording {number} answer", recording.answer or ""))
    sound: list[Draft] = []

    def check(reply: Sketches) -> None:
        """If the repairs run out, the sound workflows of the best reply are kept."""
        drafts, faults = [], []
        for sketch in reply.workflows:
            try:
                drafts.append(lesson.tried(sketch, "one-pass").draft)
            except ValueError as fault:
                faults.append(f"in {sketch.name}, {fault}")
        if len(drafts) >= len(sound) or not faults:
            sound[:] = drafts
        if faults:
            raise ValueError("; ".join(faults))

    with suppress(NoAnswer):
        model.ask(Prompt(_INDUCE, sections, "Write the workflows.", lesson.keys), Sketches, check)
    return sound
