"""From an instruction to an outcome."""

from collections.abc import Callable, Sequence
from datetime import datetime

from trodden.core.index import Index
from trodden.core.tree import Node
from trodden.core.workflow import Workflow
from trodden.matching import Binding, Unsure, choose
from trodden.runtime.acting import Confirm
from trodden.runtime.executor import Library, execute
from trodden.runtime.flow import Flow, Slow
from trodden.runtime.memory import WorkingMemory
from trodden.runtime.outcome import Outcome
from trodden.runtime.world import Failed, World

Chooser = Callable[[str, Sequence[Workflow], Node | Index | None], Binding | Unsure]


def attempt(
    instruction: str,
    workflows: Sequence[Workflow],
    world: World,
    library: Library | None = None,
    confirm: Confirm | None = None,
    now: datetime | None = None,
    chooser: Chooser = choose,
) -> Flow[Outcome]:
    """Runs the one workflow that the instruction asks for, or stops without acting."""
    try:
        page = yield from world.look()
    except Failed as failure:
        return stopped(str(failure))
    chosen = yield Slow(lambda: chooser(instruction, workflows, page))
    if isinstance(chosen, Unsure):
        return stopped(chosen.reason)
    return (yield from execute(chosen.workflow, chosen.arguments, world, library, confirm, instruction, now))


def stopped(reason: str) -> Outcome:
    """The instruction stays out of the working memory: with no workflow, nothing says which of its words are secret."""
    return Outcome("stopped", reason, working_memory=WorkingMemory(errors=[reason]))
