"""A workflow on its way through the pipeline, with what speaks for and against it."""

from typing import Literal

from pydantic import JsonValue

from trodden.core.query import Data
from trodden.core.workflow import Workflow

Level = Literal["revoked", "candidate", "guide", "hint", "callable"]
LEVELS: tuple[Level, ...] = ("revoked", "candidate", "guide", "hint", "callable")
FEWEST_TRIALS = 3  # right ones for a callable workflow, in an environment or by hand
BY_A_MODEL = ("one-pass", "studying")  # origins
WRITTEN = "written in "  # and a file's name: the origin of a person's workflow


def at_least(level: Level, floor: Level) -> bool:
    return LEVELS.index(level) >= LEVELS.index(floor)


class Case(Data):
    """A recording, or a span of its steps, as an instance of a procedure."""

    recording: str  # its `Identity.key`
    task: str  # its `Identity.task`
    arguments: dict[str, JsonValue] = {}  # its values for the parameters
    span: tuple[int, int] | None = None  # the first step, and the one after the last
    steps: tuple[int, ...] = ()  # where other work is mixed into the span, the steps that are its own


class Explanation(Data):
    workflow: Workflow
    fit: float  # the share of its sources that it reproduces
    saw_held_out: bool = False  # induced from the held-out cases too, so only live trials can test it


class TestResult(Data):
    """One transfer test."""

    __test__ = False  # not one of pytest's

    behaviour: str
    kind: Literal["source", "held_out", "failure", "perturbed", "near_miss", "live"]
    change: str  # how the task differed from the sources: "new values", "look-alike", …
    case: str  # the recording's key, or the episode's seed
    result: Literal["right", "stopped", "wrong", "untested"]
    detail: str = ""
    choosing: bool = False  # it served to choose among explanations, so it earns no level
    instruction: str = ""  # of a live episode
    key: str = ""  # a live trial with the same key need not run again


class Draft(Data):
    """One procedure as induction leaves it."""

    explanations: tuple[Explanation, ...]  # best first
    sources: tuple[Case, ...]
    held_out: tuple[Case, ...] = ()
    counterexamples: tuple[Case, ...] = ()  # failed recordings of the same request
    # Where every task is a source: how a program that was induced without each of them did on it.
    left_out: tuple[TestResult, ...] | None = None
    detours: tuple[str, ...] = ()  # writes that some successes made, and that are no part of it
    merged: tuple[str, ...] = ()  # the behaviours that dedup folded into it
    origin: str = "search"  # the inducer

    @property
    def is_written(self) -> bool:
        return self.origin.startswith(WRITTEN)

    @property
    def is_guide(self) -> bool:
        return self.explanations[0].workflow.guide is not None


class FormerCall(Data):
    """How a call that was written for an earlier form of a workflow is made today."""

    renamed: dict[str, str] = {}  # each former argument, with the parameter that now takes it
    implied: dict[str, str] = {}  # new parameters, with the values that the earlier form had built in
    fixed: dict[str, tuple[str, ...]] = {}  # former arguments, with the values that are built in now; none for "any"
    read_as: dict[str, Literal["text", "number"]] = {}  # parameters that once took any text, and what they made of it


class Entry(Data):
    """A workflow in the memory."""

    workflow: Workflow  # under its published name
    level: Level
    reason: str  # why it has that level
    support: int  # distinct successful recordings behind it
    sources: tuple[str, ...] = ()  # keys of the recordings that it was induced from
    held_out: tuple[str, ...] = ()
    tests: tuple[TestResult, ...] = ()
    merged: tuple[str, ...] = ()  # other behaviours that it stands for
    aliases: tuple[str, ...] = ()  # former names, which still resolve
    former: dict[str, FormerCall] = {}  # by a name that it was called by with other arguments
    origin: str = "search"

    @property
    def is_written(self) -> bool:
        return self.origin.startswith(WRITTEN)

    @property
    def is_rival(self) -> bool:
        """Whether its requests are its own, served or not. A lone candidate is often a clumsy run of another,
        and a model's or a person's is a second try at one."""
        return self.level != "candidate" or (self.support > 1 and self.origin not in BY_A_MODEL and not self.is_written)
