"""The memory as an agent gets it for one task."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from trodden.core.evidence import Level, at_least
from trodden.core.trajectory import Trajectory
from trodden.core.tree import Node
from trodden.core.workflow import Workflow
from trodden.llm.describe import action_text, observation_text
from trodden.llm.tokens import count
from trodden.matching import Binding, Unsure
from trodden.serving.asking import Adviser
from trodden.serving.memory import Memory, registry_of
from trodden.serving.running import choice
from trodden.text.words import stems

FORMS = ("none", "text", "actions", "both")
Chooser = Callable[[Adviser, str, Node | None], Binding | Unsure]
OFFERED = 3  # workflows or recordings, at most


@dataclass(frozen=True)
class Advice:
    text: str = ""
    workflows: tuple[Workflow, ...] = ()  # offered as actions
    library: Mapping[str, Workflow] = field(default_factory=dict)  # what those call, by behaviour
    first: Chooser | None = None  # the workflow that it finds for the instruction runs before the agent's first turn


def from_memory(
    memory: Memory,
    instruction: str,
    app: str | None = None,
    form: str = "both",
    min_level: Level = "callable",
    first: bool = False,
    budget: int = 2000,
) -> Advice:
    """`form` is one of FORMS, and `budget` the tokens that the text may take."""
    registry = registry_of(memory)
    if not (len(registry.places("hint", app)) or registry.guides.rows):
        return Advice()
    text = memory.prompt(instruction, app, OFFERED, budget) if form in ("text", "both") else ""
    matches = memory.search(instruction, app, OFFERED) if form in ("actions", "both") else ()
    workflows = tuple(match.workflow for match in matches if at_least(match.level, min_level))
    chooser = partial(choice, registry, app, min_level) if first and form in ("actions", "both") else None
    return Advice(text, workflows, registry, chooser)


def from_recordings(recordings: Sequence[Trajectory], instruction: str, budget: int = 2000) -> Advice:
    """The baseline: the successes whose requests are most alike, as they were recorded."""
    wanted = stems(instruction)

    def likeness(recording: Trajectory) -> float:
        own = stems(recording.instruction)
        return len(own & wanted) / (len(own | wanted) or 1)

    blocks = ["Earlier tasks that succeeded, with other values:"]
    for recording in sorted(filter(likeness, recordings), key=likeness, reverse=True):
        if count("\n".join([*blocks, block := _told(recording)])) <= budget:
            blocks.append(block)
        if len(blocks) > OFFERED:
            break
    return Advice("\n".join(blocks) if blocks[1:] else "")


def _told(recording: Trajectory) -> str:
    lines = [f"Request: {recording.instruction}"]
    for number, step in enumerate(recording.steps, 1):
        lines.append(action_text(step) + (f" -> {observation_text(recording, number)}" if step.kind == "call" else ""))
    return "\n".join([*lines, f"Answer: {recording.answer or ''}"])
