"""The agent's part in the transfer tests: it tries the workflows that only an agent can follow."""

from collections.abc import Iterable, Mapping

from pydantic import Field

from trodden.agent.advice import Advice
from trodden.agent.loop import Agent
from trodden.agent.policy import policy_of
from trodden.agent.redaction import Redactor
from trodden.core.evidence import Entry, TestResult
from trodden.core.hashing import digest
from trodden.core.settings import Settings
from trodden.core.trajectory import Trajectory
from trodden.llm import VERSION, Model, NoAnswer, Prompt, Reply, Section
from trodden.runtime import Outcome
from trodden.serving.procedure import callees, layout, sections
from trodden.text.wording import tokens
from trodden.transfer import Episode, Examined
from trodden.transfer.overlaps import without_overlaps
from trodden.transfer.paired import PairedTests

_REWORD = "Write the request again as another person might. Ask for exactly the same, and keep every value as it is."


class Request(Reply):
    request: str = Field(min_length=1)


def examine_with_agent(
    app: str,
    examined: Examined,
    settings: Settings,
    model: Model,
    known: Mapping[str, TestResult] | None = None,
    period: str = "",
    recordings: Iterable[Trajectory] = (),
) -> Examined:
    library = {entry.workflow.behaviour: entry.workflow for entry in examined.entries}
    agent = Agent(model, settings, confirm=lambda _: not settings.transfer.read_only, policy=policy_of(recordings))

    def solve(episode: Episode, entry: Entry | None) -> Outcome:
        """The workflow comes as text, which is how it would be served."""
        workflows = [entry.workflow, *callees(entry.workflow, library)] if entry else []
        text = "\n".join(
            line for w in workflows for line in (f"{w.name}: {w.goal}", *map(layout, sections(w, library)))
        )
        instruction = episode.instruction
        if model.settings.propose_tasks:
            instruction = reworded(instruction, model, Redactor(settings.privacy))
        attempt = agent.do(instruction, episode.world, Advice(text))
        if attempt.postponed:
            raise attempt.postponed
        return attempt.outcome

    version = digest(VERSION, model.settings.for_transfer, period, settings.transfer.read_only, agent.policy)
    amended = PairedTests(app, settings, solve, model.settings.pairs, version, known or {}).amend(examined)
    return Examined(without_overlaps(amended.entries), amended.trials, examined.held_out)


def reworded(instruction: str, model: Model, redactor: Redactor) -> str:
    """A task that the model proposes. It keeps the values, so the environment's own evaluator can still judge it."""
    covered = redactor.mask(instruction)
    values = [
        token.text for token in tokens(covered)[1:] if token.is_value or token.text.istitle() and token.text != "I"
    ]

    def keeps_the_values(reply: Request) -> None:
        if lost := [value for value in values if value not in reply.request]:
            raise ValueError(f"it leaves out {lost[0]}")

    try:
        reworded = model.ask(Prompt(_REWORD, [Section("request", covered)]), Request, keeps_the_values)
        return str(redactor.unmask(reworded.request))
    except NoAnswer:
        return instruction
