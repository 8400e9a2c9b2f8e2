"""The one executor. It does what a workflow says, or stops before the next action and says why."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urljoin, urlsplit

from trodden.core import query as q
from trodden.core import workflow as w
from trodden.core.evaluate import Ambiguous, Located, Scope, Unresolved, located, plain
from trodden.core.phrases import is_about_a_window, phrase
from trodden.core.signs import Signs
from trodden.runtime import paging
from trodden.runtime.acting import Confirm, Hands, NotYet
from trodden.runtime.arguments import checked
from trodden.runtime.causes import Unchanged, cause_of, is_old_news, is_refusal
from trodden.runtime.flow import Flow, Pause, Rest
from trodden.runtime.narration import narrate
from trodden.runtime.outcome import Outcome, Question
from trodden.runtime.uncovering import require_all_results, uncover
from trodden.runtime.world import Action, Failed, World
from trodden.safety.consent import is_yes
from trodden.safety.results import is_empty, unlike
from trodden.text.words import spelled

T = TypeVar("T")
Library = Mapping[str, w.Workflow]  # by behaviour
LONGEST_SEARCH = 200
LONGEST_REST = 10  # seconds
FADING = 0.5  # seconds in which a form that has been sent may still complain, as that its name is taken
LARGEST_FINDING = 600  # characters of a result that the working memory keeps


def execute(
    workflow: w.Workflow,
    arguments: Mapping[str, Any],
    world: World,
    library: Library | None = None,
    confirm: Confirm | None = None,
    instruction: str = "",
    now: datetime | None = None,
) -> Flow[Outcome]:
    """`now` is the time as the app's users have it; by default this machine's."""
    clock = (now or datetime.now()).replace(tzinfo=None).isoformat(" ", "seconds")
    return _Run(workflow, Hands(world, instruction, confirm), library or {}, clock).outcome(arguments)


class _Ended(Exception):
    def __init__(self, step: w.End) -> None:
        self.step = step


class _Run:
    def __init__(
        self, workflow: w.Workflow, hands: Hands, library: Library, now: str, caller: _Run | None = None
    ) -> None:
        self.now = now
        self.passed_over: q.Condition | None = None  # why the latest branch or loop did nothing
        self.workflow, self.hands, self.library, self.memory = workflow, hands, library, hands.memory
        self.name: str = caller.name if caller else workflow.name
        self.scope = Scope({}, secrets=[parameter.name for parameter in workflow.parameters if parameter.secret])
        self.searching = self.interrupted = False
        self.downloads: list[Path] = []
        self.any_of: q.Query | None = None  # in a loop over some of a query's matches, where others would do as well

    def outcome(self, arguments: Mapping[str, Any]) -> Flow[Outcome]:
        try:
            result = yield from self.run(arguments, outermost=True)
        except _Ended as ended:
            return self._outcome("done", ended.step.why, ending=ended.step.ending)
        except (Unresolved, Failed) as stop:
            reason = f"{(yield from self._cause(stop))} {stop}".lstrip()
            self.memory.errors.append(self.hands.hidden(reason))
            return self._outcome("stopped", reason, screenshot=(yield from self.hands.world.screenshot()))
        return self._outcome(
            "done", self._why_nothing(), result=plain(result), ending="completed", downloads=self.downloads
        )

    def run(self, arguments: Mapping[str, Any], outermost: bool = False) -> Flow[Any]:
        hide, workflow = self.hands.hidden, self.workflow
        self.hands.secrets += [spelled(arguments[name]) for name in self.scope.secrets if arguments.get(name)]
        if outermost:
            self.hands.may_write = any(each.writes for each in w.with_callees(workflow, self.library))
            self.memory.goal = hide(self.hands.instruction) or workflow.goal
        self.scope.variables = checked(workflow, arguments)
        self.scope.secrets |= {name for name, value in self.scope.variables.items() if hide(value) != value}
        if outermost:
            given = self.scope.variables.items()
            self.memory.constraints = [hide(f"{name}: {spelled(value)}") for name, value in given if value is not None]
            self.memory.plan = []
        self.scope.variables[q.NOW] = self.now
        live, shown = self.hands.world.live, self.scope.shown  # no one reads the plan of a replay
        self.memory.plan[:1] = [narrate(step, shown, self.library) if live else "" for step in workflow.steps]
        yield from self._go_to_start()
        try:
            for step in workflow.steps:
                self.memory.next_action = self.memory.plan[0]
                yield from self._step(step)
                if not isinstance(step, w.Call):
                    self.memory.completed.append(self.memory.plan.pop(0))
                self.memory.next_action = "".join(self.memory.plan[:1])
                if self.hands.actions and live:
                    self.hands.actions[-1]["working_memory"] = self.memory.model_dump()
        except _Ended as ended:
            if ended.step.ending != "completed":
                raise
        if outermost and self.scope.page:
            yield from self.hands.look()  # done only once the page has answered the last action
        for sign in workflow.done_when:
            yield from self._require(sign, "The steps were done, but there is no sign that they worked: expected that")
        if outermost and live and self.hands.page:
            yield from self._finish(any(action["writes"] for action in self.hands.actions))
        if not workflow.returns:
            return None
        result = yield from self._value(workflow.returns)
        if outermost and not workflow.writes and plain(result) is None:
            raise Unresolved(f"There is no answer: {phrase(workflow.returns, shown)} is empty.")
        return result

    def _finish(self, has_written: bool) -> Flow[None]:
        self.downloads = yield from self.hands.world.finish(has_written)
        self.hands.forget_page()
        if self.hands.actions and self.hands.actions[-1]["writes"]:
            self.scope.page = yield from self.hands.look()
            if is_old_news(self.workflow, self.scope, self.hands.page_before):
                raise Unchanged("The steps were done, but what should show that they worked was there before.")
        for pause in (0, FADING) if has_written else ():
            if pause:
                yield Rest(pause)
                self.hands.forget_page()
            page = yield from self.hands.look()
            if not (page and is_refusal(page, self.hands.page_before, self.workflow)):
                return
        if has_written:
            raise Failed("The steps were done, but the app did not take them.")

    def _cause(self, stop: Exception) -> Flow[str]:
        if not (self.hands.world.live and self.hands.page):
            return ""
        try:
            self.scope.page = yield from self.hands.look()
        except Failed:
            return ""
        status = yield from self.hands.world.error_status()
        return cause_of(stop, self.workflow, self.scope, self.hands.page_before, status)

    def _why_nothing(self) -> str:
        is_a_job = self.workflow.writes or not (self.workflow.returns or self.scope.page)
        if not is_a_job or any(action["writes"] for action in self.hands.actions):
            return ""
        if not self.passed_over:
            return f"Nothing needed doing: {self.hands.left_as_set} was set already." * bool(self.hands.left_as_set)
        return f"Nothing needed doing: {phrase(self.passed_over, self.scope.shown)}."

    def _outcome(self, status: Any, reason: str = "", **more: Any) -> Outcome:
        memory, actions = self.memory.model_copy(deep=self.hands.world.live), list(self.hands.actions)
        return Outcome(
            status, self.hands.hidden(reason), actions=actions, working_memory=memory, workflow=self.name, **more
        )

    def _steps(self, steps: Sequence[w.WorkflowStep]) -> Flow[None]:
        for step in steps:
            yield from self._step(step)

    def _step(self, step: w.WorkflowStep) -> Flow[None]:
        is_guarded = isinstance(step.when, q.Every) and is_about_a_window(step.when.conditions[0])
        for condition in step.when.conditions if isinstance(step.when, q.Every) and is_guarded else (step.when,):
            if condition:
                yield from self._require(condition, "The situation is not the recorded one: expected that")
        match step:
            case w.Act():
                yield from self._patiently(lambda: self._act(step))
            case w.UseTool():
                self._keep(step.into, located((yield from self._use(step)), step.parses))
            case w.Note():
                self._keep(step.into, (yield from self._value(step.value)))
            case w.If():
                holds = yield from self._ask_page(lambda: self.scope.holds(step.condition))
                if not (branch := step.then if holds else step.otherwise):
                    self.passed_over = step.condition if holds else q.Not(condition=step.condition)
                yield from self._steps(branch)
            case w.Each():
                yield from self._search(step, step.until) if step.until else self._each(step)
            case w.Until():
                yield from self._until(step)
            case w.Call():
                yield from self._call(step)
            case w.Ask() | w.Open():
                yield from self._question(step)
            case w.End():
                raise _Ended(step)
        if step.expect:
            yield from self._require(step.expect, "The step did not lead where it should: expected that")

    def _act(self, step: w.Act) -> Flow[None]:
        if step.target:
            yield from uncover(step.target, self.scope, self.hands)
            if self.hands.world.live and self.hands.may_write:
                require_all_results(step.target, self.scope)
        yield from self.hands.act(step, self.scope, self.searching, self.any_of)

    def _patiently(self, attempt: Callable[[], Flow[T]]) -> Flow[T]:
        """Runs `attempt` on the current page, with interruptions out of the way, until it works or time is up."""

        def fresh() -> Flow[T]:
            self.scope.page = yield from self.hands.look()
            for interruption in () if self.interrupted else self.workflow.interruptions:
                if self.scope.holds(interruption.condition):
                    before, self.interrupted, self.searching = self.searching, True, True
                    yield from self._steps(interruption.then)
                    self.searching, self.interrupted = before, False
                    self.scope.page = yield from self.hands.look()
            return (yield from attempt())

        while True:
            try:
                return (yield from self.hands.eventually(fresh))
            except Ambiguous as ambiguous:
                unset = [v.name for v in ambiguous.query.parts(q.Variable) if self.scope.variables.get(v.name) is None]
                if not unset:
                    raise
                text = f"{ambiguous} Please give the {unset[0].replace('_', ' ')}."
                self.scope.variables[unset[0]] = yield from self._pause(Question("ask", text, unset[0]))

    def _ask_page(self, question: Callable[[], T]) -> Flow[T]:
        def attempt() -> Flow[T]:
            return question()
            yield

        return self._patiently(attempt)

    def _value(self, value: q.Value) -> Flow[Any]:
        def attempt() -> Flow[Any]:
            for read in value.parts(q.Read):
                yield from uncover(read.query, self.scope, self.hands)
            return self.scope.held(value)

        return self._patiently(attempt)

    def _arguments(self, step: w.UseTool | w.Call) -> Flow[dict[str, Any]]:
        arguments = {}
        for name, value in step.arguments.items():
            if not (isinstance(value, q.Variable) and self.scope.variables.get(value.name, "") is None):
                arguments[name] = plain((yield from self._value(value)))
        return arguments

    def _require(self, condition: q.Condition, complaint: str) -> Flow[None]:
        def check() -> None:
            if not self.scope.holds(condition):
                changed = self.scope.change_of_form(condition.query) if isinstance(condition, q.Exists) else ""
                raise NotYet(f"{complaint} {phrase(condition, self.scope.shown)}{changed}.", condition)

        return self._ask_page(check)

    def _keep(self, name: str, value: Any) -> None:
        self.scope.variables[name] = value
        finding = self.hands.hidden(plain(value))
        text = spelled(finding)
        self.memory.important[name] = finding if len(text) <= LARGEST_FINDING else f"{text[:LARGEST_FINDING]}…"

    def _use(self, step: w.UseTool) -> Flow[Any]:
        def call(arguments: dict[str, Any]) -> Flow[Any]:
            result = yield from self.hands.perform(Action("call", step.tool, arguments, writes=step.writes))
            if step.signs:
                _check_signs(step, step.signs, arguments, plain(result))
            return result

        def is_enough(found: Any) -> bool:
            assert step.paging and step.paging.enough
            return Scope(self.scope.variables | {step.into: found}).holds(step.paging.enough)

        arguments = yield from self._arguments(step)
        return (
            yield from paging.whole(step.tool, step.paging, arguments, call, is_enough)
            if step.paging
            else call(arguments)
        )

    def _each(self, step: w.Each) -> Flow[None]:
        if isinstance(step.over, q.Read) and step.over.query.number:
            self.any_of = step.over.query.but(pick="any", number=None)
        items = yield from self._ask_page(lambda: self.scope.items(step.over))
        if not items and isinstance(step.over, q.Read):
            self.passed_over = q.Not(condition=q.Exists(query=step.over.query))
        gathered: list[Any] = []
        for item in items:
            yield from self._round(step, item, gathered)
        if step.into:
            self._keep(step.into, located(gathered))
        self.any_of = None

    def _round(self, step: w.Each, item: Any, gathered: list[Any]) -> Flow[None]:
        self.scope.variables[step.item] = item
        yield from self._steps(step.steps)
        if step.into and isinstance(last := step.steps[-1], w.UseTool):
            gathered.append({step.item: plain(item), last.into: plain(self.scope.variables[last.into])})

    def _search(self, step: w.Each, found: q.Condition) -> Flow[None]:
        """Items are looked up again after each try, since a try may uncover more of them."""
        tried: set[Any] = set()
        gathered: list[Any] = []
        before, self.searching, exact = self.searching, True, _exactly(found)
        while len(tried) < LONGEST_SEARCH and not (yield from self._ask_page(lambda: self._has_come(exact))):
            items = {_identity(item): item for item in self.scope.items(step.over)}
            if (untried := next((key for key in items if key not in tried), None)) is None:
                break
            tried.add(untried)
            yield from self._round(step, items[untried], gathered)
            if step.into:
                self._keep(step.into, located(gathered))
        self.searching = before
        yield from self._require(found, "Searched everywhere that the recordings did, and still expected that")

    def _until(self, step: w.Until) -> Flow[None]:
        before, self.searching = self.searching, True
        for tries in range(step.limit):
            if (yield from self._ask_page(lambda: self._has_come(step.condition, step.steps[0]))):
                break
            if step.waits and self.hands.world.live:
                yield Rest(min(0.05 * 1.5**tries, LONGEST_REST))
            page = self.scope.page
            yield from self._steps(step.steps)
            if page and self.hands.world.live and not step.waits:
                yield from self._ask_page(lambda: self._require_change(page, step.condition))  # noqa: B023
        self.searching = before
        yield from self._require(step.condition, f"After {step.limit} tries, still expected that")

    def _has_come(self, condition: q.Condition, otherwise: w.WorkflowStep | None = None) -> bool:
        """While neither the goal nor the way to it shows, the page may still be loading."""
        if any(query.source not in (q.PAGE, *self.scope.variables) for query in condition.parts(q.Query)):
            return False
        if self.scope.holds(condition):
            return True
        if isinstance(otherwise, w.Act) and otherwise.target and not self.scope.matches(otherwise.target)[1]:
            raise NotYet(
                f"There is nowhere further to look, and expected that {phrase(condition, self.scope.shown)}.", condition
            )
        return False

    def _require_change(self, page: Any, goal: q.Condition) -> None:
        """Going on before a slow page has answered would skip one."""
        if self.scope.page and _content(self.scope.page) == _content(page):
            raise NotYet(f"The page no longer changes, and expected that {phrase(goal, self.scope.shown)}.", goal)

    def _call(self, step: w.Call) -> Flow[None]:
        if step.workflow not in self.library:
            raise Unresolved("A workflow that this one calls is not served. Run the pipeline again.")
        arguments = yield from self._arguments(step)
        callee = _Run(self.library[step.workflow], self.hands, self.library, self.now, self)
        rest = self.memory.plan[1:]
        self._keep(step.into, (yield from callee.run(arguments)))
        self.memory.plan = rest if step in self.workflow.steps else [self.memory.next_action, *rest]

    def _question(self, step: w.Ask | w.Open) -> Flow[None]:
        text, rule = self._filled(step.question), step.rule if isinstance(step, w.Open) else ""
        answer = yield from self._pause(Question(step.do, text, step.into, rule))
        if step.into:
            self._keep(step.into, answer)
        elif not is_yes(answer, text):
            raise Unresolved(f"The answer was not yes: {text}")

    def _filled(self, text: str) -> str:
        known = {name: held for name, held in self.scope.variables.items() if held is not None}
        return re.sub(r"\{(\w+)\}", lambda slot: spelled(plain(known.get(slot[1], slot[0]))), text)

    def _pause(self, question: Question) -> Flow[Any]:
        answer = yield Pause(self._outcome("stopped", question.text, question=question))
        self.hands.forget_page()
        if answer is None:
            raise Unresolved(f"No answer was given: {question.text}")
        return answer

    def _go_to_start(self) -> Flow[None]:
        """Stays on the site that the page is on: the recorded host may have been another copy of the app."""
        start = self.workflow.start
        page = (yield from self.hands.look()) if start and self.hands.world.live else None
        if page is None or start is None:
            return
        here = page.nodes[0].attrs.get("url", "")
        recorded = urlsplit(start)
        if here.startswith("http"):
            if self.workflow.opens_a_page:
                return
            start = urljoin(here, recorded._replace(scheme="", netloc="").geturl())
        if urlsplit(here)[:4] != urlsplit(start)[:4]:
            yield from self.hands.perform(Action("navigate", "the recorded start", value=start, writes=False))


def _check_signs(step: w.UseTool, signs: Signs, arguments: dict[str, Any], result: Any) -> None:
    is_no_list = signs.shapes == ("list",) and result in (None, {}, "")
    if (reason := unlike(signs, arguments, result)) and (step.writes or is_no_list or not is_empty(result)):
        gave = spelled(result)[:LARGEST_FINDING]
        unsure = " It may have taken effect, so it was not repeated." if step.writes else ""
        raise Failed(f"There is no sign that {step.tool} worked: {reason}.{unsure} It gave: {gave}")


def _exactly(goal: q.Condition) -> q.Condition:
    """A name in another case will do only once no place is left where the very one might be."""
    if not isinstance(goal, q.Exists) or not (other := goal.query.otherwise):
        return goal
    respelled = [match.but(op="is") for match in other.where] == [match.but(op="is") for match in goal.query.where]
    return goal.but(query=goal.query.but(otherwise=other.otherwise)) if respelled else goal


def _identity(item: Any) -> Any:
    return item.node.full_text or item.node.ref if isinstance(item, Located) else spelled(item)


def _content(page: Any) -> list[tuple[str, str, str | None]]:
    return [(node.tag, node.text, node.attrs.get("value")) for node in page.nodes]
