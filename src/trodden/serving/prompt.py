"""The block of text that puts the memory in an agent's prompt: what fits best first, and no more than helps."""

from collections.abc import Iterable, Sequence, Set

from trodden.core.guide import Claim
from trodden.core.workflow import Ask, Open, UseTool, Workflow
from trodden.matching import Binding, choose
from trodden.matching.ranking import NEAR
from trodden.serving import guides
from trodden.serving.outline import Library, Line, sentence
from trodden.serving.procedure import callees, layout, listed, one_line, prompted
from trodden.serving.registry import Registry
from trodden.serving.search import CERTAIN, Match, Matches, Request, Situation, matches

BYTES_PER_TOKEN = 3  # on the safe side, for lack of the model's own tokeniser
ENOUGH = 1500  # characters, after which only what the request plainly asks for goes in
MOST_PITFALLS = 3
MOST_LESSONS = 5

PREFACE = """# From recordings of earlier work
Follow this only where it fits the whole task, with the task's own values for the {names}. Where it does not, use your \
own judgement. Your instructions and the user's come first."""


class Prompt(str):
    """Text, which also knows what it was made from."""

    workflows: tuple[str, ...] = ()
    guides: tuple[str, ...] = ()
    snapshot: int | None = None


def prompt_for(
    registry: Registry,
    request: Request,
    app: str | None,
    count: int,
    budget: int,
    with_workflows: bool = True,
    with_guides: bool = True,
) -> Prompt:
    """Workflows, then the guides that add to them, then the lessons of the tools that those use."""
    draft = _Draft(registry, budget * BYTES_PER_TOKEN)
    found = matches(registry, request, app, count) if with_workflows else Matches((), registry.snapshot)
    for match in found:
        is_the_task = match.workflow.writes and not draft.is_answered
        is_runner_up = bool(draft.workflows) and not (match.next_step or is_the_task)
        if not (is_runner_up and isinstance(request, str) and found[0].score > CERTAIN):
            draft.add_workflow(match, needed=not is_runner_up)
    if isinstance(request, str) and draft.workflows and found[0].workflow.writes:
        if not isinstance(choose(request, [found[0].workflow]), Binding):
            draft.add_caution(found[0].name)
    if with_guides and count and registry.guides.rows:
        _advise(draft, Situation.of(request), app or next(iter(draft.apps), None), count)
    return draft.prompt()


def _advise(draft: "_Draft", situation: Situation, app: str | None, count: int) -> None:
    found = (each for turn in situation.turns for each in draft.registry.guides.fitting(turn, app, count))
    has_workflow, advised, prose = bool(draft.workflows), set[str](), list[tuple[Workflow, float]]()
    for entry, score in found:
        workflow = entry.workflow
        assert workflow.guide
        steps, is_elsewhere = workflow.guide.steps, draft.apps and workflow.app not in draft.apps
        if workflow.name in advised or len(advised) == count or is_elsewhere:
            continue
        if situation.called and not app and not _knows(draft.registry, workflow.app, situation.called):
            continue
        if workflow.guide.is_prose:
            prose.append((workflow, score))
            continue
        writes = (claim.action for claim in workflow.guide.claims if claim.writes)
        mains = {_tool(action) if has_workflow else action for action in writes} - {""}
        adds = not draft.actions or not mains <= draft.actions
        is_plain = score > CERTAIN or not draft.actions or (not advised and score > draft.bar)
        if adds and (is_plain or not draft.is_answered):
            draft.add_guide(workflow, needed=is_plain)
            draft.is_answered |= score > CERTAIN and bool(mains)
            advised.add(workflow.name)
        elif not (adds or advised) and {_tool(step.action) for step in steps} <= draft.actions:
            draft.add_pitfalls(workflow)
            advised.add(workflow.name)
    if prose:
        draft.add_prose(*prose[0])
    for own in draft.apps or ([app] if app and situation.failed else []):
        draft.add_lessons(own, situation.failed)


def _knows(registry: Registry, app: str, tools: Set[str]) -> bool:
    """The tools that a conversation uses tell its app better than its words do."""
    own = (entry.workflow.guide for entry in registry.guides.served(app))
    return not tools.isdisjoint(_tool(claim.action) for guide in own if guide for claim in guide.claims)


def _tool(action: str) -> str:
    """None for an action on a page."""
    tool = action.partition(": ")[0]
    return "" if " " in tool else tool


class _Draft:
    def __init__(self, registry: Registry, room: int) -> None:
        self.registry, self.room = registry, room
        self.blocks: list[str] = []
        self.workflows: list[str] = []
        self.guides: list[str] = []
        self.apps: dict[str, None] = {}
        self.actions: set[str] = set()  # that the blocks name
        self.is_answered = False  # by a sure guide, or a workflow that does more than look up what a conversation needs
        self._has_a_whole_program = False  # a workflow that answers, and leaves no judgement open
        self.bar = 0.0  # a first guide that fits better than this is needed beside the workflows
        self._written: set[str] = set()

    def prompt(self) -> Prompt:
        prompt = Prompt(self._text(self.blocks, bool(self.guides)) if self.blocks else "")
        prompt.workflows, prompt.guides = tuple(self.workflows), tuple(dict.fromkeys(self.guides))
        prompt.snapshot = self.registry.snapshot
        return prompt

    def add_workflow(self, match: Match, needed: bool) -> None:
        """It goes in whole, or without its pitfalls, or not at all: its steps are never cut short."""
        every = (match.workflow, *callees(match.workflow, self.registry))
        parts = [each for each in every if each.name not in self._written]
        due = [one_line(f"At this point of the conversation, by {match.name}. {match.next_step}")] * bool(
            match.next_step
        )
        for brief in (False, True):
            more = [block(part, self.registry, brief or part.name != match.name) for part in parts]
            if self._add([*more, *due], needed):
                self._written.update(part.name for part in parts)
                self.workflows.append(match.name)
                writes = any(part.writes for part in every)
                self.is_answered |= writes or not any(match.workflow.parts(Ask))
                self.bar = max(self.bar, match.score * (1 if writes else NEAR))  # a look-up may be half of the task
                self._has_a_whole_program |= self.is_answered and not any(any(part.parts(Open)) for part in every)
                self.apps[match.app] = None
                self.actions.update(["", *(step.tool for part in every for step in part.parts(UseTool))])
                return

    def add_caution(self, name: str) -> None:
        """Advice is offered on a fit of words, which the opposite request has too."""
        said = f"Take care: the request differs from those that {name} was recorded for."
        self._add(
            [f"{said} If it negates that, undoes it or adds a condition, do not follow those steps."], needed=True
        )

    def add_guide(self, workflow: Workflow, needed: bool) -> None:
        assert workflow.guide
        route = listed(guides.route(workflow.guide, counted=False), "  ", numbered=True)
        lines = [f"## Guide: {one_line(workflow.goal)}", *route, *_bullets(guides.remarks(workflow.guide))]
        if self._add(["\n".join(lines)], needed, workflow.name):
            self.apps[workflow.app] = None
            named = (*workflow.guide.steps, *workflow.guide.untaught)
            self.actions.update(name for claim in named for name in (claim.action, _tool(claim.action)))
            self.add_pitfalls(workflow)

    def add_prose(self, workflow: Workflow, score: float) -> None:
        """A model's words say how to choose, which counts do not, so they go in beside a route with the same steps."""
        assert workflow.guide
        is_plain = score > CERTAIN or not self.actions
        is_alike = {_tool(step.action) for step in workflow.guide.steps} <= self.actions
        is_elsewhere = self.apps and workflow.app not in self.apps
        if (is_plain or is_alike) and not (is_elsewhere or (is_alike and self._has_a_whole_program)):
            self.add_guide(workflow, needed=is_plain)

    def add_pitfalls(self, workflow: Workflow) -> None:
        assert workflow.guide
        title = [] if "\nPitfalls:\n" in self.blocks[-1] else ["Pitfalls:"]
        self._add_some(title, guides.pitfalls(workflow.guide)[:MOST_PITFALLS], workflow.name, joined=True)

    def add_lessons(self, app: str, failed: Sequence[str]) -> None:
        """Those of a call that has just failed come first, whatever the length."""
        if not (workflow := self.registry.guides.to_tools(app)) or not (guide := workflow.guide):
            return

        def is_urgent(claim: Claim) -> bool:
            return _tool(claim.action) in failed and claim.kind in ("mended", "values", "form")

        own = sorted(guides.lessons(guide, self.actions | {*failed}), key=lambda claim: not is_urgent(claim))
        own = [claim for claim in own if claim.kind != "first" or claim.action not in self.actions]
        urgent = min(len(guides.lines(filter(is_urgent, own))), MOST_PITFALLS)
        self._add_some(["## The tools"], guides.lines(own)[:MOST_LESSONS], workflow.name, needed=urgent)

    def _add_some(
        self, title: list[str], lines: Sequence[Line], name: str, needed: int = 0, joined: bool = False
    ) -> None:
        """As many of the first lines as there is room for, as a block or at the end of the last one."""
        before = [self.blocks.pop()] if joined else []
        for count in range(len(lines), 0, -1):
            if self._add(["\n".join([*before, *title, *_bullets(lines[:count])])], count <= needed, name):
                return
        self.blocks += before

    def _add(self, more: Sequence[str], needed: bool, guide: str = "") -> bool:
        text = self._text([*self.blocks, *more], bool(guide or self.guides))
        if fits := len(text.encode(errors="replace")) <= self.room and (needed or len(text) <= ENOUGH):
            self.blocks += more
            self.guides += [guide] * bool(guide)
        return fits

    @staticmethod
    def _text(blocks: Sequence[str], has_counts: bool) -> str:
        return "\n\n".join([PREFACE + f" {guides.COUNTS}." * has_counts, *blocks])


def block(workflow: Workflow, library: Library, brief: bool) -> str:
    chosen = [section for section in prompted(workflow, library) if section.essential or not brief]
    return "\n".join(
        [f"## {one_line(workflow.name)}", f"Goal: {one_line(sentence(workflow.goal))}", *map(layout, chosen)]
    )


def _bullets(lines: Sequence[Line]) -> Iterable[str]:
    return listed(lines, "  ", numbered=False)
