"""The agent: it looks, lets the model choose, and acts, until the task is done or has to stop."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from typing import Any, Literal
from urllib.parse import urljoin, urlsplit

from trodden.agent import options
from trodden.agent.advice import Advice
from trodden.agent.deciding import decide
from trodden.agent.journal import Journal
from trodden.agent.redaction import Redactor
from trodden.agent.watching import INPUTS, Watched
from trodden.core.settings import Settings
from trodden.core.trajectory import Tool, Trajectory, Turn
from trodden.core.workflow import Workflow
from trodden.llm import Choice, Model, NoAnswer, Option, Postponed, Prompt, Section
from trodden.llm.describe import element_text, value_text
from trodden.matching import Binding
from trodden.runtime import Action, Failed, Outcome, Question, Tools, WorkingMemory, World, drive, execute
from trodden.runtime.acting import Confirm
from trodden.runtime.interface import Interface
from trodden.serving.asking import Adviser
from trodden.serving.conversation.plan import writing_by

_ACT = """You carry out the user's request, step by step. Use only values that the request or an observation gives. \
Do no more than is asked, and keep to the policy. Where the memory fits the request, follow it."""
_CIRCLES = 3  # turns that are alike in every way


@dataclass(frozen=True)
class Attempt:
    outcome: Outcome
    recording: Trajectory  # not yet masked
    tokens: int  # stored replies included
    postponed: Postponed | None = None  # why the model could not go on, if it could not


@dataclass(frozen=True)
class Agent:
    model: Model
    settings: Settings
    confirm: Confirm | None = None  # may refuse a step that writes
    ask_user: Callable[[str], str] | None = None  # without it, a question for the user stops the task
    allowance: int | None = None  # tokens for one task, stored replies included; it ends with the turn that passes it
    now: datetime | None = None  # by default the real time
    policy: str = ""  # the app's rules, as a system message has them

    def do(
        self, instruction: str, world: World, advice: Advice | None = None, stopped: Outcome | None = None
    ) -> Attempt:
        """`stopped` is a workflow's run to take over from."""
        task, postponed = _Task(self, instruction, world, advice or Advice()), None
        try:
            task.work(stopped)
            end = _End("stopped", f"Not done after {self.model.settings.turns} turns. Raise model.turns.")
        except _End as ended:
            end = ended
        except (NoAnswer, Failed, Postponed) as error:
            end, postponed = _End("stopped", str(error)), error if isinstance(error, Postponed) else None
        outcome = task.outcome(end)
        return Attempt(outcome, task.recording(outcome), task.tokens, postponed)


@dataclass
class _End(Exception):
    status: Literal["done", "stopped"]
    reason: str = ""
    result: Any = None
    source: Outcome | None = None  # the workflow's run that ended the task


class _Task:
    def __init__(self, agent: Agent, instruction: str, world: World, advice: Advice) -> None:
        self.agent, self.instruction, self.advice = agent, instruction, advice
        self.world, self.redactor, self.began = (
            Watched(world),
            Redactor(agent.settings.privacy),
            agent.now or datetime.now().astimezone(),
        )
        self.journal = Journal(self.redactor.mask(instruction))
        self.policy = self.redactor.mask(agent.policy)
        self.turns = [Turn("user", instruction, 0)]
        self.actions: list[dict[str, Any]] = []
        self.not_again: list[tuple[str, Any]] = []  # writes that may already have taken effect
        self.refusal = ""  # of a write, by the caller; it is final
        self.replayed = False
        self._tokens_before = agent.model.usage.worth
        tools = world.tools if isinstance(world, Interface) else world
        functions = tools.functions if isinstance(tools, Tools) else {}
        self.tools = [options.for_tool(name, function) for name, function in functions.items()]
        self.moves: dict[str, tuple[Option, Callable[[dict[str, Any]], bool]]] = {}

    @property
    def tokens(self) -> int:
        return self.agent.model.usage.worth - self._tokens_before

    def work(self, stopped: Outcome | None) -> None:
        page = drive(self.world.look())
        if self.advice.first and stopped is None:
            if isinstance(chosen := self.advice.first(Adviser(self.agent.model), self.instruction, page), Binding):
                stopped = self._execute(chosen.workflow, chosen.arguments)
        if stopped is not None and (outcome := self._follow(f"workflow {stopped.workflow}", stopped)).status == "done":
            raise _End("done", outcome.reason, outcome.result, outcome)
        self._gather_moves(on_a_page=page is not None)
        history: list[Any] = []
        for _ in range(self.agent.model.settings.turns):
            if self.agent.allowance is not None and self.tokens >= self.agent.allowance:
                raise _End("stopped", f"The task's {self.agent.allowance:,} tokens are spent.")
            history.append(self._turn())
            if history[-_CIRCLES:].count(history[-1]) == _CIRCLES:
                raise _End("stopped", "The agent kept repeating itself.")

    def outcome(self, end: _End) -> Outcome:
        """A workflow that waits for an answer can still be resumed."""
        outcome = end.source or Outcome(end.status, ending="completed" if end.status == "done" else None)
        outcome.reason, outcome.result = self.redactor.mask(end.reason), end.result
        outcome.actions, outcome.working_memory = self.actions, self.journal.memory
        return outcome

    def recording(self, outcome: Outcome) -> Trajectory:
        steps, said = self.world.steps, outcome.reason if outcome.result is None else value_text(outcome.result)
        answer = said or "Done."
        try:
            last_page = drive(self.world.look())
        except Failed:
            last_page = None
        return Trajectory(
            id=f"agent-{uuid.uuid4().hex[:12]}",
            app="",
            instruction=self.instruction,
            steps=steps,
            answer=answer,
            time=self.began.astimezone(UTC),
            system=self.agent.policy,
            tools=[Tool(tool.name, tool.description, tool.parameters) for tool in self.tools],
            turns=[*self.turns, Turn("assistant", answer, len(steps))],
            first_page=steps[0].page if steps else last_page,
            last_page=last_page,
            replayed=self.replayed,
        )

    def _gather_moves(self, on_a_page: bool) -> None:
        moves: list[tuple[Option, Callable[[dict[str, Any]], bool]]] = []
        moves += [(options.for_workflow(w), partial(self._run, w)) for w in self.advice.workflows]
        moves += [(tool, partial(self._call, tool.name)) for tool in self.tools]
        moves += [(option, partial(self._touch, option.name)) for option in options.ON_A_PAGE if on_a_page]
        moves += [(options.ASK, self._ask)] if self.agent.ask_user else []
        moves += [(options.REMEMBER, self._remember), (options.FINISH, self._finish), (options.STOP, self._stop)]
        for option, move in moves:
            option = options.renamed(option, self.moves)
            self.moves[option.name] = option, move

    def _turn(self) -> tuple[list[Choice], list[str], str]:
        page = drive(self.world.look())
        if shown := self.redactor.mask_page(page) if page else "":
            self.journal.saw(shown)
        request = Section("request", self.journal.memory.goal, whole=True)
        sections = [
            Section("policy", self.policy),
            Section("memory", self.advice.text),
            request,
            *self.journal.sections,
            Section("page", shown),
        ]
        prompt = Prompt(_ACT, sections, "What next?", now=self.began)
        choices = self.agent.model.choose(prompt, [option for option, _ in self.moves.values()])
        self.journal.begin_turn()
        before, acted = len(self.journal.entries), False
        for choice in choices:
            move = self.moves[choice.name][1]
            if acted and move in (self._finish, self._stop):  # the model has not seen what came of its actions
                break
            acted = acted or move != self._remember
            if not move(choice.arguments):
                break
        return choices, [observation for _, observation in self.journal.entries[before:]], shown

    # The moves. Each says whether the rest of its turn may go on.

    def _finish(self, arguments: dict[str, Any]) -> bool:
        raise _End("done", result=self.redactor.unmask(arguments["result"]) or None)

    def _stop(self, arguments: dict[str, Any]) -> bool:
        raise _End("stopped", arguments["reason"])

    def _remember(self, arguments: dict[str, Any]) -> bool:
        self.journal.propose(arguments)
        return True

    def _ask(self, arguments: dict[str, Any]) -> bool:
        answer = self._hear(self.redactor.unmask(arguments["question"]))
        self.journal.worked("ask", f"ask: {arguments['question']}", self.redactor.mask(answer), writes=False)
        return False

    def _call(self, name: str, arguments: dict[str, Any]) -> bool:
        writing = writing_by(self.advice.workflows, self.agent.settings.induction)(name, arguments)
        action = Action("call", name, self.redactor.unmask(arguments), writes=writing)
        return self._perform(action, f"{name}({value_text(arguments)})", {"arguments": arguments})

    def _touch(self, kind: str, arguments: dict[str, Any]) -> bool:
        page, said = self.world.page, arguments.get(INPUTS.get(kind, ""))
        assert page is not None
        if kind == "navigate":
            here = page.attrs.get("url", "")
            if not _same_site(here, arguments["url"]):
                return self._fail(kind, f"navigate {said}", "That address is not of this site.")
            action = Action(kind, value=urljoin(here, self.redactor.unmask(said)))
        elif node := page.find(arguments["element"]):
            name = self.redactor.mask(element_text(node, node.full_text[:60]))
            action = Action(kind, name, target=node.ref, value=self.redactor.unmask(said), writes=kind != "hover")
        else:
            return self._fail(kind, kind, f"There is no element {arguments['element']} on the page.")
        worked = self._perform(action, " ".join(filter(None, [kind, said, action.name])), {"value": said})
        drive(self.world.look())
        return worked

    def _run(self, workflow: Workflow, arguments: dict[str, Any]) -> bool:
        outcome = self._execute(workflow, self.redactor.unmask(arguments))
        return self._follow(f"{workflow.name}({value_text(arguments)})", outcome).status == "done"

    def _execute(self, workflow: Workflow, arguments: dict[str, Any]) -> Outcome:
        return drive(
            execute(workflow, arguments, self.world, self.advice.library, self._permit, self.instruction, self.began)
        )

    def _follow(self, action: str, outcome: Outcome) -> Outcome:
        """Answers a workflow's questions, and takes on what it did and found."""
        try:
            while question := outcome.question:
                outcome = outcome.resume(self._answer(question, outcome))
        finally:
            actions, memory = self.redactor.mask([outcome.actions, outcome.working_memory.model_dump()])
            self.actions += actions
            told = self.redactor.mask({"reason": outcome.reason, "result": outcome.result})
            self.journal.ran(action, replace(outcome, working_memory=WorkingMemory(**memory), **told))
            self.journal.begin_turn()
        self.replayed |= outcome.status == "done"  # work that had to be taken over is new evidence
        if self.refusal:
            raise _End("stopped", self.refusal, source=outcome)
        if outcome.ending in ("refused", "handed_over"):
            raise _End("done", outcome.reason, source=outcome)
        if outcome.status == "stopped":
            self.not_again += [(a["name"], a["arguments"]) for a in actions if a["writes"] and a["kind"] == "call"]
        return outcome

    def _answer(self, question: Question, outcome: Outcome) -> Any:
        """A no to a check or to a request for consent ends the task, so that the agent cannot go round it."""
        if question.kind == "ask":
            if not self.agent.ask_user:
                raise _End("stopped", question.text, source=outcome)
            answer = self._hear(question.text)
        else:
            cover, page = self.redactor.mask, self.redactor.mask_page(self.world.page) if self.world.page else ""
            findings, asked = cover(outcome.working_memory.important), replace(question, text=cover(question.text))
            known = {"policy": self.policy, "request": self.journal.memory.goal, "findings": findings, "page": page}
            answer = self.redactor.unmask(decide(self.agent.model, asked, known, self.began))
            if answer is None:
                raise _End("stopped", f"The agent could not decide: {question.text}", source=outcome)
        if not question.into and answer.strip(" .").casefold() not in ("yes", "y"):
            raise _End("stopped", f"The answer was not yes: {question.text}")
        return answer if question.into else True

    def _hear(self, question: str) -> str:
        assert self.agent.ask_user
        answer, position = self.agent.ask_user(question), len(self.world.steps)
        self.turns += [Turn("assistant", question, position), Turn("user", answer, position)]
        return answer

    def _permit(self, action: Action) -> bool:
        if (action.name, self.redactor.mask(action.arguments)) in self.not_again:
            raise Failed(f"{action.name} may already have taken effect, so it is not repeated.")
        if self.agent.confirm and not self.agent.confirm(action):
            self.refusal = f"The caller did not confirm this step: {action.kind} {action.name}."
        return not self.refusal

    def _perform(self, action: Action, text: str, shown: dict[str, Any]) -> bool:
        entry = {"kind": action.kind, "name": action.name, "writes": action.writes, **shown}
        try:
            if action.writes and not self._permit(action):
                raise _End("stopped", self.refusal)
            self.actions.append(entry)
            result = drive(self.world.perform(action))
        except Failed as failure:
            if action.writes and action.kind == "call":
                self.not_again.append((action.name, shown["arguments"]))
            worked = self._fail(action.name, text, str(failure))
        else:
            self.journal.worked(action.name, text, self.redactor.mask(result), action.writes)
            worked = True
        entry["working_memory"] = self.journal.memory.model_dump()
        return worked

    def _fail(self, name: str, action: str, error: str) -> bool:
        self.journal.failed(name, action, self.redactor.mask(error))
        return False


def _same_site(here: str, address: str) -> bool:
    try:
        return here.startswith("http") and urlsplit(urljoin(here, address.replace("\\", "/")))[:2] == urlsplit(here)[:2]
    except ValueError:
        return False
