"""The one-pass inducer, after Agent Workflow Memory (arXiv:2409.07429): recordings in, common sub-routines out."""

from trodden.core.evidence import Draft
from trodden.induction.models.drafting import Lesson, Tried
from trodden.induction.models.sketch import GUIDE, Sketches
from trodden.llm import Model, NoAnswer, NoRoom, Prompt, Section
from trodden.llm.describe import action_text, observation_text, request_text, time_text

_INDUCE = f"""Find the routines that several of these recordings have in common, and write each as a workflow. \
No two overlap.
{GUIDE}"""


def induce_in_one_pass(lesson: Lesson, model: Model) -> list[Draft]:
    sections = [Section("tools", lesson.app.manual)]
    for number, recording in enumerate(lesson.examples, 1):
        sections.append(Section(f"recording {number} time", time_text(recording)))
        sections.append(Section(f"recording {number} request", request_text(recording)))
        for place, step in enumerate(recording.steps, 1):
            seen = observation_text(recording, place) if step.kind == "call" else ""
            sections.append(Section(f"recording {number} step {place}", f"{action_text(step)}\n{seen}".strip()))
        sections.append(Section(f"recording {number} answer", recording.answer or ""))
    best: dict[tuple[str, str], Tried] = {}  # of each workflow's tries, in case the repairs run out

    def check(reply: Sketches) -> None:
        faults: list[str] = []
        for sketch in reply.workflows:
            try:
                tried = lesson.tried(sketch, "one-pass")
            except ValueError as fault:
                faults.append(f"in {sketch.name}, {fault}")
                continue
            faults += (f"{sketch.name}: {remark}" for remark in tried.remarks)
            best[sketch.name, sketch.goal] = max(
                tried, best.get((sketch.name, sketch.goal), tried), key=lambda t: t.fit
            )
        if faults:
            raise ValueError("\n".join(faults))

    try:
        model.ask(Prompt(_INDUCE, sections, "Write the workflows.", lesson.keys), Sketches, check)
    except NoAnswer as error:
        if isinstance(error, NoRoom) and not best:
            raise
    return [draft for tried in best.values() for draft in tried.drafts]
