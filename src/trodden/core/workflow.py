"""A workflow: a procedure as data."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field, JsonValue, model_validator

from trodden.core.guide import PREFIX, Guide
from trodden.core.hashing import digest
from trodden.core.query import Condition, Data, Query, Value
from trodden.core.signs import Signs


class BaseStep(Data):
    when: Condition | None = None  # the situation expected; the run stops if it does not come about
    expect: Condition | None = None  # what must hold afterwards
    why: str = ""


class Act(BaseStep):
    """An action on a page. `check` sets a box to its value, true or false. A click may be "right" or "double"."""

    do: Literal["act"] = "act"
    action: Literal["click", "check", "type", "select", "press", "hover", "upload", "navigate", "reload"]
    target: Query | None = None
    value: Value | None = None
    writes: bool = True
    confirms: bool = False  # the browser's own "are you sure?" is expected, and gets a yes


class Paging(Data):
    """How to see all of a list that a tool gives a page at a time."""

    rows: str = ""  # where the list stands in a result, as in data.items
    size: int = 0  # of a full page
    by: Literal["cursor", "number", "order", "nothing"] = "nothing"
    argument: str = ""  # takes the cursor, the number, or the last row's value in the order of the rows
    field: str = ""  # of the result that has the cursor, or of the row
    width: int = 0  # characters of that value that the argument takes, if not all
    first: int = 1
    step: int = 1
    splits: dict[str, tuple[JsonValue, ...]] = {}  # failing that, arguments to ask by, with all their values
    enough: Condition | None = None  # once this holds, later pages cannot matter


class UseTool(BaseStep):
    do: Literal["tool"] = "tool"
    tool: str
    arguments: dict[str, Value] = {}
    into: str  # the variable that holds the result
    paging: Paging | None = Field(None, exclude_if=lambda paging: paging is None)
    writes: bool = True
    parses: bool = Field(default=True, exclude_if=lambda parses: not parses)  # tables and the like, in the result
    signs: Signs | None = Field(default=None, exclude_if=lambda signs: signs is None)  # of a result that worked

    @model_validator(mode="before")
    @classmethod
    def _as_stored(cls, fields: Any) -> Any:
        """A step that was stored without `parses` has queries that were learned on unparsed results."""
        return {"parses": False} | fields if isinstance(fields, dict) and "do" in fields else fields


class Note(BaseStep):
    """Keeps a finding under a name."""

    do: Literal["note"] = "note"
    into: str
    value: Value


class If(BaseStep):
    do: Literal["if"] = "if"
    condition: Condition
    then: tuple[WorkflowStep, ...]
    otherwise: tuple[WorkflowStep, ...] = ()


class Each(BaseStep):
    """Repeats for each item. With `until` it is a search: it ends once that holds, and stops the run if never."""

    do: Literal["each"] = "each"
    item: str
    over: Value
    steps: tuple[WorkflowStep, ...]
    until: Condition | None = None
    # A list with a record for each item: the item, and the result of the call that is its last step.
    into: str | None = Field(None, exclude_if=lambda into: into is None)


class Until(BaseStep):
    """Repeats while the condition does not hold, and stops the run at the limit."""

    do: Literal["until"] = "until"
    condition: Condition
    steps: tuple[WorkflowStep, ...]
    limit: int = 50
    waits: bool = False  # before each round, longer and longer


class Call(BaseStep):
    """Runs another workflow of the same app."""

    do: Literal["call"] = "call"
    workflow: str  # its behaviour hash, so that a change of name changes nothing
    arguments: dict[str, Value] = {}
    into: str


class Ask(BaseStep):
    """A question for the user. Without `into` it asks for consent, and anything but a yes stops the run."""

    do: Literal["ask"] = "ask"
    question: str
    into: str | None = None


class Open(BaseStep):
    """A judgement left to the calling agent. Without `into` it is a check, and anything but a yes stops the run."""

    do: Literal["open"] = "open"
    question: str
    rule: str = ""  # the policy that governs it, quoted
    into: str | None = None


Ending = Literal["completed", "refused", "handed_over"]


class End(BaseStep):
    do: Literal["end"] = "end"
    ending: Ending = "completed"


WorkflowStep = Annotated[Act | UseTool | Note | If | Each | Until | Call | Ask | Open | End, Field(discriminator="do")]

for model in (If, Each, Until):
    model.model_rebuild()


def _bare(part: Any) -> Any:
    """A step without what only describes it. Signs sharpen with every recording, while the step stays the same."""
    if isinstance(part, UseTool):
        return part.but(why="", signs=None)
    return part.but(why="") if isinstance(part, BaseStep) else part


class Parameter(Data):
    name: str
    type: Literal["text", "integer", "number", "date", "time", "duration", "comparison", "list"] = "text"
    required: bool = True
    secret: bool = False  # never written to the working memory or a trace
    pattern: str = ""  # a regular expression for the form that recorded values shared
    choices: tuple[str, ...] = ()  # the only values that the procedure knows
    shown_at: Query | None = None  # where the first page lists its possible values


class Workflow(Data):
    __slots__ = ("_behaviour",)  # unlike a cached property, a slot is not handed on to a changed copy

    name: str  # a proposal; the memory gives the final one
    app: str
    goal: str
    wordings: tuple[str, ...] = ()  # requests that it answers, with {parameter} for values and {{ for a brace
    keywords: tuple[str, ...] = ()  # further words that such requests share
    unlike: tuple[str, ...] = Field((), exclude_if=lambda gists: not gists)  # the gists of requests for something else
    embeddings: str = Field("", exclude_if=lambda model: not model)  # the model that its choice was tested with
    parameters: tuple[Parameter, ...] = ()
    applies: tuple[str, ...] = ()
    does_not_apply: tuple[str, ...] = ()
    start: str | None = None  # the address at which the recordings began
    steps: tuple[WorkflowStep, ...]
    interruptions: tuple[If, ...] = ()  # dealt with whenever they show, before any step
    returns: Value | None = None
    done_when: tuple[Condition, ...] = ()
    pitfalls: tuple[str, ...] = ()
    guide: Guide | None = Field(None, exclude_if=lambda guide: guide is None)  # in the place of steps; it is never run

    @property
    def behaviour(self) -> str:
        """A hash of what it does, free of the words that describe it."""
        if self.guide:
            return PREFIX + digest(self.app, self.guide.key)
        if not hasattr(self, "_behaviour"):
            object.__setattr__(self, "_behaviour", self._hashed())
        return str(object.__getattribute__(self, "_behaviour"))

    def _hashed(self) -> str:
        acting = self.rewritten(_bare)
        fields: dict[str, Any] = acting.model_dump(
            mode="json", include={"app", "start", "steps", "interruptions", "returns", "done_when"}
        )
        return digest(fields, sorted((parameter.name, parameter.required) for parameter in self.parameters))

    @property
    def calls(self) -> set[str]:
        """The behaviours of the workflows that it calls."""
        return {call.workflow for call in self.parts(Call)}

    @property
    def opens_a_page(self) -> bool:
        """Whether it begins by going to an address, so that `start` only says on which site."""
        return any(isinstance(step, Act) and step.action == "navigate" for step in self.steps[:1])

    @property
    def writes(self) -> bool:
        """Whether one of its own steps writes."""
        if self.guide:
            return any(step.writes for step in self.guide.steps)
        return any(step.writes for step in self.parts(Act)) or any(step.writes for step in self.parts(UseTool))


def with_callees(workflow: Workflow, library: Mapping[str, Workflow]) -> list[Workflow]:
    """One that several call is listed after each of them."""
    called = [library[behaviour] for behaviour in sorted(workflow.calls) if behaviour in library]
    return [workflow, *(each for callee in called for each in with_callees(callee, library))]
