"""What the pipeline asks about recordings that induction itself does not read."""

from trodden.core.hashing import digest
from trodden.core.trajectory import Trajectory
from trodden.core.workflow import Workflow
from trodden.text.wording import fill


def shape_of(recording: Trajectory) -> str:
    """Recordings of one shape are sampled together, so that a common procedure cannot crowd out a rare one.

    It is coarse on purpose: detours should not make a new shape.
    """
    tools = sorted({step.name for step in recording.steps if step.kind == "call" and not step.error})
    acted = [step for step in recording.steps if step.page and step.kind != "scroll"]
    if not acted or not (page := acted[-1].page):
        return digest(tools)
    last = page.find(acted[-1].target)
    mark = last and (last.tag, last.attrs.get("name") or last.attrs.get("class", "").partition(" ")[0])
    return digest(tools, mark, any(step.kind == "type" for step in acted))


def supports(workflow: Workflow, instruction: str) -> bool:
    """Whether a successful recording with this instruction counts as support."""
    request = " ".join(instruction.split())
    return any(fill(wording, request) is not None for wording in workflow.wordings)
