"""What the pipeline asks about recordings that induction itself does not read."""

from trodden.core.hashing import digest
from trodden.core.trajectory import Trajectory
from trodden.core.workflow import Workflow
from trodden.text.results import leaves
from trodden.text.wording import LONGEST_INSTRUCTION, fill, tokens
from trodden.text.words import spelled

LONGEST_WORDING = 40  # tokens; the start of a long request tells its kind


def shape_of(recording: Trajectory) -> str:
    """What a recording did, coarsely: detours should not make a new shape. Recordings of pages are sampled by it."""
    tools = sorted({step.name for step in recording.steps if step.kind == "call" and not step.error})
    acted = [step for step in recording.steps if step.page and step.kind != "scroll"]
    if not acted or not (page := acted[-1].page):
        return digest(tools)
    last = page.find(acted[-1].target)
    mark = last and (last.tag, last.attrs.get("name") or last.attrs.get("class", "").partition(" ")[0])
    return digest(tools, mark, any(step.kind == "type" for step in acted))


def wording_of(recording: Trajectory) -> str:
    """The words of the request without its values, by which tool calls are sampled. Recordings of pages have none."""
    if recording.first_page or any(step.page for step in recording.steps):
        return ""
    request = " ".join(recording.instruction[:LONGEST_INSTRUCTION].casefold().split())
    given = (spelled(value).casefold() for step in recording.steps for _, value in leaves(step.arguments))
    passed = {value for value in given if value and value in request}
    values = {word for value in passed for word in value.split()}
    said = tokens(recording.instruction[:LONGEST_INSTRUCTION])[:LONGEST_WORDING]
    names = {token for token in said[1:] if token.text.istitle()}
    plain = [token.text.casefold() for token in said if token.kind == "word" and not (token.is_value or token in names)]
    return digest([word for word in plain if word not in values])


def supports(workflow: Workflow, instruction: str) -> bool:
    """Whether a successful recording with this instruction counts as support."""
    request = " ".join(instruction.split())
    return any(fill(wording, request) is not None for wording in workflow.wordings)
