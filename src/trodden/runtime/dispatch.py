"""From an instruction to an outcome."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime

from trodden.core.index import Index
from trodden.core.tree import Node
from trodden.core.workflow import Open, Workflow
from trodden.matching import Binding, Unsure, choose
from trodden.runtime.acting import Confirm
from trodden.runtime.executor import Library, execute
from trodden.runtime.flow import Flow, Slow
from trodden.runtime.memory import WorkingMemory
from trodden.runtime.outcome import Outcome
from trodden.runtime.world import Failed, World
from trodden.text.words import spelled

MOST_TIED = 3  # ways to answer one question, as agents have by different commands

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

    def run(binding: Binding) -> Flow[Outcome]:
        return execute(binding.workflow, binding.arguments, world, library, confirm, instruction, now)

    if isinstance(chosen, Binding):
        return (yield from run(chosen))
    outcomes = []
    for binding in chosen.tied if page is None and _only_look_up(chosen.tied) else ():
        outcomes.append((yield from run(binding)))
    actions = [action for each in outcomes for action in each.actions]
    is_agreed = {each.status for each in outcomes} == {"done"} and len({spelled(each.result) for each in outcomes}) == 1
    return replace(outcomes[0] if is_agreed else stopped(chosen.reason), actions=actions)


def _only_look_up(tied: Sequence[Binding]) -> bool:
    """Then all can be run, and where they give one answer it does not matter which was meant."""
    workflows = [each.workflow for each in tied]
    is_harmless = all(each.returns and not (each.writes or each.calls or any(each.parts(Open))) for each in workflows)
    return is_harmless and len(tied) <= MOST_TIED and len({each.app for each in workflows}) == 1


def stopped(reason: str) -> Outcome:
    """The instruction stays out of the working memory: with no workflow, nothing says which of its words are secret."""
    return Outcome("stopped", reason, working_memory=WorkingMemory(errors=[reason]))
