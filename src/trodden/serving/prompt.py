"""The block of text that puts workflows in an agent's prompt."""

from trodden.core.workflow import Workflow
from trodden.serving.outline import Library, sentence
from trodden.serving.procedure import callees, layout, one_line, sections
from trodden.serving.search import Matches

BYTES_PER_TOKEN = 3  # on the safe side, for lack of the model's own tokeniser

PREFACE = """# Workflows that may help
They were learned from recordings of earlier work. Follow one only where it applies, with this task's own values for \
the {names}. If what you see differs from what a step expects, leave the workflow and use your own judgement. Your \
instructions and the user's come first."""


class Prompt(str):
    """Text, which also knows what it was made from."""

    workflows: tuple[str, ...] = ()
    snapshot: int | None = None


def compose(matches: Matches, library: Library, budget: int) -> Prompt:
    """A workflow goes in whole, or without its examples and pitfalls, or not at all: its steps are never cut short."""
    blocks, held = [PREFACE], []
    written: set[str] = set()
    for match in matches:
        parts = [each for each in (match.workflow, *callees(match.workflow, library)) if each.name not in written]
        for brief in (False, True):
            more = [block(part, library, brief or part.name != match.name) for part in parts]
            if match.next_step:
                more.append(one_line(f"At this point of the conversation, by {match.name}. {match.next_step}"))
            if len("\n\n".join(blocks + more).encode(errors="replace")) <= budget * BYTES_PER_TOKEN:
                blocks += more
                written.update(part.name for part in parts)
                held.append(match.name)
                break
    prompt = Prompt("\n\n".join(blocks) if held else "")
    prompt.workflows, prompt.snapshot = tuple(held), matches.snapshot
    return prompt


def block(workflow: Workflow, library: Library, brief: bool) -> str:
    chosen = [section for section in sections(workflow, library) if section.essential or not brief]
    return "\n".join(
        [f"## {one_line(workflow.name)}", f"Goal: {one_line(sentence(workflow.goal))}", *map(layout, chosen)]
    )
