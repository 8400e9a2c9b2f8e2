"""From an instruction to an outcome."""

from collections.abc import Sequence
from datetime import datetime

from trodden.core.workflow import Workflow
from trodden.matching import Unsure, choose
from trodden.runtime.acting import Confirm, hidden
from trodden.runtime.executor import Library, execute
from trodden.runtime.flow import Flow
from trodden.runtime.memory import WorkingMemory
from trodden.runtime.outcome import Outcome
from trodden.runtime.world import Failed, World
from trodden.safety.secrets import secrets_in


def attempt(
    instruction: str,
    workflows: Sequence[Workflow],
    world: World,
    library: Library | None = None,
    confirm: Confirm | None = None,
    now: datetime | None = None,
) -> Flow[Outcome]:
    """Runs the one workflow that the instruction asks for, or stops without acting."""
    try:
        page = yield from world.look()
    except Failed as failure:
        return _stopped(instruction, str(failure))
    chosen = choose(instruction, workflows, page)
    if isinstance(chosen, Unsure):
        return _stopped(instruction, chosen.reason)
    return (yield from execute(chosen.workflow, chosen.arguments, world, library, confirm, instruction, now))


def _stopped(instruction: str, reason: str) -> Outcome:
    instruction, reason = hidden([instruction, reason], secrets_in(instruction))
    return Outcome("stopped", reason, working_memory=WorkingMemory(goal=instruction, errors=[reason]))
